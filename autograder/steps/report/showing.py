"""What the site shows a student of a result. Neither form holds anything of the marking inputs."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from autograder.course.results import NOT_GIVEN, OTHER_DATA, Evidence, Result, TaskResult
from autograder.steps.marking.marks import Mark

SOMETHING = "needs a package or a version"
IN_USE = "Someone else may still hand in the case of this id. Its answer is shown after that."


@dataclass(frozen=True)
class Sealed:
    title: str
    told: str


def unsealed(result: Result) -> tuple[Result, list[Sealed]]:
    """Without the tasks whose right answer is the same in every attempt; and those, cut down."""
    sealed = [Sealed(task.title, task.sealed) for task in result.tasks if task.sealed]
    return replace(result, tasks=[task for task in result.tasks if not task.sealed]), sealed


def unsealed_but(result: Result, cases: Collection[str]) -> tuple[Result, list[Sealed]]:
    """Without any of these cases, whose verdicts over several attempts would give them away."""
    sealed = [Sealed(task.title, IN_USE) for task in result.tasks if task.case in cases]
    return replace(result, tasks=[task for task in result.tasks if task.case not in cases]), sealed


def without_answers(result: Result, cases: Collection[str]) -> Result:
    """Any of these cases keeps its marks, and loses all that tells of its right answer."""

    def bare(task: TaskResult) -> TaskResult:
        checks = [replace(check, evidence=Evidence()) for check in task.checks]
        task = replace(task, checks=checks, story=[], notes=[IN_USE], example=None)
        return replace(task, mistake="", advice="", explanation=None)

    return replace(result, tasks=[bare(t) if t.case in cases else t for t in result.tasks])


def practice_marks(result: Result) -> dict[str, Mark]:
    """As the checks alone would give them."""
    tasks = {task.cell: Mark(None if task.held else task.points) for task in result.tasks}
    return tasks | {a.cell: Mark(0 if a.state == "blank" else None) for a in result.written}


def as_published(marked: Result, practice: Result | None) -> Result:
    """The marks, with what `practice` saw of the same work on other inputs.

    An error's text, or a missing package's name, is the student's to choose, and could spell out
    the inputs. So could the numbers in a pattern.
    """
    tried = {task.cell: task for task in practice.tasks} if practice else {}
    tasks = [_published(task, tried.get(task.cell)) for task in marked.tasks]
    return replace(marked, tasks=tasks, failed_cells=practice.failed_cells if practice else [])


def _published(task: TaskResult, tried: TaskResult | None) -> TaskResult:
    seen = {(c.title, c.passed): c.evidence for c in tried.checks} if tried else {}
    checks = [replace(c, evidence=seen.get((c.title, c.passed), Evidence())) for c in task.checks]
    explanation, example = task.explanation, None
    if tried and tried.explanation and not task.full:
        explanation, example = tried.explanation, tried.example
    elif explanation and explanation.kind != "mistake":  # which is in the lab author's words
        located = explanation.kind == "place"
        explanation = replace(explanation, details=()) if located else None
    held = task.held
    if held not in ("", NOT_GIVEN, OTHER_DATA):
        held = (tried and tried.held) or SOMETHING
    notes = tried.notes if tried else []
    return replace(
        task, checks=checks, explanation=explanation, example=example, held=held, notes=notes
    )
