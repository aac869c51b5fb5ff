"""The table of a class, for the terminal."""

import textwrap

from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.course.results import Result, TaskResult
from autograder.operations.grade import ClassOutcome
from autograder.steps.report.pages import marks
from autograder.steps.report.status import note_lines, without_controls

LONGEST_NOTE = 100
FAULTS = {
    "error": "raised an error",
    "missing": "not defined",
    "time": "out of time",
    "idle": "kept waiting",
    "memory": "out of memory",
    "crash": "crashed",
}


def plain(text: str, style: str = "") -> Text:
    """Students' text, with no markup or terminal control codes."""
    return Text(without_controls(text), style)


def print_class(console: Console, outcome: ClassOutcome) -> None:
    results = sorted(outcome.results, key=lambda result: result.student)
    if outcome.platform:
        console.print(f"Read as a download from {outcome.platform.title()}.")
    if results:
        console.print(plain(outcome.title, "italic"))
        console.print(_table(results, outcome))
        console.print("● full marks  ◐ part marks  ○ none", style="dim")
    for title, problems in (
        ("Not graded, and not recorded as zero:", outcome.refused),
        ("Not graded, through a fault of the grader:", outcome.grader_faults),
    ):
        if problems:
            console.print(title, style="bold red")
        for who, cause in sorted(problems):
            console.print(plain(f"  {who}: {cause}"), soft_wrap=True)
    if outcome.moved:
        console.print("Marks that moved:", style="bold")
    for move in outcome.moved:
        console.print(plain(f"  {move}"), soft_wrap=True)
    if notes := list(note_lines(outcome.notes)):
        console.print("To look into:", style="bold")
    for note in notes:
        console.print(plain(note), soft_wrap=True)
    console.print(
        f"{len(results)} graded"
        + (f" ({outcome.unchanged} unchanged since the last run)" if outcome.unchanged else "")
        + (f", {len(outcome.refused)} refused" if outcome.refused else "")
        + f". {outcome.waiting} written answers wait for a marker.",
        highlight=False,
    )


def _table(results: list[Result], outcome: ClassOutcome) -> Table:
    overridden = outcome.overridden
    table = Table(box=None, pad_edge=False)
    table.add_column("Student", overflow="fold")
    table.add_column("Tasks", no_wrap=True)
    table.add_column(f"Code /{marks(results[0].max_points)}", justify="right", no_wrap=True)
    table.add_column("Notes", overflow="fold")
    for result in results:
        symbols = [
            ("●", "green") if task.full else ("◐", "yellow") if task.points else ("○", "red")
            for task in result.tasks
        ]
        total, notes = overridden.get(result.student, result.points), _notes(result, outcome)
        if result.student in overridden:
            notes.insert(0, f"with a person's marks (the checks gave {marks(result.points)})")
        row = plain(result.student), Text.assemble(*symbols), marks(total)
        table.add_row(*row, plain("; ".join(notes)))
    return table


def _note(task: TaskResult, is_settled: bool) -> str:
    if task.held:
        return task.held if is_settled else f"waits for staff: {task.held}"
    if task.fault in FAULTS:
        return FAULTS[task.fault]
    if task.explanation is None or task.fault == "unwritten":
        return ""
    headline = str(task.explanation.headline).replace("`", "").removesuffix(".")
    return textwrap.shorten(headline, LONGEST_NOTE, placeholder="...")


def _notes(result: Result, outcome: ClassOutcome) -> list[str]:
    each = (_note(task, (result.student, task.cell) in outcome.settled) for task in result.tasks)
    notes = [f"{number}: {note}" for number, note in enumerate(each, 1) if note]
    if unwritten := sum(task.fault == "unwritten" for task in result.tasks):
        notes.append(f"{unwritten} not attempted")
    if result.repairs:
        more = len(result.repairs) - 1
        notes.append(result.repairs[0] + (f" (and {more} more repairs)" if more else ""))
    return notes
