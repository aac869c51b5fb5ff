"""A synthetic class, built from a lab's own correct solutions and known mistakes."""

import copy
from collections.abc import Mapping

from autograder.base.joining import split
from autograder.base.notebooks import Notebook, grade_id, is_answer, to_bytes
from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import Lab
from autograder.operations.sample_answers import written_samples
from autograder.operations.sample_cases import case_samples, typed_findings, worked_case
from autograder.rule.task import Task, Variant
from autograder.steps.collect.handed_in import HandedIn

SAMPLE_TEXT = "A synthetic answer, written by the demo so that there is something to mark."


def filled_in(lab: Lab, answers: Mapping[str, str] | None = None, student: str = "") -> Notebook:
    """The release with the model's code and sample text, except for the cells in `answers`.

    The findings of the student's case are typed in, without the work that led to them.
    """
    sources = {task.function: source_of(lab, task, MODEL) for task in lab.all_tasks}
    sources |= typed_findings(lab, student or "sample")
    sources |= dict.fromkeys(lab.written, SAMPLE_TEXT)
    if lab.is_assignment:  # any of whose answers a test cell may rely on
        sources = {name: cell.source for name, cell in lab.cells.items() if is_answer(cell)}
    sources |= answers or {}
    notebook = copy.deepcopy(lab.released)
    for cell in notebook.cells:
        cell.source = sources.get(grade_id(cell), cell.source)
    return notebook


def model_notebook(lab: Lab) -> Notebook:
    """With the model's own work on its case."""
    cells = (cell for task in lab.values for cell in task.stubs if cell in lab.cells)
    return filled_in(lab, {cell: lab.cells[cell].source for cell in cells})


def as_handed_in(lab: Lab, notebook: Notebook) -> HandedIn:
    books = split(lab.name, notebook).items()
    return HandedIn({f"{name}.ipynb": to_bytes(book) for name, book in books}, [])


def correct_answers(lab: Lab, style: int) -> dict[str, str]:
    """Each task's solution number `style`, counting round from the model answer."""
    solutions = {
        task: [MODEL, *task.alternatives] for task in lab.all_tasks if task is not lab.case
    }
    return {
        task.function: source_of(lab, task, options[style % len(options)])
        for task, options in solutions.items()
    }


def starting_with(lab: Lab, task: Task, line: str) -> dict[str, str]:
    if task in lab.values:
        return {task.function: f"{line}\n{lab.model_answer(task)}"}
    return {task.function: source_of(lab, task, Variant(line, {"": line}))}


def sample_class(lab: Lab) -> dict[str, bytes]:
    """Each sample student's file, by a name that says what it is."""
    styles = max(len(task.alternatives) for task in lab.all_tasks) + 1
    answers = {f"correct-{style + 1}": correct_answers(lab, style) for style in range(styles)}
    answers["correct-1"] |= worked_case(lab, "sample-correct-1")
    answers |= case_samples(lab)
    for number, task in enumerate(lab.all_tasks, 1):
        for index, mistake in enumerate(task.mistakes):
            code = source_of(lab, task, mistake)
            answers[f"mistake-{number}{chr(ord('a') + index)}"] = {task.function: code}
    stubs = {grade_id(cell): cell.source for cell in lab.released.cells}
    tasks = lab.tasks or lab.all_tasks
    later = [task.function for task in lab.all_tasks[len(tasks) // 2 :]] + lab.written[1:]
    middle, last = tasks[len(tasks) // 2], tasks[-1]
    answers |= {
        "blank": stubs,
        "half-done": {name: stubs[name] for name in later},
        "crash": starting_with(lab, middle, "import ctypes; ctypes.string_at(0)"),
        "endless-loop": starting_with(lab, last, "while True: pass"),
        "syntax-error": starting_with(lab, last, "if True print('unfinished')"),
    }
    files = {
        name: to_bytes(filled_in(lab, written_samples(lab, name) | cells, f"sample-{name}"))
        for name, cells in answers.items()
    }
    files["truncated"] = files["blank"][:2000]
    return {f"sample-{name}": content for name, content in files.items()}
