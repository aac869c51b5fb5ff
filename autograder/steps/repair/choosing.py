"""Picks this lab's notebooks out of what a student handed in, with their other files."""

import copy

from autograder.base.errors import SubmissionError
from autograder.base.joining import rejoin
from autograder.base.limits import Limits
from autograder.base.notebooks import is_answer
from autograder.base.text import clean_text
from autograder.course.lab import Lab
from autograder.steps.collect.handed_in import MAX_NOTEBOOKS, HandedIn
from autograder.steps.repair.reading import read_cells
from autograder.steps.repair.repair import Repaired, repair
from autograder.steps.repair.sorting import sort_out
from autograder.steps.repair.unpacking import File, companions, unpacked


def choose_notebook(found: HandedIn, lab: Lab, limits: Limits) -> Repaired:
    """All of the lab's notebooks, joined."""
    return joined(choose_notebooks(found, lab, limits), lab)


def joined(parts: list[Repaired], lab: Lab) -> Repaired:
    if len(parts) == 1:
        return parts[0]
    whole = Repaired(lab, rejoin([part.notebook for part in parts]))
    for name, part in zip(lab.notebooks, parts, strict=True):
        whole.repairs += part.repairs if part.absent else in_notebook(name, part.repairs)
        whole.lost += part.lost
        whole.blank += part.blank
        whole.absent |= part.absent
    return whole


def in_notebook(name: str, notes: list[str]) -> list[str]:
    return [f"In the notebook {name}: {note}" for note in notes]


def choose_notebooks(found: HandedIn, lab: Lab, limits: Limits) -> list[Repaired]:
    """One for each of the lab's. Of several, one that is usable is enough."""
    files, left_out = unpacked(found.files, limits)
    problems = [*found.refusals, *left_out]
    named = [file for file in files if file.is_named_as_notebook]
    if len(named) > MAX_NOTEBOOKS:
        raise SubmissionError(f"it holds {len(named)} notebooks, over the limit of {MAX_NOTEBOOKS}")
    if len(lab.notebooks) == 1:
        return [_one_of(named, files, lab, limits, problems)]
    ordered, parts, causes = sort_out(named or files[:MAX_NOTEBOOKS], lab, limits), [], []
    for name, part in lab.notebooks.items():
        try:
            if not ordered.by_notebook[name]:
                parts.append(_absent(part, "", ordered.unreadable or bool(problems)))
            else:
                parts.append(_one_of(ordered.by_notebook[name], files, part, limits, []))
        except SubmissionError as error:
            parts.append(_absent(part, str(error), unreadable=True))
            causes.append(str(error))
    problems += ordered.strays
    if all(part.absent for part in parts):
        raise SubmissionError(clean_text("; ".join(causes + problems)) or "nothing was handed in")
    parts[-1].repairs += [clean_text(f"Not used: {problem}.") for problem in problems]
    return parts


def _absent(lab: Lab, cause: str, unreadable: bool) -> Repaired:
    name = f"{next(iter(lab.notebooks))}.ipynb"
    repaired = Repaired(lab, copy.deepcopy(lab.released), absent={name: unreadable})
    repaired.repairs.append(f"Not used: {cause}." if cause else f"{name} was not handed in.")
    (repaired.lost if unreadable else repaired.blank).extend(lab.written)
    return repaired


def _one_of(
    named: list[File], files: list[File], lab: Lab, limits: Limits, problems: list[str]
) -> Repaired:
    expected = f"{next(iter(lab.notebooks))}.ipynb"
    named = sorted(named, key=lambda file: file.path.name != expected)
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
    exact = [pair for pair in notebooks if pair[0].path.name == expected]
    if lab.is_assignment and len(exact) == 1:  # as in nbgrader, where a copy beside it is a draft
        notebooks = exact
    if len(notebooks) > 1:
        names = clean_text(", ".join(file.name for file, _ in notebooks))
        raise SubmissionError(f"ambiguous: these notebooks differ, so keep only one: {names}")

    [(file, repaired)] = notebooks
    repaired.files, no_room = companions(file, files, limits)
    if no_room:
        problems.append(f"{no_room} of the other files, which had no room (limits.disk_mb)")
    if file.name != expected or len(named) > 1:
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
