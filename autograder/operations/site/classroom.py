"""The course as a running site has it, kept up with its files and its facts."""

import logging
import threading
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import Stamp, stamp
from autograder.base.progress import tracked
from autograder.course.folder import Course
from autograder.course.lab import Lab, lab_state, load_lab
from autograder.course.lab_folders import notebooks_in
from autograder.course.outline import Outline
from autograder.course.people import Person
from autograder.course.store import facts
from autograder.operations.site.handout import handout
from autograder.operations.site.timetable import Timetable, timetable
from autograder.platforms.roster import read_roster
from autograder.steps.marking.lab_class import graded_outline

WATCHED = ("course.toml", "roster.csv", "roster.xlsx", "groups.csv", "groups.xlsx", "release")
EXTENDING = {kind.__name__ for kind in (facts.Granted, facts.Roster, facts.Worksheet)}
TIMETABLED = {*EXTENDING, facts.Publication.__name__, facts.Syllabus.__name__}
LOG = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    course: Course
    roster: dict[str, Person]
    labs: dict[str, Timetable]

    def person(self, student: str) -> Person:
        """A link works until it is revoked, even for someone who has left the roster."""
        return self.roster.get(student) or Person(student, "", "", (student,), {})

    def open_labs(self, now: datetime) -> list[Timetable]:
        return [lab for lab in self.labs.values() if lab.is_open(now)]


class Classroom:
    """A slip in a file that is being edited stops no hand-in: the last sound version serves."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.problem = ""  # why the plan is not that of the files
        self._planning, self._loading = threading.Lock(), threading.RLock()
        self._plan: Plan | None = None
        self._files: Stamp = []
        self._last_fact = 0
        self._outlines: dict[str, tuple[object, Outline]] = {}
        self._labs: dict[str, tuple[object, Lab]] = {}
        self._handouts: dict[tuple[str, str], tuple[object, tuple[str, bytes]]] = {}

    def plan(self) -> Plan:
        with self._planning:
            course = Course(self._root)
            files, news = stamp([self._root / name for name in WATCHED]), self._news(course)
            if self._plan is None or news or files != self._files:
                try:
                    same = self._plan and files == self._files and not self.problem
                    moved = {lab for lab, kind in news if kind in EXTENDING}
                    old = self._plan.labs if self._plan and same else {}
                    like = {name: one for name, one in old.items() if name not in moved}
                    self._plan, self.problem = self._planned(course, like), ""
                except CourseError as error:
                    if self._plan is None:
                        raise
                    self.problem = str(error)
                    LOG.warning("The site keeps its earlier settings. %s", error)
                self._files = files
            return self._plan

    @property
    def last_plan(self) -> Plan | None:
        return self._plan

    def lab(self, name: str) -> Lab:
        with self._loading:
            course, old = Course(self._root), self._labs.get(name)
            try:
                state = lab_state(course, name)
                if old is None or old[0] != state:
                    lab = load_lab(course, name)
                    lab.released  # noqa: B018 (it may raise, and takes a moment)
                    self._labs[name] = state, lab
            except CourseError:
                if old is None:
                    raise
            return self._labs[name][1]

    def handout(self, name: str, language: str) -> tuple[str, bytes]:
        plan, lab = self.plan(), self.lab(name)
        released = stamp([self._root / "release" / name])
        state = plan.labs[name].scheme, plan.course.settings.packages, lab, released
        with self._loading:
            if self._handouts.get((name, language), [None])[0] != state:
                self._handouts[name, language] = state, handout(plan.course, lab, language)
            return self._handouts[name, language][1]

    def _news(self, course: Course) -> set[tuple[str, str]]:
        news = course.store.index(self._last_fact)
        self._last_fact = news[-1][0] if news else self._last_fact
        return {(lab, kind) for _, lab, kind, _ in news if kind in TIMETABLED}

    def _planned(self, course: Course, like: dict[str, Timetable]) -> Plan:
        course.settings  # noqa: B018 (it may raise)
        roster = read_roster(course.roster) if course.roster.exists() else []
        names = tracked(course.lab_names(), "Working out the timetable")
        outlines = (self._outline(course, name) for name in names)
        labs = {o.name: timetable(course, o, roster, like.get(o.name)) for o in outlines if o}
        return Plan(course, {person.id: person for person in roster}, labs)

    def _outline(self, course: Course, name: str) -> Outline | None:
        """None for a draft that has never been readable."""
        with course.store.ledger(name) as ledger:
            state = stamp(notebooks_in(course.source(name).parent)), ledger.latest(facts.Syllabus)
            if self._outlines.get(name, [None])[0] != state:
                with suppress(CourseError):
                    self._outlines[name] = state, graded_outline(course, ledger)
        return self._outlines[name][1] if name in self._outlines else None
