"""Commands that tell how things stand, and send marks and feedback out."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.base.errors import CourseError
from autograder.base.progress import tracked
from autograder.frontends.cli.shared import (
    LabName,
    LabNames,
    Output,
    course_and_lab,
    current_course,
    say,
)

app = typer.Typer()


@app.command()
def status(
    labs: LabNames = None,
    everyone: Annotated[bool, typer.Option("--all", help="Do not cut long lists short.")] = False,
) -> None:
    """Say what is graded, failed, or waiting for a person."""
    from autograder.operations.lab_order import holds_on
    from autograder.operations.reporting import classes
    from autograder.steps.report.status import all_notes, note_lines, summary

    groups = classes(course := current_course(), labs)
    if not groups:
        say("Nothing has been handed in yet. Start with `bayeslab grade LAB DOWNLOAD`.")
    for group in tracked(groups, "Summing up"):
        say(summary(group), *note_lines(all_notes(group), everyone))
    for name in course.lab_names():
        if holds := holds_on(course, name):
            heading = f"{name} is held back: neither `release` nor the site will give it out."
            say(heading, *(f"  {hold.reason}" for hold in holds))


@app.command()
def history(
    lab: LabName,
    student: Annotated[str | None, typer.Argument(help="An id, email address or name.")] = None,
) -> None:
    """List a lab's downloads, or one student's uploads, results and marks."""
    from autograder.operations.reporting import history

    say(*history(*course_and_lab(lab), student) or ["Nothing has been handed in yet."])


@app.command()
def export(
    labs: LabNames = None,
    to: Annotated[str, typer.Option(help="csv, json, or a platform such as canvas.")] = "csv",
    template: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The platform's own sheet, to fill.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title in that sheet.")
    ] = None,
    term: Annotated[
        bool, typer.Option("--term", help="One row for each student, with their term's total.")
    ] = False,
    output: Output = None,
) -> None:
    """Write the marks: by task, for the term, or into your platform's own sheet."""
    from autograder.operations.reporting import export
    from autograder.steps.report import status

    if term:
        if template or column:
            raise CourseError("--term writes a sheet of its own, with no --template or --column.")
        return _export_term(labs, to, output)
    path, filled = export(current_course(), labs, to, template, column, output)
    for lab in tracked(filled, "Summing up"):
        group, standings = lab.group, lab.standings
        line = f"{group.lab.name}: {lab.count} totals exported."
        if unfinished := sum(not (s.complete or s.excused) for s in standings):
            line += f" {unfinished} have no total yet, and were not given zero."
        say(line, *status.note_lines([*status.without_marks(standings), *lab.notes], everyone=True))
        say(*status.note_lines([*status.waiting(group), *status.cautions(group, standings)]))
    say(f"Wrote {path}")


def _export_term(labs: list[str] | None, to: str, output: Path | None) -> None:
    from autograder.operations.term import export_term
    from autograder.steps.report.status import note_lines

    path, totals, notes = export_term(current_course(), labs, to, output)
    count = sum(one.total is not None for one in totals)
    rest = " The others have no total yet, and were not given zero." * (count < len(totals))
    say(f"The term: {count} of {len(totals)} students have a total.{rest}")
    say(*note_lines(notes, everyone=True), f"Wrote {path}")


@app.command()
def feedback(lab: LabName, output: Output = None) -> None:
    """Bring the feedback pages up to date, and zip them for returning."""
    from autograder.operations.reporting import return_feedback
    from autograder.steps.report import status

    path, group = return_feedback(*course_and_lab(lab), output)
    standings = group.standings()
    say(f"Wrote {path}, with {sum(s.state == 'graded' for s in standings)} pages.")
    notes = [*status.without_marks(standings), *status.waiting(group)]
    say(*status.note_lines([*notes, *status.cautions(group, standings)]))


@app.command()
def report(lab: LabName, output: Output = None) -> None:
    """Write the class report: the spread of marks, and what to teach again."""
    from autograder.steps.marking.lab_class import read_class
    from autograder.steps.report.class_report import write_report

    group = read_class(*course_and_lab(lab))
    say(f"Wrote {write_report(group, group.standings(), output)}")
