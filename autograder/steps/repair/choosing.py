"""Picks the one notebook of this lab out of what a student handed in."""

from autograder.base.errors import SubmissionError
from autograder.base.limits import Limits
from autograder.base.wire import clean_text
from autograder.course.lab import Lab
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.repair.reading import read_cells
from autograder.steps.repair.repair import Repaired, repair


def choose_notebook(found: HandedIn, lab: Lab, limits: Limits) -> Repaired:
    problems = list(found.refusals)
    by_text: dict[tuple[str, ...], tuple[str, Repaired]] = {}
    for name, content in found.files.items():
        try:
            repaired = repair(read_cells(content, limits), lab)
        except SubmissionError as error:
            problems.append(f"{name}: {error}")
        else:
            text = tuple(cell.source for cell in repaired.notebook.cells)
            by_text.setdefault(text, (name, repaired))
    if len(by_text) > 1:
        for _, repaired in list(by_text.values()):  # the blank original may have come along
            by_text.pop(tuple(cell.source for cell in repaired.lab.released.cells), None)
    if not by_text:
        raise SubmissionError(clean_text("; ".join(problems)) or "nothing was handed in")
    if len(by_text) > 1:
        names = clean_text(", ".join(name for name, _ in by_text.values()))
        raise SubmissionError(f"ambiguous: these notebooks differ, so keep only one: {names}")
    [(name, repaired)] = by_text.values()
    if name != f"{lab.name}.ipynb" or len(found.files) > 1:
        repaired.repairs.insert(0, clean_text(f"The file {name} was taken as the notebook."))
    repaired.repairs += [clean_text(f"Not used: {problem}.") for problem in problems]
    return repaired
