"""The process that grades for the site, apart from the one that answers requests.

Arguments: COURSE CORES confined|unconfined. It ends when its standard input does.
"""

import os
import select
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.operations.queue.trouble import EVERY_LAB, note_trouble

RESTART_SECONDS = 5
NICENESS = 10  # pages and receipts come first


@contextmanager
def grading(course: Course, cores: int, confined: bool) -> Iterator[None]:
    """Keeps a grader running for as long as the block does."""
    mode = "confined" if confined else "unconfined"
    command = [sys.executable, "-Pm", __name__, str(course.root), str(cores), mode]
    lifeline, held = os.pipe()
    stopping = threading.Event()

    def keep() -> None:
        while True:
            # In a session of its own, so that Ctrl-C reaches only the site.
            subprocess.run(command, stdin=lifeline, start_new_session=True, check=False)
            if stopping.wait(RESTART_SECONDS):
                return

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        os.close(held)
        keeper.join(RESTART_SECONDS)


def _is_wanted() -> bool:
    return not select.select([sys.stdin], [], [], 0)[0]


def _work(course: Course, cores: int, confined: bool) -> None:
    from autograder.steps.run.sandbox import Sandbox

    with Sandbox(course, confined) as sandbox:
        from autograder.operations.queue.grader import Grader

        grader = Grader(course.root, sandbox, cores)
        note_trouble(course, EVERY_LAB, "")
        try:
            while _is_wanted():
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
        with course.lock("queue").acquire(timeout=RESTART_SECONDS):
            _work(course, int(sys.argv[2]), sys.argv[3] == "confined")
    except Timeout:
        pass  # another `serve` of this course is grading
    except (CourseError, OSError) as error:
        note_trouble(course, EVERY_LAB, str(error))


if __name__ == "__main__":
    main()
