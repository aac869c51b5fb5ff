"""Turns a task's verdicts into its result."""

from collections.abc import Iterable

from autograder.course.known_answers import parameter_names
from autograder.course.lab import Lab, check_cell_id
from autograder.course.results import CheckResult, Evidence, TaskResult
from autograder.rule.task import Task, Variant
from autograder.steps.check.examiner import Verdict
from autograder.steps.check.scoring import Scored
from autograder.steps.explain.evidence import evidence


def check_results(
    lab: Lab, task: Task, judged: Iterable[tuple[Verdict, float, Evidence]]
) -> list[CheckResult]:
    """Each verdict comes with the share of its points that it earned."""
    per_weight = lab.points(task) / sum(check.weight for check in task.checks)
    return [
        CheckResult(
            title=verdict.check.title,
            passed=verdict.passed,
            points=verdict.check.weight * per_weight * credit,
            max_points=verdict.check.weight * per_weight,
            evidence=seen,
        )
        for verdict, credit, seen in judged
    ]


def task_result(lab: Lab, scored: Scored, mistake: Variant | None = None) -> TaskResult:
    task, total = scored.task, lab.points(scored.task)
    names = parameter_names(lab, task)
    judged = [(verdict, verdict.credit, evidence(verdict, names)) for verdict in scored.verdicts]
    return TaskResult(
        function=task.function,
        title=task.title,
        cell=check_cell_id(task),
        points=round(total * scored.share, 4),
        max_points=total,
        checks=check_results(lab, task, judged),
        mistake=mistake.title if mistake else "",
        advice=mistake.advice if mistake else "",
        followed_through=list(scored.followed_through),
        held=scored.held,
        notes=scored.notes,
        fault=next((verdict.fault.kind for verdict in scored.verdicts if verdict.fault), ""),
    )
