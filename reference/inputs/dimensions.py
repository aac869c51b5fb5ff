"""Finding the chains and draws of one array or table: by name if it has names, or by position."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reference import validation as check
from reference.inputs.labels import Named
from reference.inputs.samples import Variable

# As ArviZ, CmdStanPy and R's posterior spell them; the first that is present counts.
CHAIN = ("chain", "chains", "chain__", ".chain")
DRAW = ("draw", "draws", "iter__", ".iteration", "iteration", "draw__", ".draw")
SAMPLE = ("sample", "samples", "__sample__")


def is_named(values: Any) -> bool:
    """Whether this is a DataArray whose dimensions someone has named."""
    dims = values.dims if hasattr(type(values), "dims") else ()
    return not all(str(dim).startswith("dim_") for dim in dims)


def is_table(values: Any) -> bool:
    return hasattr(type(values), "iloc")


def has_draws(array: Any) -> bool:
    return _draw_dimension(Named.of(array)) is not None


def is_counter(column: Hashable) -> bool:
    """Whether a table's column numbers its chains or draws."""
    return str(column).lower() in CHAIN + DRAW


def sample_dimensions(array: Named) -> list[Hashable]:
    found = (_find(CHAIN, array.dims), _draw_dimension(array))
    return [dim for dim in found if dim is not None]


def from_named(argument: str, name: Hashable, labelled: Any) -> Variable:
    """A DataArray, with its dimensions in any order and its chains apart or stacked."""
    array = Named.of(labelled)
    chain, draw = _find(CHAIN, array.dims), _draw_dimension(array)
    if draw is None:
        raise ValueError(
            f"{argument} has the dimensions {array.dims}; name those of the draws 'chain' and "
            "'draw', or 'sample'"
        )
    leading = [draw] if chain is None else [chain, draw]
    others = [dim for dim in array.dims if dim not in leading]
    values = real_array(argument, array.variable.values)
    values = values.transpose([array.dims.index(dim) for dim in leading + others])

    def indexes() -> Any:
        return [array.index_of(dim) for dim in others]

    if chain is not None:
        numbering = array.coords.get(chain), array.coords.get(draw)
        return Variable(name, values, True, indexes, numbering=numbering)
    chain, number = _find(CHAIN, array.coords), _find(DRAW, array.coords)
    if chain is None or array.coords[chain].dims != (draw,):
        return Variable(
            name, values[None], chain is not None and not array.coords[chain].dims, indexes
        )
    numbers = None if number is None else array.coords[number].values
    return replace(
        _unstack(values, array.coords[chain].values, numbers), name=name, indexes=indexes
    )


def from_table(argument: str, table: Any) -> Variable:
    """A row per draw and a column per quantity. A column or index level may give the chain."""
    import pandas as pd

    if table.ndim == 2:
        table = table.T if _find(DRAW + SAMPLE, table.columns.names) else table
        by_chain = all(re.fullmatch(r"(?i)chain[\W_]?\d+", str(c)) for c in table.columns)
        if by_chain or _find(CHAIN, [table.columns.name]):
            return Variable(None, real_array(argument, table).T, True)
    frame = pd.DataFrame(table)
    levels = enumerate(frame.index.names)
    keys: dict[Any, Any] = {name: frame.index.get_level_values(i) for i, name in levels}
    counters = [column for column in frame.columns if is_counter(column)]
    keys |= {column: frame[column] for column in counters}
    frame = frame.drop(columns=counters) if counters else frame
    values = real_array(argument, frame if table.ndim == 2 else table)
    unlabelled = table.ndim == 1 or (frame.columns.dtype.kind == "i" and not frame.columns.name)
    indexes = None if unlabelled else lambda: [frame.columns]

    chain, draw = _find(CHAIN, keys), _find(DRAW, keys)
    numbers = None if draw is None else np.asarray(keys[draw])
    chains = np.zeros(len(frame)) if chain is None else np.asarray(keys[chain])
    if draw is not None and pd.MultiIndex.from_arrays([chains, keys[draw]]).has_duplicates:
        raise ValueError(
            f"{argument} has several rows for one {draw!r}; it needs a row per draw, a column "
            "per quantity, and a column 'chain' if there are several"
        )
    if chain is None:
        return Variable(None, values[None], False, indexes)
    return replace(_unstack(values, chains, numbers), indexes=indexes)


def real_array(argument: str, values: Any) -> NDArray[Any]:
    """Floats. Single precision is widened later, a block at a time, to spare a copy."""
    if getattr(values, "dtype", None) == np.float32 and not np.ma.is_masked(values):
        return np.asarray(values)
    return check.numbers(argument, values)


def _find(spellings: Iterable[str], names: Iterable[Hashable]) -> Any:
    present = {str(name).lower(): name for name in names}
    for spelling in spellings:
        if spelling in present:
            return present[spelling]
    return None


def _draw_dimension(array: Named) -> Any:
    if (draw := _find(DRAW, array.dims)) is not None:
        return draw
    # Stacking turns the draw's number into a coordinate along the new dimension.
    if (number := _find(DRAW, array.coords)) is not None:
        return next((dim for dim in array.coords[number].dims if dim in array.dims), None)
    return _find(SAMPLE, array.dims)


def _unstack(values: NDArray[Any], chain: NDArray[Any], draw: NDArray[Any] | None) -> Variable:
    """Stacked (sample, ...) as whole chains in their own order, if that is what they are."""
    codes = check.labels("chain", chain)[1]
    sizes = np.bincount(codes)
    order = np.argsort(codes, kind="stable") if draw is None else np.lexsort([draw, codes])
    if (sizes == sizes[0]).all():
        grid = order.reshape(len(sizes), -1)
        # Draws are numbered within each chain or straight through; a random selection is neither.
        steps = np.zeros((1, 1)) if draw is None else draw[grid] - draw[grid[:, :1]]
        if (steps == steps[0]).all():
            if (np.diff(grid.T.ravel()) == 1).all():
                return Variable(None, check.by_chain(values, sizes[0]).swapaxes(0, 1), True)
            ordered = values if (np.diff(order) == 1).all() else values[order]
            return Variable(None, check.by_chain(ordered, len(sizes)), True)
    selection = codes if draw is None else np.column_stack([codes, draw])
    return Variable(None, values[None], False, selection=selection)
