"""The command for a student, or anyone without a course."""

import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.frontends.cli.shared import Unconfined

if TYPE_CHECKING:
    from autograder.course.results import Result

app = typer.Typer()


@app.command()
def check(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="NOTEBOOK [FILE]...", help="With any files that it needs, or a zip or folder."
        ),
    ],
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="By default, beside the notebook.")
    ] = None,
    unconfined: Unconfined = False,
) -> None:
    """Grade a notebook of a shipped lab, and say what is wrong. It needs no course."""
    from autograder.base.files import write_whole
    from autograder.operations import check as checking

    page = output or paths[0].absolute().with_name(f"{paths[0].resolve().stem}_feedback.html")
    if page.resolve() in [path.resolve() for path in paths] or page.suffix == ".ipynb":
        raise typer.BadParameter("the page would take a notebook's place", param_hint="--output")
    result = checking.check(paths, confined=not unconfined and _can_confine())
    _print(*_lines(result))
    write_whole(page, checking.page_of(result))
    _print(f"Feedback page: {page}")


def _can_confine() -> bool:
    """False only if the system cannot, and the user has agreed to go on."""
    from autograder.base.errors import CourseError
    from autograder.steps.run.support import can_change_user, missing_feature

    if sys.platform == "win32" or not (cause := missing_feature(not can_change_user())):
        return True
    problem = (
        f"This system cannot confine a notebook: {cause}. Unconfined, its code can read and change "
        "whatever you can, as it does in Jupyter."
    )
    if not _at_a_terminal():
        raise CourseError(f"{problem} If the notebook is your own, pass --unconfined.")
    typer.confirm(f"{problem}\nIs it your own notebook, to be run unconfined?", abort=True)
    return False


def _at_a_terminal() -> bool:
    return sys.stdin.isatty()


def _lines(result: "Result") -> Iterator[str]:
    from autograder.course.catalogue import translator
    from autograder.steps.report.feedback import evidence_text, explanation_text
    from autograder.steps.report.pages import marks

    words = translator(result.language, result.lab)
    yield from (result.title, *map(words, [*result.repairs, *result.failed_cells]), "")
    for number, task in enumerate(result.tasks, 1):
        score = f"{marks(task.points)} / {marks(task.max_points)}"
        yield f"{'✓' if task.full else '✗'} {number}. {words(task.title)}  {score}"
        failed = [check for check in task.checks if not check.passed]
        told = [explanation_text(task, words)]
        if failed and not task.explanation and not task.held:
            told.insert(0, f"{words(failed[0].title)}\n{evidence_text(failed[0].evidence, words)}")
        if text := "\n".join(filter(None, told)):
            yield textwrap.indent(text, "    ")
    yield f"\n{words('Code')}: {marks(result.points)} / {marks(result.max_points)}"


def _print(*texts: str) -> None:
    from autograder.frontends.cli.shared import say

    say(*(line for text in texts for line in text.split("\n")))
