"""Picks the one notebook of this lab out of what a student handed in, with its other files."""

from autograder.base.errors import SubmissionError
from autograder.base.limits import Limits
from autograder.base.notebooks import is_answer
from autograder.base.wire import clean_text
from autograder.course.lab import Lab
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.repair.reading import read_cells
from autograder.steps.repair.repair import Repaired, repair
from autograder.steps.repair.unpacking import File, companions, unpacked

MAX_NOTEBOOKS = 20


def choose_notebook(found: HandedIn, lab: Lab, limits: Limits) -> Repaired:
    files, left_out = unpacked(found.files, limits)
    problems = [*found.refusals, *left_out]
    named = [file for file in files if file.is_named_as_notebook]
    if len(named) > MAX_NOTEBOOKS:
        raise SubmissionError(f"it holds {len(named)} notebooks, over the limit of {MAX_NOTEBOOKS}")
    unread: list[tuple[str, SubmissionError]] = []
    by_text: dict[tuple[str, ...], tuple[File, Repaired]] = {}
    # With none named as a notebook, the others will at least explain its absence.
    for file in named or files[:MAX_NOTEBOOKS]:
        try:
            repaired = repair(read_cells(file.content, limits), lab)
        except SubmissionError as error:
            unread.append((file.name, error))
        else:
            text = tuple(cell.source for cell in repaired.notebook.cells)
            by_text.setdefault(text, (file, repaired))
    notebooks = list(by_text.values())
    if not notebooks:
        problems += [f"{name}: {error}" for name, error in unread]
        raise SubmissionError(clean_text("; ".join(problems)) or "nothing was handed in")
    notebooks = [pair for pair in notebooks if not _is_blank(pair[1])] or notebooks[:1]
    if len(notebooks) > 1:
        names = clean_text(", ".join(file.name for file, _ in notebooks))
        raise SubmissionError(f"ambiguous: these notebooks differ, so keep only one: {names}")

    [(file, repaired)] = notebooks
    repaired.files, no_room = companions(file, files, limits)
    if no_room:
        problems.append(f"{no_room} of the other files, which had no room (limits.disk_mb)")
    if file.name != f"{lab.name}.ipynb" or len(named) > 1:
        repaired.repairs.insert(0, clean_text(f"The file {file.name} was taken as the notebook."))
    repaired.repairs += [clean_text(f"Not used: {problem}.") for problem in problems]
    for name, cause in unread if named else ():
        repaired.repairs.append(clean_text(f"{name} was not used: {cause}."))
    return repaired


def _is_blank(repaired: Repaired) -> bool:
    """The original may have come along, perhaps opened and run, or with a cell to set it up."""
    stubs = {cell.source.strip() for cell in repaired.lab.released.cells}
    cells = repaired.notebook.cells
    theirs = [cell for cell in cells if cell.source.strip() not in {*stubs, ""}]
    functions = [task.function for task in repaired.lab.all_tasks]
    return not any(
        is_answer(cell) or cell.cell_type != "code" or any(f in cell.source for f in functions)
        for cell in theirs
    )
