"""nbgrader's tables show each student's marks, and take in those given through stock nbgrader."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from msgspec import structs

from autograder.base.files import remove_folder
from autograder.base.sheets import shown
from autograder.course.folder import Course
from autograder.course.store.facts import GivenMark
from autograder.course.store.ledger import Ledger
from autograder.course.store.nbgrader_tables import Row
from autograder.steps.marking.marks import Marking
from autograder.steps.marking.standing import Standing

NOTES = {"blank": "No response.", "lost": "Not found in its place: look through the rest."}


@dataclass(frozen=True)
class Shown:
    """What a student's rows and their notebook in autograded/ are of."""

    grading: int  # the fact's number
    work: str
    time: datetime | None = None
    # By cell: the answer that the row is of, and what a person had given it when we last looked.
    given: dict[str, GivenMark] = field(default_factory=dict)


def notice_gradebook(ledger: Ledger, student: str | None = None) -> None:
    """A row that someone has changed becomes a mark for the answer that it was showing."""
    rows = ledger.nbgrader.read(student)
    for who, was in ledger.copies(Shown, student).items():
        changed = {}
        for cell, old in was.given.items():
            row = rows.get(who, {}).get(cell)
            if row and not row.takes_comment:
                row = replace(row, comment=old.comment)
            if row and row.by_person != (old.score, old.extra_credit, old.comment):
                score, extra, comment = row.by_person
                new = structs.replace(old.rescored(score), extra_credit=extra, comment=comment)
                ledger.add(structs.replace(new, by="nbgrader"))
                changed[cell] = new
        if changed:
            ledger.note_copy(who, replace(was, given=was.given | changed))


def update_gradebook(
    course: Course, ledger: Ledger, standings: Iterable[Standing], only: str | None = None
) -> None:
    """Follows `notice_gradebook` in one transaction, so that no person's mark is written over."""
    rows, was_shown = ledger.nbgrader.read(only), ledger.copies(Shown, only)
    for standing in standings:
        student, was = standing.student, was_shown.pop(standing.student, None)
        if standing.result and standing.grading:
            now, wanted = _showing(standing, standing.grading.number, standing.grading.work)
        elif was:
            # The rows stay bound to the old answers, for a mark from a page that is still open.
            now = replace(was, given={cell: _unmarked(mark) for cell, mark in was.given.items()})
            wanted = dict.fromkeys(rows.get(student, {}), Row())
        else:
            continue
        if not standing.result or (was and was.work != now.work):
            folders = (place(student, ledger.lab) for place in (course.autograded, course.feedback))
            for path in [found for one in folders for found in one.parent.glob(f"*{one.suffix}")]:
                path.unlink(missing_ok=True)
        held = rows.get(student, {})
        if now != was or not all(_holds(held.get(cell), row) for cell, row in wanted.items()):
            ledger.nbgrader.write(student, wanted, now.time)
            ledger.note_copy(student, now)
    for student in was_shown:
        ledger.nbgrader.remove(student)
        ledger.forget_copy(student, Shown)
        remove_folder(course.autograded(student, ledger.lab).parent)
        remove_folder(course.feedback(student, ledger.lab).parent)


def _holds(row: Row | None, wanted: Row) -> bool:
    if row and not row.takes_comment:
        wanted = replace(wanted, comment="", note="")
    return row == wanted


def _showing(standing: Standing, grading: int, work: str) -> tuple[Shown, dict[str, Row]]:
    assert standing.result
    states = {answer.cell: answer.state for answer in standing.result.written}
    given, rows = {}, {}
    for cell, marking in standing.markings.items():
        mark = given[cell] = structs.replace(marking.given, number=0, at=None, by="")
        note = _note(marking) or NOTES.get(states.get(cell, ""), "")
        rows[cell] = Row(marking.automatic, mark.score, mark.extra_credit, mark.comment, note)
    return Shown(grading, work, standing.time, given), rows


def _note(marking: Marking) -> str:
    if marking.held:
        return f"Waits for staff: the grader {marking.held}."
    if marking.outdated and marking.outdated.score is not None:
        return f"Changed since it was given {shown(marking.outdated.score)}."
    return ""


def _unmarked(mark: GivenMark) -> GivenMark:
    return structs.replace(mark.rescored(None), extra_credit=0, comment="")
