"""Maps between constrained parameters and the whole real line."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from scipy import special

from reference.validation import Floats

# A name, or the (lower, upper) ends of the parameter's support.
TransformSpec: TypeAlias = str | tuple[float, float]

SUPPORTS = {"identity": (-np.inf, np.inf), "log": (0.0, np.inf), "logit": (0.0, 1.0)}


@dataclass(frozen=True)
class Transform:
    """Increasing: the identity with no finite end, a log with one, and a logit with two."""

    lower: float
    upper: float

    def constrain(self, u: Any) -> Floats:
        if np.isfinite(self.lower) and np.isfinite(self.upper):
            return np.asarray(self.lower + (self.upper - self.lower) * special.expit(u))
        if np.isfinite(self.lower):
            return np.asarray(self.lower + np.exp(u))
        return np.asarray(self.upper - np.exp(-u) if np.isfinite(self.upper) else u)

    def unconstrain(self, theta: Any) -> Floats:
        """Values at or beyond an end of the support go to minus or plus infinity."""
        if not (np.isfinite(self.lower) or np.isfinite(self.upper)):
            return np.asarray(theta)
        theta = np.clip(theta, self.lower, self.upper)
        with np.errstate(divide="ignore"):
            above = np.log(theta - self.lower) if np.isfinite(self.lower) else 0
            below = np.log(self.upper - theta) if np.isfinite(self.upper) else 0
        return np.asarray(above - below)

    def log_jacobian(self, u: Any) -> Floats:
        """log(d theta / d u)."""
        if np.isfinite(self.lower) and np.isfinite(self.upper):
            width = np.log(self.upper - self.lower)
            return np.asarray(width + special.log_expit(u) + special.log_expit(-u))
        if np.isfinite(self.lower):
            return np.asarray(u)
        return np.asarray(-u if np.isfinite(self.upper) else np.zeros_like(u))


def parse_transforms(specs: str | Sequence[TransformSpec], size: int) -> tuple[Transform, ...]:
    """One name for every parameter, or a name or support for each."""
    specs = [specs] * size if isinstance(specs, str) else specs
    if len(specs) != size:
        raise ValueError(f"transforms must have one entry per parameter ({size}), got {specs}")
    transforms = []
    for spec in specs:
        ends: Any = SUPPORTS.get(spec) if isinstance(spec, str) else spec
        if np.shape(ends) != (2,) or not ends[0] < ends[1]:
            raise ValueError(
                f"a transform must be one of {list(SUPPORTS)} or (lower, upper), got {spec!r}"
            )
        transforms.append(Transform(*map(float, ends)))
    return tuple(transforms)
