"""Commands that tell how things stand, and send marks and feedback out."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.frontends.cli.shared import LabName, LabNames, Output, lab_class, lab_classes, say

app = typer.Typer()


class Format(StrEnum):
    csv = "csv"
    canvas = "canvas"
    moodle = "moodle"


@app.command()
def status(
    labs: LabNames = None,
    everyone: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
) -> None:
    """Say what is graded, failed, or waiting for a person."""
    from autograder.steps.report.status import all_notes, note_lines, summary

    groups = lab_classes(labs)
    if not groups:
        say("Nothing has been handed in yet. Start with `bayeslab grade LAB DOWNLOAD`.")
    for group in groups:
        standings = group.standings()
        say(summary(group, standings), *note_lines(all_notes(group, standings), everyone))


@app.command()
def export(
    labs: LabNames = None,
    to: Annotated[Format, typer.Option()] = Format.csv,
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The platform's own sheet, to fill.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")
    ] = None,
    output: Output = None,
) -> None:
    """Write the marks: by task, or into your Canvas or Moodle sheet."""
    from autograder.base.files import write_whole
    from autograder.steps.report import export, status

    if (to == Format.csv) != (template is None):
        raise CourseError(
            "--to canvas needs --template with the gradebook that Canvas exports, and --to moodle "
            "with the assignment's grading worksheet. --to csv takes none."
        )
    if not (groups := lab_classes(labs)):
        raise CourseError("Nothing has been handed in yet, so there are no marks to export.")
    if template is None:
        content, filled = export.marks_by_task(groups)
    elif to == Format.canvas:
        content, filled = export.fill_canvas(groups, template, column)
    else:
        content, filled = export.fill_moodle(groups, template)
    course = groups[0].course
    start = f"{filled[0].group.lab.name}-" if len(filled) == 1 else ""
    path = output or course.export(f"{start}{'marks' if template is None else to}.csv")
    with course.lock("exports"):
        write_whole(path, content)
    for lab in filled:
        group, standings = lab.group, lab.standings
        unfinished = sum(not standing.complete for standing in standings)
        left = f" {unfinished} have no total yet, and were not given zero." * bool(unfinished)
        say(f"{group.lab.name}: {lab.count} totals exported.{left}")
        say(*status.note_lines([*status.without_marks(standings), *lab.notes], everyone=True))
        say(*status.note_lines([*status.waiting(group, standings), *group.cautions(standings)]))
    say(f"Wrote {path}")


@app.command()
def feedback(lab: LabName, output: Output = None) -> None:
    """Bring the feedback pages up to date, and zip them for returning."""
    from autograder.base.files import write_whole
    from autograder.steps.report import status
    from autograder.steps.report.returning import feedback_zip, refresh_pages

    group = lab_class(lab)
    standings = refresh_pages(group)
    path = output or group.course.export(f"{group.lab.name}-feedback.zip")
    with group.course.lock("exports"):
        write_whole(path, feedback_zip(group, standings))
    say(f"Wrote {path}, with {sum(s.state == 'graded' for s in standings)} pages.")
    notes = [*status.without_marks(standings), *status.waiting(group, standings)]
    say(*status.note_lines([*notes, *group.cautions(standings)]))


@app.command()
def report(lab: LabName, output: Output = None) -> None:
    """Write the class report: the spread of marks, and what to teach again."""
    from autograder.steps.report.class_report import write_report

    group = lab_class(lab)
    say(f"Wrote {write_report(group, group.standings(), output)}")
