"""Turns a scored value or case into its result, with the reason for any lost mark."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from autograder.base.faults import Fault
from autograder.course.lab import Lab, check_cell_id
from autograder.course.results import Evidence, Explanation, Phrase, TaskResult
from autograder.rule.open_case import OpenCase, Route
from autograder.rule.values import Value
from autograder.steps.check.examiner import Verdict
from autograder.steps.check.value_scoring import ScoredValue, ValueScorer, judged
from autograder.steps.explain.evidence import evidence
from autograder.steps.explain.faults import fault_explanation
from autograder.steps.explain.place.definitions import Code
from autograder.steps.explain.task_results import check_results
from autograder.steps.explain.value_patterns import value_pattern
from autograder.steps.explain.wording import say

LOG = logging.getLogger(__name__)


def value_result(
    lab: Lab,
    scored: ScoredValue,
    scorer: ValueScorer,
    cells: Mapping[int, str],
    broken: Mapping[int, Fault],
) -> TaskResult:
    found, task = scored.stated, scored.stated.task
    verdicts = [(verdict, verdict.passed, _evidence(verdict)) for verdict in scored.verdicts]
    unfit = _unfit(scored, cells, broken)
    explanation, story = unfit if scored.share < 1 else None, []
    try:
        with np.errstate(all="ignore"):
            if isinstance(task, OpenCase) and found.student and not scored.held:
                story = list(task.tell(scored.facts))
            if scored.share < 1 and not explanation and not scored.held:
                explanation = next(_reasons(scored, scorer), None)
    except Exception:
        LOG.info("A step of an explanation failed", exc_info=True)
    known = explanation if explanation and explanation.kind == "mistake" else None
    read = say("Your answer was read. Whether it is right is shown with your marks.")
    return TaskResult(
        function=task.function,
        title=task.title,
        cell=check_cell_id(task),
        points=round(lab.points(task) * scored.share, 4),
        max_points=lab.points(task),
        checks=check_results(lab, task, verdicts),
        mistake=str(known.headline) if known else "",
        advice=str(known.details[0]) if known else "",
        followed_through=scored.followed_through,
        fault=found.fault.kind if found.fault and not found.values else "",
        held=scored.held,
        explanation=None if scored.held else explanation,
        sealed=str(unfit.headline if unfit else read),
        case=found.student,
        story=story,
    )


def _evidence(verdict: Verdict) -> Evidence:
    """A wrong choice comes first: the numbers are then about something else."""
    misses = verdict.stages[-1].misses if verdict.stages else []
    if choice := next((miss for miss in misses if miss.statement), None):
        return Evidence(choice.label)
    return evidence(verdict, ())


def _unfit(
    scored: ScoredValue, cells: Mapping[int, str], broken: Mapping[int, Fault]
) -> Explanation | None:
    """What is wrong with the form of an answer. It tells nothing of the right one."""
    found, name = scored.stated, scored.stated.task.function
    if found.fault and found.fault.kind not in ("missing", "unwritten"):
        return fault_explanation(found.fault, Code(cells), [], broken)
    if found.fault and found.fault.kind == "missing" and not found.values:
        told = [say("Nothing in the notebook that you handed in defines `{0}`.", name)]
    elif not found.values:
        told = [say("`{0}` is not filled in yet.", name)]
    elif skipped := scored.verdicts[0].skipped:
        told = [Phrase(skipped)]
    else:
        told = [Phrase(problem) for problem in found.task.problems(found.values[0])]
    return Explanation("fault", told[0], tuple(told[1:]), str(told[0])) if told else None


def _reasons(scored: ScoredValue, scorer: ValueScorer) -> Iterator[Explanation]:
    task = scored.stated.task
    if isinstance(task, OpenCase):
        routes = [r for r in task.wrong_routes if r.advice and _took(r, task, scored)]
        yield from (_mistake(route.title, route.advice) for route in routes if len(routes) == 1)
    if isinstance(task, Value):
        for mistake in task.mistakes:
            theirs = scorer.known_value(task, mistake)
            if all(verdict.passed for verdict in judged(task, scored.value, theirs)):
                yield _mistake(mistake.title, mistake.advice)
        if pattern := value_pattern(task, scored.value, scored.facts):
            yield Explanation("pattern", pattern, (), pattern.template)


def _mistake(title: str, advice: str) -> Explanation:
    return Explanation("mistake", Phrase(title), (Phrase(advice),), title)


def _took(route: Route, case: OpenCase, scored: ScoredValue) -> bool:
    """Whether the route misses in the same checks, and each number far nearer than by chance."""
    student = scored.stated.student
    theirs = judged(case, route.findings(case.cases.of(student), student), scored.facts)
    for own, other in zip(scored.verdicts, theirs, strict=True):
        ours, its = own.stages[-1], other.stages[-1]
        if own.passed != other.passed or str(ours.stopped_by) != str(its.stopped_by):
            return False
        if [miss.label for miss in ours.misses] != [miss.label for miss in its.misses]:
            return False
        for miss, alike in zip(ours.misses, its.misses, strict=True):
            if not miss.statement and not _alike(miss.got, alike.got, miss.expected):
                return False
    return any(not miss.statement for v in theirs for miss in v.stages[-1].misses)


def _alike(got: Any, other: Any, expected: Any) -> bool:
    scale = np.minimum(np.abs(other - expected), np.abs(other))
    return bool(np.abs(got - other).max() <= 0.1 * scale.max())
