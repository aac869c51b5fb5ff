"""One lab's class, read from the store at one moment."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial

from autograder.base.progress import tracked
from autograder.course.folder import Course
from autograder.course.outline import Outline
from autograder.course.scheme import scheme_for
from autograder.course.store.facts import Adjustment, Appeal, GivenMark, Grading, Reply, Syllabus
from autograder.course.store.ledger import Ledger
from autograder.steps.collect.register import Register, Student
from autograder.steps.collect.submitted import notice_submitted, place_submitted, plan_submitted
from autograder.steps.marking.adjustments import assign_adjustments
from autograder.steps.marking.attempts import attempts_by_student, best, with_counting
from autograder.steps.marking.extensions import assign_extensions, with_granted
from autograder.steps.marking.gradebook import Shown, notice_gradebook, update_gradebook
from autograder.steps.marking.standing import Standing, standing_of
from autograder.steps.marking.term import Term


class LabClass:
    """It needs none of the lab's files, so marks can be read even when the lab will not load."""

    def __init__(self, course: Course, ledger: Ledger, *, late_only: bool = False) -> None:
        """With `late_only` it has standings only for late work: all that another lab can affect."""
        self.course, self.read_with = course, [self]
        self.lab = graded_outline(course, ledger)
        self.scheme = with_granted(scheme_for(course, self.lab), ledger, course.settings.time_zone)
        self.register = Register(course, ledger)
        self.matches = self.register.matches
        self.extensions, self.unused_extensions = assign_extensions(self.scheme, self.register)
        self.adjustments = assign_adjustments(self.lab.name, self.register, ledger.all(Adjustment))
        answered = ledger.subjects(Reply)
        self.open_appeals = [one for one in ledger.all(Appeal) if str(one.number) not in answered]
        best_counts = course.settings.term.attempt == "best"
        self._attempts = attempts_by_student(self.register, every_one=best_counts)
        syllabus = ledger.latest(Syllabus)
        self._graded_version = syllabus.lab_version if syllabus else ""
        self._given = defaultdict[str, list[GivenMark]](list)
        self._gradings: dict[str, Grading | None] = {}
        self.shown = ledger.copied_for(Shown)
        if late_only:
            self._attempts = {n: tried for n, tried in self._attempts.items() if self._is_late(n)}
            for name in self._attempts:
                self._read_student(ledger, name)
        else:
            self._read_everyone(ledger)
        self.last_fact = ledger.last

    def _is_late(self, name: str) -> bool:
        """In any attempt that could count."""
        student, extension = self.register.students[name], self.extensions.get(name)
        tried = (with_counting(student, arrival) for arrival in self._attempts[name])
        return any(standing_of(who, self.scheme, None, [], extension).overdue for who in tried)

    def _read_everyone(self, ledger: Ledger) -> None:
        for mark in ledger.all(GivenMark):
            if student := self.register.by_account.get(mark.account):
                self._given[student.id].append(mark)
        works = {arrival.upload.work for theirs in self._attempts.values() for arrival in theirs}
        self._gradings = {work: ledger.latest(Grading, work) for work in works}

    def _read_student(self, ledger: Ledger, student: str) -> None:
        notice_gradebook(ledger, student)
        accounts = self.register.students[student].accounts
        given = [mark for account in accounts for mark in ledger.all(GivenMark, account)]
        self._given[student] = sorted(given, key=lambda mark: mark.number)
        for arrival in self._attempts[student]:
            self._gradings[arrival.upload.work] = ledger.latest(Grading, arrival.upload.work)

    @cached_property
    def students(self) -> dict[str, Student]:
        """Each with the upload that counts, which may be their best and not their last."""
        return {name: standing.who for name, standing in self._standings.items()}

    @cached_property
    def term(self) -> Term:
        """This lab with the late work of all the others, which is read only when first wanted."""
        unread = set(self.course.labs_in_use()) - {group.lab.name for group in self.read_with}
        with self.course.store.ledger(""):
            labs = tracked(sorted(unread), "Reading the other labs")
            others = [_late_work(self.course, lab) for lab in labs]
        term = Term(self.course, [*self.read_with, *others])
        for other in term.labs.values():
            other.term = term
        return term

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        return {name: self._standing(self.register.students[name]) for name in self._attempts}

    def _standing(self, student: Student) -> Standing:
        name, tried = student.id, []
        for arrival in self._attempts[name]:
            who = with_counting(student, arrival)
            grading, extension = self._gradings[arrival.upload.work], self.extensions.get(name)
            before = name in self.shown
            standing = standing_of(who, self.scheme, grading, self._given[name], extension, before)
            tried.append(replace(standing, slip_days_left=partial(self._slip_days_left, who)))
        chosen = tried[0] if len(tried) == 1 else best(tried, self._graded_version)
        if not student.members:
            return self._personal(chosen, chosen.who)
        members = tuple(self._personal(chosen, one) for one in chosen.who.members)
        return replace(chosen, members=members)

    def _personal(self, work: Standing, who: Student) -> Standing:
        adjustment = self.adjustments.of_students.get(who.id)
        left = partial(self._slip_days_left, who)
        return replace(work, who=who, adjustment=adjustment, slip_days_left=left, members=())

    def _slip_days_left(self, who: Student) -> float:
        """A group has those of its member who has fewest."""
        if not self.course.settings.term.slip_days:
            return 0
        return min(self.term.slip_days_left(self.lab.name, one.id) for one in who.members or [who])

    @cached_property
    def _member_standings(self) -> dict[str, Standing]:
        people = (
            (work, one) for work in self.standings() for one in work.who.members or [work.who]
        )
        return {one.id: self._personal(work, one) for work, one in people}

    def standing(self, student: str) -> Standing:
        return self._standings[student]

    def reread(self, ledger: Ledger, student: str) -> Standing:
        """With their latest grading and marks, in a time that does not grow with the class."""
        self._read_student(ledger, student)
        standing = self._standings[student] = self._standing(self.register.students[student])
        self.students[student] = standing.who
        for one in standing.who.members or [standing.who]:
            self._member_standings[one.id] = self._personal(standing, one)
        return standing

    def standings(self) -> list[Standing]:
        """One for each piece of work, so one for a whole group."""
        return list(self._standings.values())

    def member_standings(self) -> list[Standing]:
        """One for each person. A group's members have its marks, time and extension."""
        return list(self._member_standings.values())

    def page_standings(self) -> list[Standing]:
        """One for each feedback page: each graded piece of work, and each member of a group."""
        graded = (work for work in self.standings() if work.state == "graded")
        return [standing for work in graded for standing in (work, *work.members)]

    def moved_by_slip_days(self) -> list[Standing]:
        """Those whose total can change with what they spend on other labs."""
        several = {name for name, tried in self._attempts.items() if len(tried) > 1}
        graded = self.page_standings()
        return [s for s in graded if s.days_late or (s.who.group or s.student) in several]

    def member_standing(self, student: str) -> Standing:
        return self._member_standings[student]

    def slip_days_of(self, student: str) -> float:
        standing = self._member_standings.get(student)
        return standing.slip_days if standing else 0

    @property
    def marks_left_over(self) -> dict[str, list[str]]:
        """Who was marked on each item that has since left the lab."""
        items, left = {item.name for item in self.scheme.items}, defaultdict(list)
        for student, marks in self._given.items():
            for item in {mark.item for mark in marks if mark.score is not None} - items:
                left[item].append(student)
        return left

    @cached_property
    def lab_version(self) -> str:
        """Of the lab's files as they are now. Empty if it has left source/."""
        there = self.course.has_lab(self.lab.name)
        return self.course.folders(self.lab.name).version() if there else ""


def read_class(course: Course, lab: str) -> LabClass:
    with reading(course, lab) as ledger:
        return LabClass(course, ledger)


def _late_work(course: Course, lab: str) -> LabClass:
    with course.store.ledger(lab) as ledger:
        notice_submitted(course, ledger)
        return LabClass(course, ledger, late_only=True)


def read_classes(course: Course, labs: list[str]) -> list[LabClass]:
    """As of one moment. They share one `term`."""
    with course.store.ledger(""):
        groups = [read_class(course, lab) for lab in tracked(labs, "Reading the labs")]
    for group in groups:
        group.read_with = groups
    return groups


@contextmanager
def reading(course: Course, lab: str) -> Iterator[Ledger]:
    """With what people have done in submitted/ and in stock nbgrader, and nothing stored."""
    with course.store.ledger(lab) as ledger:
        _notice(course, ledger)
        yield ledger


class Change:
    """Adds facts to a lab in one transaction, and then brings their copies up to date."""

    after: LabClass  # once the block has ended

    def __init__(self, course: Course, ledger: Ledger) -> None:
        self.course, self.ledger = course, ledger

    def as_it_stands(self) -> LabClass:
        return LabClass(self.course, self.ledger)


@contextmanager
def changing(course: Course, lab: str) -> Iterator[Change]:
    with course.lock("submitted"):
        with course.store.ledger(lab, write=True) as ledger:
            _notice(course, ledger)
            yield (change := Change(course, ledger))
            change.after = change.as_it_stands()
            plan = plan_submitted(course, ledger, change.after.students)
            update_gradebook(course, ledger, change.after.standings())
        place_submitted(course, lab, plan)


def _notice(course: Course, ledger: Ledger) -> None:
    notice_gradebook(ledger)
    notice_submitted(course, ledger)


def graded_outline(course: Course, ledger: Ledger) -> Outline:
    if syllabus := ledger.latest(Syllabus):
        return syllabus.outline
    if course.has_lab(ledger.lab):
        return course.folders(ledger.lab).outline()
    return Outline(ledger.lab, ledger.lab, [])
