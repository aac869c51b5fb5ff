"""What one submission may use. A course changes these under [limits] in course.toml."""

from dataclasses import dataclass

MB = 2**20
KEPT_DEPTH = 20  # of the values that the grader packs for itself, whatever a course allows


@dataclass(frozen=True)
class Limits:
    file_mb: float = 100
    archive_mb: float = 4000
    folder_depth: int = 8
    cells: int = 1000
    cell_cpu_seconds: float = 15
    notebook_cpu_seconds: float = 120
    check_cpu_seconds: float = 10
    idle_seconds: float = 10
    memory_mb: float = 2000
    threads: int = 64
    disk_mb: float = 100
    cell_output_kb: float = 50
    notebook_output_mb: float = 10
    value_mb: float = 100
    value_depth: int = 20
