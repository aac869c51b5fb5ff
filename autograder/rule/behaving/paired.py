"""A two-sample test that holds for any distribution.

Each call of the answer is paired with one of the model answer. If the answer is right, swapping
the two of a pair changes nothing, even for a feature that was scaled by the calls of both. So the
differences d have fair and independent signs, and sum(d) / sqrt(sum(d^2)) exceeds x with at most
3.18 times the chance that a standard normal does (Bentkus and Dzindzalieva, Bernoulli 21, 2015).
"""

import math

import numpy as np
from scipy import special

from autograder.rule.stage import Finding, current_stage
from autograder.rule.types import Array

TAIL_FACTOR = 3.18
NEVER = 1e6  # standard errors: too few pairs can reject nothing


def allowed_errors(level: float, pairs: int) -> float:
    """The same two-sided bound, in ordinary standard errors of the mean difference."""
    squared = float(special.ndtri(level / (2 * TAIL_FACTOR))) ** 2
    return math.sqrt(squared * (pairs - 1) / (pairs - squared)) if pairs > squared else NEVER


def alike(label: str, feature: Array, slack: float = 0, *, statement: bool = True) -> None:
    """`feature` has a row for the answer's calls and one for the model's.

    `slack` is what rounding could add to a difference. A statement says what is wrong. Any other
    label names a quantity, whose two means are shown.
    """
    pairs = feature.shape[1]
    got, expected = (feature.sum(axis=1) / max(pairs, 1)).tolist()
    centred = feature[0] - feature[1] - (got - expected)
    se = math.sqrt(float(centred @ centred) / max(pairs * (pairs - 1), 1))
    # Constant differences have no spread, but a finding needs a scale.
    se = max(se, 1e-9 * max(abs(got), abs(expected)), slack / 10, 1e-150)

    def bounds(level: float) -> tuple[float, float]:
        reach = allowed_errors(level, pairs) * se + slack
        return expected - reach, expected + reach

    stage = current_stage.get()
    numbers = np.array(got), np.array(expected), np.array(se)
    stage.add(Finding(label, *numbers, bounds, stage, stage.call, statement, stage.cost))


def neither(more: str, less: str, feature: Array, slack: float) -> None:
    """As `alike`, with a statement for each direction."""
    alike(more if feature[0].sum() > feature[1].sum() else less, feature, slack)


def alike_somewhere(label: str, features: Array, slack: float) -> None:
    """Many features, along the last axis. Some pairs show where to look, and the rest judge."""
    shown = features.shape[1] // 4
    direction = (features[0, :shown] - features[1, :shown]).sum(axis=0)
    direction *= np.abs(direction)  # so that one wrong entry is not lost among many
    alike(label, features[:, shown:] @ (direction / (np.abs(direction).sum() or 1)), slack)
