"""The labs taken together: who is who, their slip days, and what missing work counts as."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.people import Person
from autograder.course.settings import Extension
from autograder.course.store.facts import Adjustment
from autograder.platforms.roster import read_roster
from autograder.steps.collect.matching import RosterIndex
from autograder.steps.marking.identities import Identities, Individual
from autograder.steps.marking.standing import Standing

if TYPE_CHECKING:
    from autograder.steps.marking.lab_class import LabClass

MAX_DOUBTS_NAMED = 3


@dataclass(frozen=True)
class Absence:
    """Where someone stands in a lab for which they have no submission."""

    person: Person
    state: Literal["missing", "unknown"] = "missing"
    cause: str = ""
    adjustment: Adjustment | None = None
    unadjusted: float | None = None

    @property
    def excused(self) -> bool:
        return bool(self.adjustment and self.adjustment.kind == "excuse")

    @property
    def total(self) -> float | None:
        return self.adjustment.applied(self.unadjusted) if self.adjustment else self.unadjusted


class Term:
    def __init__(self, course: Course, groups: list["LabClass"]) -> None:
        self.course, self.policy = course, course.settings.term
        self.labs = {group.lab.name: group for group in sorted(groups, key=_due_first)}
        roster = read_roster(course.roster) if course.roster.exists() else []
        by_name = sorted(self.labs.items())
        self._identities = Identities({lab: group.register for lab, group in by_name}, roster)
        self.people = self._identities.people
        self._owners = {(lab, s.id): one for one in self.people for lab, s in one.work.items()}
        for lab, group in by_name:
            self._attach(lab, group)
        self._extensions: dict[str, dict[Individual, Extension]] = {}

    def _attach(self, lab: str, group: "LabClass") -> None:
        """A lab settles whose its adjustments are, so that its own exports agree with the term."""
        for student, adjustment in group.adjustments.of_students.items():
            self._owners[lab, student].adjustments[lab] = adjustment
        for adjustment in group.adjustments.of_others:
            self._identities.attach(lab, adjustment)

    def find(self, who: str, lab: str) -> Individual:
        """By the id, email address or name that this lab or any other knows them under."""
        if student := self.labs[lab].register.find_member(who):
            return self._owners[lab, student]
        found = self._candidates(who)
        if len(found) > 1:
            ids = ", ".join(one.person.id for one in found)
            raise CourseError(f"{who!r} could be any of {ids}. Use one of those ids.")
        if not found:
            raise CourseError(f"{who!r} is on no roster, and has handed in no lab")
        return found[0]

    def adjustments_of(self, who: str, lab: str, facts: list[Adjustment]) -> list[Adjustment]:
        student = self.labs[lab].register.find_member(who)
        people = [self._owners[lab, student]] if student else self._candidates(who)
        return [fact for fact in facts if [self._identities.subject_of(lab, fact)] == people]

    def slip_days_left(self, lab: str, student: str) -> float:
        return self._slip_days_left(lab, self._owners[lab, student])

    def _slip_days_left(self, lab: str, one: Individual) -> float:
        """For this lab. They are spent in the order of the deadlines."""
        left = self.policy.slip_days
        for earlier, group in self.labs.items():
            if earlier == lab:
                break
            if earlier in one.work:
                left -= group.slip_days_of(one.work[earlier].id)
        most = self.policy.slip_days_per_lab
        return left if most is None else min(left, most)

    def outcome(self, lab: str, one: Individual) -> Standing | Absence:
        group, adjustment = self.labs[lab], one.adjustments.get(lab)
        adjustment = adjustment if adjustment and adjustment.kind != "clear" else None
        if lab not in one.work:
            return self._absence(group, one, adjustment)
        standing = group.member_standing(one.work[lab].id)
        if adjustment and adjustment != standing.adjustment:
            cause = f"adjusted as {adjustment.person}, but handed in as {standing.student}"
            return Absence(one.person, "unknown", f"{cause}: adjust it again")
        return standing

    def _absence(
        self, group: "LabClass", one: Individual, adjustment: Adjustment | None
    ) -> Absence:
        lab, person = group.lab.name, one.person
        if not group.register.students:
            return Absence(person, "unknown", "nothing has been handed in", adjustment)
        if self.policy.missing != "zero":
            return Absence(person, adjustment=adjustment)
        others = (other for other in self._submitters[lab] if one.may_be(other))
        if doubts := [other.work[lab].id for other in others][:MAX_DOUBTS_NAMED]:
            cause = f"the work of {' or '.join(doubts)} may be theirs"
            return Absence(person, "unknown", cause, adjustment)
        if group.scheme.deadline:
            late = group.scheme.days_late(datetime.now(UTC), False, self._extension(group, one))
            if late <= (self._slip_days_left(lab, one) if self.policy.slip_days else 0):
                return Absence(person, "unknown", "not due yet", adjustment)
        return Absence(person, adjustment=adjustment, unadjusted=0)

    def _extension(self, group: "LabClass", one: Individual) -> Extension | None:
        if (lab := group.lab.name) not in self._extensions:
            tables = reversed(group.scheme.extensions)
            granted = (pair for table in tables for pair in table.items())
            self._extensions[lab] = {p: days for n, days in granted for p in self._candidates(n)}
        return self._extensions[lab].get(one)

    def _candidates(self, who: str) -> list[Individual]:
        index, by_person = self._index
        return [one for person in index.candidates(who) for one in by_person[person]]

    @cached_property
    def _index(self) -> tuple[RosterIndex, dict[Person, list[Individual]]]:
        by_person = defaultdict(list)
        for one in self.people:
            person, ids = one.person, [student.id for student in one.work.values()]
            by_person[Person(person.id, person.name, "", (*person.aliases, *ids), {})].append(one)
        return RosterIndex(list(by_person)), by_person

    @cached_property
    def _submitters(self) -> dict[str, list[Individual]]:
        return {lab: [one for one in self.people if lab in one.work] for lab in self.labs}


def _due_first(group: "LabClass") -> tuple[float, str]:
    """A lab with no deadline goes by its name, after those that have one."""
    deadline = group.scheme.deadline
    return deadline.timestamp() if deadline else float("inf"), group.lab.name


def absences(group: "LabClass") -> list[Absence]:
    """Everyone with no submission. Other labs are read only if they could change a total."""
    if group.course.settings.term.missing != "zero" and not group.adjustments.of_others:
        return [Absence(person) for person in group.matches.missing]
    lab, term = group.lab.name, group.term
    found = (term.outcome(lab, one) for one in term.people if lab not in one.work)
    return [absence for absence in found if isinstance(absence, Absence)]
