"""Self-checks: quick tests on small examples, which print a hint instead of a traceback."""

import os
import sys
import textwrap
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labkit.environment import noting_outdated_calls, portability_notes
from labkit.phrases import translate
from labkit.stops import described, task_names, unwritten
from labkit.stops import when_ready as when_ready
from labkit.watched import Watched

Function = Callable[..., Any]
Check = Callable[[Function], None]

PASSED = "passed"
EXACTLY = 1e-4
# The chance that some other mistake would land as near to a hint's value.
SURE, POSSIBLE = 0.01, 0.1


class Hint(AssertionError):
    """What is wrong with an answer, and where to look."""


class SelfChecks:
    """A lab's self-checks. `check(f)` tries one function, and `check.summary()` lists them all."""

    def __init__(self) -> None:
        self._checks: dict[str, Check] = {}
        self._checked: dict[str, Function] = {}
        self._passed: set[str] = set()

    def of(self, name: str) -> Callable[[Check], Check]:
        def register(check: Check) -> Check:
            self._checks[name] = check
            task_names.add(name)
            return check

        return register

    def __call__(self, function: Function) -> None:
        mode = os.environ.get("NBGRADER_EXECUTION")
        if mode == "autograde":
            raise RuntimeError(
                "Self-checks cannot give marks. Grade with `bayeslab grade`, or with the "
                "nbgrader_config.py that `bayeslab init` writes."
            )
        name = self._name_of(function, sys._getframe(1).f_globals)
        if name not in self._checks:
            _say(f"✗ check() takes one of this lab's functions: {', '.join(self._checks)}.")
            return
        self._checked.pop(name, None)  # if it never returns, the summary must not wait for it too
        self._passed.discard(name)
        notes: list[str] = []
        with noting_outdated_calls(notes):
            status, message = self._try(name, watched := Watched(function))
        self._checked[name] = function
        if status == PASSED:
            self._passed.add(name)
        print(message)
        notes += portability_notes(function)
        notes += (
            f"! It changes its argument `{argument}` in place, and so the variable that was "
            "passed in. Work on a copy."
            for argument in watched.changed
        )
        for note in dict.fromkeys(notes):
            _say(note)
        if mode == "validate" and status != PASSED:
            raise Hint(message)

    def _name_of(self, function: Function, notebook: Mapping[str, Any]) -> str:
        """A lambda, a partial or a decorated function does not know its own name."""
        names = [name for name in self._checks if notebook.get(name) is function]
        own = getattr(function, "__name__", "")
        return names[0] if names and own not in names else own

    def _try(self, name: str, function: Watched) -> tuple[str, str]:
        try:
            self._checks[name](function)
        except Hint as hint:
            return "needs another look", f"✗ {name}: {translate(str(hint))}".strip()
        except Exception as error:
            if (stub := unwritten(error)) == name:
                return "not written yet", translate(f"… {name} is not written yet.")
            if stub:
                waiting = f"… {name} calls {stub}, which is not written yet."
                return f"needs {stub}", translate(waiting)
            if error is function.raised:
                return "raises an error", translate(f"✗ {name} raised {described(error)}")
            unusable = f"✗ {name} returned something that cannot be used: {described(error)}"
            return "needs another look", translate(unusable)
        return PASSED, translate(f"✓ {name} passes its self-check.")

    def summary(self, case: Any = None) -> None:
        """Checks each function again, since it or a helper may have changed, and the lab's case."""
        notebook, left = sys._getframe(1).f_globals, 0
        for number, name in enumerate(self._checks, 1):
            status, message = self._try_again(name, notebook.get(name))
            if status == PASSED:
                _say(f"✓ Task {number}, {name}: passed")
            else:
                _say(f"✗ Task {number}, {name}: {status}")
                left += 1
                if name in self._passed:  # so its own cell no longer tells why
                    print(textwrap.indent(message, "    "))
        if case:
            print(case.status(notebook)[0])
        print()
        _say(f"{left} of {len(self._checks)} coding tasks left. Written answers are not checked.")
        _say("Self-checks are not the hidden tests: those use other inputs, and look harder.")

    def _try_again(self, name: str, current: Any) -> tuple[str, str]:
        if name not in self._checked:
            return "not checked yet", ""
        function = Watched(current if callable(current) else self._checked[name])
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):  # it has been seen once
            return self._try(name, function)


def _say(message: str) -> None:
    print(translate(message))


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
    within: float = EXACTLY,
    hints: Mapping[str, ArrayLike] | None = None,
    otherwise: str = "",
) -> None:
    """Compare with `expected`. `hints` maps each hint to the wrong value that calls for it."""
    target = np.asarray(expected, dtype=float)
    found = numbers(value, target.shape, what)
    if not np.allclose(found, target, rtol=0, atol=within):
        hint = _hint_for(found, target, within, hints or {}) or otherwise
        what, hint = translate(what), translate(hint)
        raise Hint(f"{what} should be about {_short(target)}, but is {_short(found)}. {hint}")


def _hint_for(
    found: NDArray[np.float64],
    target: NDArray[np.float64],
    within: float,
    hints: Mapping[str, ArrayLike],
) -> str:
    """A hint is only as sure as its match is close, beside the size of the error."""
    misses = {text: np.abs(found - np.asarray(wrong, dtype=float)) for text, wrong in hints.items()}
    exact = [text for text, miss in misses.items() if np.all(miss <= min(within, EXACTLY))]
    matches = exact or [text for text, miss in misses.items() if np.all(miss <= within)]
    if len(matches) != 1:
        return ""
    window = min(within, EXACTLY) if exact else within
    chance = np.prod(window / np.maximum(np.abs(found - target), window))
    if chance <= SURE:
        return matches[0]
    hint = translate(matches[0])
    return (
        f"A common slip gives about the same, so rule it out: {hint}" if chance <= POSSIBLE else ""
    )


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
