"""How surely a stage rejected an answer."""

import numpy as np
from scipy import special

from autograder.rule.expect import SURE
from autograder.rule.stage import Finding, Stage

CLEAR = 1e-7  # a stage's chance to slip, when its statistic is 5 standard errors out of range


def slip_chance(stage: Stage) -> float:
    """The chance that fresh noise would bring this stage's worst statistic into range.

    Averaged over stages this counts the noise twice, so the computed power errs low.
    """
    if stage.conclusive:
        return 0
    gaps = [_gap(finding) for finding in stage.findings if finding.se is not None]
    return max(float(special.ndtr(-max(gaps))), SURE) if gaps else 1


def _gap(finding: Finding) -> float:
    """In standard errors. A p-value that was cut off at SURE is out by more than can be told."""
    if finding.statement and np.all(finding.got >= -special.ndtri(SURE)):
        return np.inf
    assert finding.se is not None
    return float(np.max(finding.excess / finding.se, initial=-np.inf))
