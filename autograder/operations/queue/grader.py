"""The loop that works through every lab's backlog."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import Timeout

from autograder.base.errors import CourseError
from autograder.course.store.facts import Grading
from autograder.operations.grade import Attempt
from autograder.operations.queue.backlog import Backlog
from autograder.operations.queue.engines import Engines
from autograder.operations.queue.trouble import note_trouble
from autograder.operations.queue.turns import Crashed, Job, Turns
from autograder.operations.site.classroom import Classroom
from autograder.steps.run.sandbox import Sandbox

TICK = 0.05
RETRY_SECONDS = 5
MAX_CRASHES = 3  # of one job, before it is listed as the grader's fault


class Grader:
    """Nothing that it holds is needed after a kill: the next one reads the same facts."""

    def __init__(self, root: Path, sandbox: Sandbox, cores: int) -> None:
        self._room, self._sandbox = Classroom(root), sandbox
        self._engines, self._turns = Engines(sandbox), Turns(sandbox, cores)
        self._plan = self._room.plan()
        self._backlogs: dict[str, Backlog] = {}
        self._last_fact = 0
        self._checked: set[str] = set()  # labs whose files were looked at since their last upload
        self._resting: dict[tuple[str, str], float] = {}  # when to try a lab's step again
        self._troubles: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by lab and step
        self._next_look = 0.0

    @property
    def idle(self) -> bool:
        self._read_news()
        return not any(one.stale or one.jobs for one in self._backlogs.values())

    def turn(self) -> None:
        self._read_news()
        owners = {job: one for one in self._backlogs.values() for job in self._ready_jobs(one)}
        if all(job.level or job.behind for job in owners):  # nobody waits for a first look
            self._do_a_chore(busy=bool(owners))
        for job, outcome in self._turns.share(owners, TICK):
            if job in owners:
                self._finish(owners[job], job, outcome)

    def close(self) -> None:
        self._turns.close()

    def _read_news(self) -> None:
        if time.monotonic() >= self._next_look:
            plan, self._next_look = self._room.plan(), time.monotonic() + 1
            self._sandbox.require_alive()
            if plan is not self._plan:
                self._plan, self._checked = plan, set()
                for backlog in self._backlogs.values():
                    backlog.follow(plan.course)
        course = self._plan.course
        for number, lab, kind, subject in course.store.index(self._last_fact):
            self._last_fact = number
            if lab not in self._backlogs:
                self._backlogs[lab] = Backlog(course, lab, self._engines)
            self._backlogs[lab].notice(number, kind, subject)
            if kind in ("Download", "Handout"):
                self._checked.discard(lab)

    def _ready_jobs(self, backlog: Backlog) -> list[Job]:
        lab = backlog.lab
        if backlog.jobs and lab not in self._checked and not self._rests(lab, "loading"):
            self._load(lab)
        return backlog.jobs if lab in self._checked else []

    def _do_a_chore(self, busy: bool) -> None:
        course = self._plan.course
        for lab, backlog in self._backlogs.items():
            if backlog.wants_catching_up and not self._rests(lab, "catching up"):
                with self._trying(lab, "catching up"), course.lock("grade").acquire(timeout=0):
                    backlog.catch_up()
                return
        for one in [] if busy else self._plan.open_labs(datetime.now(UTC)):
            if not (one.published or one.lab in self._engines or self._rests(one.lab, "loading")):
                self._load(one.lab)
                return

    def _load(self, lab: str) -> None:
        with self._trying(lab, "loading"):
            self._engines.load(self._plan.course, lab)
            self._checked.add(lab)

    def _finish(self, backlog: Backlog, job: Job, outcome: Attempt | Exception) -> None:
        job.failures += isinstance(outcome, Exception)
        job.not_before = time.monotonic() + RETRY_SECONDS * min(1 + job.failures, 12)
        with self._trying(backlog.lab, "grading"):
            self._sandbox.require_alive()  # its end would pass for a crash of the student's code
            if isinstance(outcome, Attempt):
                backlog.store(job, outcome.grading, outcome.notebook)
            elif not isinstance(outcome, Crashed):
                raise CourseError(str(outcome))
            elif job.failures >= MAX_CRASHES:
                cause = "its process ended, perhaps for lack of memory"
                backlog.store(job, Grading("", "", "", cause=cause, of_grader=True), None)

    def _rests(self, lab: str, step: str) -> bool:
        return time.monotonic() < self._resting.get((lab, step), 0)

    @contextmanager
    def _trying(self, lab: str, step: str) -> Iterator[None]:
        """One lab's trouble stops no other, and its uploads stay in the queue."""
        troubles = self._troubles[lab]
        try:
            yield
            troubles.pop(step, None)
        except Timeout:  # `bayeslab grade` is at work
            self._resting[lab, step] = time.monotonic() + 1
        except Exception as error:
            self._resting[lab, step] = time.monotonic() + RETRY_SECONDS
            troubles[step] = str(error) if isinstance(error, CourseError | OSError) else repr(error)
        note_trouble(self._plan.course, lab, " ".join(dict.fromkeys(troubles.values())))
