"""The answer cells of value tasks and of the open case, as students get them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from autograder.base.notebooks import Cell, Notebook, grade_id
from autograder.rule import OpenCase, Task
from autograder.rule.open_case import ID_CELL
from autograder.rule.values import ValueTask

CODE_STUB = re.compile(r"(?m)^# YOUR CODE HERE\nraise NotImplementedError\(\)")


@dataclass
class ValueStubs:
    """Follows nbgrader's ClearSolutions, whose stub would stop Run All outside a function."""

    stubs: Mapping[str, str]

    def preprocess(self, notebook: Notebook, resources: Any) -> tuple[Notebook, Any]:
        for cell in notebook.cells:
            if stub := self.stubs.get(grade_id(cell)):
                *before, last = CODE_STUB.split(cell.source)
                cell.source = "# Your work".join(before) + (stub if before else "") + last
        return notebook, resources


def misfits(
    functions: Sequence[Task], values: Sequence[ValueTask], cells: Mapping[str, Cell]
) -> Iterator[str]:
    """Where a task's kind does not suit its cells."""
    for name in (task.function for task in functions if task.function in cells):
        source = cells[name].source
        if re.search(rf"(?m)^{name} *=", source) and not re.search(r"\b(def|lambda)\b", source):
            yield f"{name} is a value and no function, so declare it as Value({name!r}, title)"
    if any(isinstance(task, OpenCase) for task in values) and ID_CELL not in cells:
        yield f"the case needs a cell with the nbgrader id {ID_CELL}"
