"""What all results share: how they print, and how they say that they are unreliable."""

import html
import warnings
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from inspect import currentframe
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

MAX_PRINTED_ROWS = 40


class ReliabilityWarning(UserWarning):
    """The result was computed, but a diagnostic says that it should not be trusted.

    The message gives the count and the remedy, and is also in the result's `notes`.

    References
    ----------
    .. [1] Vehtari, Simpson, Gelman, Yao and Gabry (2024). Pareto smoothed importance sampling.
       Journal of Machine Learning Research 25(72).

    Examples
    --------
    >>> import reference as ref
    >>> import warnings
    >>> with warnings.catch_warnings(record=True, action="always") as caught:
    ...     result = ref.waic([[-1.0], [-9.0]])
    >>> caught[0].category is ref.ReliabilityWarning
    True
    """


def warn_unreliable(notes: Iterable[str]) -> None:
    """Warn at the user's own line, however deep in the library the trouble was found."""
    frame, level = currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    for note in notes:
        warnings.warn(note, ReliabilityWarning, stacklevel=level)


def table(columns: Mapping[str, Any], index: Iterable[Any] | None = None) -> "DataFrame":
    import pandas as pd

    return pd.DataFrame(dict(columns), index=None if index is None else list(index))


def first_few(items: Iterable[Any], limit: int = 8) -> str:
    names = [str(item) for item in items]
    return ", ".join(names[:limit]) + (", ..." if len(names) > limit else "")


def format_number(value: float) -> str:
    """Four significant digits, and always two decimals, so that 1e9 + 3 differs from 1e9."""
    return f"{value:.2f}" if 100 <= abs(value) < 1e13 else f"{value:.4g}"


class Result(ABC):
    """Prints as a title, its `summary()` table and any notes, in a terminal or a notebook."""

    @abstractmethod
    def _title(self) -> str: ...

    @abstractmethod
    def summary(self) -> "DataFrame":
        """The printed table, at full precision."""

    @property
    def notes(self) -> list[str]:
        """Reasons for caution; empty when the diagnostics found none."""
        return []

    def __repr__(self) -> str:
        body = self.summary().to_string(
            float_format=format_number, na_rep="-", max_rows=MAX_PRINTED_ROWS
        )
        return "\n".join([self._title(), body, *self.notes])

    def _repr_html_(self) -> str:
        body = self.summary().to_html(
            float_format=format_number, na_rep="-", max_rows=MAX_PRINTED_ROWS
        )
        notes = "".join(f"<p><em>{html.escape(note)}</em></p>" for note in self.notes)
        return f"<p><strong>{html.escape(self._title())}</strong></p>{body}{notes}"


@dataclass(frozen=True)
class Estimate:
    """A Monte Carlo estimate. `float()` gives its value.

    Parameters
    ----------
    value, mcse : float
        The estimate and its Monte Carlo standard error.
    draws : int
        How many draws it rests on.

    References
    ----------
    .. [1] Gelman et al. (2013). Bayesian Data Analysis, third edition, section 10.5.

    Examples
    --------
    >>> import reference as ref
    >>> ref.Estimate(0.61, 0.005, 4000)
    0.61 (MCSE 0.005, 4000 draws)
    """

    value: float
    mcse: float
    draws: int

    def __float__(self) -> float:
        return self.value

    def __repr__(self) -> str:
        return f"{format_number(self.value)} (MCSE {self.mcse:.2g}, {self.draws} draws)"
