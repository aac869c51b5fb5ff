"""Boils a verdict down to the one input and the few numbers that explain it."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.faults import Fault
from autograder.base.wire import Opaque
from autograder.course.results import Comparison, Evidence
from autograder.rule.stage import Call, Finding, Stage
from autograder.rule.types import Array
from autograder.steps.check.examiner import Verdict

HUGE = 1e300
SHOWN_ITEMS = 6
SHOWN_CHARACTERS = 700


def evidence(verdict: Verdict, names: Sequence[str]) -> Evidence:
    if verdict.skipped:
        return Evidence(problem=verdict.skipped)
    stage = verdict.stages[-1]
    if verdict.passed:
        random = [finding for finding in stage.findings if finding.se is not None]
        return Evidence(comparisons=[_comparison(finding) for finding in random[:1]])
    stop = stage.stopped_by
    if isinstance(stop, Fault):
        call = None if stop.kind in ("missing", "unwritten") else stage.call
        return Evidence(str(stop), stop.where if call or stop.message else "", *_io(call, names))
    if stop is not None:
        problem = str(stop).partition("\n")[0] or "It failed one of this check's conditions."
        return Evidence(problem, "", *_io(stage.call, names, verdict.check.task.plots))
    position = _clearest_miss(verdict.stages)
    miss = stage.findings[position]
    shown = _io(miss.call, names, verdict.check.task.plots)
    if miss.statement:
        return Evidence(miss.label, "", *shown)
    stages = [stage] if miss.se is None else verdict.stages
    index = int(np.argmax(_gaps(miss)))
    same = [s.findings[position] for s in reversed(stages) if _has(s, position, miss)]
    return Evidence("", "", *shown, [_comparison(finding, index) for finding in same])


def _has(stage: Stage, position: int, like: Finding) -> bool:
    found = stage.findings[position : position + 1]
    return bool(found) and (found[0].label, found[0].got.shape) == (like.label, like.got.shape)


def _clearest_miss(stages: list[Stage]) -> int:
    """The first exact miss, or else the first statistic that missed in the most stages.

    A statistic of a side condition, such as rounding, tells least, and so comes last.
    """
    last = stages[-1].findings

    def rank(position: int) -> tuple[bool, bool, int]:
        miss = last[position]
        stages_missed = sum(_has(s, position, miss) and not s.findings[position].ok for s in stages)
        return miss.se is None, miss.se is None or miss.cost == 1, stages_missed

    return max((position for position, finding in enumerate(last) if not finding.ok), key=rank)


def _gaps(finding: Finding) -> Array:
    return np.ravel(finding.excess if finding.se is None else finding.excess / finding.se)


def _comparison(finding: Finding, index: int = 0) -> Comparison:
    position = [int(i) for i in np.unravel_index(index, finding.got.shape)]
    entry = f" {position}" if finding.got.size > 1 else ""
    got, expected, low, high = (
        float(np.clip(values.flat[index], -HUGE, HUGE))
        for values in (finding.got, finding.expected, *finding.allowed)
    )
    se = None if finding.se is None else float(finding.se.flat[index])
    return Comparison(finding.label, got, expected, low, high, se, entry)


def _io(
    call: Call | None, names: Sequence[str], plots: bool = False
) -> tuple[list[tuple[str, str]], str, int]:
    if call is None:
        return [], "", 1
    inputs = [(n, shown(value)) for n, value in zip(names, call.arguments, strict=False)]
    return inputs, shown(call.value) if call.count and not plots else "", max(call.count, 1)


def shown(value: Any) -> str:
    """A value in a few lines. Large inputs are cut short, so they cannot be copied whole."""
    return _brief(value)[:SHOWN_CHARACTERS]


def _brief(value: Any) -> str:
    if isinstance(value, np.random.Generator):
        return "a fresh random generator"
    if isinstance(value, Opaque):
        return f"a {value.type_name}"
    if isinstance(value, float):
        return f"{value:.8g}"
    if isinstance(value, np.ndarray):
        text = np.array2string(value, 70, precision=5, separator=", ", threshold=12, edgeitems=2)
        return text if value.size <= 12 else f"{text}  shape {value.shape}"
    if isinstance(value, pd.Series):
        return _brief(value.to_numpy())
    if isinstance(value, pd.DataFrame):
        return f"{value.iloc[:3, :8].to_string(max_colwidth=20)}\nshape {value.shape}"
    if isinstance(value, dict):
        items = [f"{reprlib.repr(k)}: {_brief(v)}" for k, v in [*value.items()][:SHOWN_ITEMS]]
        if len(value) > SHOWN_ITEMS:
            items.append("...")
        return "{" + ",\n ".join(items) + "}"
    if isinstance(value, list | tuple):
        items = [_brief(item) for item in value[:SHOWN_ITEMS]]
        if len(value) > SHOWN_ITEMS:
            items.append(f"... {len(value)} in all")
        text = ", ".join(items)
        return f"({text})" if isinstance(value, tuple) else f"[{text}]"
    if callable(value):
        return "a function supplied by the grader"
    return reprlib.repr(value)
