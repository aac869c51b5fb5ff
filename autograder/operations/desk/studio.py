"""The painter's process. It reads requests, a line each, until the site ends or has no more."""

import functools
import json
import multiprocessing
import os
import select
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autograder.base.blas import ONE_BLAS_THREAD
from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.steps.run.sandbox import Sandbox

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

    from autograder.steps.engine import Engine

IDLE_SECONDS = 900
AT_ONCE, AT_ONCE_IF_URGENT = 2, 8
REMEMBERED = 50  # requests that have not been started


class Studio:
    """Each notebook gets a fork, so that a slow one holds up no other."""

    def __init__(self, course: Course, sandbox: Sandbox) -> None:
        self._course, self._sandbox = course, sandbox
        self._waiting: list[tuple[bool, dict[str, Any]]] = []
        self._running: dict[tuple[str, str], BaseProcess] = {}
        self._engine = functools.lru_cache(maxsize=4)(self._load)

    def serve(self) -> None:
        requests = os.fdopen(0, "rb", buffering=0)  # a buffer would hide lines from `select`
        while True:
            patience = 0.02 if self._waiting else IDLE_SECONDS
            if select.select([requests], [], [], patience)[0]:
                if not (line := requests.readline()):
                    return
                urgent, jobs = json.loads(line)
                self._waiting = [*((urgent, job) for job in jobs), *self._waiting[:REMEMBERED]]
                self._waiting.sort(key=lambda request: not request[0])
            elif not self._waiting:
                return
            self._start_some()

    def _start_some(self) -> None:
        from autograder.course.lab import lab_state
        from autograder.operations.figures import draw

        self._running = {key: fork for key, fork in self._running.items() if fork.is_alive()}
        while self._waiting:
            urgent, job = self._waiting[0]
            if len(self._running) >= (AT_ONCE_IF_URGENT if urgent else AT_ONCE):
                return
            self._waiting.pop(0)
            if (key := (job["lab"], job["student"])) not in self._running:
                engine = self._engine(job["lab"], repr(lab_state(self._course, job["lab"])))
                arguments = self._course, engine, job["student"], job["files"]
                fork = multiprocessing.get_context("fork").Process(
                    target=draw, args=arguments, daemon=True
                )
                fork.start()
                self._running[key] = fork

    def _load(self, lab: str, state: str) -> "Engine":
        from autograder.course.lab import load_lab
        from autograder.steps.engine import Engine

        engine = Engine(self._course, load_lab(self._course, lab), self._sandbox)
        engine.warm_up()
        return engine


if __name__ == "__main__":
    os.environ.update(ONE_BLAS_THREAD)
    try:
        with Sandbox(course := Course(Path(sys.argv[1]))) as sandbox:
            Studio(course, sandbox).serve()
    except CourseError as error:
        sys.exit(f"Notebooks' outputs cannot be drawn: {error}")
