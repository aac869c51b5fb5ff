"""The process that grades for the site, apart from the one that answers requests.

Arguments: COURSE CORES confined|unconfined. It ends when its standard input does.
"""

import os
import select
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.operations.queue.trouble import EVERY_LAB, note_trouble

LONGEST_PAUSE = 30  # seconds, before a grader that keeps failing is started again
TO_STOP = 5  # seconds
LIFE = 24 * 3600  # then a new one takes over, before any cleaner of /tmp can take its files
NICENESS = 10  # pages and receipts come first


@contextmanager
def grading(course: Course, cores: int, confined: bool) -> Iterator[None]:
    """Keeps a grader running for as long as the block does."""
    mode = "confined" if confined else "unconfined"
    command = [sys.executable, "-Pm", __name__, str(course.root), str(cores), mode]
    lifeline, held = os.pipe()
    stopping = threading.Event()

    def keep() -> None:
        pause = 0.0
        while not stopping.wait(pause):
            started = time.monotonic()
            # In a group of its own, so that Ctrl-C reaches only the site.
            subprocess.run(command, stdin=lifeline, process_group=0, check=False)
            soon = time.monotonic() - started < LONGEST_PAUSE
            pause = min(2 * pause + 0.5, LONGEST_PAUSE) if soon else 0

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        os.close(held)
        keeper.join(TO_STOP)


def _is_wanted() -> bool:
    return not select.select([sys.stdin], [], [], 0)[0]


def _work(course: Course, cores: int, confined: bool) -> None:
    from autograder.steps.run.sandbox import Sandbox

    with Sandbox(course, confined) as sandbox:
        from autograder.operations.queue.grader import Grader

        grader = Grader(course.root, sandbox, cores)
        note_trouble(course, EVERY_LAB, "")
        try:
            end = time.monotonic() + LIFE
            while _is_wanted() and not (time.monotonic() > end and grader.idle):
                grader.turn()
        finally:
            grader.close()


def main() -> None:
    from filelock import Timeout

    from autograder.frontends.cli import prepare_process

    prepare_process()
    os.nice(NICENESS)
    course = Course(Path(sys.argv[1]))
    try:
        with course.lock("queue").acquire(timeout=TO_STOP):
            _work(course, int(sys.argv[2]), sys.argv[3] == "confined")
    except Timeout:
        pass  # another `serve` of this course is grading
    except (CourseError, OSError) as error:
        note_trouble(course, EVERY_LAB, str(error))


if __name__ == "__main__":
    main()
