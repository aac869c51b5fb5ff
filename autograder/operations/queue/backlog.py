"""What one lab's uploads still need: feedback on each, and a marking run of those that count."""

import time
from collections import Counter
from functools import partial

from msgspec.structs import replace

from autograder.course.folder import Course
from autograder.course.store.facts import Download, Feedback, Grading, Upload
from autograder.operations.grade import Attempt, follow_lab, grade_upload
from autograder.operations.lab_order import is_published
from autograder.operations.queue.engines import Engines
from autograder.operations.queue.turns import Job
from autograder.steps.collect.collect import collect
from autograder.steps.marking.lab_class import LabClass, changing
from autograder.steps.marking.recorder import record
from autograder.steps.marking.standing import Standing
from autograder.steps.report.returning import store_page

# Going through the whole class holds up uploads, so it takes at most this share of the time.
SHARE_FOR_CATCHING_UP = 0.05
# No fact of these kinds changes which upload counts, unless the best one does.
SETTLED = {"Feedback", "Grading", "GivenMark", "Appeal", "Reply", "Publication", "Handout"}


class Backlog:
    def __init__(self, course: Course, lab: str, engines: Engines) -> None:
        self.course, self.lab, self._engines = course, lab, engines
        self.stale = False  # which uploads count has to be worked out again
        self._attempts = Counter[str]()
        self._newest: dict[str, int] = {}  # each account's last download
        self._feedback: dict[int, Job] = {}  # by download
        self._marking: dict[tuple[str, str], Job] = {}  # by student and work
        self._group: LabClass | None = None
        self._published, self._next_catch_up = False, 0.0

    def follow(self, course: Course) -> None:
        """Its settings or its roster have changed."""
        self.course, self.stale = course, bool(self._newest)

    def notice(self, number: int, kind: str, subject: str) -> None:
        if kind == Download.__name__ and subject:
            if earlier := self._feedback.get(self._newest.get(subject, 0)):
                earlier.behind = 1  # so each student has one place at the front
            self._attempts[subject] += 1
            self._newest[subject] = number
            run = partial(self._try, number, self._attempts[subject])
            self._feedback[number] = Job(run, number)
        elif kind == Feedback.__name__:
            self._feedback.pop(int(subject), None)
        best = self.course.settings.term.attempt == "best" and kind in ("Grading", "GivenMark")
        if self._newest and (best or kind not in SETTLED):
            self.stale = True

    @property
    def jobs(self) -> list[Job]:
        return [*self._feedback.values(), *self._marking.values()]

    @property
    def wants_catching_up(self) -> bool:
        return self.stale and time.monotonic() >= self._next_catch_up

    def catch_up(self) -> None:
        """Brings submitted/ and the gradebook up to date, and lists what is left to mark."""
        course = self.course
        with course.store.ledger(self.lab) as ledger:
            last = filter(None, (ledger.numbered(Download, n) for n in self._newest.values()))
            new = {one.uploads[0].work for one in last} - ledger.subjects(Grading)
            self._published = is_published(course, self.lab)
        if new:
            self._engines.load(course, self.lab)
        started = time.monotonic()
        with changing(course, self.lab) as change:
            if new and not self._published:  # next month's groups leave it alone
                collect(course, change.ledger, None)
            if new:
                follow_lab(change.ledger, self._engines.marking(self.lab).lab)
        self._group, self.stale, old = change.after, False, self._marking
        self._marking = {}
        for standing in filter(self._needs_marking, change.after.standings()):
            counting = standing.who.counting
            run = partial(self._mark, standing.student, counting.upload)
            key = standing.student, counting.upload.work
            self._marking[key] = old.get(key) or Job(run, counting.download.number, behind=1)
        self._next_catch_up = started + (time.monotonic() - started) / SHARE_FOR_CATCHING_UP

    def store(self, job: Job, grading: Grading, notebook: bytes | None) -> None:
        for number, one in self._feedback.items():
            if one is job:
                found = Feedback(number, grading.result, grading.cause, grading.of_grader)
                with self.course.store.ledger(self.lab, write=True) as ledger:
                    ledger.add(found)
                del self._feedback[number]
                return
        for student, work in [key for key, one in self._marking.items() if one is job]:
            assert self._group
            with self.course.lock("grade").acquire(timeout=0):
                record(self._group, student, replace(grading, work=work), notebook)
            del self._marking[student, work]
            self._write_pages(self._group, student)

    def _needs_marking(self, standing: Standing) -> bool:
        """A result stays when the lab changes. Only `bayeslab grade` moves marks."""
        who = standing.who
        if who.undecided or not any(account in self._newest for account in who.accounts):
            return False
        if standing.grading is None:
            return True
        gone = not self.course.autograded(standing.student, self.lab).exists()
        return gone and standing.state == "graded" and not (standing.by_hand or self._published)

    def _write_pages(self, group: LabClass, student: str) -> None:
        with self.course.lock("pages"):
            with self.course.store.ledger(self.lab) as ledger:
                standing = group.reread(ledger, student)
            for one in (standing, *standing.members) if standing.state == "graded" else ():
                store_page(self.course, one, self.lab)

    def _try(self, number: int, attempt: int) -> Attempt:
        with self.course.store.ledger(self.lab) as ledger:
            download = ledger.numbered(Download, number)
        assert download
        upload, engine = download.uploads[0], self._engines.feedback(self.course, self.lab, attempt)
        done = grade_upload(engine, self.course, upload.default_id, upload)
        return Attempt(done.student, done.grading)

    def _mark(self, student: str, upload: Upload) -> Attempt:
        return grade_upload(self._engines.marking(self.lab), self.course, student, upload)
