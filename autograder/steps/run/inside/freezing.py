"""`stats.norm(m, s)` builds a new `norm`, documentation and all, which makes a loop slow.

A shallow copy of SciPy's own instance behaves alike. Other distributions go the usual way.
"""

import functools
from typing import Any

from scipy import stats


@functools.cache
def freeze_quickly() -> None:
    """For good, in this process."""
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
