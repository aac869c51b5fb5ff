"""What a lab's tasks and questions are worth, and what lateness costs, by course.toml."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.outline import Outline, Part
from autograder.course.settings import Extension, LabSettings, LatePolicy, hint


@dataclass(frozen=True)
class Item(Part):
    """A task or a question, with what the course makes of it."""

    worth: float  # in the total, after drops and reweights
    completion: bool
    max_extra_credit: float

    def counted(self, score: float) -> float:
        return score * self.worth / self.max_points if self.max_points else 0.0


@dataclass(frozen=True)
class Scheme:
    items: list[Item]
    deadline: datetime | None
    extensions: Sequence[Mapping[str, Extension]]  # the first that names someone holds
    late: LatePolicy
    lab: Outline
    weight: float = 1  # in the term
    always_counts: bool = False  # it is never dropped as one of the lowest
    weighted: bool = False  # course.toml gives it a weight, so the term waits for it

    @property
    def counts(self) -> bool:
        return bool(self.weight and self.worth)

    @property
    def worth(self) -> float:
        return sum(item.worth for item in self.items)

    def item(self, name: str) -> Item:
        """By its name, or the start of it."""
        matches = [item for item in self.items if item.name == name]
        matches = matches or [item for item in self.items if item.name.startswith(name)]
        if len(matches) != 1:
            names = ", ".join(item.name for item in matches or self.items)
            raise CourseError(f"{name!r} must name one of: {names}")
        return matches[0]

    def due(self, extra: Extension | None) -> datetime | None:
        if isinstance(extra, datetime):
            return extra
        return self.deadline and self.deadline + timedelta(_days(extra))

    def days_late(self, moment: datetime | None, flagged: bool, extra: Extension | None) -> float:
        """Started days, on the course's clock. The deadline's own minute is on time."""
        due = self.due(extra)
        if moment is None or self.deadline is None or due is None:
            excused = isinstance(extra, datetime) or not flagged
            return 0 if excused else max(0, self.late.canvas_days - _days(extra))
        moment = moment.astimezone(due.tzinfo).replace(second=0, microsecond=0)
        if moment.timestamp() <= due.timestamp() + 60 * self.late.grace_minutes:
            return 0
        return max(1, math.ceil((moment - due) / timedelta(1)))

    def penalty(self, days: float, earned: float) -> float:
        percent = min(days * self.late.percent_per_day, self.late.max_percent)
        return min(earned, self.worth * percent / 100)


def _days(extension: Extension | None) -> float:
    return extension if isinstance(extension, float) else 0


def scheme_for(course: Course, lab: Outline) -> Scheme:
    key, settings = lab_settings(course, lab.name)
    _require_names(course, lab, settings, key)
    items = []
    for part in lab.parts:
        name, most = part.name, part.max_points
        worth = 0 if name in settings.drop else settings.points.get(name, most)
        if worth and not most:
            raise CourseError(f"course.toml: {name} has 0 points in the notebook, so has no marks")
        extra = course.settings.max_extra_credit
        counting = worth, name in settings.completion, most if extra is None else extra
        items.append(Item(name, part.cell, part.title, most, part.written, *counting))
    extensions = settings.extensions, course.settings.extensions
    weight = 1 if settings.weight is None else settings.weight
    in_term = weight, settings.always_counts, bool(settings.weight)
    return Scheme(items, settings.deadline, extensions, course.settings.late, lab, *in_term)


def lab_settings(course: Course, lab: str) -> tuple[str, LabSettings]:
    found = []
    has_left = not course.has_lab(lab)
    for key, settings in course.settings.labs.items():
        try:
            if course.find_known_lab(key) == lab or (has_left and _was_its(course, key, lab)):
                found.append((key, settings))
        except CourseError as error:
            raise CourseError(f"course.toml: in [labs.{key}], {error}") from error
    if len(found) > 1:
        raise CourseError(f"course.toml: [labs.{found[0][0]}] and [labs.{found[1][0]}] are one lab")
    return found[0] if found else (lab, LabSettings())


def _was_its(course: Course, key: str, lab: str) -> bool:
    """ps1 is the start of ps10, but names another assignment."""
    return lab.startswith(key) and not course.has_lab(key) and key not in course.store.labs()


def _require_names(course: Course, lab: Outline, settings: LabSettings, key: str) -> None:
    """course.toml may name what the lab had when it was graded, or what it has now."""
    parts = list(lab.parts)
    named = {"drop": settings.drop, "points": [*settings.points], "completion": settings.completion}
    for setting, names in named.items():
        for name in names:
            if name not in (part.name for part in parts) and course.has_lab(lab.name):
                parts += course.folders(lab.name).outline().parts
            known = {part.name: 0 for part in parts if part.written or setting != "completion"}
            if name not in known:
                where = f"labs.{key}.{setting}"
                raise CourseError(
                    f"course.toml: unknown name {name} in {where}. {hint(name, known)}"
                )
