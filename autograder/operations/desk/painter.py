"""Has notebooks drawn for the desk, by a process of its own: the site runs no student code."""

import atexit
import functools
import json
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autograder.course.folder import Course
from autograder.steps.marking.standing import Standing
from autograder.steps.report.undrawn import undrawn_copy

WAIT_SECONDS = 5  # after which the page shows the rest, and says so
LOOK_SECONDS = 0.01


class Painter:
    def __init__(self, course: Course) -> None:
        self._course = course
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def prepare(self, lab: str, standings: Sequence[Standing], urgent: bool = False) -> None:
        """Starts on these, the first of them first, and does not wait."""
        jobs = [
            {"lab": lab, "student": s.student, "files": s.who.counting.upload.files}
            for s in standings
            if undrawn_copy(self._course, s.student, lab)
        ]
        if not jobs:
            return
        with self._turn, suppress(BrokenPipeError):  # it has just ended, for want of work
            if self._process is None or self._process.poll() is not None:
                self.close()
                command = [sys.executable, "-Pm", f"{__package__}.studio", str(self._course.root)]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True
                )
            assert self._process.stdin
            self._process.stdin.write(json.dumps([urgent, jobs]).encode() + b"\n")

    def finish(self, lab: str, standing: Standing) -> bool:
        """Waits for this one, though not for an endless loop. Says whether it is done."""
        self.prepare(lab, [standing], urgent=True)
        give_up = time.monotonic() + WAIT_SECONDS
        while undrawn_copy(self._course, standing.student, lab):
            if time.monotonic() > give_up or not self._process or self._process.poll() is not None:
                return False
            time.sleep(LOOK_SECONDS)
        return True

    def close(self) -> None:
        """Its process takes the end of its input as the sign to clear up and stop."""
        if self._process and self._process.stdin and not self._process.stdin.closed:
            with suppress(subprocess.TimeoutExpired):  # it stops when it has read that far
                self._process.communicate(timeout=WAIT_SECONDS)


@functools.cache
def painter_for(root: Path) -> Painter:
    painter = Painter(Course(root))
    atexit.register(painter.close)
    return painter
