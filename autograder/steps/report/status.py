"""What is graded, failed or waiting for a person, for the terminal."""

import re
from collections.abc import Iterable, Iterator

from autograder.base.sheets import shown
from autograder.steps.marking.standing import LabClass, Standing

Note = tuple[str, list[str]]  # a heading, and whom or what it is about
MAX_NAMES = 12


def without_controls(text: str) -> str:
    """Students' text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def summary(group: LabClass, standings: list[Standing]) -> str:
    states = [standing.state for standing in standings]
    return (
        f"{group.lab.name}: {states.count('graded')} graded, {states.count('failed')} failed, "
        f"{states.count('ungraded')} still to grade; "
        f"{sum(bool(standing.waiting) for standing in standings)} waiting for a marker, "
        f"{sum(standing.complete for standing in standings)} complete"
    )


def without_marks(standings: list[Standing]) -> Iterator[Note]:
    yield "Failed", [f"{s.student} ({s.cause})" for s in standings if s.state == "failed"]
    for cause in sorted({s.cause for s in standings if s.state == "ungraded"}):
        yield f"To grade ({cause})", [s.student for s in standings if s.cause == cause]


def waiting(group: LabClass, standings: list[Standing]) -> Iterator[Note]:
    for item in group.scheme.items:
        yield (
            f"Waiting for a mark on {item.name}",
            [s.student for s in standings if item in s.waiting],
        )


def roster_notes(group: LabClass) -> Iterator[Note]:
    matches = group.matches
    yield "Missing: on the roster, with no submission", list(map(str, matches.missing))
    yield "Unmatched: graded, but not on the roster", matches.unmatched
    doubts = [f"{who} ({' or '.join(p.id for p in ps)}?)" for who, ps in matches.ambiguous.items()]
    yield "Ambiguous on the roster, so graded apart", doubts


def all_notes(group: LabClass, standings: list[Standing]) -> Iterator[Note]:
    yield from without_marks(standings)
    yield "Not collected", [f"{path} ({why})" for path, why in group.register.strays.items()]
    yield from waiting(group, standings)
    yield from roster_notes(group)
    yield "Late, with days", [f"{s.student} ({s.days_late:g})" for s in standings if s.days_late]
    overridden = [
        f"{s.student} {item.name} = {shown(mark.score)} "
        f"({' '.join(mark.comment.split()) or 'no reason given'})"
        for s in standings
        for item in group.scheme.items
        if not item.written and (mark := s.marks.get(item.cell)) and mark.by_person
    ]
    yield "Code marks set by a person", overridden
    yield from group.cautions(standings)


def note_lines(notes: Iterable[Note], everyone: bool = False) -> Iterator[str]:
    for title, names in notes:
        listed = names if everyone else names[:MAX_NAMES]
        more = len(names) - len(listed)
        rest = f"; and {more} more (`bayeslab status --all`)" if more else ""
        if names:
            yield f"  {title}{f' [{len(names)}]' * (len(names) > 1)}: {'; '.join(listed)}{rest}"
