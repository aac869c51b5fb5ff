"""A lab as students get it: one notebook that carries its files and states the course's terms."""

from importlib.util import find_spec

import nbformat

from autograder.base.errors import CourseError
from autograder.base.limits import MB
from autograder.base.notebooks import Notebook
from autograder.base.sheets import shown
from autograder.base.start_cells import kit_cell, packed, terms_cell
from autograder.course.lab import Lab
from autograder.course.scheme import Scheme
from autograder.course.settings import USUAL_PACKAGES, Settings

MAX_CARRIED_MB = 8  # packed. A notebook must still open in a browser, and fit in an upload.

TITLE = "Run this cell first. It unpacks the lab's data and self-checks."
KEPT = "Your own {0} was kept. To get the lab's, rename yours and run this cell again."
DEADLINE = "**Deadline:** {0}"
NO_DEADLINE = "**Deadline:** as your instructor announces"
POINTS = "**Points:** {0} ({1} for code, {2} for written answers)"
ALLOWED = "**Allowed packages:** {0}"
STANDARD_LIBRARY = "Python's standard library"
WORDINGS = (TITLE, KEPT, DEADLINE, NO_DEADLINE, POINTS, ALLOWED, STANDARD_LIBRARY)


def one_file(lab: Lab, scheme: Scheme, settings: Settings) -> tuple[Notebook, dict[str, bytes]]:
    """The notebook, and any files that are too large to go in it."""
    _require_installed(settings.packages)
    known = lab.translator(lab.language).translations
    said = {text: known.get(text, text) for text in WORDINGS}
    carried, beside = _fitting(lab.kit_contents)
    cells = list(lab.released.cells)
    below_title = int(cells[0].cell_type == "markdown")
    cells.insert(below_title, terms_cell(_terms(scheme, settings, said)))
    if carried:
        unusual = settings.packages != list(USUAL_PACKAGES) and "labkit/environment.py" in carried
        packages = settings.packages if unusual else []
        cells.insert(0, kit_cell(carried, said[TITLE], said[KEPT], packages))
    notebook = nbformat.from_dict({**lab.released, "cells": cells})
    if notebook.nbformat_minor < 5:  # whose cells have no ids
        for cell in notebook.cells:
            cell.pop("id", None)
    return notebook, beside


def _terms(scheme: Scheme, settings: Settings, said: dict[str, str]) -> str:
    due = said[NO_DEADLINE]
    if scheme.deadline:
        due = said[DEADLINE].format(f"{scheme.deadline:%Y-%m-%d %H:%M} ({settings.time_zone})")
    written = sum(item.worth for item in scheme.items if item.written)
    points = said[POINTS].format(*map(shown, (scheme.worth, scheme.worth - written, written)))
    packages = [said[STANDARD_LIBRARY], *(f"`{name}`" for name in settings.packages)]
    lines = due, points, said[ALLOWED].format(", ".join(packages))
    return "\n".join(f"- {line}" for line in lines)


def _fitting(files: dict[str, bytes]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """labkit stays whole. Of the lab's own files, the smallest go in first."""
    carried, beside, room = {}, {}, MAX_CARRIED_MB * MB
    for name in sorted(files, key=lambda name: len(files[name])):
        if name.startswith("labkit/") or (room := room - len(packed(files[name]))) >= 0:
            carried[name] = files[name]
        else:
            beside[name] = files[name]
    return carried, beside


def _require_installed(packages: list[str]) -> None:
    for name in packages:
        if name not in USUAL_PACKAGES and not (name.isidentifier() and find_spec(name)):
            raise CourseError(
                f"course.toml: packages allows {name}, which the grader cannot import. "
                "Install it, and give the name that follows `import`."
            )
