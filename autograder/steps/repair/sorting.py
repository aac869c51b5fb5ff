"""Works out which of an assignment's notebooks each file is, by its cells and then by its name."""

import functools
from collections import Counter
from dataclasses import dataclass, field

from autograder.base.errors import SubmissionError
from autograder.base.joining import split
from autograder.base.limits import Limits
from autograder.base.notebooks import grade_id
from autograder.course.lab import Lab
from autograder.steps.repair.reading import read_cells
from autograder.steps.repair.unpacking import File


@dataclass
class Sorted:
    by_notebook: dict[str, list[File]]
    strays: list[str] = field(default_factory=list)  # why each other file is not used
    unreadable: bool = False  # whether one of those could have been any notebook


def sort_out(files: list[File], lab: Lab, limits: Limits) -> Sorted:
    found = Sorted({name: [] for name in lab.notebooks})
    for file in files:
        problem, marks = "", set[str]()
        try:
            cells = read_cells(file.content, limits)
            marks = {mark for cell in cells for mark in (cell.grade_id, cell.source.strip())}
        except SubmissionError as error:
            problem = str(error)
        fits = {
            name: (len(marks & own), len(name) * (name.lower() in file.path.name.lower()))
            for name, own in _marks(lab).items()
        }
        best = max(fits, key=fits.__getitem__)
        if any(fits[best]):
            found.by_notebook[best].append(file)
        else:
            found.strays.append(f"{file.name}: {problem or f'it is not a notebook of {lab.name}'}")
            found.unreadable |= bool(problem)
    return found


@functools.lru_cache(maxsize=16)
def _marks(lab: Lab) -> dict[str, set[str]]:
    """The ids and texts that each notebook alone has, or once had."""
    marks: dict[str, set[str]] = {name: set() for name in lab.notebooks}
    for joined in (lab.released, *(notebook for _, notebook in lab.handouts)):
        for name, notebook in split(lab.name, joined).items():
            for cell in notebook.cells if name in marks else ():
                marks[name] |= {grade_id(cell), cell.source.strip()} - {""}
    counts = Counter(mark for own in marks.values() for mark in own)
    return {name: {mark for mark in own if counts[mark] == 1} for name, own in marks.items()}
