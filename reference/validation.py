"""Checks at the public entry points. Every message names the argument and what was wrong."""

from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Seed: TypeAlias = "np.random.Generator | int"


def numbers(name: str, values: ArrayLike) -> Floats:
    """`values` as floats, without copying what already is. NaN and infinity pass."""
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill or remove them first")
    try:
        array = np.asarray(values)
        if array.dtype.kind in "cmM":
            raise TypeError(f"got {array.dtype}")
        return array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold real numbers in a regular shape: {error}") from None


def require_finite(name: str, array: Floats) -> None:
    # The extremes reveal any NaN or infinity, with no mask the size of the input.
    if array.size == 0 or (np.isfinite(array.min()) and np.isfinite(array.max())):
        return
    if array.ndim == 0:
        raise ValueError(f"{name} must be finite, got {array}")
    bad = ~np.isfinite(array)
    first = [int(i) for i in np.unravel_index(bad.argmax(), bad.shape)]
    raise ValueError(f"{name} has {bad.sum()} NaN or infinite value(s), the first at {first}")


def require_axes(name: str, array: NDArray[Any], axes: tuple[str, ...]) -> None:
    if array.ndim != len(axes):
        wanted = f"have shape ({', '.join(axes)})" if axes else "be a single number"
        raise ValueError(f"{name} must {wanted}, got shape {array.shape}")


def finite(name: str, values: ArrayLike, axes: tuple[str, ...] | None = None) -> Floats:
    """A non-empty array of finite floats, with one dimension per name in `axes` if given."""
    array = numbers(name, values)
    if axes is not None:
        require_axes(name, array, axes)
    if array.size == 0:
        raise ValueError(f"{name} is empty")
    require_finite(name, array)
    return array


def positive(name: str, values: ArrayLike, axes: tuple[str, ...] | None = None) -> Floats:
    array = finite(name, values, axes)
    if array.min() <= 0:
        raise ValueError(f"{name} must be positive, got {array.min():g}")
    return array


def number(name: str, value: ArrayLike) -> float:
    return float(finite(name, value, ()))


def positive_number(name: str, value: ArrayLike) -> float:
    return float(positive(name, value, ()))


def open_unit(name: str, values: ArrayLike) -> Floats:
    array = finite(name, values)
    if array.min() <= 0 or array.max() >= 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, got {array}")
    return array


def count(name: str, value: int, minimum: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or value < minimum:
        raise ValueError(f"{name} must be an integer of at least {minimum}, got {value!r}")
    return int(value)


def one_each(name: str, array: Floats, size: int, unit: str) -> Floats:
    """One value per `unit`; a single number stands for all."""
    if array.shape not in ((), (size,)):
        raise ValueError(
            f"{name} must be a number or have one value per {unit} ({size}), "
            f"got shape {array.shape}"
        )
    return np.broadcast_to(array, size)


def same_length(**arrays: NDArray[Any]) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        sizes = ", ".join(f"{name} has {len(array)}" for name, array in arrays.items())
        raise ValueError(f"lengths must match, but {sizes}")


def simplex(name: str, values: ArrayLike, size: int) -> Floats:
    """`size` probabilities that sum to one, allowing for rounding to three decimals."""
    array = finite(name, values, ("model",))
    if len(array) != size:
        raise ValueError(f"{name} must have one value per model ({size}), got {len(array)}")
    if array.min() < 0 or abs(array.sum() - 1) > min(5e-4 * size, 0.01) + 1e-12:
        raise ValueError(f"{name} must be non-negative and sum to 1, got {array}")
    return array / float(array.sum())


def generator(rng: Seed) -> "np.random.Generator":
    if not isinstance(rng, np.random.Generator | Integral):
        raise TypeError(f"rng must be a numpy Generator or an integer seed, got {rng!r}")
    return np.random.default_rng(rng)


def labels(name: str, values: ArrayLike) -> tuple[tuple[Any, ...], Indices]:
    """The sorted distinct labels, and each row's position among them."""
    import pandas as pd

    require_axes(name, np.asarray(values), ("observation",))
    codes, levels = pd.factorize(np.asarray(values, dtype=object), sort=True)
    if (missing := codes < 0).any():
        raise ValueError(
            f"{name} has {missing.sum()} missing value(s), the first at [{missing.argmax()}]"
        )
    return tuple(levels), codes


def log_weights(name: str, values: ArrayLike) -> Floats:
    """Logs of unnormalised weights, where minus infinity is a weight of zero."""
    array = numbers(name, values)
    require_axes(name, array, ("draw",))
    count(f"the length of {name}", len(array), 2)
    require_finite(name, np.where(np.isneginf(array), 0, array))
    if np.isneginf(array).all():
        raise ValueError(f"{name} is minus infinity everywhere, so every weight is zero")
    return array


def mask(name: str, values: ArrayLike) -> NDArray[np.bool_]:
    array = finite(name, values, ("observation",))
    if not np.isin(array, (0, 1)).all():
        raise ValueError(f"{name} must hold only True and False, or 1 and 0")
    return array.astype(bool)


def by_chain(values: Floats, chains: int) -> Floats:
    """(draw, ...) with the chains laid end to end, as (chain, draw, ...)."""
    if len(values) % count("chains", chains):
        raise ValueError(f"{len(values)} draws cannot be {chains} chains of equal length")
    return values.reshape(chains, -1, *values.shape[1:])
