"""Where each student stands in a lab. Weights and penalties are applied here, and never stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.results import Result, stored_result
from autograder.course.scheme import Item, Scheme, scheme_for
from autograder.course.settings import Extension
from autograder.platforms.matching import Submitter, match
from autograder.platforms.roster import Person
from autograder.steps.collect.collect import submitted_students
from autograder.steps.collect.problems import files_digest, problems_of
from autograder.steps.collect.register import load_register, roster_for
from autograder.steps.collect.timestamps import handed_in_at
from autograder.steps.marking.gradebook import Mark, read_marks

State = Literal["graded", "failed", "ungraded"]


@dataclass(frozen=True)
class Standing:
    student: str
    scheme: Scheme
    state: State
    cause: str = ""  # why there are no marks
    result: Result | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)
    time: datetime | None = None
    days_late: float = 0

    def score(self, item: Item) -> float | None:
        return self.marks[item.cell].score if item.cell in self.marks else None

    @cached_property
    def waiting(self) -> list[Item]:
        """The answers that count, and that a person has still to mark."""
        counting = [item for item in self.scheme.items if item.worth and self.state == "graded"]
        return [item for item in counting if self.score(item) is None]

    @property
    def complete(self) -> bool:
        return self.state == "graded" and not self.waiting

    @property
    def raw(self) -> float:
        return sum(self.score(item) or 0 for item in self.scheme.items)

    @property
    def earned(self) -> float:
        return sum(item.counted(self.score(item) or 0) for item in self.scheme.items)

    @property
    def penalty(self) -> float:
        return self.scheme.penalty(self.days_late, max(self.earned, 0))

    @property
    def total(self) -> float | None:
        return self.earned - self.penalty if self.complete else None


class LabClass:
    """One lab's students: who they are, and their marks as they are now."""

    def __init__(self, course: Course, lab: Lab) -> None:
        self.course, self.lab = course, lab
        self.scheme = scheme_for(course, lab)
        self.register = load_register(course, lab.name)
        self._problems = problems_of(course, lab.name)
        graded = (path.stem for path in course.result("", lab.name).parent.glob("*.json"))
        self.students = sorted({*submitted_students(course, lab.name), *graded, *self._problems})
        self.submitters = {student: self.register.submitter(student) for student in self.students}
        self.matches = match(roster_for(course, self.register), self.submitters)
        self.unused_extensions: list[str] = []
        self._extensions = self._assign_extensions()

    def name(self, student: str) -> str:
        person = self.matches.people.get(student)
        return person.name if person and person.name else self.submitters[student].name

    def identity(self, student: str) -> Submitter:
        """All that the download and the roster say of a student."""
        submitter, person = self.submitters[student], self.matches.people.get(student)
        more = person.aliases if person else ()
        return replace(submitter, name=self.name(student), aliases=(*submitter.aliases, *more))

    @cached_property
    def _people(self) -> list[Person]:
        known = ((student, self.identity(student)) for student in self.students)
        return [Person(s, who.name, "", (*who.aliases, who.platform_id), {}) for s, who in known]

    def find(self, who: str) -> str | None:
        """The student with this id, email address or name."""
        return self._find_all([who]).get(who)

    def _find_all(self, names: list[str]) -> dict[str, str]:
        found = {name: name for name in names if name in self.submitters}
        others = {name: Submitter(name, (name,)) for name in names if name not in found}
        matches = match(self._people, others) if others else None
        if matches is None:
            return found
        for name, people in matches.ambiguous.items():
            if len(people) > 1:
                ids = ", ".join(person.id for person in people)
                raise CourseError(f"{name!r} could be any of {ids}. Use one of those ids.")
            found[name] = people[0].id
        return found | {name: person.id for name, person in matches.people.items()}

    def _assign_extensions(self) -> dict[str, Extension]:
        granted: dict[str, Extension] = {}
        for table in reversed(self.scheme.extensions):
            students = self._find_all(list(table))
            granted |= {student: table[name] for name, student in students.items()}
            self.unused_extensions += [name for name in table if name not in students]
        return granted

    def with_result(self, result: Result, marks: Mapping[str, Mark]) -> Standing:
        student, marks = result.student, dict(marks)
        answered = {answer.cell for answer in result.written if answer.state == "answered"}
        for item in self.scheme.items:
            if item.completion and item.cell in answered and marks[item.cell].score is None:
                marks[item.cell] = replace(marks[item.cell], score=item.max_points)
        time = handed_in_at(self.course, student, self.lab.name)
        flagged = self.register.submitter(student).flagged_late
        days = self.scheme.days_late(time, flagged, self._extensions.get(student))
        return Standing(student, self.scheme, "graded", "", result, marks, time, days)

    def standing(self, student: str) -> Standing:
        marks = read_marks(self.course, self.lab.name, student)
        return self._standing(student, marks.get(student, {}))

    def standings(self) -> list[Standing]:
        marks = read_marks(self.course, self.lab.name)
        return [self._standing(student, marks.get(student, {})) for student in self.students]

    def _standing(self, student: str, marks: Mapping[str, Mark]) -> Standing:
        course, lab = self.course, self.lab.name
        files, problem = files_digest(course, student, lab), self._problems.get(student)
        if problem and problem.files == files:
            blame = "a fault of the grader: " if problem.of_grader else ""
            return Standing(student, self.scheme, "failed", blame + problem.cause)
        result = stored_result(course.result(student, lab))
        if result is None or not marks:
            return Standing(student, self.scheme, "ungraded", "not graded yet")
        if course.submitted(student, lab).parent.exists() and not result.is_of(files):
            return Standing(student, self.scheme, "ungraded", "changed since it was graded")
        cells = {task.cell for task in result.tasks} | {answer.cell for answer in result.written}
        unscored = any(t.cell not in marks or marks[t.cell].score is None for t in result.tasks)
        if unscored or cells != {item.cell for item in self.scheme.items} or cells - marks.keys():
            return Standing(student, self.scheme, "ungraded", "the lab's tasks have changed")
        return self.with_result(result, marks)

    def cautions(self, standings: list[Standing]) -> Iterator[tuple[str, list[str]]]:
        """What may make a total wrong, though it can be worked out, and for whom."""
        graded = [standing for standing in standings if standing.result]
        yield (
            f"Graded before the lab or its tests changed; run `bayeslab grade {self.lab.name}`",
            [s.student for s in graded if s.result and not s.result.is_by(self.lab.version)],
        )
        untimed = [s for s in graded if not (s.time and self.scheme.deadline) and not s.days_late]
        yield (
            "Late by Canvas, which gives no time, and not penalised here (late.canvas_days)",
            [s.student for s in untimed if self.submitters[s.student].flagged_late],
        )
        if self.scheme.deadline and self.scheme.late.percent_per_day:
            yield (
                "No time of submission is known, so no late penalty (Moodle's worksheet has times)",
                [s.student for s in untimed if self.submitters[s.student].platform != "canvas"],
            )
        yield "Extensions in course.toml that match no submission", self.unused_extensions
