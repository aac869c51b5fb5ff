"""Stands for what could not be imported or computed, so that only code which uses it fails."""

import sys
from typing import Any, NoReturn

from autograder.steps.run.inside.environment import LackingError, cause_of

ARITHMETIC = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul", "and", "or")
OTHER_USES = "getattr call getitem setitem iter len bool float int index neg abs lt le gt ge enter"


class Unavailable:
    def __init__(self, message: str, cause: str) -> None:
        self._why = message, cause

    @classmethod
    def after(cls, error: BaseException) -> "Unavailable":
        named = isinstance(error, LackingError)
        return cls(str(error) if named else f"{type(error).__name__}: {error}", cause_of(error))

    def refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        message, cause = self._why
        # With no cause, it stands for a mistyped import.
        raise LackingError(message, cause) if cause else ImportError(message.partition(": ")[2])


for _use in (*OTHER_USES.split(), "exit", *ARITHMETIC, *(f"r{name}" for name in ARITHMETIC)):
    setattr(Unavailable, f"__{_use}__", Unavailable.refuse)


def failed_import(package: str = "") -> Any:
    """What to bind while an ImportError is handled. `import scipy.gone` still gives `scipy`."""
    error = sys.exception()
    assert error
    return sys.modules.get(package) or Unavailable.after(error)
