"""Calibration's tables, for the terminal."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.operations.calibration.blind import BlindRate
from autograder.operations.calibration.rates import LAB_RATE, upper_bound
from autograder.operations.calibration.run import LabRates


def _table(*headings: str) -> Table:
    table = Table(box=box.MARKDOWN)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", overflow="fold")
    return table


def _row(table: Table, ok: bool, name: str, *cells: object) -> None:
    label = Text(name.replace("`", "") if ok else f"FAILS {name}")
    table.add_row(label, *map(str, cells), style=None if ok else "bold red")


def _share(pairs: Iterable[tuple[int, int]]) -> str:
    counts = list(pairs)
    return f"{sum(count for count, _ in counts)}/{sum(total for _, total in counts)}"


def print_lab(console: Console, rates: LabRates) -> None:
    checks = _table("Check", "Runs", "Rejections, retested", "95% upper bound", "With no retest")
    solutions = _table("Correct solution", "Secrets", "Lost marks", "Rejections, retested")
    mistakes = _table("Mistake", "Runs", "Missed", "Caught, 95% lower bound", "Power", "Named")
    for number, task in enumerate(rates.tasks, 1):
        for name, check in task.checks.items():
            retested = (
                (check.retested, f"{check.stage_bound:.4f}") if check.stochastic else ("", "")
            )
            _row(checks, check.ok, f"{number}. {name}", check.runs, *retested, check.final)
        for s in task.solutions:
            stages = ", ".join(f"{c.retested}/{c.runs}" for c in s.checks.values() if c.stochastic)
            _row(solutions, s.ok, f"{number}. {s.title}", s.secrets, s.secrets_failed, stages)
        for m in task.mistakes:
            caught = f"{1 - upper_bound(m.missed, m.runs):.2%}"
            power = "exact" if m.power is None else f"{m.power:.3%}" if m.certifying else "-"
            cells = m.runs, m.missed, caught, power, f"{m.named}/{m.diagnosed}"
            _row(mistakes, m.ok, f"{number}. {m.title}", *cells)
    console.rule(rates.lab)
    console.print(*(table for table in (checks, solutions, mistakes) if table.rows))
    for value in rates.values:
        table = _table(value.function, "Measured")
        for row in value.rows:
            _row(table, row.ok, row.claim, row.measured)
        console.print(table)
    alike = (
        f"Taken as still right, since it behaves as the model answer: {mutation.function}: {name}"
        for mutation in rates.mutations
        for name in mutation.alike
    )
    for line in (*alike, *problems(rates)):
        console.print(Text(line), soft_wrap=True)


def problems(rates: LabRates) -> Iterator[str]:
    """What the tables have no room for."""
    for task in rates.tasks:
        for solution in task.solutions:
            for reason in solution.reasons:
                yield f"{solution.title} can lose marks: {task.function}: {reason}"
    for mutation in rates.mutations:
        yield from mutation.problems
    for value in rates.values:
        for row in (row for row in value.rows if not row.ok):
            yield f"{value.function}: {row.claim}: {row.measured}. {row.problem}".strip()
    yield from (str(answer) for answer in rates.blind if not answer.ok)
    if (rates.bound or 0) >= LAB_RATE:
        yield f"The runs bound the chance of losing a mark only by {rates.bound:.1e}."


def print_summary(console: Console, labs: list[LabRates]) -> None:
    right = _table(
        "Right answers",
        "Stochastic checks",
        "Rejections, retested",
        "A notebook loses a mark by chance",
        "Rejections with no retest",
        "Blind answers that lost marks",
    )
    wrong = _table(
        "Wrong answers",
        "Mistakes",
        "Missed",
        "Least power",
        "Named",
        "Mutants caught",
        "Blind answers that kept full marks",
    )
    for rates in labs:
        checks = [check for task in rates.tasks for check in task.checks.values()]
        stochastic = [check for check in checks if check.stochastic]
        _row(
            right,
            rates.ok,
            rates.lab,
            len(stochastic),
            _share((check.retested, check.runs) for check in stochastic),
            "not measured"
            if rates.bound is None
            else f"< {rates.bound:.1e}"
            if stochastic
            else "-",
            _share((check.final, check.runs) for check in checks),
            _misjudged(answer for answer in rates.blind if answer.right),
        )
        mistakes = [mistake for task in rates.tasks for mistake in task.mistakes]
        powers = [mistake.power for mistake in mistakes if mistake.power is not None]
        _row(
            wrong,
            rates.ok,
            rates.lab,
            len(mistakes),
            _share((mistake.missed, mistake.runs) for mistake in mistakes),
            "not measured" if rates.quick else f"{min(powers):.3%}" if powers else "-",
            _share((mistake.named, mistake.diagnosed) for mistake in mistakes),
            _share([rates.mutants]),
            _misjudged(answer for answer in rates.blind if not answer.right),
        )
    right.columns[0].no_wrap = wrong.columns[0].no_wrap = True
    console.print(right, wrong)
    if left_out := sum(not answer.secrets for rates in labs for answer in rates.blind):
        console.print(f"Older or slow blind answers, left out of a quick run: {left_out}.")
    if any(rates.quick for rates in labs):
        console.print("A quick run can find a fault, but certifies no rate.")


def _misjudged(answers: Iterable[BlindRate]) -> str:
    return _share((not answer.ok, 1) for answer in answers if answer.secrets)
