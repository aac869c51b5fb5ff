"""Labels of observations, as pandas indexes, and how two sets of them pair up."""

import re
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from reference.results import first_few
from reference.validation import Indices

if TYPE_CHECKING:
    from pandas import Index

Labels: TypeAlias = "Index[Any] | None"

# An element of an array, as Stan and ArviZ name columns: log_lik[3,1] or log_lik.3.1.
ELEMENT = re.compile(r"([^\[.]+)(\[.*\]|(\.\d+)+)")


class Named(NamedTuple):
    """What is needed of a DataArray. Building a real one would cost as much as a small LOO."""

    name: Hashable
    dims: tuple[Hashable, ...]
    variable: Any
    coords: Mapping[Hashable, Any]

    @classmethod
    def of(cls, array: Any) -> "Named":
        if isinstance(array, Named):
            return array
        return cls(array.name, array.dims, array.variable, array.coords.variables)

    def index_of(self, dim: Hashable) -> "Index[Any]":
        """The labels along a dimension; positions if it has no coordinate."""
        import pandas as pd

        if dim not in self.coords:
            return pd.RangeIndex(self.variable.sizes[dim], name=dim)
        index: Index[Any] = self.coords[dim].to_index()
        return index


def label_text(label: Any) -> str:
    return ", ".join(map(label_text, label)) if isinstance(label, tuple) else str(label)


def some_labels(labels: Labels, positions: Indices) -> str:
    """The first few of these observations, for a message."""
    chosen = positions if labels is None else [labels[i] for i in positions[:9].tolist()]
    return first_few(f"({label_text(x)})" if isinstance(x, tuple) else x for x in chosen)


def product_index(axes: "list[Index[Any]]") -> Labels:
    """A label for each cell of an array with these axes, the last changing fastest."""
    if len(axes) < 2:
        return axes[0] if axes else None
    import pandas as pd

    flat = [axis.to_flat_index() for axis in axes]
    return pd.MultiIndex.from_product(flat, names=[axis.name for axis in axes])


def labelled_values(values: Any) -> tuple[Any, Labels]:
    """An array of any shape as a vector, with labels if it is a DataArray or a Series."""
    if hasattr(type(values), "dims") and not isinstance(values, Mapping):
        named = Named.of(values)
        return named.variable.values.ravel(), product_index([*map(named.index_of, named.dims)])
    if hasattr(type(values), "iloc") and values.ndim == 1:
        return values, values.index
    return values, None


def only_counts(labels: Labels) -> bool:
    """Whether the labels say no more than positions would."""
    if labels is None:
        return True
    if labels.nlevels > 1:
        numbers = all(level.dtype.kind in "iu" for level in getattr(labels, "levels", ()))
        return numbers and labels.is_monotonic_increasing and not any(labels[0])
    return _kind(labels) == "element" or np.array_equal(labels, np.arange(len(labels)))


def pairing(wanted: Labels, given: Labels) -> Indices | None:
    """Where each of the `wanted` labels is among the equally many `given`.

    None if the labels say nothing against the order as it is. An error if they contradict it and
    give no other.
    """
    if wanted is None or given is None:
        return None
    same_axes = set(wanted.names) == set(given.names)
    if same_axes and wanted.names != given.names:
        given = getattr(given, "reorder_levels")(wanted.names)  # noqa: B009
    if wanted.equals(given):
        return None
    if _kind(wanted) == _kind(given) == "element":
        wanted, given = _without_stem(wanted), _without_stem(given)
    # A sampler numbers its observations itself, whatever labels the table had.
    if (only_counts(wanted) or only_counts(given)) and not (
        _kind(wanted) == _kind(given) and (same_axes or _kind(wanted) == "element")
    ):
        return None
    if lacking := [i for i, found in enumerate(wanted.isin(given)) if not found]:
        raise ValueError(f"only one of them has {some_labels(wanted, np.array(lacking))}")
    if not (wanted.is_unique and given.is_unique):
        raise ValueError("their labels differ and some repeat, so they cannot be paired")
    return given.get_indexer(wanted)


def row_order(argument: str, own: Labels, rows: Labels) -> Indices | None:
    """`pairing`, but where one side was numbered afresh, labels that do not match are no fault."""
    if rows is None or own is None or len(own) != len(rows):
        return None
    try:
        return pairing(rows, own)
    except ValueError as error:
        if only_counts(rows) or only_counts(own):
            return None
        raise ValueError(
            f"{argument} is for other rows: {error}. To go by position, use .values, which has "
            "no labels"
        ) from None


def in_row_order(argument: str, values: Any, rows: Labels) -> Any:
    """A labelled vector in the order of the rows with these labels; anything else as it is."""
    own = labelled_values(values)[1]
    if own is None or values.ndim != 1:
        return values
    if "dim_0" in getattr(values, "coords", ()):
        own = own.rename(None)  # xarray's name for an index that had none
    order = row_order(argument, own, rows)
    return values if order is None else getattr(values, "iloc", values)[order]


def common_order(argument: str, each: Sequence[Labels]) -> tuple[Labels, list[Indices | None]]:
    """The labels that several sets share, in the order of the first, and how to take each in it."""
    shared, orders = None, []
    for own in each:
        orders.append(order := row_order(argument, own, shared))
        # Labels that the first lacks still have to agree among the others.
        if shared is None or (order is None and only_counts(shared) and not only_counts(own)):
            shared = own
    return shared, orders


def _without_stem(elements: "Index[Any]") -> "Index[Any]":
    """log_lik[3] and y_rep.3 are about one observation, if each is its table's only variable."""
    parts = [re.split(r"[\[.]", str(label).rstrip("]"), maxsplit=1) for label in elements]
    if len({part[0] for part in parts}) > 1:
        return elements
    return type(elements)([f"y[{part[-1].replace('.', ',')}]" for part in parts])


def _kind(labels: "Index[Any]") -> str:
    if labels.dtype.kind in "iu":
        return "number"
    numbered = re.fullmatch(r"[^\[.]+[\[.][\d,.]+\]?", str(labels[0]))
    return "element" if isinstance(labels[0], str) and numbered else "name"
