"""SciPy's distributions spend most of a small call on overhead, which makes a loop slow.

These shortcuts give the same values, to the bit. Anything unusual goes the usual way.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats

PLAIN_NUMBERS = (np.dtype(float), np.dtype(int))
# Each method of the normal distribution, from that of the standard one.
NORMAL_METHODS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "cdf": lambda normal, z, scale: normal._cdf(z),
    "sf": lambda normal, z, scale: normal._sf(z),
    "pdf": lambda normal, z, scale: normal._pdf(z) / scale,
    "logpdf": lambda normal, z, scale: normal._logpdf(z) - np.log(scale),
}


@functools.cache
def speed_up_scipy() -> None:
    """For good, in this process."""
    _freeze_by_copying()
    for name, formula in NORMAL_METHODS.items():
        _skip_masks(name, formula)


def _freeze_by_copying() -> None:
    """`stats.norm(m, s)` builds a new `norm`, documentation and all. A copy behaves alike."""
    frozen: Any = stats.distributions.rv_frozen
    usual = frozen.__init__
    kinds = stats.rv_continuous, stats.rv_discrete
    shipped = {id(value) for value in vars(stats).values() if isinstance(value, kinds)}

    def freeze(self: Any, dist: Any, *args: Any, **kwds: Any) -> None:
        if id(dist) not in shipped:
            usual(self, dist, *args, **kwds)
            return
        self.args, self.kwds = args, kwds
        self.dist = object.__new__(type(dist))
        vars(self.dist).update(vars(dist))
        shapes, _, _ = dist._parse_args(*args, **kwds)
        self.a, self.b = dist._get_support(*shapes)

    frozen.__init__ = freeze


def _skip_masks(name: str, formula: Callable[[Any, Any, Any], Any]) -> None:
    """SciPy sorts out the entries that are invalid or out of range. Here there are none."""
    kind: Any = type(stats.norm)
    usual = getattr(kind, name)

    @functools.wraps(usual)
    def method(self: Any, x: Any, *args: Any, **kwds: Any) -> Any:
        if type(self) is kind:
            point, loc, scale = map(np.asarray, (x, *self._parse_args(*args, **kwds)[1:]))
            if all(a.dtype in PLAIN_NUMBERS for a in (point, loc, scale)) and (scale > 0).all():
                z = np.asarray((point - loc) / scale, order="C")
                if np.isfinite(z).all():
                    # As arrays, since NumPy may round differently on a lone number.
                    return formula(self, z[None], scale[None]).reshape(z.shape)[()]
        return usual(self, x, *args, **kwds)

    setattr(kind, name, method)
