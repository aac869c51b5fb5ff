"""Hold the library beside ArviZ: their answers, speed and memory. Fails if a target is missed.

    python benchmarks/library.py [--python PATH_TO_3.12_OR_LATER] [agreement] [speed] [large]

Both run in one process, in an environment of their own, with one BLAS thread.
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")
PARTS = {
    "agreement": ["library_agreement.py"],
    "speed": ["library_speed.py"],
    "large": ["library_speed.py", "--large"],
}


def arviz_python(environment: Path, base: str | None) -> Path:
    """The interpreter of an environment that holds the pinned ArviZ, made if need be."""
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if not python.exists():
        names = [base] if base else [sys.executable, "python3.14", "python3.13", "python3.12"]
        recent = "import sys; sys.exit(sys.version_info < (3, 12))"
        for name in filter(shutil.which, names):
            if subprocess.run([name, "-c", recent], capture_output=True).returncode == 0:
                subprocess.run([name, "-m", "venv", environment], check=True)
                break
        else:
            sys.exit("ArviZ 1.x needs Python 3.12 or later. Name one with --python.")
    pins = HERE / "arviz-requirements.txt"
    subprocess.run([python, "-m", "pip", "install", "-qq", "-r", pins], check=True)
    return python


def main() -> None:
    parser = argparse.ArgumentParser(description="Hold the library beside ArviZ.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--python", help="Python 3.12+ for ArviZ; by default found on PATH")
    parser.add_argument("--environment", type=Path, default=HERE.parent / ".venv-arviz")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    python = arviz_python(options.environment, options.python)
    settings = os.environ | ONE_THREAD | {"PYTHONPATH": str(HERE.parent)}
    missed = []
    for part in options.parts or PARTS:
        script, *arguments = PARTS[part]
        if subprocess.run([python, HERE / script, *arguments], env=settings).returncode:
            missed.append(part)
    if missed:
        sys.exit(f"\nTargets were missed in: {', '.join(missed)}.")
    print("\nEvery target is met.")


if __name__ == "__main__":
    main()
