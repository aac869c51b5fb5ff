"""What each answer stands at, from its checks and from what people have said of it."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from autograder.base.sheets import shown
from autograder.course.results import Result
from autograder.course.scheme import Item
from autograder.course.store.facts import GivenMark, Upload


@dataclass(frozen=True)
class Mark:
    """`score` is None while it waits for a person."""

    score: float | None
    by_person: bool = False
    comment: str = ""
    held: str = ""  # why a score that was given, or that the checks gave, does not count yet


@dataclass(frozen=True)
class Marking:
    """One answer of one student."""

    item: Item
    automatic: float | None
    given: GivenMark  # to this very answer; it has no number if nobody has marked it
    outdated: GivenMark | None  # given to another version, and not settled since
    held: str = ""

    @property
    def mark(self) -> Mark:
        given = self.given
        if fault := self.out_of_range:
            return Mark(None, comment=given.comment, held=fault)
        score = self.automatic if given.score is None else given.score
        if score is None:
            return Mark(None, comment=given.comment, held=self.held)
        return Mark(score + given.extra_credit, given.score is not None, given.comment)

    @property
    def out_of_range(self) -> str:
        """Stock nbgrader stores whatever is typed, and a question's points can be lowered."""
        item, given = self.item, self.given
        if given.score is not None and not 0 <= given.score <= item.max_points:
            return f"the mark {shown(given.score)} is not from 0 to {item.max_points:g}"
        if not 0 <= given.extra_credit <= item.max_extra_credit:
            extra, most = shown(given.extra_credit), item.max_extra_credit
            return f"extra credit of {extra} is not from 0 to {most:g} (max_extra_credit)"
        return ""

    def changed_to(self, score: float | None, comment: str, by: str = "") -> GivenMark:
        """A new fact. Setting a mark also settles extra credit that was being held."""
        extra = self.given.extra_credit
        extra = extra if 0 <= extra <= self.item.max_extra_credit else 0
        return replace(self.given.rescored(score), extra_credit=extra, comment=comment, by=by)


def markings(
    items: Iterable[Item], result: Result, upload: Upload, given: Iterable[GivenMark]
) -> dict[str, Marking]:
    """By cell. `given` is all that was ever given to this student, oldest first."""
    tasks = {task.cell: task for task in result.tasks}
    answers = {answer.cell: answer for answer in result.written}
    given, found = list(given), {}
    for item in items:
        automatic: float | None = None
        if item.written:
            answer, held = answers[item.cell], ""
            digest, automatic = answer.digest, 0 if answer.state == "blank" else None
        else:
            task = tasks[item.cell]
            digest, held = result.code_digests.get(item.name, ""), task.held
            automatic = None if held else task.points
        history = [mark for mark in given if mark.item == item.name]
        own = [mark for mark in history if mark.is_for(digest, upload.work)]
        now = own[-1] if own else GivenMark("", item.name, "", "", None)
        now = replace(now, account=upload.account, answer=digest, work=upload.work)
        last = history[-1] if history and not own else None
        outdated = last if last and (last.score is not None or last.extra_credit) else None
        found[item.cell] = Marking(item, automatic, now, outdated, held)
    return found
