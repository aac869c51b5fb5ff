"""What a lab's tasks and questions are worth, and what lateness costs, by course.toml."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from autograder.base.errors import CourseError
from autograder.base.notebooks import points
from autograder.course.folder import Course
from autograder.course.lab import Lab, check_cell_id
from autograder.course.settings import Extension, LabSettings, LatePolicy, hint


@dataclass(frozen=True)
class Item:
    """A coding task or a written question. `cell` carries its mark, and `name` its comment."""

    name: str
    cell: str
    title: str
    max_points: float  # in the notebook and the gradebook
    worth: float  # in the total, after drops and reweights
    written: bool
    completion: bool

    def counted(self, score: float) -> float:
        return score * self.worth / self.max_points if self.max_points else 0.0


@dataclass(frozen=True)
class Scheme:
    items: list[Item]
    deadline: datetime | None
    extensions: list[dict[str, Extension]]  # the lab's, then the whole course's
    late: LatePolicy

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

    def days_late(self, moment: datetime | None, flagged: bool, extra: Extension | None) -> float:
        """Started days, on the course's clock. The deadline's own minute is on time."""
        if moment is None or self.deadline is None:
            excused = isinstance(extra, datetime) or not flagged
            return 0 if excused else max(0, self.late.canvas_days - _days(extra))
        due = extra if isinstance(extra, datetime) else self.deadline + timedelta(_days(extra))
        moment = moment.astimezone(due.tzinfo).replace(second=0, microsecond=0)
        if moment.timestamp() <= due.timestamp() + 60 * self.late.grace_minutes:
            return 0
        return max(1, math.ceil((moment - due) / timedelta(1)))

    def penalty(self, days: float, earned: float) -> float:
        percent = min(days * self.late.percent_per_day, self.late.max_percent)
        return min(earned, self.worth * percent / 100)


def _days(extension: Extension | None) -> float:
    return extension if isinstance(extension, float) else 0


def scheme_for(course: Course, lab: Lab) -> Scheme:
    key, settings = _lab_settings(course, lab.name)
    rows = [(task.function, check_cell_id(task), task.title) for task in lab.tasks]
    rows += [(name, name, lab.question_title(name)) for name in lab.written]
    names = [name for name, _, _ in rows]
    _require(settings.drop, names, f"labs.{key}.drop")
    _require(settings.points, names, f"labs.{key}.points")
    _require(settings.completion, lab.written, f"labs.{key}.completion")
    items = []
    for name, cell, title in rows:
        most = points(lab.cells[cell])
        worth = 0 if name in settings.drop else settings.points.get(name, most)
        if worth and not most:
            raise CourseError(f"course.toml: {name} has 0 points in the notebook, so has no marks")
        written, completion = name in lab.written, name in settings.completion
        items.append(Item(name, cell, title, most, worth, written, completion))
    extensions = [settings.extensions, course.settings.extensions]
    return Scheme(items, settings.deadline, extensions, course.settings.late)


def _lab_settings(course: Course, lab: str) -> tuple[str, LabSettings]:
    found = []
    for key, settings in course.settings.labs.items():
        try:
            found += [(key, settings)] if course.find_lab(key) == lab else []
        except CourseError as error:
            raise CourseError(f"course.toml: in [labs.{key}], {error}") from error
    if len(found) > 1:
        raise CourseError(f"course.toml: [labs.{found[0][0]}] and [labs.{found[1][0]}] are one lab")
    return found[0] if found else (lab, LabSettings())


def _require(names: Iterable[str], known: list[str], key: str) -> None:
    for name in names:
        if name not in known:
            raise CourseError(f"course.toml: unknown name {name} in {key}. {hint(name, known)}")
