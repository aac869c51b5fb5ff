"""Handing one value per quantity back in the kind of container that the draws came in."""

from collections.abc import Hashable, Mapping
from math import prod
from typing import Any

import numpy as np

from reference.inputs import dimensions
from reference.inputs.containers import group, is_fit, variables_of
from reference.inputs.labels import Named
from reference.inputs.samples import Samples, Variable
from reference.validation import Floats


def shaped_like(draws: Any, samples: Samples, values: Floats) -> Any:
    """`values` has one entry per quantity of `samples`, which were read from `draws`."""
    ends = np.cumsum([prod(variable.shape) for variable in samples.variables])
    parts = list(zip(samples.variables, np.split(values, ends[:-1]), strict=True))
    source = group(draws, "posterior") if is_fit(draws) else draws
    if not isinstance(source, Mapping):
        return _like(source, *parts[0])
    originals = variables_of(source)
    if not hasattr(type(source), "data_vars"):
        return {v.name: _like(originals[v.name], v, part) for v, part in parts}
    import xarray

    arrays = {v.name: (_kept(originals[v.name]), part.reshape(v.shape)) for v, part in parts}
    coords = {
        dim: originals[name].index_of(dim)
        for name, (dims, _) in arrays.items()
        for dim in dims
        if dim in originals[name].coords
    }
    return xarray.Dataset(arrays, coords)


def _like(original: Any, variable: Variable, values: Floats) -> Any:
    values = values.reshape(variable.shape)
    if dimensions.is_named(original):
        import xarray

        named = Named.of(original)
        dims = _kept(named)
        return xarray.DataArray(values, [named.index_of(dim) for dim in dims], dims, named.name)
    if dimensions.is_table(original) and values.ndim:
        import pandas as pd

        return pd.Series(values, variable.indexes()[0] if variable.indexes else None)
    return values if values.ndim else float(values)


def _kept(named: Named) -> list[Hashable]:
    """The dimensions that are left once the draws are summarised."""
    sampled = dimensions.sample_dimensions(named) or named.dims[:2]
    return [dim for dim in named.dims if dim not in sampled]
