"""Measured error rates, their confidence bounds, and whether they keep the promise."""

from dataclasses import dataclass

from scipy import special

from autograder.rule.stage import LEVEL, STAGES

MISS_RATE = 1e-3  # promised for each known mistake
LAB_RATE = 1e-6  # promised for a correct notebook losing any mark
FULL_RUNS = 3000
LEAST_RUNS = 200
# A count that a kept promise would reach this rarely is taken as a broken one.
SIGNIFICANCE = 1e-3


def upper_bound(count: int, runs: int) -> float:
    """One-sided 95% Clopper-Pearson."""
    return 1.0 if count == runs else float(special.betaincinv(count + 1, runs - count, 0.95))


def consistent(count: int, runs: int, rate: float) -> bool:
    return count == 0 or float(special.bdtrc(count - 1, runs, rate)) >= SIGNIFICANCE


@dataclass(frozen=True)
class SolutionRate:
    """A correct solution: whole-task runs, and each stochastic check's (rejections, runs)."""

    title: str
    secrets: int
    secrets_failed: int
    first_stages: dict[str, tuple[int, int]]

    @property
    def ok(self) -> bool:
        stages = self.first_stages.values()
        return not self.secrets_failed and all(consistent(*counts, LEVEL) for counts in stages)


@dataclass(frozen=True)
class MistakeRate:
    title: str
    runs: int
    missed: int
    power: float | None  # computed, where only a statistical test catches it
    diagnosed: int
    named: int

    @property
    def ok(self) -> bool:
        if self.power is None:
            return not self.missed
        # A quick run has too few stages to compute the power from.
        enough = not LEAST_RUNS <= self.runs < FULL_RUNS or self.power >= 1 - MISS_RATE
        return enough and consistent(self.missed, self.runs, MISS_RATE)


@dataclass(frozen=True)
class TaskRates:
    function: str
    solutions: list[SolutionRate]
    mistakes: list[MistakeRate]

    @property
    def checks(self) -> dict[str, tuple[int, int]]:
        """Each stochastic check's first-stage (rejections, runs), over all correct solutions."""
        return {
            name: (
                sum(solution.first_stages[name][0] for solution in self.solutions),
                sum(solution.first_stages[name][1] for solution in self.solutions),
            )
            for name in self.solutions[0].first_stages
        }

    @property
    def ok(self) -> bool:
        return (
            all(solution.ok for solution in self.solutions)
            and all(mistake.ok for mistake in self.mistakes)
            and all(consistent(*counts, LEVEL) for counts in self.checks.values())
        )


def false_failure_bound(tasks: list[TaskRates]) -> float:
    """The chance that a correct notebook loses a mark, from the stage rates' upper bounds."""
    return sum(upper_bound(*counts) ** STAGES for task in tasks for counts in task.checks.values())
