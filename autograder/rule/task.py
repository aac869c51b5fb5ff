"""A coding task: its checks, other correct solutions, and known mistakes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from numpy.random import Generator

from autograder.base.wire import Packer
from autograder.rule import expect
from autograder.rule.agreement import Agreement
from autograder.rule.answer import Answer
from autograder.rule.behaving.check import Behaving, Inputs
from autograder.rule.domain import Domain
from autograder.rule.read import RESULT
from autograder.rule.stage import STAGES

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Body = Callable[[Answer, Any], None]
Test = Callable[[Any], None]
Calls = tuple[Any, ...] | list[tuple[Any, ...]]
Function = TypeVar("Function", bound=Callable[..., Any])
# A whole function, or edits to the model answer as {old text: new text}.
Code = Callable[..., Any] | Mapping[str, str]


@dataclass(frozen=True, eq=False)
class Check:
    task: Task = field(repr=False)
    name: str
    title: str
    body: Body
    weight: float
    stages: int = 1
    examples: SearchStrategy[Any] | None = None
    extra: bool = False  # counts only when another check passes, since a constant could pass it
    salted: bool = True  # see steps/run/inside/seeding.py
    behaving: Behaving | None = None

    @property
    def stochastic(self) -> bool:
        return self.stages > 1 and not (self.behaving and self.behaving.random is False)


@dataclass(frozen=True, eq=False)
class Variant:
    """Another way to write the function. Only a mistake has advice."""

    title: str
    code: Code
    advice: str = ""


@dataclass(eq=False)
class Task:
    """`function` is the function's name, and the id of its answer cell.

    With `plots`, a call returns the data on the axes that the function drew. `time_factor`
    stretches the CPU limit of each stage, for tasks whose plain-loop solutions need it.
    """

    function: str
    title: str
    plots: bool = False
    time_factor: float = 1
    cell: str = ""  # in an nbgrader assignment, the test cell whose points it takes over
    checks: list[Check] = field(default_factory=list, init=False)
    alternatives: list[Variant] = field(default_factory=list, init=False)
    mistakes: list[Variant] = field(default_factory=list, init=False)
    harmless: dict[str, str] = field(default_factory=dict, init=False)
    lab: Any = field(default=None, init=False, repr=False)  # whose notebook has the model answer

    def behaves_as_model(
        self,
        inputs: Inputs | None = None,
        *,
        weight: float = 1,
        calls: int | None = None,
        **tolerances: float,
    ) -> Any:
        """Compares with the model answer: exactly, or by distribution if that is random.

        Give it a Domain, or decorate a function from `rng` to the arguments. That function's
        further parameters are the notebook's variables of those names.
        """
        if inputs is None:
            return lambda f: self.behaves_as_model(f, weight=weight, calls=calls, **tolerances)
        if self.plots:
            raise ValueError("a figure can be drawn in many ways: check it with `plots`")
        if not isinstance(inputs, Domain) and not callable(inputs):
            raise TypeError("behaves_as_model takes a Domain, or a function from rng to arguments")
        behaving = Behaving(inputs, calls, tolerances)

        def written() -> None: ...

        described = inputs if inspect.isfunction(inputs) else written
        named = described.__name__ not in ("written", "<lambda>")
        written.__name__ = described.__name__ if named else f"test_as_model_{len(self.checks) + 1}"
        written.__doc__ = described.__doc__ or "It behaves as the model answer does"
        return self._add(written, behaving.check, weight, stages=STAGES, behaving=behaving)

    def exact(
        self,
        weight: float = 1,
        *,
        examples: SearchStrategy[Any] | None = None,
        extra: bool = False,
    ) -> Callable[[Body], Test]:
        """A deterministic check: `test(answer, rng)`, or `test(answer, example)` for Hypothesis."""
        return lambda body: self._add(body, body, weight, examples=examples, extra=extra)

    def stochastic(self, weight: float = 1, *, extra: bool = False) -> Callable[[Body], Test]:
        """A check `test(answer, rng)` that fails only if three fresh stages all reject."""
        return lambda body: self._add(body, body, weight, stages=STAGES, extra=extra)

    def agrees(
        self, weight: float, domain: Domain, *, label: str = RESULT, **tolerances: float
    ) -> Callable[[Callable[..., Any]], Test]:
        """An exact check on a whole domain. Decorates a function that gives the right result."""

        def decorate(right: Callable[..., Any]) -> Test:
            body = Agreement(domain, right, label, tolerances).check
            return self._add(right, body, weight)

        return decorate

    def repeats_differ(
        self, weight: float, *, rng: str = "rng", parts: Callable[[Any], Any] | None = None
    ) -> Callable[[Callable[[Generator], Calls]], Test]:
        """The check that catches a fixed seed. Decorates a function from `rng` to arguments.

        `parts` splits a result into things that must each vary, lest one hide another's seed.
        Where they are mixed in the result, return a list of calls that each leave one at work.
        """

        def expect_differences(values: list[Any]) -> None:
            varies = len(set(map(_fingerprint, values))) > 1
            expect.that(varies, "Eight calls gave exactly the same result.")
            for part in zip(*map(parts, values), strict=True) if parts and varies else ():
                expect.that(
                    len(set(map(_fingerprint, part))) > 1,
                    "Part of what should be random was exactly the same in eight calls.",
                )

        def decorate(arguments: Callable[[Generator], Calls]) -> Test:
            def body(answer: Answer, generator: Generator) -> None:
                calls = arguments(generator)
                for call in calls if isinstance(calls, list) else [calls]:
                    expect_differences(answer.repeat(8, *call))

            return self._add(arguments, body, weight, extra=True, salted=False)

        self.mistake(
            "A fixed seed inside the function",
            "Every call restarts the same random numbers, so repeats agree perfectly and hide "
            f"the Monte Carlo error. Draw from the `{rng}` that is passed in, and seed once, "
            "outside the function.",
            {"": f"{rng} = np.random.default_rng(1)"},
        )
        return decorate

    def correct(self, function: Function) -> Function:
        """Another correct solution. Its docstring says how it differs."""
        self.alternatives.append(Variant(title_of(function), function))
        return function

    def mistake(self, title: str, advice: str, code: Code) -> None:
        """A known mistake. `advice` explains how to think about it, without giving the code.

        An edit whose old text is empty becomes the first line of the function.
        """
        self.mistakes.append(Variant(title, code, advice))

    def equivalent(self, mutant: str, reason: str) -> None:
        """Declares that a mechanical change to the model answer leaves it correct."""
        self.harmless[mutant] = reason

    def _add(self, written: Callable[..., Any], body: Body, weight: float, **kind: Any) -> Test:
        check = Check(self, written.__name__, title_of(written), body, weight, **kind)
        self.checks.append(check)

        def test(submission: Any) -> None:
            __tracebackhide__ = True
            submission.require(check)

        test.__name__, test.__doc__, test.__module__ = check.name, check.title, written.__module__
        return test


def title_of(function: Callable[..., Any]) -> str:
    text = inspect.getdoc(function)
    if not text:
        raise ValueError(f"{function.__name__} needs a docstring: it is shown as its title")
    return " ".join(text.split("\n\n")[0].split())


def _fingerprint(value: Any) -> bytes:
    packer = Packer(depth=100)
    return packer.message(packer.pack(value))
