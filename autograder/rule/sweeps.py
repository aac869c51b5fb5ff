"""An exact check that a Gibbs sweep draws each unknown once, given the newest values of the rest.

It needs a problem whose conditionals are far narrower than the steps that a sweep takes, such as
one with firm priors that contradict the data. Each new value then shows which of the others'
values, old or new, it was drawn from. Any order passes, and so do blocks drawn together.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autograder.rule import expect
from autograder.rule.types import Array

REACH = 7.5  # conditional sds: a correct draw lies further out less than once in 1e13


@dataclass(frozen=True)
class Step:
    """One sweep of a few unknowns, as two flat states.

    `conditionals` takes states as (state, unknown). It returns the mean and the sd of each
    unknown given the others, both of that shape.
    """

    before: Array
    after: Array
    conditionals: Callable[[Array], tuple[Array, Array]]

    @cached_property
    def _mixes(self) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """As (mix, unknown): whether the mix holds its new value, and whether the mix fits it."""
        is_new = np.array(list(itertools.product([False, True], repeat=len(self.before))))
        mean, sd = self.conditionals(np.where(is_new, self.after, self.before))
        return is_new, np.abs(self.after - mean) <= REACH * sd

    @property
    def explained(self) -> NDArray[np.bool_]:
        """Whether some mix of old and new values could have given each unknown."""
        return np.asarray(self._mixes[1].any(axis=0))

    @property
    def stale(self) -> NDArray[np.bool_]:
        """The pairs of unknowns of which neither saw the other's new value."""
        is_new, fits = self._mixes
        saw_old = ~(fits.T @ is_new)
        return np.asarray(saw_old & saw_old.T & self.explained.all())


def none_stale(names: Sequence[str], steps: Sequence[Step]) -> None:
    """`names` has an entry for each unknown, the same for those of one array. Give four steps."""
    stale, labels = np.array([step.stale for step in steps]), np.array(names)
    for one, other in itertools.combinations(dict.fromkeys(names), 2):
        times = stale[:, labels == one][:, :, labels == other].any(axis=(1, 2)).sum()
        expect.that(
            times < 2,  # a wrong formula can land on a stale value once, by chance
            f"An update is stale: `{one}` and `{other}` were each drawn given the other's old "
            "value. Whichever comes second must use the value that has just been drawn.",
        )


def drawn_once(names: Sequence[str], steps: Sequence[Step]) -> None:
    """Each new value is in reach of its conditional, given old or new values of the others."""
    explained, labels = np.array([step.explained for step in steps]), np.array(names)
    for name in dict.fromkeys(names):
        expect.that(
            explained[:, labels == name].all(),
            f"The new `{name}` is not one draw from its full conditional, whether the other "
            "unknowns are taken at their old values or at their new ones.",
        )
