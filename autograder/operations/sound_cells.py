"""What the model answers and the blank release show about nbgrader's test cells."""

from collections.abc import Mapping

from autograder.course.results import Result, TaskResult
from autograder.steps.run.cell_run import CellRun

ADVICE = {
    "time": "Raise cell_cpu_seconds under [limits] in course.toml.",
    "idle": "Raise idle_seconds under [limits] in course.toml.",
    "memory": "Raise memory_mb under [limits] in course.toml.",
    "disk": "Raise disk_mb under [limits] in course.toml.",
}
CONFINED = "Grading has no network, starts no program, and reads only the assignment's own files."


def judge_test_cells(
    model: Result, blank: Result, runs: Mapping[str, CellRun]
) -> tuple[list[str], list[str]]:
    """The reasons to refuse a release, and the cautions. `runs` are the model's, by test cell."""
    problems, cautions = list[str](), list[str]()
    for task in (task for task in model.tasks if task.test_cell):
        run = runs[task.cell]
        if run.untried:
            cautions.append(f"{task.cell} could not be tried, as an answer above it has no model.")
        elif not run.ended:
            (problems if task.max_points else cautions).append(_failure(task, run))
        elif task.held:
            problems.append(
                f"The test cell {task.cell} ends in the value {run.result}, which is taken as "
                f"partial credit, out of {task.max_points:g}. To show a value, print it."
            )
        elif not task.full:
            cautions.append(f"The model answer earns {_share(task)} in {task.cell}.")
    cautions += [
        f"A blank notebook earns {_share(task)} in {task.cell}."
        for task in blank.tasks
        if task.test_cell and task.points
    ]
    if problems:
        problems += [*model.failed_cells, CONFINED]
    return problems, cautions + model.failed_cells


def _failure(task: TaskResult, run: CellRun) -> str:
    fault = run.fault
    told = [str(fault), fault.where, ADVICE.get(fault.kind, "")] if fault else []
    told = told or ["The notebook used up notebook_cpu_seconds, under [limits] in course.toml."]
    return "\n  ".join([f"The model answer fails the test cell {task.cell}.", *filter(None, told)])


def _share(task: TaskResult) -> str:
    return f"{task.points:g} of {task.max_points:g}"
