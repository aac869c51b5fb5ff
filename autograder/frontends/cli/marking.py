"""Commands for what a person decides: sheets, appeals and mistaken downloads."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.frontends.cli.shared import LabName, Output, course_and_lab, say

app = typer.Typer()


@app.command()
def sheet(
    lab: LabName,
    question: Annotated[
        str | None, typer.Argument(help="Its id, or the start of it. By default, each in turn.")
    ] = None,
    parts: Annotated[int, typer.Option(min=1, help="Share the answers among markers.")] = 1,
    marked_too: Annotated[bool, typer.Option("--all", help="Include marked answers.")] = False,
    output: Output = None,
) -> None:
    """Write one question's answers as a sheet to mark."""
    from autograder.operations.marking import write_sheets

    course, lab = course_and_lab(lab)
    paths = write_sheets(course, lab, question, parts, marked_too, output)
    say(*(f"Wrote {path}" for path in paths))
    say(f"Fill in Mark and Comment, then: bayeslab import {lab} FILE...")


@app.command("import")
def import_marks(
    lab: LabName,
    sheets: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace marks given since the sheet was made.")
    ] = False,
) -> None:
    """Store the marks and comments from sheets that `bayeslab sheet` made."""
    from autograder.operations.marking import import_sheets

    imported = import_sheets(*course_and_lab(lab), sheets, overwrite)
    say(f"Rows stored: {len(imported.marks)}. Rows with no mark yet: {imported.unmarked}.")
    say(*(f"  Skipped {line}" for line in imported.skipped))
    if imported.skipped:
        raise typer.Exit(1)


@app.command()
def override(
    lab: LabName,
    student: Annotated[str, typer.Argument(help="An id, email address or full name.")],
    task: Annotated[str, typer.Argument(help="A function's name or a question's id.")],
    points: Annotated[str, typer.Argument(help="The new mark, or auto to take yours away.")],
    reason: Annotated[str, typer.Option(help="Kept with the mark, and shown to the student.")],
) -> None:
    """Set one mark by hand, with a reason. Both stay for as long as the answer does."""
    from autograder.base.sheets import shown
    from autograder.operations.marking import override

    who, item, before, after = override(*course_and_lab(lab), student, task, points, reason)
    say(f"{who}, {item.name}: {shown(before) or 'no mark'} → {shown(after) or 'no mark'}")


@app.command()
def withdraw(
    lab: LabName,
    download: Annotated[str, typer.Argument(help="Its file name, or its number in `history`.")],
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this student's part of it.")
    ] = None,
) -> None:
    """Take back a mistaken download or file. What counted before it counts again."""
    from autograder.operations.marking import withdraw
    from autograder.steps.report.status import note_lines, summary

    course, lab = course_and_lab(lab)
    group, moved = withdraw(course, lab, download, student)
    back = [name for name in moved if name in group.students]
    gone = [name for name in moved if name not in group.students]
    say("Withdrawn. To undo that, grade it again.", summary(group))
    say(*note_lines([("Earlier work counts again", back), ("No work is left", gone)]))
    if back:
        say(f"Run `bayeslab grade {lab}`, which brings back their notebooks for markers.")
