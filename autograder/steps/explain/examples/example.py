"""Chooses the input that a student is given to try, and says what it should show."""

import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from autograder.base.calls import GIVEN_AXES, Batch
from autograder.course.results import Example, Phrase
from autograder.steps.explain.examples.code import (
    Source,
    Unwritable,
    call_code,
    displayed,
    literal,
    with_imports,
)
from autograder.steps.explain.examples.shrinking import cut_to, rounded, shrink
from autograder.steps.explain.examples.statistics import telling_statistic
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import (
    Arguments,
    failed,
    flat,
    is_finite,
    is_hidden,
    is_stream,
    is_whole,
    numbers,
    part,
    part_names,
    same,
    size_of,
)
from autograder.steps.explain.wording import say

SMALL = 6  # numbers: an input this small needs no shrinking
MOST_NUMBERS = 400
MOST_MARKING_NUMBERS = 40
MOST_REPLIES = 40
STREAM = Source("np.random.default_rng(1)")
AXES = Source("plt.subplots()[1]")
REPLAYING = """\
def replaying(name, replies):
    replies = itertools.cycle(replies or [None])
    return lambda *given, **named: print(name, given, named) or next(replies)"""


def example_for(subject: Subject) -> Example | None:
    stand_ins = subject.candidate.stand_ins
    blamed = [probe for probe in subject.probes if probe.blamed and not failed(probe.right)]
    blamed.sort(key=lambda probe: (not probe.wrong, size_of(probe.arguments)))
    for probe in blamed[:3]:
        if probe.batch.stand_ins != stand_ins:
            # In the notebook, no check stands in for the functions that the answer calls by name.
            probe = replace(probe, batch=replace(probe.batch, stand_ins=stand_ins), blamed=False)
        with suppress(Unwritable):
            if found := _example(subject, probe):
                return found
    return None


def untried_example(subject: Subject) -> Example | None:
    """For an answer that is missing, or that running again would only stop again."""
    call = next(v.stages[-1].call for v in subject.scored.verdicts if v.fault)
    if call is None or any(map(is_hidden, call.arguments)):
        return None
    is_small = size_of(call.arguments) <= MOST_MARKING_NUMBERS
    arguments = tuple(call.arguments) if is_small else rounded(cut_to(call.arguments, 4), 2)
    probe = Probe(Batch(subject.task.function, [], 0, plots=subject.task.plots), arguments, True, 0)
    [right] = subject.values(subject.rights[0], probe, [arguments])
    if failed(right) or size_of(arguments) > MOST_MARKING_NUMBERS:
        return None
    is_exact = not subject.task.plots and not any(map(is_stream, arguments))
    note = say("It should give a result at once.")
    expected = displayed(right) if is_exact else ""
    return Example(_code(subject, probe, arguments), "", expected, note)


def _example(subject: Subject, probe: Probe) -> Example | None:
    if subject.exact and probe.wrong:
        return _of_values(subject, probe)
    supplied = any(map(is_hidden, probe.arguments))
    calls = list(_small_calls(subject, probe))
    if subject.random and not supplied and not subject.task.plots and not failed(probe.yours):
        for call in calls:
            if found := _of_statistic(subject, probe, call):
                return found
    for call in calls:
        [yours] = subject.yours(probe, [call])
        if failed(yours) == failed(probe.yours) and (code := _code(subject, probe, call)):
            return Example(code, note=_what_to_see(subject, yours, supplied))
    return None


def _what_to_see(subject: Subject, yours: Any, supplied: bool) -> Phrase:
    if subject.task.plots:
        return say("Compare the figure with what the task asks for.")
    if failed(yours):
        return say("It should give a result, and yours gives none that can be used.")
    if supplied:
        return say(
            "The supplied function is replaced by one that prints each call, and replays what "
            "the real one gave your code. Compare the calls and the result with the task."
        )
    return say("Compare the result with what the task asks for.")


def _small_calls(subject: Subject, probe: Probe) -> Iterator[Arguments]:
    """Short and round forms of the call, which the model answer can still take."""
    limit = MOST_MARKING_NUMBERS if probe.marking else MOST_NUMBERS
    options = [rounded(cut_to(probe.arguments, most), 2) for most in (4, 12, 30)]
    if any(map(callable, probe.arguments)):  # a count decides how often it is called
        counts = (3,) if failed(probe.yours) else (3, 12)
        fewer = [tuple(min(x, most) if is_whole(x) else x for x in options[0]) for most in counts]
        options = [*fewer, *options]
    options.append(rounded(probe.arguments, 6))
    seen: set[bytes] = set()
    for call in options:
        key = flat(list(call)).tobytes()
        if size_of(call) <= limit and key not in seen and len(seen) < 2:
            [right] = subject.values(subject.rights[0], probe, [call])
            if not failed(right) and is_finite(right) >= is_finite(probe.right):
                seen.add(key)
                yield call


def _symptom(probe: Probe) -> tuple[object, ...]:
    """A smaller input must go wrong in the same way, or it may just be outside the task."""
    sizes = [getattr(numbers(value), "size", None) for value in (probe.yours, probe.right)]
    names = part_names(probe.right) if isinstance(probe.right, tuple) else []
    parts = [(part(probe.yours, name), part(probe.right, name)) for name in names]
    return (
        getattr(probe.yours, "type_name", ""),
        is_finite(probe.yours),
        is_finite(probe.right),
        sizes[0] == sizes[1],
        size_of(probe.right) == 0,
        [(same(yours, right), size_of(right) == 0) for yours, right in parts],
    )


def _of_values(subject: Subject, probe: Probe) -> Example | None:
    best, symptom = probe, _symptom(probe)

    def fails(call: Arguments) -> bool:
        nonlocal best
        found = subject.is_wrong_on(probe, call)
        if found and _symptom(found) == symptom:
            best = found
        return found is best

    if size_of(probe.arguments) > SMALL:
        shrink(probe.arguments, fails)
    else:
        fails(rounded(probe.arguments, 2))
    limit = MOST_MARKING_NUMBERS if probe.marking else MOST_NUMBERS
    if size_of(best.arguments) > limit or not (code := _code(subject, probe, best.arguments)):
        return None
    supplied = any(map(is_hidden, probe.arguments))
    note = _what_to_see(subject, best.yours, supplied) if supplied or failed(best.yours) else None
    if failed(best.yours):
        return Example(code, "", displayed(best.right), note)
    digits = next((n for n in (6, 9) if displayed(best.yours, n) != displayed(best.right, n)), 12)
    return Example(code, displayed(best.yours, digits), displayed(best.right, digits), note)


def _of_statistic(subject: Subject, probe: Probe, call: Arguments) -> Example | None:
    found = telling_statistic(subject, probe, call)
    if found is None:
        return None
    arguments = [Source("stream") if is_stream(item) else item for item in call]
    code = call_code(subject.task.function, subject.names, arguments) + found.part
    lines = [
        "def try_it(stream):",
        textwrap.indent(f"runs = [{code} for _ in range({found.runs})]", "    "),
        "    runs = np.array(runs, float).reshape(len(runs), -1)",
        f"    return {found.code}",
        f"print(try_it({STREAM}))",
    ]
    return Example(with_imports("\n".join(lines)), found.yours, found.expected, found.meaning)


def _code(subject: Subject, probe: Probe, call: Arguments) -> str:
    replies: dict[int, list[Any]] = {i: [] for i, item in enumerate(call) if is_hidden(item)}
    arguments = [STREAM if is_stream(item) else item for item in call]
    arguments = [AXES if isinstance(x, str) and x == GIVEN_AXES else x for x in arguments]
    if replies:
        watched = [_watched(x, replies[i]) if i in replies else x for i, x in enumerate(call)]
        subject.cost(probe, call)  # which can make a call of its own
        subject.yours(probe, [tuple(watched)])
    for i, got in replies.items():
        if len(got) > MOST_REPLIES or size_of(got) > MOST_NUMBERS:
            return ""
        arguments[i] = Source(f"replaying({subject.names[i]!r}, {literal(got)})")
    code = call_code(subject.task.function, subject.names, arguments)
    if not subject.task.plots:
        code = f"print({code})"
    return with_imports(f"{REPLAYING}\n{code}" if replies else code)


def _watched(function: Callable[..., Any], replies: list[Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **named: Any) -> Any:
        replies.append(function(*arguments, **named))
        return replies[-1]

    return call
