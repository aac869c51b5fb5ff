"""Calibration's tables, for the terminal."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autograder.operations.calibration.rates import consistent, false_failure_bound, upper_bound
from autograder.operations.calibration.run import LabRates
from autograder.rule.stage import LEVEL


def _table(*headings: str) -> Table:
    table = Table(box=box.MARKDOWN)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right")
    return table


def _row(table: Table, ok: bool, name: str, *cells: object) -> None:
    label = Text(name.replace("`", "") if ok else f"FAILS {name}")
    table.add_row(label, *map(str, cells), style=None if ok else "bold red")


def print_lab(console: Console, rates: LabRates) -> None:
    checks = _table("Stochastic check", "Runs", "First-stage rejections", "95% upper bound")
    solutions = _table("Correct solution", "Secrets", "Lost marks", "First-stage rejections")
    mistakes = _table("Mistake", "Runs", "Missed", "Caught, 95% lower bound", "Power", "Named")
    for number, task in enumerate(rates.tasks, 1):
        for name, (count, runs) in task.checks.items():
            bound = f"{upper_bound(count, runs):.4f}"
            _row(checks, consistent(count, runs, LEVEL), f"{number}. {name}", runs, count, bound)
        for s in task.solutions:
            stages = ", ".join(f"{count}/{runs}" for count, runs in s.first_stages.values())
            _row(solutions, s.ok, f"{number}. {s.title}", s.secrets, s.secrets_failed, stages)
        for m in task.mistakes:
            caught = f"{1 - upper_bound(m.missed, m.runs):.2%}"
            power = "exact" if m.power is None else f"{m.power:.3%}"
            cells = m.runs, m.missed, caught, power, f"{m.named}/{m.diagnosed}"
            _row(mistakes, m.ok, f"{number}. {m.title}", *cells)
    console.rule(rates.lab)
    console.print(*(table for table in (checks, solutions, mistakes) if table.rows))
    for mutation in rates.mutations:
        for problem, names in (
            ("A mutant kept full marks", mutation.survivors),
            ("A mutant declared equivalent lost marks", mutation.wrongly_failed),
        ):
            for name in names:
                console.print(Text(f"{problem}: {mutation.function}: {name}"), soft_wrap=True)


def print_summary(console: Console, labs: list[LabRates]) -> None:
    table = _table(
        "Lab",
        "Stochastic checks",
        "First-stage rejections",
        "Correct notebook loses a mark",
        "Mistakes",
        "Missed",
        "Least power",
        "Named",
        "Mutants caught",
    )
    for rates in labs:
        checks = [counts for task in rates.tasks for counts in task.checks.values()]
        mistakes = [mistake for task in rates.tasks for mistake in task.mistakes]
        powers = [mistake.power for mistake in mistakes if mistake.power is not None]
        _row(
            table,
            rates.ok,
            rates.lab,
            len(checks),
            f"{sum(count for count, _ in checks)}/{sum(runs for _, runs in checks)}",
            f"< {false_failure_bound(rates.tasks):.1e}" if checks else "0",
            len(mistakes),
            f"{sum(m.missed for m in mistakes)}/{sum(m.runs for m in mistakes)}",
            f"{min(powers):.3%}" if powers else "exact",
            f"{sum(m.named for m in mistakes)}/{sum(m.diagnosed for m in mistakes)}",
            "{}/{}".format(*rates.mutants),
        )
    console.print(table)
