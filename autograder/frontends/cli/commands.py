"""The command line, with the commands that grade and calibrate."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.frontends.cli import authoring, checking, courses, marking, reporting, site, term
from autograder.frontends.cli.shared import (
    Jobs,
    LabName,
    LabNames,
    Unconfined,
    chosen_labs,
    console,
    current_course,
)

if TYPE_CHECKING:
    from autograder.course.folder import Course

app = typer.Typer(
    help="An autograded course in Bayesian model checking and comparison.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for topic in (checking, courses, site, marking, reporting, term, authoring):
    app.add_typer(topic.app)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"bayeslab {version('bayeslab')}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command()
def grade(
    lab: LabName,
    path: Annotated[
        Path | None,
        typer.Argument(help="A platform's zip, a folder or a notebook. By default, submitted/."),
    ] = None,
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A class list, or the platform's sheet of marks."),
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="Whose work PATH is, if it is one student's.")
    ] = None,
    jobs: Jobs = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again.")] = False,
    figures: Annotated[
        bool,
        typer.Option(
            "--figures",
            envvar="BAYESLAB_FIGURES",
            help="Draw every notebook's outputs now, not when a marker opens it.",
        ),
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade a lab, record the marks and write the feedback pages."""
    course = current_course()
    _grade(
        course, lab, path, jobs, force, unconfined, roster=roster, student=student, figures=figures
    )


@app.command()
def calibrate(
    labs: LabNames = None,
    task: Annotated[str | None, typer.Option(metavar="FUNCTION", help="Only this task.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="A few runs, as a smoke test.")] = False,
    seed: Annotated[int, typer.Option(help="Chooses the secrets that are tried.")] = 0,
    jobs: Jobs = None,
) -> None:
    """Measure how often the hidden tests fail right answers and pass wrong ones."""
    from autograder.base.workers import available_cores
    from autograder.operations.calibration import report, run

    course = current_course()
    rates = run.calibrate(
        course,
        chosen_labs(course, labs),
        function=task,
        quick=quick,
        seed=seed,
        jobs=jobs or available_cores(),
    )
    for lab in rates:
        report.print_lab(console(), lab)
    report.print_summary(console(), rates)
    if not all(lab.ok for lab in rates):
        typer.echo("The promise is not kept: see the rows marked FAILS.", err=True)
        raise typer.Exit(1)


@app.command()
def demo(
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="By default, demo/ or demo-2/ and so on.")
    ] = None,
    lab: Annotated[str, typer.Option("--lab", metavar="LAB")] = "lab01",
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Make a synthetic class in a new course folder, and grade it."""
    from autograder.operations.demo import create_demo, open_demo_site
    from autograder.steps.run.support import require_support

    require_support(not unconfined)
    course, name = create_demo(folder, lab)
    typer.echo(f"Grading a synthetic class in {course.root}")
    _grade(course, name, None, jobs, False, unconfined, refusals_expected=True)
    links, serve = open_demo_site(course, name), "serve --unconfined" if unconfined else "serve"
    typer.echo(f"\nTo try its site: cd {shlex.quote(str(course.root))} && bayeslab {serve}")
    for role, link in links.items():
        typer.echo(f"  As {role}: {link}")
    typer.echo("A browser is one person at a time. The student can hand in any file of submitted/.")


def _grade(
    course: "Course",
    lab: str,
    path: Path | None,
    jobs: int | None,
    force: bool,
    unconfined: bool,
    refusals_expected: bool = False,
    roster: Path | None = None,
    student: str | None = None,
    figures: bool = False,
) -> None:
    from autograder.steps.run.sandbox import Sandbox

    lab = course.find_lab(lab)
    # The warm parent loads its libraries while this process loads nbgrader.
    with Sandbox(course, confined=not unconfined, private=filter(None, [path, roster])) as sandbox:
        from autograder.base.workers import available_cores
        from autograder.frontends.cli.terminal import print_class
        from autograder.operations.grade import grade_class

        jobs = jobs or available_cores()
        outcome = grade_class(
            course,
            sandbox,
            lab,
            path,
            jobs=jobs,
            force=force,
            roster=roster,
            student=student,
            figures=figures or unconfined,  # the desk runs no code that it cannot confine
        )
    print_class(console(), outcome)
    if outcome.results:
        typer.echo(f"Feedback pages: {course.feedback('STUDENT', lab)}")
        typer.echo(f"Class report: {outcome.report}")
        typer.echo(f"Marks: {course.gradebook}")
    if outcome.grader_faults or (outcome.refused and not refusals_expected):
        raise typer.Exit(1)
