"""Where each task stands in a notebook, as the student's process needs to know it."""

import ast
from dataclasses import dataclass

from autograder.base.notebooks import Notebook, grade_id
from autograder.course.lab import Lab, check_cell_id
from labkit.cases import ID


@dataclass(frozen=True)
class TaskPlace:
    parameters: list[str]  # as the task names them
    self_check: int  # the number of that cell
    value: bool = False  # it is no function, and a call reads it


def task_places(lab: Lab, notebook: Notebook) -> dict[str, TaskPlace]:
    numbers = {grade_id(cell): number for number, cell in enumerate(notebook.cells, 1)}
    parameters = {
        node.name: [argument.arg for argument in node.args.posonlyargs + node.args.args]
        for cell in lab.code
        for node in cell.body
        if isinstance(node, ast.FunctionDef)
    }
    values = {
        task.function: TaskPlace([], numbers.get(check_cell_id(task), 0), value=True)
        for task in lab.values
    }
    if lab.case:
        values[ID] = values[lab.case.function]
    return values | {
        task.function: TaskPlace(parameters[task.function], numbers.get(check_cell_id(task), 0))
        for task in lab.tasks
        if task.function in parameters
    }
