"""How many runs each measurement gets."""

import time
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Quota:
    """Up to `most` runs, stopping after `cpu_seconds` once there have been `least`."""

    least: int
    most: int
    cpu_seconds: float = 0

    def runs(self, start: int = 0) -> Iterator[int]:
        deadline = time.process_time() + self.cpu_seconds
        for run in range(start, self.most):
            if run >= self.least and time.process_time() > deadline:
                return
            yield run


@dataclass(frozen=True)
class SolutionEffort:
    whole: Quota  # runs of the whole task
    stochastic: Quota  # first stages of each stochastic check
    exact: Quota


@dataclass(frozen=True)
class Effort:
    certifies: bool  # whether there are enough runs to bear out a promise
    secrets: int  # those on which Hypothesis's examples are made, which is slow
    model: SolutionEffort
    alternative: SolutionEffort
    diagnosed: int  # runs of each mistake through the whole task
    clear_mistake: Quota
    narrow_mistake: Quota  # one that an exact check catches at a single value
    subtle_mistake: Quota  # one that a statistical test catches by a few standard errors
    blind: Quota
    blind_cpu_seconds: float | None = None  # a slower answer is left out
    blind_latest: int | None = None  # of a task's right answers, and of its wrong ones


FULL = Effort(
    certifies=True,
    secrets=20,
    model=SolutionEffort(Quota(20, 20), Quota(1000, 20_000, 3), Quota(20, 3000, 0.5)),
    alternative=SolutionEffort(Quota(2, 20, 0.5), Quota(2, 3000, 0.5), Quota(0, 0)),
    diagnosed=3,
    clear_mistake=Quota(20, 200, 0.25),
    narrow_mistake=Quota(50, 3000, 1),
    subtle_mistake=Quota(100, 3000, 2),
    blind=Quota(1, 10, 0.1),
)
# The clock can only leave a slow blind answer out, so the project's own tests repeat.
QUICK = Effort(
    certifies=False,
    secrets=1,
    model=SolutionEffort(Quota(1, 1), Quota(5, 5), Quota(1, 1)),
    alternative=SolutionEffort(Quota(1, 1), Quota(0, 0), Quota(0, 0)),
    diagnosed=1,
    clear_mistake=Quota(1, 1),
    narrow_mistake=Quota(1, 1),
    subtle_mistake=Quota(1, 1),
    blind=Quota(1, 1),
    blind_cpu_seconds=0.1,
    blind_latest=6,
)
