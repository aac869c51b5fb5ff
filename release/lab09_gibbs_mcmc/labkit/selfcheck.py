"""Self-checks: quick tests on small examples, which print a hint instead of a traceback."""

import os
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labkit.phrases import translate

Function = Callable[..., Any]
Check = Callable[[Function], None]

_unwritten: set[str] = set()


class Hint(AssertionError):
    """What is wrong with an answer, and where to look."""


class SelfChecks:
    """A lab's self-checks. `check(f)` tries one function, and `check.summary()` lists them all."""

    def __init__(self) -> None:
        self._checks: dict[str, Check] = {}
        self._status: dict[str, str] = {}

    def of(self, name: str) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            self._checks[name], self._status[name] = check, "not checked yet"
            return check

        return register

    def __call__(self, function: Function) -> None:
        mode = os.environ.get("NBGRADER_EXECUTION")
        if mode == "autograde":
            raise RuntimeError(
                "Self-checks cannot give marks. Grade with `bayeslab grade`, or with the "
                "nbgrader_config.py that `bayeslab init` writes."
            )
        name = getattr(function, "__name__", "")
        if name not in self._checks:
            _say(f"✗ check() takes one of this lab's functions: {', '.join(self._checks)}.")
            return
        self._status[name], message = self._try(name, function)
        print(message)
        if mode == "validate" and self._status[name] != "passed":
            raise Hint(message)

    def _try(self, name: str, function: Function) -> tuple[str, str]:
        try:
            self._checks[name](function)
        except NotImplementedError as error:
            stub = _note_unwritten(error)
            if stub != name:
                return f"needs {stub}", translate(
                    f"… {name} calls {stub}, which is not written yet."
                )
            return "not written yet", translate(f"… {name} is not written yet.")
        except Hint as hint:
            return "needs another look", f"✗ {name}: {translate(str(hint))}"
        except Exception as error:
            return "raises an error", translate(f"✗ {name} raised {_described(error)}")
        return "passed", translate(f"✓ {name} passes its self-check.")

    def summary(self) -> None:
        for number, (name, status) in enumerate(self._status.items(), 1):
            _say(f"{'✓' if status == 'passed' else '✗'} Task {number}, {name}: {status}")
        print()
        left = sum(status != "passed" for status in self._status.values())
        _say(f"{left} of {len(self._status)} coding tasks left. Written answers are not checked.")
        _say("Self-checks are not the hidden tests: those use other inputs, and look harder.")


@contextmanager
def when_ready() -> Iterator[None]:
    """Runs a block that uses your functions, or says which of them it is waiting for."""
    try:
        yield
    except NotImplementedError as error:
        _say(f"… This cell will run once {_note_unwritten(error)} is written.")
        _close_figures()
    except NameError as error:
        if not _unwritten:
            raise
        _say(f"… This cell needs {error.name}, from a cell above that has not run yet.")
        _close_figures()


def _say(message: str) -> None:
    print(translate(message))


def _close_figures() -> None:
    import matplotlib.pyplot as plt

    plt.close("all")


def _note_unwritten(error: BaseException) -> str:
    name = traceback.extract_tb(error.__traceback__)[-1].name
    _unwritten.add(name)
    return name


def _described(error: Exception) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    libraries = ("labkit", "site-packages", "dist-packages", ".pyx", "<frozen")
    own = [frame for frame in frames if not any(part in frame.filename for part in libraries)]
    place = translate(f"in {own[-1].name}, line {own[-1].lineno}: {own[-1].line}") if own else ""
    return f"{type(error).__name__}: {error}\n  {place}".strip()


def require(holds: Any, hint: str) -> None:
    if not holds:
        raise Hint(hint)


def numbers(value: Any, shape: Sequence[int] = (), what: str = "the result") -> NDArray[np.float64]:
    """The value as finite numbers of this shape."""
    what = translate(what)
    require(value is not None, f"{what} is None. Is a `return` missing?")
    wanted = f"an array of shape {tuple(shape)}" if shape else "a single number"
    try:
        found = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise Hint(f"{what} should be {wanted}, not a {type(value).__name__}.") from None
    fits = found.squeeze().shape == tuple(n for n in shape if n != 1)
    require(fits, f"{what} should be {wanted}, but its shape is {found.shape}.")
    require(np.isfinite(found).all(), f"{what} holds NaN or an infinite value.")
    return found.reshape(shape)


def entries(value: Any, names: Sequence[str], what: str = "the result") -> list[Any]:
    """The named columns of a DataFrame, or entries of a dict."""
    found = hasattr(value, "keys") and all(name in value for name in names)
    require(found, f"{what} should have the entries {', '.join(map(repr, names))}.")
    return [value[name] for name in names]


def parts(value: Any, count: int, what: str = "the result") -> list[Any]:
    """The items of a tuple."""
    require(hasattr(value, "__len__") and len(value) == count, f"{what} should hold {count} items.")
    return list(value)


def near(
    what: str,
    value: Any,
    expected: ArrayLike,
    *,
    within: float = 1e-4,
    hints: Mapping[str, ArrayLike] | None = None,
    otherwise: str = "",
) -> None:
    """Compare with `expected`. `hints` maps each hint to the wrong value that calls for it."""
    target = np.asarray(expected, dtype=float)
    found = numbers(value, target.shape, what)

    def matches(candidate: ArrayLike) -> bool:
        return bool(np.allclose(found, np.asarray(candidate, dtype=float), rtol=0, atol=within))

    if not matches(target):
        hint = next((text for text, wrong in (hints or {}).items() if matches(wrong)), otherwise)
        what, hint = translate(what), translate(hint)
        raise Hint(f"{what} should be about {_short(target)}, but is {_short(found)}. {hint}")


def hint_from(
    call: Callable[[], Any], hints: Mapping[str, ArrayLike], *, rtol: float = 1e-4, atol: float = 0
) -> str:
    """The hint whose wrong value `call()` gives, or "". Pass it to `near` as `otherwise`.

    On an example small enough to follow by hand, different mistakes often give the same value.
    So `call` tries a larger one, on which they do not.
    """
    try:
        found = np.ravel(np.asarray(call(), dtype=float))
    except Exception:
        return ""
    for hint, wrong in hints.items():
        if found.size == np.size(wrong) and np.allclose(found, np.ravel(wrong), rtol, atol):
            return hint
    return ""


def fresh(call: Callable[[np.random.Generator], Any]) -> None:
    """Require that calls with one running generator do not all give the same result."""
    rng = np.random.default_rng(0)
    first = repr(call(rng))
    require(
        any(repr(call(rng)) != first for _ in range(8)),
        "every call gives exactly the same result, so nothing is being simulated afresh. Draw "
        "from the `rng` that is passed in, and do not fix a seed inside the function.",
    )


def _short(values: NDArray[np.float64]) -> str:
    return np.array2string(values, separator=", ", formatter={"float_kind": "{:.6g}".format})
