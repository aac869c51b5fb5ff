"""The student's function, as a hidden test sees it."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from autograder.base.calls import Batch, Model, Runner, Trial
from autograder.base.faults import Fault
from autograder.rule.domain import Case
from autograder.rule.stage import Call, current_stage

Arguments = TypeVar("Arguments", bound=tuple[Any, ...])
COUNTING_CPU = 5


class Answer:
    """Call it as you would the function. Arguments are copied, and only plain data returns.

    A Generator among the arguments stands for "a fresh random stream". A function among them
    stays in the grader's process, and the student's code calls it there.
    """

    def __init__(
        self,
        runner: Runner,
        name: str,
        streams: np.random.Generator,
        *,
        plots: bool = False,
        salted: bool = True,
        stand_ins: Mapping[str, Callable[..., Any]] | None = None,
        model: Callable[[], Model] | None = None,
    ) -> None:
        self._model = model
        self._runner = runner
        self._streams = streams
        self._batch = Batch(name, [], 0, salted, plots, stand_ins or {})

    def __call__(self, *arguments: Any) -> Any:
        return self.each([arguments])[0]

    def repeat(self, times: int, *arguments: Any) -> list[Any]:
        """The values of independent calls on the same arguments."""
        return self.each([arguments] * times)

    def each(self, calls: Iterable[tuple[Any, ...]]) -> list[Any]:
        """The value for each tuple of arguments. Much faster than a loop of single calls."""
        return self._run(calls, int(self._streams.integers(2**62)))

    def over(self, calls: Iterable[Arguments]) -> Iterator[tuple[Arguments, Any]]:
        """Each tuple of arguments with its value, from one batch.

        Feedback on a comparison in the loop shows the arguments of that turn.
        """
        calls, stage = list(calls), current_stage.get()
        values, changed = self.each(calls), self._batch.changed
        for number, (call, value) in enumerate(zip(calls, values, strict=True)):
            stage.call = Call(call, value, changed=changed.get(number, ()))
            yield call, value

    def using(self, **functions: Callable[..., Any]) -> "Answer":
        """The same answer, with these functions in place of the notebook's of the same names."""
        other = copy.copy(self)
        other._batch = replace(self._batch, stand_ins={**self._batch.stand_ins, **functions})
        return other

    def attempt(self, *arguments: Any, again: bool = False) -> Any:
        """One call, or None if it raises an error: a right answer may not suit a stand-in."""
        try:
            return self.again(*arguments) if again else self(*arguments)
        except Fault as fault:
            if fault.fatal:
                raise
            return None

    def again(self, *arguments: Any) -> Any:
        """Call with the same random numbers as last time, to see what an argument changes."""
        return self._run([arguments], self._batch.seed)[0]

    def unsalted(self) -> "Answer":
        """The same answer, with a seed that it fixes left to take effect."""
        other = copy.copy(self)
        other._batch = replace(self._batch, salted=False)
        return other

    def steps(self, *arguments: Any) -> int:
        """How much Python one call runs: a measure of its cost that needs no clock."""
        return max(self._count(arguments) or 0, 1)

    def loops(self, small: tuple[Any, ...], large: tuple[Any, ...], steps: int) -> bool:
        """Whether the large call runs this many more steps of Python, or cannot be counted.

        An answer that does not loop can be given a size that would be unfair to one that does.
        """
        few, many = self._count(small), self._count(large)
        return few is None or many is None or many - few >= steps

    def _count(self, arguments: tuple[Any, ...]) -> int | None:
        call = _with_stream(arguments, np.random.Generator(np.random.PCG64(0)))
        trial = Trial([None], COUNTING_CPU, screening=True, counting=True)
        match self._runner.call(replace(self._batch, calls=[call], seed=0, trial=trial)):
            case [(int(steps), _, _)]:
                return steps
        return None

    def model(self) -> Model:
        assert self._model is not None
        return self._model()

    def _run(self, calls: Iterable[tuple[Any, ...]], seed: int) -> list[Any]:
        stream = np.random.Generator(np.random.PCG64(seed))
        calls = with_stream(list(calls), stream)
        if not calls:
            return []
        self._batch = replace(self._batch, calls=calls, seed=seed)
        stage = current_stage.get()
        try:
            values = self._runner.call(self._batch)
        except Fault as fault:
            stage.call = Call(calls[fault.index % len(calls)], count=0)
            raise
        changed = self._batch.changed
        stage.call = Call(calls[0], values[0], len(calls), changed.get(0, ()))
        if changed and not stage.changing:
            first = min(changed)
            stage.changing = Call(calls[first], values[first], changed=changed[first])
        return values


def with_stream(
    calls: Sequence[tuple[Any, ...]], stream: np.random.Generator
) -> list[tuple[Any, ...]]:
    """In place of each generator. Repeats of a call stay one object, which is packed once."""
    distinct = {id(call): call for call in calls}
    ready = {key: _with_stream(call, stream) for key, call in distinct.items()}
    return [ready[id(call)] for call in calls]


def _with_stream(call: tuple[Any, ...], stream: np.random.Generator) -> tuple[Any, ...]:
    arguments = [stream if isinstance(item, np.random.Generator) else item for item in call]
    return call.with_arguments(arguments) if isinstance(call, Case) else tuple(arguments)
