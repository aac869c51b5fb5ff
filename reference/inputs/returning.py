"""Handing one value per quantity back in the kind of container that the draws came in."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from reference.inputs import dimensions
from reference.inputs.containers import group, is_fit, variables_of
from reference.inputs.labels import Named
from reference.inputs.samples import Samples, Variable
from reference.validation import Floats


def shaped_like(draws: Any, samples: Samples, values: Floats) -> Any:
    """`values` has one entry per quantity of `samples`, which were read from `draws`."""
    ends = np.cumsum([np.prod(variable.shape, dtype=int) for variable in samples.variables])
    source = group(draws, "posterior") if is_fit(draws) else draws
    originals = variables_of(source) if isinstance(source, Mapping) else None
    parts = {}
    for variable, part in zip(samples.variables, np.split(values, ends[:-1]), strict=True):
        original = source if originals is None else originals[variable.name]
        parts[variable.name] = _like(original, variable, part.reshape(variable.shape))
    if hasattr(type(source), "data_vars"):
        import xarray

        return xarray.Dataset(parts)
    return parts if isinstance(source, Mapping) else parts.popitem()[1]


def _like(original: Any, variable: Variable, values: Floats) -> Any:
    if dimensions.is_named(original):
        import xarray

        named = Named.of(original)
        dims = [dim for dim in named.dims if dim not in dimensions.sample_dimensions(named)]
        return xarray.DataArray(values, [named.index_of(dim) for dim in dims], dims, named.name)
    if dimensions.is_table(original) and values.ndim:
        import pandas as pd

        return pd.Series(values, variable.indexes()[0] if variable.indexes else None)
    return values if values.ndim else float(values)
