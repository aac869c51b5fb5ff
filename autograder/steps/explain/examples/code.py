"""Values and calls as Python that a student can paste. It sets no name of their notebook."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.rule import Formula

WIDTH = 68
SHOWN_CHARACTERS = 400
IMPORTS = {
    "itertools.": "import itertools",
    "math.": "import math",
    "plt.": "import matplotlib.pyplot as plt",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "special.": "from scipy import special",
}


class Source(str):
    """Code that stands for an argument."""


class Unwritable(Exception):
    """A value has no literal."""


def literal(value: Any) -> str:
    if isinstance(value, Source):
        return value
    if isinstance(value, Formula):
        constants = value.formula_constants
        given = ", ".join(map(literal, constants.values()))
        return f"(lambda {', '.join(constants)}: {value.formula_source})({given})"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, np.ndarray):
        if not value.size:
            return f"np.empty({value.shape}, '{value.dtype}')"
        return f"np.array({literal(value.tolist())})"
    if isinstance(value, pd.Series | pd.DataFrame):
        is_counted = value.index.equals(pd.RangeIndex(len(value)))
        index = "" if is_counted else f", index={literal(value.index.tolist())}"
        content = value.tolist() if isinstance(value, pd.Series) else value.to_dict("list")
        return f"pd.{type(value).__name__}({literal(content)}{index})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list | range):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        items = ", ".join(map(literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, set | frozenset):
        return f"set({literal(sorted(value, key=repr))})"
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, bool | int | float | str):
        return repr(value)
    raise Unwritable


def call_code(function: str, names: Sequence[str], arguments: Sequence[Any]) -> str:
    texts = list(map(literal, arguments))
    if len(line := f"{function}({', '.join(texts)})") <= 60:
        return line
    lines = [f"{function}("]
    for name, text in zip([*names, *[""] * len(texts)], texts, strict=False):
        lines.append(f"    {_wrapped(text)},  # {name}".removesuffix("  # "))
    return "\n".join([*lines, ")"])


def _wrapped(code: str) -> str:
    if "'" in code or '"' in code:  # a break could fall inside a text
        return code
    lines = textwrap.wrap(code, WIDTH, break_long_words=False, break_on_hyphens=False)
    return "\n        ".join(lines)


def with_imports(code: str) -> str:
    return "\n".join([*(line for use, line in IMPORTS.items() if use in code), code])


def displayed(value: Any, digits: int = 6) -> str:
    """A result, much as printing it shows it."""

    def plain(item: Any) -> Any:
        if isinstance(item, pd.DataFrame):
            item = item.to_dict("list")
        if isinstance(item, np.ndarray | np.generic | pd.Series):
            item = item.tolist()
        if isinstance(item, Mapping):
            return {key: plain(entry) for key, entry in item.items()}
        if isinstance(item, list | tuple):
            items = [plain(entry) for entry in item[:SHOWN_CHARACTERS]]
            return items if isinstance(item, list) else tuple(items)
        return float(f"{item:.{digits}g}") if isinstance(item, float) else item

    text = literal(value) if isinstance(value, set) else repr(plain(value))
    return text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + " ..."
