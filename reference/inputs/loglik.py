"""Reading a pointwise log likelihood, together with the observations that it is about."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from reference import validation as check
from reference.inputs.containers import (
    LOGLIK,
    REPLICATES,
    Names,
    group,
    is_fit,
    read_pointwise,
    variables_of,
)
from reference.inputs.labels import Labels, labelled_values, pairing
from reference.inputs.observations import Observations
from reference.inputs.samples import Samples
from reference.results import Result
from reference.validation import Floats, Indices


class Origin(NamedTuple):
    observations: Observations
    chains: int | None
    draws: int
    first_draw: Floats


class LogLikelihood(np.ndarray[Any, np.dtype[np.float64]]):
    """A (draw, observation) array that remembers what it scored, until its values are changed."""

    origin: Origin | None

    @classmethod
    def of(cls, values: Floats, observations: Observations, chains: int | None = None) -> Floats:
        array = values.view(cls)
        array.origin = Origin(observations, chains, len(values), values[0].copy())
        return array

    def valid_origin(self) -> Origin | None:
        values, origin = np.asarray(self), self.origin
        if origin is None or values.ndim < 2 or not values.size:
            return None
        first = values[(0,) * (values.ndim - 1)]
        if not np.array_equal(first, origin.first_draw.astype(first.dtype)):
            return None
        return origin if values.shape[:-1] == (origin.draws,) else origin._replace(chains=None)

    def __array_finalize__(self, source: Any) -> None:
        self.origin = getattr(source, "origin", None)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else array

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        rows, *columns = key if isinstance(key, tuple) and key else (key,)
        chosen = [rows, *columns]
        plain = all(k is not None and (k is ... or np.ndim(k) < 2) for k in chosen)
        if not (plain and self.ndim == np.ndim(part) == 2 and part.size and len(columns) < 2):
            return part
        if (origin := self.valid_origin()) is None:
            return part
        observations = origin.observations.take(columns[0]) if columns else origin.observations
        every_draw = rows is ... or (isinstance(rows, slice) and rows == slice(None))
        return LogLikelihood.of(part, observations, origin.chains if every_draw else None)

    def __reduce__(self) -> Any:
        if (origin := self.valid_origin()) is None or self.ndim != 2:
            return np.asarray(self).__reduce__()
        return LogLikelihood.of, (np.asarray(self), origin.observations, origin.chains)


def read_loglik(
    loglik: Any, var_name: Names = None, chains: int | None = None
) -> tuple[Samples, Observations]:
    if hasattr(type(loglik), "loglik"):
        loglik = loglik.loglik()
    elif isinstance(loglik, Result):
        raise TypeError(
            f"loglik must hold draws, got {type(loglik).__name__}; for a regression use "
            "model.sample(draws, rng).loglik(), or exact_loo(model)"
        )
    origin = loglik.valid_origin() if isinstance(loglik, LogLikelihood) else None
    if origin is not None and chains is None:
        chains = origin.chains
    samples = read_pointwise(loglik, LOGLIK, var_name, chains)
    if samples.draws < 2:
        raise ValueError(f"loglik needs at least 2 draws, got {samples.draws}")
    if origin is not None:
        return samples, origin.observations
    try:
        y = observed_values(loglik, samples) if is_fit(loglik) else None
    except ValueError:
        y = None  # A likelihood may be per group, or per vector of outcomes.
    return samples, Observations(samples.labels, y)


def read_replicates(y_rep: Any, fit: Any, name: Names, loglik: Samples, labels: Labels) -> Floats:
    """(draw, observation) in the order of `loglik`, from `y_rep` or else from the fit."""
    source = fit if y_rep is None else y_rep
    own = [str(variable.name) for variable in loglik.variables]
    apart = group(source, REPLICATES.group) if is_fit(source) else y_rep
    if name is None and isinstance(apart, Mapping) and all(each in apart for each in own):
        name = own
    samples = read_pointwise(source, REPLICATES, name, None)
    if y_rep is None and apart is None and samples.names()[0] == loglik.names()[0]:
        raise ValueError("y_rep is needed: a replicate of each observation for each draw")
    if (samples.draws, samples.size) != (loglik.draws, loglik.size):
        raise ValueError(
            f"y_rep has {samples.draws} draws of {samples.size} observations, but loglik has "
            f"{loglik.draws} of {loglik.size}; each draw needs its own replicate"
        )
    given, wanted = (np.asarray(s.variables[0].selection) for s in (samples, loglik))
    if not np.array_equal(given, wanted):
        raise ValueError("y_rep and loglik are different selections of the draws")
    values = _draw_for_draw(samples, loglik).reshape(samples.draws, -1)
    order = matched("y_rep", samples.labels, labels)
    return values if order is None else values[:, order]


def _draw_for_draw(replicates: Samples, loglik: Samples) -> Floats:
    """Weights from one draw and a replicate from another would give in-sample predictions."""
    values = replicates.cube()
    ours, theirs = replicates.variables[0].numbering, loglik.variables[0].numbering
    for axis, (given, wanted) in enumerate(zip(ours, theirs, strict=True)):
        if given is None or wanted is None or np.array_equal(given.values, wanted.values):
            continue
        if sorted(given.values) != sorted(wanted.values):
            raise ValueError(
                f"y_rep and loglik have different {('chains', 'draws')[axis]}, by their labels; "
                "each draw needs its own replicate"
            )
        values = values.take(np.argsort(given.values)[np.argsort(np.argsort(wanted.values))], axis)
    return values


def observed_values(y: Any, samples: Samples, labels: Labels = None) -> Floats:
    """The outcomes that `samples` are about, in their order, from a fit or given apart."""
    if is_fit(y) and (y := group(y, "observed_data")) is None:
        raise ValueError("the fit has no observed_data group; pass y")
    if not isinstance(y, Mapping):
        return _in_order(y, samples, labels)
    found, parts = variables_of(y), []
    for variable in samples.variables:
        # Stan's log_lik and y_rep are named apart from the outcome.
        alone = len(samples.variables) == 1 and (len(found) == 1 or "y" in found)
        if variable.name not in found and not alone:
            raise ValueError(f"none of the observed {list(found)} is {variable.name!r}; pass y")
        name = next(name for name in (variable.name, "y", *found) if name in found)
        one = samples if len(samples.variables) == 1 else replace(samples, variables=[variable])
        parts.append(_in_order(found[name], one, None))
    return np.concatenate(parts)


def matched(argument: str, given: Labels, wanted: Labels) -> Indices | None:
    try:
        return pairing(wanted, given)
    except ValueError as error:
        raise ValueError(f"{argument} is for other observations than the draws: {error}") from None


def _in_order(y: Any, samples: Samples, labels: Labels) -> Floats:
    flat, own = labelled_values(y)
    values = check.finite("y", flat)
    if values.size != samples.size:
        raise ValueError(
            f"{samples.argument} has {samples.size} observations (columns), but y has {values.size}"
        )
    if values.ndim > 1 and values.shape != samples.variables[0].shape:
        raise ValueError(
            f"y must have shape (observation) or {samples.variables[0].shape}, got {values.shape}"
        )
    order = matched("y", own, samples.labels if labels is None else labels)
    return values.flatten() if order is None else values.ravel()[order]
