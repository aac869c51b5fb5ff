"""Commands for an instructor's own labs and tests."""

from typing import Annotated, Literal

import typer

from autograder.frontends.cli.shared import LabName, Output, current_course, say

app = typer.Typer()


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="LAB", help="Its name.")]) -> None:
    """Start a lab of your own: a working notebook and its hidden tests."""
    from autograder.operations.own_labs import new_lab

    say(*(f"Wrote {path}" for path in new_lab(current_course(), name)))
    say(f"Edit them, then: bayeslab release {name} && bayeslab calibrate {name}")


@app.command()
def edit(lab: LabName) -> None:
    """Copy a shipped lab's hidden tests into this course, where you can change them."""
    from autograder.operations.own_labs import copy_tests

    course = current_course()
    name = course.find_lab(lab)
    say(f"The notebook: {course.source(name)}")
    say(f"Its hidden tests, now used in place of the shipped ones: {copy_tests(course, name)}")


@app.command()
def gradescope(
    lab: LabName,
    visibility: Annotated[
        Literal["after_published", "after_due_date", "visible", "hidden"],
        typer.Option(help="When students see their marks and feedback."),
    ] = "after_published",
    output: Output = None,
) -> None:
    """Make an autograder zip for Gradescope."""
    from autograder.base.files import write_whole
    from autograder.course.lab import load_lab
    from autograder.frontends.gradescope.bundle import bundle
    from autograder.operations.soundness import require_sound

    course = current_course()
    chosen = load_lab(course, lab)
    require_sound(course, chosen)
    path = output or course.root / "exports" / f"{chosen.name}-gradescope.zip"
    write_whole(path, bundle(course, chosen, visibility))
    say(f"Wrote {path}. It holds the answers and the course's secret: give it only to Gradescope.")
