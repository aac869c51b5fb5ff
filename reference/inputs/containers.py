"""Picking variables out of a whole fit, a Dataset, a dict or a table. xarray is never needed."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from reference import validation as check
from reference.inputs import dimensions
from reference.inputs.labels import ELEMENT, Labels, Named, product_index, row_order
from reference.inputs.samples import Samples, Variable
from reference.results import first_few
from reference.validation import Floats

Names: TypeAlias = str | Sequence[str] | None

# The first axis of an array without names is taken to be a slip if it is longer than MAX_CHAINS, or
# than the second. Diagnostics allow a few short chains.
MAX_CHAINS, MANY_CHAINS = 256, 64


class Role(NamedTuple):
    """A kind of per-observation draws: where ArviZ keeps it, and what Stan programs call it."""

    argument: str
    group: str
    usual_names: tuple[str, ...]
    remedy: str


LOGLIK = Role(
    "loglik",
    "log_likelihood",
    ("log_lik", "loglik", "log_likelihood"),
    "in PyMC call compute_log_likelihood, and in Stan generate log_lik",
)
REPLICATES = Role(
    "y_rep",
    "posterior_predictive",
    ("y_rep", "yrep"),
    "in PyMC call sample_posterior_predictive, and in Stan generate y_rep",
)
GROUPS = ("posterior", LOGLIK.group, REPLICATES.group, "observed_data", "prior", "sample_stats")


def group(data: Any, name: str) -> Any:
    """One group of a DataTree, an InferenceData or a dict of groups; otherwise None."""
    return _groups(data).get(name)


def is_fit(data: Any) -> bool:
    return not set(_groups(data)).isdisjoint(GROUPS)


def _groups(data: Any) -> Mapping[str, Any]:
    if hasattr(type(data), "dims"):
        return data.children if hasattr(type(data), "children") else {}
    if isinstance(data, np.ndarray) or dimensions.is_table(data):
        return {}
    found = {n: data.get(n) if isinstance(data, Mapping) else getattr(data, n, 0) for n in GROUPS}
    return {name: value for name, value in found.items() if isinstance(value, Mapping)}


def variables_of(data: Any) -> Mapping[Hashable, Any]:
    """A Dataset or DataTree without its coordinates and children; a dict as it is."""
    if not hasattr(type(data), "data_vars"):
        return dict(data)
    if hasattr(type(data), "children"):
        # A node's own variables are far quicker to read, and are all that counts if no dimension
        # has to inherit its labels.
        own = data.to_dataset(inherit=False)
        data = own if set(own.sizes) <= set(own.variables) else data
    coords, variables = dict(data.coords.variables), data.variables.items()
    return {name: Named(name, v.dims, v, coords) for name, v in variables if name not in coords}


def read_chains(draws: Any, var_names: Names = None) -> Samples:
    """Draws of parameters. A bare array is (chain, draw, ...), or (draw,) for one chain."""
    if isinstance(draws, Samples):
        return draws
    if is_fit(draws) and (draws := group(draws, "posterior")) is None:
        raise ValueError("the fit has no posterior group; pass the group to diagnose")
    if isinstance(draws, Mapping):
        found = variables_of(draws)
        sampled = [
            n for n, v in found.items() if not dimensions.is_named(v) or dimensions.has_draws(v)
        ]
        names = _require(var_names, list(found)) or sampled or list(found)
        flat = _chains_are_joined(found)
        return Samples("draws", [_variable("draws", name, found[name], flat) for name in names])
    if _is_frame(draws):
        stems = [_stem(column) for column in draws.columns]
        names = [stem for stem in stems if stem == "lp__" or not _is_stans(stem)]
        draws = _columns(draws, _require(var_names, stems) or names)
    elif var_names is not None:
        raise ValueError("var_names needs draws that hold several named variables")
    return Samples("draws", [_variable("draws", _own_name(draws), draws, flat=False)])


def read_pointwise(data: Any, role: Role, var_name: Names, chains: int | None) -> Samples:
    """Draws for each observation. A bare array is (draw, observation) or (chain, draw, ...)."""
    in_fit = is_fit(data)
    if in_fit:
        data, var_name = _group_for(data, role, var_name)
    elif var_name is None and _is_another_group(data, role):
        data, var_name = _group_for({"posterior": data}, role, var_name)
    if isinstance(data, Mapping):
        found = variables_of(data)
        names = _choose(list(found), role, var_name)
        chosen, flat = {name: found[name] for name in names}, _chains_are_joined(found)
    else:
        if _is_frame(data):
            data = _pointwise_columns(data, role, var_name)
        chosen, flat = {_own_name(data): data}, False

    variables = []
    for name, values in chosen.items():
        joined = flat
        if not (dimensions.is_named(values) or _is_frame(values)):
            values = dimensions.real_array(role.argument, values)
            if values.ndim < 2:
                raise ValueError(
                    f"{role.argument} must have shape (draw, observation) or (chain, draw, ...), "
                    f"got shape {values.shape}"
                )
            joined = flat or (values.ndim == 2 and not in_fit)
        variables.append(_in_chains(_variable(role.argument, name, values, joined), chains))
    return Samples(role.argument, variables)


def pooled(argument: str, values: Any, chains: int | None = None) -> tuple[Floats, int | None]:
    """(draw, ...) with any chains laid end to end, and their number if it is known."""
    if not (dimensions.is_named(values) and dimensions.has_draws(values)):
        return check.finite(argument, values), chains
    variable = _in_chains(dimensions.from_named(argument, None, values), chains)
    known = len(variable.values) if variable.chains_known else None
    return check.finite(argument, variable.values.reshape(-1, *variable.shape)), known


def column_labels(values: Any) -> Labels:
    """The labels of what `pooled` gives after the draws, if it has any."""
    if dimensions.is_named(values) and dimensions.has_draws(values):
        array = Named.of(values)
        leading = dimensions.sample_dimensions(array)
        return product_index([array.index_of(dim) for dim in array.dims if dim not in leading])
    return values.columns if _is_frame(values) else None


def normal_draws(mu: Any, sigma: Any) -> tuple[Floats, Floats]:
    """mu as (draw, observation), and sigma in its order, shaped to broadcast against it."""
    wanted, own = column_labels(mu), column_labels(sigma)
    mu, sigma = pooled("mu", mu)[0], check.positive("sigma", pooled("sigma", sigma)[0])
    check.require_axes("mu", mu, ("draw", "observation"))
    if sigma.shape not in ((), mu.shape, (len(mu),), (len(mu), 1)):
        raise ValueError(f"sigma must have shape {mu.shape[:1]} or {mu.shape}, got {sigma.shape}")
    # A single column of sigma serves every observation, whatever it is called.
    if sigma.size > len(mu) and (order := row_order("sigma", own, wanted)) is not None:
        sigma = sigma[:, order]
    return mu, sigma if sigma.ndim == 2 else np.broadcast_to(sigma, len(mu))[:, None]


def _variable(argument: str, name: Hashable, values: Any, flat: bool) -> Variable:
    """`flat` says that an array without names is (draw, ...), not (chain, draw, ...)."""
    if dimensions.is_named(values):
        return dimensions.from_named(argument, name, values)
    if dimensions.is_table(values):
        return replace(dimensions.from_table(argument, values), name=name)
    array = np.atleast_1d(dimensions.real_array(argument, values))
    if flat or array.ndim == 1:
        return Variable(name, array[None], chains_known=False)
    chains, draws = array.shape[:2]
    if chains > MAX_CHAINS or (chains > draws and (argument != "draws" or chains > MANY_CHAINS)):
        raise ValueError(
            f"{argument} must be (chain, draw, ...), but shape {array.shape} looks as if the "
            "draws come first. Reorder the axes, or name them in a DataArray or DataFrame"
        )
    return Variable(name, array, chains_known=True)


def _in_chains(variable: Variable, chains: int | None) -> Variable:
    if chains is None or (variable.chains_known and chains == len(variable.values)):
        return variable
    if variable.chains_known and len(variable.values) > 1:
        raise ValueError(f"chains is {chains}, but the draws come in {len(variable.values)}")
    return replace(variable, values=check.by_chain(variable.values[0], chains), chains_known=True)


def _chains_are_joined(variables: Mapping[Hashable, Any]) -> bool:
    """A scalar parameter with one axis shows that the rest of a dict is (draw, ...) too."""
    if any(map(dimensions.is_named, variables.values())):
        return False
    shapes = [np.shape(values) for values in variables.values()]
    return any(len(shape) == 1 for shape in shapes) and len({s[:1] for s in shapes}) == 1


def _is_frame(values: Any) -> bool:
    return dimensions.is_table(values) and values.ndim == 2


def _own_name(values: Any) -> Hashable:
    return values.name if dimensions.is_named(values) else None


def _is_another_group(data: Any, role: Role) -> bool:
    """A node of a DataTree knows its name."""
    name = data.name if hasattr(type(data), "parent") else None
    return name in GROUPS and name != role.group


def _group_for(fit: Any, role: Role, var_name: Names) -> tuple[Any, Names]:
    if (found := group(fit, role.group)) is not None:
        return found, var_name
    # Stan's generated quantities stay among the parameters unless the converter is told of them.
    posterior = group(fit, "posterior") or {}
    usual = [name for name in role.usual_names if name in posterior]
    if not usual and not (isinstance(var_name, str) and var_name in posterior):
        raise ValueError(f"{role.argument} needs the fit's {role.group} group: {role.remedy}")
    return posterior, var_name or usual[0]


def _require(wanted: Names, available: Sequence[Any]) -> list[Any]:
    names = [wanted] if isinstance(wanted, str) else list(dict.fromkeys(wanted or ()))
    if absent := [name for name in names if name not in available]:
        raise ValueError(
            f"there is no variable {first_few(map(repr, absent))}; "
            f"the variables are {first_few(map(repr, dict.fromkeys(available)), 20)}"
        )
    return names


def _choose(available: Sequence[Any], role: Role, var_name: Names) -> list[Any]:
    usual = [name for name in available if name in role.usual_names]
    if names := _require(var_name, available):
        return names
    if len(usual or available) > 1:
        raise ValueError(
            f"{role.argument} holds the variables {first_few(map(repr, available), 20)}; choose "
            "with var_name, which may be a list if each holds observations of its own"
        )
    return list(usual or available)


def _pointwise_columns(table: Any, role: Role, var_name: Names) -> Any:
    """A sampler's whole table holds other variables too; any other is all observations."""
    stems = [_stem(column) for column in table.columns]
    arrays = {stem for stem, column in zip(stems, table.columns, strict=True) if stem != column}
    variables = [s for s in dict.fromkeys(stems) if not (dimensions.is_counter(s) or _is_stans(s))]
    bracketed = any(str(column).endswith("]") for column in table.columns)
    if var_name or bracketed or "lp__" in stems or arrays.intersection(role.usual_names):
        return _by_element(_columns(table, _choose(variables, role, var_name)))
    return table


def _by_element(table: Any) -> Any:
    """Each array's columns as NumPy lays it out. Stan's own order differs, as does that of text."""
    stems = list(dict.fromkeys(map(_stem, table.columns)))

    def place(position: int) -> list[int]:
        column = table.columns[position]
        element = str(column).removeprefix(str(_stem(column)))
        numbers = re.findall(r"\d+", element) if re.fullmatch(r"[\[\]\d,. ]*", element) else []
        return [stems.index(_stem(column)), *map(int, numbers)]

    order = sorted(range(table.shape[1]), key=place)
    return table if order == sorted(order) else table.iloc[:, order]


def _columns(table: Any, names: Sequence[Any]) -> Any:
    wanted = set(names)
    kept = [_stem(column) in wanted or dimensions.is_counter(column) for column in table.columns]
    return table if all(kept) else table.loc[:, kept]


def _is_stans(column: Any) -> bool:
    """Stan's own columns, such as stepsize__, are not the model's."""
    return str(column).endswith("__")


def _stem(column: Any) -> Any:
    element = ELEMENT.fullmatch(column) if isinstance(column, str) else None
    return element[1] if element else column
