"""What a run leaves for people to read: the outputs in the notebook, and the cells that failed."""

from collections.abc import Mapping

from autograder.base.notebooks import to_bytes
from autograder.steps.repair.repair import Repaired
from autograder.steps.report.sanitise import sanitise
from autograder.steps.report.undrawn import mark_undrawn
from autograder.steps.run.cell_run import CellRun

MAX_FAILED_CELLS_SHOWN = 10


def markers_copy(repaired: Repaired, runs: Mapping[int, CellRun] | None) -> bytes:
    if runs is None:
        mark_undrawn(repaired.notebook)
    show_outputs(repaired, runs or {})
    return to_bytes(repaired.notebook)


def show_outputs(repaired: Repaired, runs: Mapping[int, CellRun]) -> None:
    for count, (number, run) in enumerate(runs.items(), 1):
        repaired.notebook.cells[number - 1].update(outputs=run.outputs, execution_count=count)
    sanitise(repaired.notebook, repaired.lab.released)


def failed_cells(runs: Mapping[int, CellRun], repaired: Repaired) -> list[str]:
    notes = []
    for number, run in runs.items():
        if run.fault and run.fault.kind != "unwritten":
            start = repaired.notebook.cells[number - 1].source.strip().partition("\n")[0][:60]
            note = f"Cell {number}, which starts “{start}”, did not finish. {run.fault}"
            where = run.fault.where
            notes.append(f"{note} (It stopped at {where})" if where else note)
    return notes[:MAX_FAILED_CELLS_SHOWN]
