"""Plain data between the grader and the student's process: a JSON tree and a block of numbers.

Nothing is unpickled, and `Unpacker` trusts nothing that it reads.
"""

import dataclasses
import json
import math
import numbers
import struct
from collections import deque
from collections.abc import Callable, ItemsView, Iterable, KeysView, Mapping, ValuesView
from decimal import Decimal
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.text import clean_text

HEADER = struct.Struct("<QQ")  # bytes of JSON, bytes of numbers
DTYPES: dict[str, np.dtype[Any]] = {
    "b": np.dtype("|b1"),
    "i": np.dtype("<i8"),
    "u": np.dtype("<i8"),
    "f": np.dtype("<f8"),
}
MAX_AXES = 8
MAX_INTEGER = 2**1000  # still fits a float
SAFE = frozenset({type(None), bool, float})  # whatever the other side makes of them
AS_THEY_ARE = SAFE | {str}
LARGE = (np.ndarray, np.random.Generator, pd.DataFrame)
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class WireError(Exception):
    """A message is malformed or beyond a limit."""


@dataclasses.dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    type_name: str


class Packer:
    """Turns values into JSON nodes. Functions cross as references only if `functions` is a list."""

    def __init__(self, depth: int, functions: list[Callable[..., Any]] | None = None) -> None:
        self.depth = depth
        self.functions = functions
        self.block = bytearray()
        self._shared: dict[int, tuple[object, Any]] = {}

    def pack(self, value: Any, depth: int = 0) -> Any:
        if type(value) in AS_THEY_ARE:
            return value
        if isinstance(value, float):
            return float(value)
        if type(value) is int and abs(value) < MAX_INTEGER and depth <= self.depth:
            return value
        if depth > self.depth:
            raise WireError(f"it is nested more than {self.depth} levels deep")
        # Many calls of a batch share an argument. Holding it keeps its id from being reused.
        if shared := self._shared.get(id(value)):
            return shared[1]
        node = (self._large if isinstance(value, LARGE) else self._small)(value, depth + 1)
        if self.functions is not None:
            self._shared[id(value)] = value, node
        return node

    def _small(self, value: Any, depth: int) -> Any:
        if isinstance(value, tuple):
            return ["tuple", self._items(value, depth)]
        if type(value) is list:
            return ["list", self._items(value, depth)]
        if isinstance(value, np.integer):
            return int(value)
        if type(value) is dict:
            return self._mapping(value, depth)
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral) and abs(int(value)) < MAX_INTEGER:
            return int(value)
        if isinstance(value, numbers.Real | Decimal) and not isinstance(value, numbers.Integral):
            return float(value)
        if isinstance(value, str):
            return str(value)
        if isinstance(value, set | frozenset):
            return ["set", self._items(value, depth)]
        if isinstance(value, list | range | deque | KeysView | ValuesView | ItemsView):
            return ["list", self._items(value, depth)]
        if isinstance(value, Mapping):
            return self._mapping(value, depth)
        if isinstance(value, pd.Series):
            return ["series", self.pack(value.index, depth), self.pack(value.to_numpy(), depth)]
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return self.pack(value.to_numpy(), depth)
        if isinstance(value, SimpleNamespace) or dataclasses.is_dataclass(type(value)):
            return self.pack(vars(value), depth)
        if callable(value) and self.functions is not None:
            if value not in self.functions:
                self.functions.append(value)
            return ["function", self.functions.index(value)]
        return ["opaque", type(value).__name__]

    def _mapping(self, value: Mapping[Any, Any], depth: int) -> Any:
        keys, values = self._items(value, depth + 1), self._items(value.values(), depth + 1)
        return ["dict", ["list", keys], ["list", values]]

    def _items(self, items: Iterable[Any], depth: int) -> list[Any]:
        return [item if type(item) in AS_THEY_ARE else self.pack(item, depth) for item in items]

    def _large(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.random.Generator):
            # A child stream crosses, so the sender's generator moves on as if it had been used.
            return ["generator", int(value.integers(2**63))]
        if isinstance(value, pd.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            parts = value.index, list(value.columns), columns
            return ["frame", *(self.pack(part, depth) for part in parts)]
        if value.ndim == 0:
            return self.pack(value.item(), depth)
        if value.dtype.kind not in DTYPES:
            return self.pack(value.tolist(), depth)
        offset = len(self.block)
        self.block += np.ascontiguousarray(value, DTYPES[value.dtype.kind]).ravel().data
        return ["array", value.dtype.kind, list(value.shape), offset]

    def message(self, tree: Any) -> bytes:
        text = _to_json(tree).encode()
        return b"".join([HEADER.pack(len(text), len(self.block)), text, self.block])


class Unpacker:
    """Turns nodes back into fresh values, within a budget of array bytes."""

    def __init__(
        self,
        block: bytes | bytearray | memoryview,
        depth: int,
        budget: float = math.inf,
        function: Callable[[int], Any] | None = None,
    ) -> None:
        self.block = block
        self.depth = depth
        self.budget = budget
        self.function = function
        self._generators: dict[int, np.random.Generator] = {}

    def unpack(self, node: Any) -> Any:
        try:
            return self._unpack(node, 0)
        except (ValueError, TypeError, KeyError, OverflowError, NotImplementedError) as error:
            raise WireError("it is malformed") from error

    def _unpack(self, node: Any, depth: int) -> Any:
        if type(node) in SAFE:
            return node
        if depth > self.depth:
            raise WireError(f"it is nested more than {self.depth} levels deep")
        depth += 1
        match node:
            case ["array", kind, shape, offset] if type(shape) is list and type(offset) is int:
                return self._array(DTYPES[kind], shape, offset)
            case ["tuple", items]:
                return tuple(self._items(items, depth))
            case ["list", items]:
                return self._items(items, depth)
            case int() if abs(node) < MAX_INTEGER:
                return node
            case str():
                return clean_text(node)
            case ["set", items]:
                return set(self._items(items, depth))
            case ["generator", int(seed)]:
                if seed not in self._generators:
                    self._generators[seed] = np.random.Generator(np.random.PCG64(seed))
                return self._generators[seed]
            case ["dict", keys, values]:
                return dict(zip(self._row(keys, depth), self._row(values, depth), strict=True))
            case ["series", index, values]:
                return pd.Series(self._row(values, depth), index=self._row(index, depth))
            case ["frame", index, names, ["list", list(columns)]]:
                frame = pd.DataFrame(
                    {i: self._row(column, depth) for i, column in enumerate(columns)},
                    index=self._row(index, depth),
                )
                frame.columns = self._row(names, depth)
                return frame
            case ["function", int(number)] if self.function:
                return self.function(number)
            case ["opaque", str(name)]:
                return Opaque(clean_text(name[:60]))
        raise WireError("it is malformed")

    def _items(self, nodes: Any, depth: int) -> list[Any]:
        if type(nodes) is not list:
            raise WireError("it is malformed")
        return [node if type(node) in SAFE else self._unpack(node, depth) for node in nodes]

    def _row(self, node: Any, depth: int) -> Any:
        """A list or a 1-D array. pandas would broadcast a scalar, which no budget counts."""
        row = self._unpack(node, depth)
        if isinstance(row, list) or (isinstance(row, np.ndarray) and row.ndim == 1):
            return row
        raise WireError("it is malformed")

    def _array(self, dtype: np.dtype[Any], shape: list[Any], offset: int) -> Any:
        if not 0 < len(shape) <= MAX_AXES:
            raise WireError("it is malformed")
        cost = dtype.itemsize
        for length in shape:
            if type(length) is not int or length < 0:
                raise WireError("it is malformed")
            cost *= length or 1  # a billion empty rows would still take a billion steps
        self.budget -= cost
        if self.budget < 0:
            raise WireError("it is larger than the limit for a returned value")
        return np.frombuffer(self.block, dtype, math.prod(shape), offset).reshape(shape).copy()


def read_message(
    receive: Callable[[int], bytes | bytearray], limit: float = math.inf
) -> tuple[dict[str, Any], memoryview]:
    """One message, given a function that returns exactly so many bytes."""
    text_size, block_size = HEADER.unpack(receive(HEADER.size))
    # Parsed JSON takes many times its own size in memory.
    if 8 * text_size + block_size > limit:
        raise WireError("it is larger than the limit for a returned value")
    body = memoryview(receive(text_size + block_size))
    try:
        tree = json.loads(bytes(body[:text_size]))
    except (ValueError, RecursionError) as error:
        raise WireError("it is malformed") from error
    if not isinstance(tree, dict):
        raise WireError("it is malformed")
    return tree, body[text_size:]
