"""Wall time and memory of whole commands."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

BIN = Path(sys.executable).parent
ENVIRONMENT = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)


def bayeslab(*arguments):
    return [BIN / "bayeslab", *arguments]


def timed(command, folder, **variables):
    began = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=ENVIRONMENT | variables, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - began


def with_peak_memory(command, folder):
    """Seconds, and the peak MB of the whole process tree, shared pages counted once."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        total = 0
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_full_info().pss
        peak = max(peak, total)
        time.sleep(0.5)
    if process.returncode:
        sys.exit(f"{command} failed")
    return time.perf_counter() - began, peak / 2**20
