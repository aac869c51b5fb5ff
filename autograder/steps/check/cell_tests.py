"""Marks nbgrader's test cells, which run in the student's process beside their code.

That process has seen the hidden tests, so nothing that it says may reach the student: only the
points, and whether they wait for staff. Feedback comes from another run, without them.
"""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from autograder.base.notebooks import grade_id, is_answer, points
from autograder.course.lab import Lab
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.cell_run import CellRun
from autograder.steps.run.cell_tests import with_hidden_tests
from autograder.steps.run.given_files import share_notebooks
from autograder.steps.run.session import Session

Start = Callable[[Repaired, Mapping[int, str] | None], Session]
# Each reads after "This answer".
UNPASSABLE = "needs a test cell that the model answer passes"
OUT_OF_RANGE = "needs a test cell whose result is no more than its points"
LACKING = "needs a package, a file or a feature"


@dataclass(frozen=True)
class CellVerdict:
    number: int  # of the cell
    ended: bool
    points: float
    held: str = ""


@dataclass(frozen=True)
class Tested:
    """One notebook's run with the hidden tests in place. All but the verdicts is for staff only."""

    code: dict[int, str]
    runs: dict[int, CellRun]
    written: dict[str, bytes]  # files, if there is a later notebook to use them
    verdicts: dict[str, CellVerdict]  # by cell


class CellTester:
    """Serves one lab, for a whole class."""

    def __init__(self) -> None:
        self._model_runs: dict[str, CellRun] = {}

    def test(self, start: Start, repaired: Repaired) -> Tested:
        tested = _run(start, repaired, with_hidden_tests(repaired))
        for name, number in _numbers(repaired).items():
            run = tested.runs[number]
            tested.verdicts[name] = self._verdict(start, repaired.lab, name, number, run)
        return tested

    def model_runs(self, start: Start, lab: Lab) -> dict[str, CellRun]:
        """How each test cell, in any of the notebooks, ends after the model answers."""
        if not self._model_runs and (lab.whole or lab).test_cells:
            models = list(map(_model, (lab.whole or lab).notebooks.values()))
            share_notebooks(models)
            found, left = dict[str, CellRun](), dict[str, bytes]()
            for model in models:
                model.left = left
                tested, unwritten = _run(start, model, with_hidden_tests(model)), False
                if tested.written:  # as for a student, only those of a run without hidden tests
                    left = left | _run(start, model, model.code).written
                for run in tested.runs.values():
                    unwritten |= bool(run.fault and run.fault.kind == "unwritten")
                    run.untried = unwritten and not run.ended
                found |= {cell: tested.runs[number] for cell, number in _numbers(model).items()}
            self._model_runs = found
        return self._model_runs

    def _verdict(self, start: Start, lab: Lab, name: str, number: int, run: CellRun) -> CellVerdict:
        most = points(lab.cells[name])
        if not most:
            return CellVerdict(number, run.ended, 0)
        if not run.ended:
            model = self.model_runs(start, lab)[name]
            held = "" if model.ended or model.untried else UNPASSABLE
            return CellVerdict(number, False, 0, held or (LACKING if run.lacking else ""))
        result = run.result
        # NumPy 2 shows 0.5 as np.float64(0.5), which nbgrader takes for no number and full marks.
        if run.number is not None:
            model = self.model_runs(start, lab)[name]
            if math.isclose(_number(model.result) or model.number or 0, most):
                result = repr(run.number)
        credit = partial_credit(result, most)
        return CellVerdict(number, True, credit or 0, OUT_OF_RANGE if credit is None else "")


def _model(lab: Lab) -> Repaired:
    model = Repaired(lab, copy.deepcopy(lab.released))
    for cell in filter(is_answer, model.notebook.cells):
        cell.source = lab.cells[grade_id(cell)].source
    return model


def _run(start: Start, repaired: Repaired, code: dict[int, str]) -> Tested:
    lab = repaired.lab
    is_last = list(lab.notebooks)[-1] == list((lab.whole or lab).notebooks)[-1]
    with start(repaired, code) as session:
        runs = session.run_cells(code)
        return Tested(code, runs, {} if is_last else session.written_files(), {})


def partial_credit(result: str, most: float) -> float | None:
    """By nbgrader's rule. None where that has no answer, or would give full marks to NaN."""
    from nbgrader.utils import get_partial_grade

    value = _number(result)
    if value is None or math.isclose(value, most):  # 0.1 + 0.2 is more than 0.3
        return most
    if not value <= most:
        return None
    return float(get_partial_grade({"data": {"text/plain": result}}, most))


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _numbers(repaired: Repaired) -> dict[str, int]:
    numbers = {grade_id(cell): number for number, cell in enumerate(repaired.notebook.cells, 1)}
    return {name: numbers[name] for name in repaired.lab.test_cells}
