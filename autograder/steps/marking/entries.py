"""What a marker enters at the desk, and the reasons for refusing it."""

import hashlib
import math
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from autograder.base.errors import CourseError
from autograder.base.sheets import number_in, shown
from autograder.course.results import Phrase
from autograder.course.rubric import Rubric
from autograder.course.scheme import Item
from autograder.course.store.facts import GivenMark
from autograder.steps.explain.wording import say
from autograder.steps.marking.marks import Marking
from autograder.steps.marking.piles import pile_of
from autograder.steps.marking.standing import Standing

MAX_COMMENT = 10_000  # characters


class Refused(CourseError):
    """Nothing was stored."""

    def __init__(self, reason: Phrase) -> None:
        super().__init__(str(reason))
        self.reason = reason


class Overtaken(Refused):
    """What the marker saw is no longer so."""


class Seen(Struct, frozen=True):
    """Digests of what a screen showed."""

    answer: str
    mark: str
    rubric: str


class Entry(Struct, frozen=True):
    key: str  # whose answer
    seen: Seen
    save: Annotated[str, Meta(min_length=8, max_length=64)]  # the same in each retry
    shares: list[Annotated[float, Meta(ge=0, le=1)]] | None = None  # of each rubric item
    mark: str = ""  # as typed
    comment: str = ""


def seen_in(standing: Standing, item: Item, rubric: Rubric) -> Seen:
    given = standing.markings[item.cell].given
    scheme = hashlib.sha256(ascii((item.max_points, rubric.worths)).encode()).hexdigest()[:12]
    return Seen(given.answer or given.work, pile_of(standing, item), scheme)


def require_unchanged(seen: Seen, standing: Standing, item: Item, rubric: Rubric) -> None:
    now, given = seen_in(standing, item, rubric), standing.markings[item.cell].given
    if seen.answer != now.answer:
        raise Overtaken(say("This answer has changed since you opened it. Here is the new one."))
    if seen.rubric != now.rubric:
        raise Overtaken(say("The rubric has changed since you opened this answer."))
    if seen.mark != now.mark and given.score is not None:
        told = say("This answer has meanwhile been given {0} by {1}.", shown(given.score), given.by)
        raise Overtaken(told)
    if seen.mark != now.mark:
        raise Overtaken(say("This answer's mark or comment has changed since you opened it."))


def require_short(comment: str) -> None:
    if len(comment) > MAX_COMMENT:
        raise Refused(say("A comment may have at most {0} characters.", f"{MAX_COMMENT:,}"))


def entered(entry: Entry, marking: Marking, rubric: Rubric, by: str) -> GivenMark:
    item, comment = marking.item, entry.comment.strip()
    credits: dict[str, float] = {}
    require_short(comment)
    if entry.mark.strip():
        score: float | None = _typed(entry.mark, item.max_points)
    elif entry.shares is None:
        if marking.automatic is None:
            raise Refused(say("Give a mark first. Press 0 for no marks."))
        score = None  # back to what the grader gave
    elif len(entry.shares) != max(len(rubric.items), 1):
        raise Overtaken(say("The rubric has changed since you opened this answer."))
    elif rubric.items:
        credits = dict(zip(rubric.worths, entry.shares, strict=True))
        score = min(rubric.score(credits), item.max_points)  # the worths' sum may be off by 1e-16
    else:
        score = entry.shares[0] * item.max_points
    if not item.written and marking.automatic is not None and score is not None and not comment:
        raise Refused(say("Give a reason in the comment. The student will see it."))
    return replace(marking.changed_to(score, comment, by), credits=credits, save=entry.save)


def typed_worths(texts: Sequence[str], rubric: Rubric, item: Item) -> dict[str, float]:
    if not rubric.items or len(texts) != len(rubric.items):
        raise Refused(say("The rubric has changed since you opened this page."))
    worths = [_typed(text, item.max_points) for text in texts]
    if not math.isclose(sum(worths), item.max_points):
        total, most = shown(sum(worths)), shown(item.max_points)
        raise Refused(say("The items add up to {0}, but the question has {1} points.", total, most))
    return dict(zip(rubric.worths, worths, strict=True))


def _typed(text: str, most: float) -> float:
    number = number_in(text)
    if number is None or number > most:
        raise Refused(say("“{0}” is not a number from 0 to {1}.", text.strip()[:40], shown(most)))
    return number
