"""Tasks in hidden_tests/ that take over the points of an assignment's test cells."""

import re
from collections.abc import Sequence

from autograder.base.errors import CourseError
from autograder.base.joining import notebook_of, only
from autograder.base.notebooks import Cell, Notebook, grade_id, is_answer, is_test_cell
from autograder.rule import OpenCase, Task


def defining_cells(notebook: Notebook, name: str) -> list[Cell]:
    """The answer cells that give a function or a value this name."""
    pattern = re.compile(rf"(?m)^(def +{re.escape(name)} *\(|{re.escape(name)} *=)")
    code = (cell for cell in notebook.cells if cell.cell_type == "code" and is_answer(cell))
    return [cell for cell in code if pattern.search(cell.source)]


def require_cells_named(lab: str, source: Notebook, tasks: Sequence[Task]) -> None:
    tests = {grade_id(cell): cell for cell in source.cells if is_test_cell(cell)}
    for task in tasks:
        if isinstance(task, OpenCase):
            problem = "is an open case, which needs a lab that `bayeslab new` started"
        elif task.cell not in tests:
            problem = f'needs cell="..." to name the test cell that it replaces: {", ".join(tests)}'
        elif sum(other.cell == task.cell for other in tasks) > 1:
            problem = f"shares the cell {task.cell} with another task"
        elif not task.checks:
            problem = "has no check"
        elif not defining_cells(
            only(lab, source, notebook_of(tests[task.cell]) or lab), task.function
        ):
            problem = f"is defined in no answer cell of the notebook that has {task.cell}"
        else:
            continue
        raise CourseError(f"hidden_tests/{lab}: the task {task.function} {problem}")
