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
from autograder.steps.run.cell_tests import with_hidden_tests
from autograder.steps.run.session import CellRun, Session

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
    verdicts: dict[str, CellVerdict]  # by cell


class CellTester:
    """Serves one lab, for a whole class."""

    def __init__(self) -> None:
        self._models: dict[str, dict[str, CellRun]] = {}

    def test(self, start: Start, repaired: Repaired) -> Tested:
        code, runs = _run(start, repaired)
        verdicts = {
            name: self._verdict(start, repaired.lab, name, number, runs[number])
            for name, number in _numbers(repaired).items()
        }
        return Tested(code, runs, verdicts)

    def model_runs(self, start: Start, lab: Lab) -> dict[str, CellRun]:
        """How each test cell of one notebook ends after the model answers."""
        [name] = lab.notebooks
        if name not in self._models:
            model = Repaired(lab, copy.deepcopy(lab.released))
            for cell in filter(is_answer, model.notebook.cells):
                cell.source = lab.cells[grade_id(cell)].source
            _, runs = _run(start, model)
            unwritten = False
            for run in runs.values():
                unwritten |= bool(run.fault and run.fault.kind == "unwritten")
                run.untried = unwritten and not run.ended
            self._models[name] = {cell: runs[number] for cell, number in _numbers(model).items()}
        return self._models[name]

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


def _run(start: Start, repaired: Repaired) -> tuple[dict[int, str], dict[int, CellRun]]:
    code = with_hidden_tests(repaired)
    with start(repaired, code) as session:
        return code, session.run_cells(code)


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
