"""Warns of what works in a student's Python, but may not work where the lab is marked."""

import dis
import inspect
import io
import linecache
import sys
import tokenize
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType
from typing import Any

from labkit.stops import is_own

# By the names under which they are imported. The standard library may be used as well.
PACKAGES = ("numpy", "scipy", "pandas", "matplotlib", "seaborn", "statsmodels", "sklearn", "tqdm")
ALWAYS_THERE = {"__main__", "labkit", __package__, "IPython", "mpl_toolkits", "pylab"}
OUTDATED = (DeprecationWarning, FutureWarning)


@contextmanager
def noting_outdated_calls(notes: list[str]) -> Iterator[None]:
    """A library's notice that a call is going away, which the grader's version may have done."""
    with warnings.catch_warnings():
        show = warnings.showwarning

        def note(message: Any, category: type[Warning], file: str, line: int, *rest: Any) -> None:
            if not issubclass(category, OUTDATED):
                show(message, category, file, line, *rest)
            elif is_own(file):
                notice = " ".join(str(message).strip().split("\n\n")[0].split())
                notes.append(
                    f"! The grader's newer libraries may refuse the line "
                    f"`{linecache.getline(file, line).strip()}`. {category.__name__}: {notice}"
                )

        for category in OUTDATED:
            warnings.simplefilter("default", category)
        warnings.showwarning = note  # type: ignore[assignment]
        yield


def portability_notes(function: Callable[..., Any]) -> Iterator[str]:
    """For the packages, files and syntax that a function comes to use, through any helpers."""
    codes, modules = _reach(function)
    for name in sorted(modules - {*PACKAGES, *ALWAYS_THERE, *sys.stdlib_module_names}):
        if Path(f"{name}.py").exists() or Path(name, "__init__.py").exists():
            yield f"! It uses your own module `{name}`. Hand that in with the notebook."
        elif name in sys.modules:
            yield (
                f"! It uses the package `{name}`, which the grader may not have. "
                f"Keep to the standard library and these: {', '.join(PACKAGES)}."
            )
    for line in dict.fromkeys(line for code in codes for line in _reused_quotes(code)):
        yield (
            f"! The line `{line}` needs Python 3.12, and the grader may have 3.11. Inside the "
            "braces of an f-string, use the other kind of quotation mark."
        )


def _reach(function: Callable[..., Any]) -> tuple[list[CodeType], set[str]]:
    """The notebook's code that a function uses, and the top-level modules that this code uses."""
    start = inspect.unwrap(function)
    if not inspect.isfunction(start):
        return [], set()
    namespace, codes, modules = start.__globals__, [start.__code__], set()
    for code in codes:  # which grows as helpers are found
        found = [constant for constant in code.co_consts if isinstance(constant, CodeType)]
        for step in dis.get_instructions(code):
            if step.opname == "IMPORT_NAME":
                modules.add(step.argval)
            elif step.opname == "LOAD_GLOBAL":
                value = namespace.get(step.argval)
                if inspect.ismodule(value):
                    modules.add(value.__name__)
                elif callable(value):
                    value = inspect.unwrap(value)
                    if getattr(value, "__globals__", None) is namespace:
                        found.append(value.__code__)
                    else:
                        modules.add(getattr(value, "__module__", None) or "__main__")
        codes += [other for other in found if other not in codes]
    return codes, {name.partition(".")[0] for name in modules}


def _reused_quotes(code: CodeType) -> Iterator[str]:
    """Lines such as f"{d["n"]}". Only a Python that accepts them has tokens for an f-string."""
    if sys.version_info < (3, 12):
        return
    with suppress(OSError, SyntaxError, tokenize.TokenError):
        quotes: list[str] = []
        for token in tokenize.generate_tokens(io.StringIO(inspect.getsource(code)).readline):
            kind, text = tokenize.tok_name[token.type], token.string.lstrip("fFrRbBuU")
            if kind in ("STRING", "FSTRING_START") and text.startswith(tuple(quotes)):
                yield token.line.strip()
            if kind == "FSTRING_START":
                quotes.append(text)
            elif kind == "FSTRING_END":
                quotes.pop()
