"""From a prediction to an action, by least expected loss."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from reference import validation as check
from reference.inputs.containers import pooled
from reference.prediction.thresholds import mean_estimate
from reference.results import Estimate, Result, table
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, repr=False, eq=False)
class CostLossDecision(Result):
    """`probability` and `act` are a number and a bool, or arrays with one entry per case."""

    probability: Any
    cost: float
    loss: float

    @property
    def break_even(self) -> float:
        return self.cost / self.loss

    @property
    def act(self) -> Any:
        return self.probability > self.break_even

    @property
    def loss_if_waiting(self) -> Any:
        return self.loss * self.probability

    def summary(self) -> "DataFrame":
        columns = {"probability": np.ravel(self.probability), "loss_if_acting": self.cost}
        waiting = np.ravel(self.loss_if_waiting)
        return table({**columns, "loss_if_waiting": waiting, "act": np.ravel(self.act)})

    def _title(self) -> str:
        return f"Act when the probability exceeds C/L = {self.break_even:.4g}"


@dataclass(frozen=True, repr=False, eq=False)
class ExpectedLoss(Result):
    """Arrays have one value per action. `regret_mcse` is paired: all actions share the draws."""

    actions: tuple[Any, ...]
    expected: Floats
    mcse: Floats
    regret_mcse: Floats

    @property
    def best(self) -> Any:
        return self.actions[self.expected.argmin()]

    @property
    def regret(self) -> Floats:
        """Expected loss beyond that of the best action."""
        return np.asarray(self.expected - self.expected.min())

    def summary(self) -> "DataFrame":
        names = ["expected", "mcse", "regret", "regret_mcse"]
        return table({name: getattr(self, name) for name in names}, map(str, self.actions))

    def _title(self) -> str:
        return f"Expected loss; the best action is {self.best}"


def cost_loss_decision(
    probability: ArrayLike | Estimate, cost: float, loss: float
) -> CostLossDecision:
    """Act when the probability of the event exceeds cost / loss.

    Parameters
    ----------
    probability : float, Estimate or array_like of shape (case,)
        Of the event.
    cost : float
        Of acting, whatever then happens.
    loss : float
        From waiting, if the event happens.

    Returns
    -------
    CostLossDecision
        With `act`, `break_even` and `loss_if_waiting`.

    References
    ----------
    .. [1] Berger (1985). Statistical Decision Theory and Bayesian Analysis, second edition.

    Examples
    --------
    >>> import reference as ref
    >>> ref.cost_loss_decision([0.2, 0.6], cost=300, loss=1000).act.tolist()
    [False, True]
    """
    given = probability.value if isinstance(probability, Estimate) else probability
    p = check.finite("probability", given)
    if p.min() < 0 or p.max() > 1:
        raise ValueError(f"probability must lie between 0 and 1, got {p}")
    if check.number("cost", cost) < 0:
        raise ValueError(f"cost must not be negative, got {cost}")
    return CostLossDecision(
        p if p.ndim else float(p), float(cost), check.positive_number("loss", loss)
    )


def expected_loss(
    loss: Callable[[Any, Floats], ArrayLike],
    actions: Iterable[Any],
    outcomes: ArrayLike,
    *,
    chains: int | None = None,
) -> ExpectedLoss:
    """Average a loss over predictive draws, for each action.

    Parameters
    ----------
    loss : callable
        `loss(action, outcomes)` gives one loss per draw, or one for all.
    actions : iterable
        The choices.
    outcomes : array_like, shape (draw, ...)
        Predictive draws.
    chains : int, optional
        How many Markov chains are laid end to end, if the draws do not say. Without chains, draws
        count as independent.

    Returns
    -------
    ExpectedLoss
        `best`, and `expected`, `mcse`, `regret` and `regret_mcse`, each (action,).

    References
    ----------
    .. [1] Berger (1985). Statistical Decision Theory and Bayesian Analysis, second edition.

    Examples
    --------
    >>> import reference as ref
    >>> ref.expected_loss(lambda guess, y: abs(y - guess), range(10), [1, 2, 9]).best
    2
    """
    outcomes, chains = pooled("outcomes", outcomes, chains)
    outcomes, actions = np.atleast_1d(outcomes), tuple(actions)
    check.count("the number of actions", len(actions))
    losses = []
    for action in actions:
        name = f"the loss of action {action!r}"
        values = check.finite(name, loss(action, outcomes)).squeeze()
        losses.append(check.one_each(name, values, len(outcomes), "draw"))
    estimates = [mean_estimate(values, chains=chains) for values in losses]
    expected = np.array([estimate.value for estimate in estimates])
    paired = [mean_estimate(v - losses[expected.argmin()], chains=chains).mcse for v in losses]
    return ExpectedLoss(actions, expected, np.array([e.mcse for e in estimates]), np.array(paired))
