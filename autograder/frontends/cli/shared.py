"""Options and helpers that several commands use."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.console import Console

    from autograder.course.folder import Course
    from autograder.course.lab import Lab

LabName = Annotated[str, typer.Argument(metavar="LAB", help="A lab, or the start of its name.")]
LabNames = Annotated[
    list[str] | None, typer.Argument(metavar="[LAB]...", help="By default, every lab.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Processes to work with. By default, one per core.")
]
Output = Annotated[
    Path | None, typer.Option(metavar="FILE", help="By default, a file in exports/.")
]
Unconfined = Annotated[
    bool,
    typer.Option("--unconfined", help="Let student code read and change whatever you can."),
]


def current_course() -> "Course":
    from autograder.operations.opening import open_course

    return open_course(Path.cwd(), tell=lambda news: typer.echo(news, err=True))


def course_and_lab(prefix: str) -> tuple["Course", str]:
    course = current_course()
    return course, course.find_known_lab(prefix)


def chosen_labs(course: "Course", names: list[str] | None) -> list["Lab"]:
    """Those with checks to measure."""
    from autograder.course.lab import load_lab

    labs = []
    for name in map(course.find_lab, names) if names else course.lab_names():
        folders = course.folders(name)
        if folders.is_assignment and not any(folders.tests.glob("*.py")):
            say(
                f"{name} has only nbgrader's test cells, whose error rates cannot be measured. "
                f"A task in hidden_tests/{name}/ can take one over: see docs/nbgrader-courses.md."
            )
        else:
            labs.append(load_lab(course, name))
    if not labs:
        raise typer.Exit
    return labs


def say(*lines: str) -> None:
    from autograder.steps.report.status import without_controls

    for line in lines:
        typer.echo(without_controls(line))


def console() -> "Console":
    from rich.console import Console

    terminal = Console(highlight=False)
    return terminal if terminal.is_terminal else Console(highlight=False, width=140)
