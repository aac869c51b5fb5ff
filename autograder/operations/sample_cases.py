"""The open case as synthetic students do it, each under an id of their own."""

import functools
import re
from collections.abc import Set
from typing import Any

import numpy as np

from autograder.base.notebooks import grade_id
from autograder.course.lab import Lab
from autograder.rule.open_case import ID_CELL, WORK_CELL, Route
from labkit.cases import FINDINGS, ID

Cells = dict[str, str]


@functools.lru_cache(maxsize=64)
def typed_findings(lab: Lab, student: str, route: Route | None = None) -> Cells:
    """By default, those of the first sound route."""
    if not lab.case or not (route or lab.case.sound_routes):
        return worked_case(lab, student)
    found = (route or lab.case.sound_routes[0]).findings(lab.case.cases.of(student), student)
    entries = "".join(f'    "{name}": {_literal(value)!r},\n' for name, value in found.items())
    return _id_cell(lab, student) | {FINDINGS: f"{FINDINGS} = {{\n{entries}}}"}


def worked_case(lab: Lab, student: str) -> Cells:
    """The model's analysis, of this student's data."""
    if not lab.case:
        return {}
    model = {cell: lab.cells[cell].source for cell in (WORK_CELL, FINDINGS) if cell in lab.cells}
    bare = {cell: re.sub(r"### (BEGIN|END) SOLUTION\n?", "", text) for cell, text in model.items()}
    return _id_cell(lab, student) | bare


def case_samples(lab: Lab) -> dict[str, Cells]:
    """A student for each wrong route that feedback can name."""
    routes = [route for route in lab.case.wrong_routes if route.advice] if lab.case else []
    names = (f"mistake-{len(lab.all_tasks)}{chr(ord('a') + i)}" for i in range(len(routes)))
    return {n: typed_findings(lab, f"sample-{n}", r) for n, r in zip(names, routes, strict=True)}


def _id_cell(lab: Lab, student: str) -> Cells:
    stub = next(cell.source for cell in lab.released.cells if grade_id(cell) == ID_CELL)
    return {ID_CELL: stub.replace(f'{ID} = ""', f"{ID} = {student!r}")}


def _literal(value: Any) -> Any:
    if isinstance(value, Set | list | tuple):
        return list(map(_literal, sorted(value) if isinstance(value, Set) else value))
    return np.asarray(value).tolist()
