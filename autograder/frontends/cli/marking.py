"""Commands for what a person marks: the formgrader, sheets by question, and appeals."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.frontends.cli.shared import LabName, Output, lab_class, say

app = typer.Typer()


@app.command()
def mark(
    lab: LabName,
    port: Annotated[int, typer.Option(min=0, max=65535, help="Or the next free one.")] = 8888,
    browser: Annotated[bool, typer.Option(help="Open it in the default browser.")] = True,
) -> None:
    """Mark written answers in nbgrader's formgrader, on this computer only."""
    from autograder.frontends.formgrader import serve
    from autograder.steps.report.returning import refresh_pages

    group = lab_class(lab)
    serve(group.course, group.lab.name, port, browser)
    refresh_pages(lab_class(lab))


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
    from autograder.base.files import write_whole
    from autograder.steps.marking.marking_sheets import question_sheets

    group = lab_class(lab)
    waiting = {item for standing in group.standings() for item in standing.waiting}
    written = [item for item in group.scheme.items if item.written]
    wanted = [item for item in written if marked_too or item in waiting]
    items = [group.scheme.item(question)] if question else wanted
    if not items:
        raise CourseError("No written answer waits for a mark. --all includes marked ones.")
    if items[0] not in written or (output and len(items) > 1):
        raise CourseError(f"Name one written question: {', '.join(i.name for i in written)}")
    files = {}
    for item in items:
        path = output or group.course.export(f"{group.lab.name}-{item.name}.csv")
        for n, content in enumerate(question_sheets(group, item, parts, marked_too), 1):
            files[path.with_stem(f"{path.stem}-{n}") if parts > 1 else path] = content
    with group.course.lock("exports"):
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise CourseError(f"{path} may hold someone's marks. Move it, or use --output.")
        for path, content in files.items():
            write_whole(path, content)
            say(f"Wrote {path}")
    say(f"Fill in Mark and Comment, then: bayeslab import {group.lab.name} FILE...")


@app.command("import")
def import_marks(
    lab: LabName,
    sheets: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace marks given since the sheet was made.")
    ] = False,
) -> None:
    """Store the marks and comments from sheets that `bayeslab sheet` made."""
    from autograder.steps.marking.marking_sheets import import_sheets
    from autograder.steps.report.returning import refresh_pages

    group = lab_class(lab)
    with group.course.lock("grade"):  # or an answer could change between the check and the mark
        imported = import_sheets(group, sheets, overwrite)
    refresh_pages(group)
    say(f"Rows stored: {imported.stored}. Rows with no mark yet: {imported.unmarked}.")
    for line in imported.skipped:
        say(f"  Skipped {line}")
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
    """Set one mark by hand, with a reason. Regrades keep both."""
    from autograder.base.sheets import shown
    from autograder.steps.marking import appeals
    from autograder.steps.report.returning import refresh_pages

    group = lab_class(lab)
    who, before, after = appeals.override(group, student, task, points, reason)
    refresh_pages(group)
    name = group.scheme.item(task).name
    say(f"{who}, {name}: {shown(before) or 'no mark'} → {shown(after) or 'no mark'}")
