"""Draws in one form, whatever held them: (chain, draw, ...) views that keep their labels."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from reference.inputs.labels import label_text, product_index
from reference.validation import Floats

if TYPE_CHECKING:
    from pandas import Index

BLOCK_VALUES = 2**16
WORKING_BYTES = 6 * 2**20
TILE_DRAWS = 512
FETCH_WIDTH, FETCH_VALUES = 32, 2**19


@dataclass(frozen=True, eq=False)
class Variable:
    """`values` is (chain, draw, ...). Draws whose chains are not known stand as one chain."""

    name: Hashable
    values: NDArray[Any]
    chains_known: bool
    # Gives the labels of each axis after the draws. It is slow beside a small job, so it waits.
    indexes: "Callable[[], list[Index[Any]]] | None" = None
    # Each draw's (chain, draw), if these are a selection that makes no whole chains.
    selection: NDArray[Any] | None = None
    # The coordinates of the chains and of the draws, each None if there is none.
    numbering: tuple[Any, Any] = (None, None)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[2:]

    def names(self) -> list[str]:
        """A name for each quantity, such as theta[Choate]."""
        if self.name is None and not (self.indexes and self.shape):
            return [f"x{j}" for j in range(prod(self.shape))]
        if not self.shape:
            return [str(self.name)]
        axes = self.indexes() if self.indexes else [range(size) for size in self.shape]
        places = [label_text(place) for place in product(*axes)]
        return places if self.name is None else [f"{self.name}[{place}]" for place in places]


@dataclass(frozen=True, eq=False)
class Samples:
    """Variables that share their draws. `argument` names them in messages."""

    argument: str
    variables: list[Variable]

    def __post_init__(self) -> None:
        counts = {variable.name: variable.values.shape[:2] for variable in self.variables}
        if len(set(counts.values())) > 1:
            raise ValueError(f"{self.argument} must share one (chain, draw) shape, got {counts}")
        if not self.variables or not self.size or not self.draws:
            raise ValueError(f"{self.argument} is empty")

    @classmethod
    def of_chains(cls, values: NDArray[Any]) -> "Samples":
        return cls("draws", [Variable(None, values, chains_known=True)])

    @property
    def chains(self) -> int:
        return len(self.variables[0].values)

    @property
    def chains_known(self) -> bool:
        return self.variables[0].chains_known

    @cached_property
    def draws(self) -> int:
        """Over all the chains."""
        return prod(self.variables[0].values.shape[:2])

    @cached_property
    def size(self) -> int:
        """How many quantities or observations there are."""
        return sum(prod(variable.shape) for variable in self.variables)

    def names(self) -> list[str]:
        return [name for variable in self.variables for name in variable.names()]

    @cached_property
    def labels(self) -> "Index[Any] | None":
        """One label per quantity, or None for a bare array."""
        if len(self.variables) > 1:
            import pandas as pd

            return pd.Index(self.names())
        indexes = self.variables[0].indexes
        return product_index(indexes()) if indexes else None

    def cube(self) -> Floats:
        """Everything at once, as (chain, draw, quantity)."""
        parts = [v.values.reshape(*v.values.shape[:2], -1) for v in self.variables]
        values = parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)
        self.require_finite(values)
        return values.astype(np.float64, copy=False)

    def blocks(self, *, checked: bool = True) -> Iterator[tuple[slice, Floats]]:
        """(quantity, chain, draw) scratch copies that fit the cache, each with its place.

        Each may be overwritten by its user, and is overwritten by a later one.
        """
        width = max(1, BLOCK_VALUES // self.draws)
        # Reading a few columns at a time would waste most of each trip to memory.
        affordable = max(FETCH_VALUES // self.draws, self.size // 10)
        fetch = width * max(1, min(FETCH_WIDTH, affordable) // width)
        if self.size > width:
            _keep_freed_memory()
        start = 0
        for fetched in self._transposed(min(fetch, self.size)):
            for first in range(0, len(fetched), width):
                block = fetched[first : first + width]
                if checked:
                    self.require_finite(block)
                yield slice(start, start + len(block)), block
                start += len(block)

    def quantity(self, position: int) -> Floats:
        """One quantity's draws, with the chains laid end to end."""
        for variable in self.variables:
            if position < prod(variable.shape):
                break
            position -= prod(variable.shape)
        place: Any = (..., *np.unravel_index(position, variable.shape))
        return np.array(variable.values[place], np.float64).ravel()

    def require_finite(self, part: NDArray[Any]) -> None:
        """If this part of the draws has a NaN or an infinity, say where the first one is."""
        if np.isfinite(part.min()) and np.isfinite(part.max()):
            return
        for variable in self.variables:
            if not (bad := ~np.isfinite(variable.values)).any():
                continue
            first = [int(i) for i in np.unravel_index(bad.argmax(), bad.shape)]
            where = f"{first if variable.chains_known else first[1:]}"
            if variable.name is not None or variable.indexes:
                where += f", in {variable.names()[bad.argmax() % prod(variable.shape)]}"
            raise ValueError(
                f"{self.argument} has {bad.sum()} NaN or infinite value(s), the first at {where}"
            )

    def _transposed(self, width: int) -> Iterator[Floats]:
        scratch, filled = _scratch((width, *self.variables[0].values.shape[:2])), 0
        for slab in (slab for variable in self.variables for slab in _slabs(variable.values)):
            while slab.shape[2]:
                source, slab = slab[..., : width - filled], slab[..., width - filled :]
                _transpose(source, scratch[filled : filled + source.shape[2]])
                filled = (filled + source.shape[2]) % width
                if not filled:
                    yield scratch
        if filled:
            yield scratch[:filled]


def _scratch(shape: tuple[int, ...]) -> Floats:
    """A large one starts on a cache line, so that no vector load straddles two."""
    if prod(shape) <= BLOCK_VALUES:
        return np.empty(shape)
    memory = np.empty(prod(shape) + 8)
    return np.ndarray(shape, np.float64, memory, -memory.__array_interface__["data"][0] % 64)


@cache
def _keep_freed_memory() -> None:
    """glibc keeps freed memory only up to twice the largest array that it has ever seen freed.

    Without this one, paging each block's temporaries in again can double the time.
    """
    np.empty(WORKING_BYTES, np.uint8)


def _transpose(source: NDArray[Any], target: Floats) -> None:
    """Copy (chain, draw, quantity) to (quantity, chain, draw)."""
    chains, draws, width = source.shape
    target = target.transpose(1, 2, 0)
    if width < 4 or abs(source.strides[1]) < abs(source.strides[2]):
        target[...] = source
        return
    # Working in tiles reads each cache line once, and is four times faster.
    together = max(1, TILE_DRAWS // draws)
    for chain, draw in product(range(0, chains, together), range(0, draws, TILE_DRAWS)):
        place = slice(chain, chain + together), slice(draw, draw + TILE_DRAWS)
        # Rows a power of two apart would evict one another, so those are first brought together.
        target[place] = source[place] if source.strides[1] % 512 else source[place].copy()


def _slabs(values: NDArray[Any]) -> list[NDArray[Any]]:
    """(chain, draw, ...) as (chain, draw, quantity) views: several, where one would be a copy."""
    if values.ndim <= 3:
        return [values if values.ndim == 3 else values[:, :, None]]
    try:
        return [np.reshape(values, (*values.shape[:2], prod(values.shape[2:])), copy=False)]
    except ValueError:
        return [slab for part in np.moveaxis(values, 2, 0) for slab in _slabs(part)]
