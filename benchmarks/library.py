"""Time the library beside ArviZ, and measure its memory and its growth with rows.

    python benchmarks/library.py [--python PATH_TO_3.12_OR_LATER] [--repeats 5]

Each side runs in its own long-lived process with one BLAS thread. They take turns on the same
inputs, and the figure is the median CPU time after one unmeasured call.
"""

import argparse
import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from typing import Any

HERE = Path(__file__).resolve().parent
ONE_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"], "1")

# (task, shape, the speed-up aimed at)
RACES = [
    ("loo", [4000, 220], 10),
    ("loo", [4000, 10_000], 10),
    ("diagnostics", [4, 1000, 500], 3),
    ("loo", [1000, 20], None),
    ("loo", [16_000, 700], None),
    ("diagnostics", [4, 1000, 5], None),
    ("diagnostics", [8, 5001, 40], None),
]


class Worker:
    def __init__(self, python: str | Path) -> None:
        self.process = subprocess.Popen(
            [python, HERE / "library_worker.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ONE_THREAD,
        )

    def run(self, task: str, shape: list[int], measure: str = "time") -> dict[str, Any]:
        assert self.process.stdin
        assert self.process.stdout
        print(json.dumps([task, shape, measure]), file=self.process.stdin, flush=True)
        if not (reply := self.process.stdout.readline()):
            sys.exit(f"The worker failed on {task}; its error is above.")
        return dict(json.loads(reply))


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


def race(ours: Worker, theirs: Worker, repeats: int) -> list[bool]:
    print("| Task | Input | reference | ArviZ | ArviZ arrays | Speed-up | Target | Largest gap |")
    print("|---|---|---|---|---|---|---|---|")
    met = []
    for task, shape, target in RACES:
        sides = [(ours, task), (theirs, f"arviz_{task}"), (theirs, f"arviz_array_{task}")]
        rounds = [[worker.run(name, shape) for worker, name in sides] for _ in range(repeats + 1)]
        seconds = [median(turn[side]["seconds"] for turn in rounds[1:]) for side in range(3)]
        speedup = min(seconds[1:]) / seconds[0]
        answers = zip(rounds[0][0]["answer"], rounds[0][1]["answer"], strict=True)
        gap = max(abs(mine / other - 1) for mine, other in answers)
        times = " | ".join(f"{value:.3g} s" for value in seconds)
        aim = f"{target}x" if target else ""
        print(f"| {task} | {label(shape)} | {times} | {speedup:.1f}x | {aim} | {gap:.0e} |")
        met.append(speedup >= (target or 0))
    return met


def alone(ours: Worker, repeats: int) -> list[bool]:
    met = []
    print("\n| Task | Input | CPU time | Extra memory, as a share of the input | Target |")
    print("|---|---|---|---|---|")
    jobs = [("loo", [4000, 10_000]), ("waic", [4000, 10_000])]
    for task in ("fit_arrays", "fit_formula"):
        jobs += [(task, [rows, 10]) for rows in (10_000, 100_000, 1_000_000)]
    for task, shape in jobs:
        seconds = median([ours.run(task, shape)["seconds"] for _ in range(repeats + 1)][1:])
        share, target = ours.run(task, shape, "memory")["share"], ""
        if task in ("loo", "waic"):
            target = "25%"
            met.append(share <= 0.25)
        elif shape[0] == 1_000_000:
            target = "2 s"
            met.append(seconds < 2)
        print(f"| {task} | {label(shape)} | {seconds:.3g} s | {share:.1%} | {target} |")
    return met


def label(shape: list[int]) -> str:
    return " x ".join(f"{size:,}" for size in shape)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the library beside ArviZ.")
    parser.add_argument("--python", help="Python 3.12+ for ArviZ; by default found on PATH")
    parser.add_argument("--environment", type=Path, default=HERE.parent / ".venv-arviz")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    ours, theirs = Worker(sys.executable), Worker(arviz_python(options.environment, options.python))
    print(f"{platform.machine()}, {os.cpu_count()} cores; CPU time with one BLAS thread")
    for worker, package in ((ours, "bayeslab"), (theirs, "arviz")):
        print(worker.run(package, [], "versions")["versions"])
    print()
    met = race(ours, theirs, options.repeats) + alone(ours, options.repeats)
    for worker in (ours, theirs):
        worker.process.communicate()
    if not all(met):
        sys.exit(f"\n{met.count(False)} target(s) missed.")
    print("\nEvery target is met.")


if __name__ == "__main__":
    main()
