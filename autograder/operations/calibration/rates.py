"""Measured error rates, their confidence bounds, and whether they keep the promise."""

from dataclasses import dataclass

from scipy import special

from autograder.rule.stage import LEVEL, STAGES

MISS_RATE = 1e-3  # promised for each known mistake
LAB_RATE = 1e-6  # promised for a correct notebook losing any mark by chance
# A count that a kept promise would reach this rarely is taken as a broken one.
SIGNIFICANCE = 1e-3
# A check's runs are doubled while its bound is too wide. Each look at it takes a share of the 5%.
LOOKS = 4


def upper_bound(count: int, runs: int, looks: int = 1) -> float:
    """One-sided 95% Clopper-Pearson."""
    if count == runs:
        return 1.0
    return float(special.betaincinv(count + 1, runs - count, 1 - 0.05 / looks))


def consistent(count: int, runs: int, rate: float) -> bool:
    return count == 0 or float(special.bdtrc(count - 1, runs, rate)) >= SIGNIFICANCE


@dataclass(frozen=True)
class Rejections:
    """Of one check's first stage, on correct solutions."""

    stochastic: bool
    runs: int = 0
    retested: int = 0  # these cost a mark only if two fresh stages reject as well
    final: int = 0  # these cost it at once, so their rate must not be cubed

    def __add__(self, other: "Rejections") -> "Rejections":
        counts = self.runs + other.runs, self.retested + other.retested, self.final + other.final
        return Rejections(self.stochastic, *counts)

    @property
    def ok(self) -> bool:
        return not self.final and consistent(self.retested, self.runs, LEVEL)

    @property
    def stage_bound(self) -> float:
        return upper_bound(self.retested, self.runs, LOOKS)


@dataclass(frozen=True)
class SolutionRate:
    title: str
    secrets: int  # runs of the whole task
    secrets_failed: int
    checks: dict[str, Rejections]
    reasons: list[str]  # why it lost marks, or could

    @property
    def ok(self) -> bool:
        sound = not self.secrets_failed and not self.reasons
        return sound and all(check.ok for check in self.checks.values())


@dataclass(frozen=True)
class MistakeRate:
    title: str
    runs: int
    missed: int
    power: float | None  # computed, where only a statistical test catches it
    diagnosed: int
    named: int
    certifying: bool = True  # a quick run has too few stages to compute the power from

    @property
    def ok(self) -> bool:
        if self.power is None or not self.certifying:
            return not self.missed
        shown = self.power >= 1 - MISS_RATE or upper_bound(self.missed, self.runs) <= MISS_RATE
        return shown and consistent(self.missed, self.runs, MISS_RATE)


@dataclass(frozen=True)
class TaskRates:
    function: str
    solutions: list[SolutionRate]
    mistakes: list[MistakeRate]

    @property
    def checks(self) -> dict[str, Rejections]:
        """Over all correct solutions."""
        model, *others = self.solutions
        return {
            name: sum((solution.checks[name] for solution in others), start=counts)
            for name, counts in model.checks.items()
        }

    @property
    def ok(self) -> bool:
        return (
            all(solution.ok for solution in self.solutions)
            and all(mistake.ok for mistake in self.mistakes)
            and all(check.ok for check in self.checks.values())
        )


def false_failure_bound(tasks: list[TaskRates]) -> float | None:
    """The chance that a correct notebook fails a stochastic check three times running.

    None if a correct solution can lose a mark in another way, since this then bounds nothing.
    """
    if any(s.reasons or s.secrets_failed for task in tasks for s in task.solutions):
        return None
    checks = [check for task in tasks for check in task.checks.values() if check.stochastic]
    return sum(check.stage_bound**STAGES for check in checks)


@dataclass(frozen=True)
class Row:
    """One thing that must hold of a value task or a case."""

    claim: str
    measured: str
    ok: bool
    problem: str = ""


@dataclass(frozen=True)
class ValueRates:
    function: str
    rows: list[Row]
    looks: int  # comparisons that a right answer can miss by chance
