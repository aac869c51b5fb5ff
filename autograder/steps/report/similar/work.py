"""What a student wrote in a lab, and what the lab itself says, passage by passage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autograder.base.notebooks import Notebook, grade_id, is_answer, is_written
from autograder.course.catalogue import LANGUAGES
from autograder.course.edition import edition
from autograder.course.lab import Lab
from autograder.rule.open_case import WORK_CELL
from autograder.steps.repair.matching import defines
from autograder.steps.repair.repair import OWN_CELL
from autograder.steps.report.similar.features import (
    Feature,
    code_features,
    prose_features,
    remarks,
)

Keys = NDArray[np.int64]
MAX_CHARACTERS = 50_000  # of one passage
PICTURE = re.compile(r"data:image/\w+;base64,[A-Za-z0-9+/=]+")
MARKERS = re.compile(r"^ *(#+ *(BEGIN|END) SOLUTION|=== (BEGIN|END) MARK SCHEME ===) *\n?", re.M)


@dataclass(frozen=True)
class Place:
    """Where in a notebook a passage is: a task, a question, or all the rest."""

    name: str
    is_code: bool

    def features(self, text: str) -> Iterable[Feature]:
        return code_features(text) if self.is_code else prose_features(text)

    def keys(self, text: str) -> Keys:
        return np.fromiter({feature[0] for feature in self.features(text)}, np.int64)


OTHER_CODE, OTHER_TEXT = Place("Other code", True), Place("Comments and other text", False)
Passages = dict[Place, str]


def passages(notebook: Notebook, lab: Lab) -> Passages:
    """Of a repaired notebook, or the lab's own. A task has the helpers that it calls."""
    tasks = {task.function: "" for task in lab.tasks}
    if lab.is_assignment:  # whose answer cells need not be functions
        answers = (name for name, cell in lab.cells.items() if is_answer(cell))
        tasks = {name: "" for name in answers if lab.cells[name].cell_type == "code"}
    found: Passages = {}
    own_code: list[str] = []
    own_text: list[str] = []
    for cell in notebook.cells:
        if is_written(cell) and grade_id(cell) not in tasks:
            found[Place(grade_id(cell), False)] = cell.source
        elif grade_id(cell) in tasks:
            tasks[grade_id(cell)] = cell.source
        elif cell.get("id", "").startswith(OWN_CELL) or grade_id(cell) == WORK_CELL:
            (own_code if cell.cell_type == "code" else own_text).append(cell.source)
    own_text += map(remarks, [*tasks.values(), *own_code])
    other = []
    for code in own_code:
        helpers = re.findall(r"^def (\w+)", code, re.MULTILINE)
        homes = [task for task in tasks if defines(code, task)]
        homes += [task for task in tasks if any(f"{name}(" in tasks[task] for name in helpers)]
        if homes:
            tasks[homes[0]] += f"\n\n{code}"
        else:
            other.append(code)
    found |= {Place(task, True): code for task, code in tasks.items()}
    found |= {OTHER_CODE: "\n\n".join(other), OTHER_TEXT: "\n\n".join(filter(None, own_text))}
    return {place: _tidy(text) for place, text in found.items()}


def _tidy(text: str) -> str:
    return MARKERS.sub("", PICTURE.sub("a picture", text))[:MAX_CHARACTERS].strip()


def model_passages(lab: Lab) -> list[Passages]:
    """In each language."""
    return [passages(edition(lab, language).source, lab) for language in LANGUAGES]


def given_keys(lab: Lab) -> Keys:
    """All that students were handed, in any language or release."""
    notebooks = [edition(lab, language).released for language in LANGUAGES]
    notebooks += [notebook for _, notebook in lab.handouts]
    cells = {(cell.cell_type, cell.source) for notebook in notebooks for cell in notebook.cells}
    keys = [OTHER_TEXT.keys(source) for _, source in cells]
    for code in (source for kind, source in cells if kind == "code"):
        keys += [OTHER_CODE.keys(code), OTHER_TEXT.keys(remarks(code))]
    return np.unique(np.concatenate(keys))
