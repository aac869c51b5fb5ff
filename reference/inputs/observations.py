"""The record of what a result scored, and how several results are brought onto the same footing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import numpy as np

from reference.inputs.labels import Labels, only_counts, pairing, some_labels
from reference.validation import Floats, Indices

RESCALE = "write the transformation in the formula, or call .on_scale(y, log_jacobian) on a result"


@dataclass(frozen=True, eq=False)
class Observations:
    """Whichever of these are known, with one entry per observation.

    `y` holds the values whose density was scored. Where a formula made them from a column,
    `original` holds that column, and `log_jacobian` is log |dy / d original| if that exists.
    """

    labels: Labels = None
    y: Floats | None = None
    original: Floats | None = None
    log_jacobian: Floats | None = None
    second_source: Floats | None = None  # if the response is made from several columns

    def take(self, positions: Any) -> "Observations":
        return Observations(*(x if x is None else x[positions] for x in self._parts()))

    @staticmethod
    def join(parts: Sequence["Observations"]) -> "Observations":
        def joined(first: Any, *rest: Any) -> Any:
            if any(part is None for part in (first, *rest)):
                return None
            if isinstance(first, np.ndarray):
                return np.concatenate([first, *rest])
            return first.append(list(rest))

        return Observations(*map(joined, *(part._parts() for part in parts)))

    def in_order_of_value(self) -> "Observations":
        values = np.asarray(self.y if self.original is None else self.original)
        return replace(self, labels=None).take(np.argsort(values))

    def untransformed(self) -> "Observations":
        return self if self.original is None else Observations(self.labels, self.original)

    def _parts(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self)]


class Footing(NamedTuple):
    """To match the others, add `log_jacobian` to the log densities and then take `order`."""

    order: Indices | None
    log_jacobian: Floats | None


def common_footing(records: Mapping[Any, Observations]) -> dict[Any, Footing]:
    """One order and one scale for records of equal length, or an error that says why not."""
    transformed = any(record.original is not None for record in records.values())
    if not transformed or all(record.y is not None for record in records.values()):
        try:
            return {name: Footing(order, None) for name, order in _orders(records).items()}
        except ValueError:
            if not transformed:
                raise
    orders = _orders({name: record.untransformed() for name, record in records.items()})
    if all(record.second_source is not None for record in records.values()):
        raise ValueError(
            "the responses differ, and each is made from several columns, so it is not known which "
            "is the outcome. Call .on_scale(y, log_jacobian) on each result"
        )
    for name, record in records.items():
        if record.y is None:
            raise ValueError(
                f"a model has a transformed response, and {name!r} does not record its own scale; "
                "state it with .on_scale(y) on that result"
            )
        if record.original is not None and record.log_jacobian is None:
            raise ValueError(
                f"the models have different responses, and that of {name!r} is not known to be a "
                "smooth, one-to-one function of its column at every row, so there is no common "
                "scale. If you know the Jacobian, call .on_scale(y, log_jacobian) on its result"
            )
    return {name: Footing(orders[name], record.log_jacobian) for name, record in records.items()}


def same_values(first: Floats, second: Floats) -> Any:
    """Equal for each entry, allowing for one side having been through single precision."""
    # Far from zero, single precision would hide real differences.
    cap = 1e-3 * np.ptp(first) or np.inf
    return np.abs(first - second) <= np.minimum(2e-7 * np.abs(first), cap)


def _orders(records: Mapping[Any, Observations]) -> dict[Any, Indices | None]:
    """Each record is paired with the one that says most, and takes on its order."""
    anchor = max(records, key=lambda n: (records[n].y is not None, records[n].labels is not None))
    target, orders = records[anchor], {}
    for name, record in records.items():
        try:
            orders[name] = order = None if name == anchor else _order(target, record)
        except ValueError as error:
            raise ValueError(
                f"models must be scored on the same observations, but {anchor!r} and {name!r} "
                f"are not: {error}"
            ) from None
        # Labels that the anchor lacks still have to agree among the others.
        if only_counts(target.labels) and not only_counts(record.labels) and record.y is None:
            target = replace(
                target, labels=(record if order is None else record.take(order)).labels
            )
    return orders


def _order(wanted: Observations, given: Observations) -> Indices | None:
    if wanted.y is None or given.y is None:
        return pairing(wanted.labels, given.labels)
    try:
        order = pairing(wanted.labels, given.labels)
    except ValueError:
        order = None  # The same rows may go by other labels; their values will tell.
    if order is not None and same_values(wanted.y, given.y[order]).all():
        return order
    if (same := same_values(wanted.y, given.y)).all():
        return None

    ranked, theirs = np.argsort(wanted.y), np.argsort(given.y)
    if not same_values(wanted.y[ranked], given.y[theirs]).all():
        same = same if order is None else same_values(wanted.y, given.y[order])
        raise ValueError(
            f"their response values differ at {(~same).sum()} of {len(same)} rows "
            f"({some_labels(wanted.labels, np.flatnonzero(~same))}). If one is a transformation "
            f"of the other, {RESCALE}"
        )
    renumbered = only_counts(wanted.labels) or only_counts(given.labels)
    if not renumbered or same_values(wanted.y[ranked[1:]], wanted.y[ranked[:-1]]).any():
        raise ValueError(
            "they have the same response values in another order, and no labels that pair them. "
            "Fit both to rows in one order, or keep the table's index when reordering"
        )
    return theirs[np.argsort(ranked)]
