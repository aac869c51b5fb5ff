"""A supplied function that travels as its source, so that calling it needs no round trip."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special


@dataclass(init=False, eq=False)
class Formula:
    """`Formula("lambda p: a * np.log(p)", a=3)`. The source may use `np` and `special`.

    The student's code can read the constants, so none of them should be the answer.
    """

    formula_source: str
    formula_constants: dict[str, Any]

    def __init__(self, source: str, /, **constants: Any) -> None:
        self.formula_source, self.formula_constants = source, constants

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return _function(**vars(self))(*args, **kwargs)


def revived(argument: Any) -> Any:
    """A Formula crosses as the dict of its fields. Only for what the grader itself sent."""
    if type(argument) is dict and argument.keys() == Formula.__dataclass_fields__.keys():
        return _function(**argument)
    return argument


def _function(formula_source: str, formula_constants: dict[str, Any]) -> Callable[..., Any]:
    names = {"np": np, "special": special, **formula_constants}
    function: Callable[..., Any] = eval(_compiled(formula_source), names)
    return function


@functools.lru_cache(maxsize=100)
def _compiled(source: str) -> Any:
    return compile(source, "<supplied function>", "eval")
