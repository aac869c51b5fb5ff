"""Commands that look beyond one answer: adjusting a whole lab, and finding work that is alike."""

from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.frontends.cli.shared import Jobs, LabName, Output, course_and_lab, say

app = typer.Typer()
PAIRS_NAMED = 10


@app.command()
def adjust(
    lab: LabName,
    student: Annotated[str, typer.Argument(help="An id, email address or full name.")],
    reason: Annotated[str, typer.Option(help="Kept in `history`, and shown to the student.")],
    add: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Add to the total. It may be negative.")
    ] = None,
    total: Annotated[
        float | None, typer.Option(metavar="POINTS", help="Set the total, handed in or not.")
    ] = None,
    excuse: Annotated[bool, typer.Option("--excuse", help="Leave it out of their term.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take the adjustment back.")] = False,
) -> None:
    """Adjust or excuse one student's whole lab. It replaces their earlier adjustment."""
    from autograder.base.sheets import shown
    from autograder.course.store.facts import AdjustmentKind
    from autograder.operations.term import adjust
    from autograder.steps.marking.adjustments import adjustment_text

    asked: dict[AdjustmentKind, bool] = {
        "add": add is not None,
        "set": total is not None,
        "excuse": excuse,
        "clear": clear,
    }
    if len(kinds := [kind for kind in asked if asked[kind]]) != 1:
        raise CourseError("Give one of --add, --total, --excuse and --clear.")
    course, lab = course_and_lab(lab)
    who, before, after = adjust(course, lab, student, kinds[0], add or total or 0, reason)
    was, now = ("excused" if s.excused else shown(s.total) or "no total" for s in (before, after))
    say(f"{who}, {lab}: {was} → {now}")
    if before.adjustment:
        say(f"  No longer in force: {adjustment_text(before.adjustment)}")


@app.command()
def similar(
    lab: LabName,
    top: Annotated[int, typer.Option(min=1, help="The most pairs to show.")] = 50,
    output: Output = None,
    jobs: Jobs = None,
) -> None:
    """For staff: show work that is alike, or like the model answers. It changes no mark."""
    from autograder.base.workers import available_cores
    from autograder.operations.similar import similar
    from autograder.steps.report.shared_cases import shared_case_note
    from autograder.steps.report.status import note_lines

    course, lab = course_and_lab(lab)
    path, found, unread = similar(course, lab, top, output, jobs or available_cores())
    say(f"{lab}: {found.compared} compared.")
    lists = {"Pairs": found.pairs, "Like the model answers": found.like_model}
    for title, listed in lists.items():
        count = len(listed) + (found.more_pairs if listed is found.pairs else 0)
        say(f"{title}: {count}" + (", starting with" if count > PAIRS_NAMED else ""))
        for one in listed[:PAIRS_NAMED]:
            say(f"  {one.score:4.1f}  {' and '.join(filter(None, [one.one, one.other]))}")
    say(*note_lines([shared_case_note(found.shared_cases)], everyone=True))
    say(*(f"Not compared: {student} ({cause})" for student, cause in unread.items()))
    say(f"Wrote {path}. It names students and shows model answers, so keep it to staff.")
