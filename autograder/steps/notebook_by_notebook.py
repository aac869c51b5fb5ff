"""Grades an assignment, each of whose notebooks runs on its own, as it does in nbgrader."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

from autograder.base.joining import rejoin
from autograder.base.notebooks import Notebook, is_test_cell
from autograder.course.lab import Lab
from autograder.course.results import Result, TaskResult
from autograder.steps.check.cell_tests import CellTester, Start, Tested
from autograder.steps.explain.cell_tests import absent_results, cell_results
from autograder.steps.repair.answers import written_answers
from autograder.steps.repair.choosing import in_notebook, joined
from autograder.steps.repair.digests import cell_digests
from autograder.steps.repair.repair import Repaired
from autograder.steps.report.markers_copy import failed_cells, show_outputs
from autograder.steps.run.given_files import share_notebooks
from autograder.steps.run.session import Session

Examine = Callable[[Session, Repaired], Iterable[TaskResult]]


@dataclass(frozen=True)
class AssignmentGrader:
    lab: Lab
    tester: CellTester
    start: Start
    examine: Examine  # for the tasks that have taken over test cells

    def grade(self, student: str, parts: list[Repaired]) -> tuple[Result, Notebook]:
        """The result, and the marker's copy, which has the hidden tests."""
        first = parts[0].lab
        result = Result(student, self.lab.name, first.title, [], [], [], [], first.language)
        result.repairs.extend(joined(parts, self.lab).repairs)
        share_notebooks(parts)
        left: dict[str, bytes] = {}
        for name, repaired in zip(self.lab.notebooks, parts, strict=True):
            result.written.extend(written_answers(repaired))
            if repaired.absent:
                result.tasks.extend(absent_results(repaired))
                continue
            result.code_digests.update(cell_digests(repaired.notebook, repaired.lab.cells))
            repaired.left = left
            tasks, failed, written = self._grade_notebook(repaired)
            left = left | written
            result.tasks.extend(tasks)
            result.failed_cells.extend(in_notebook(name, failed) if len(parts) > 1 else failed)
        order = list(self.lab.cells)
        result.tasks.sort(key=lambda task: order.index(task.cell))
        return result, rejoin([part.notebook for part in parts])

    def _grade_notebook(
        self, repaired: Repaired
    ) -> tuple[list[TaskResult], list[str], dict[str, bytes]]:
        """The results, the cells that failed, and the files for later notebooks."""
        tested, tasks, code = self.tester.test(self.start, repaired), [], repaired.code
        visible, written = tested.runs, tested.written
        if repaired.lab.all_tasks or _may_tell_of_hidden_tests(tested, code):
            with self.start(repaired, None) as session:
                visible = session.run_cells(code)
                written = session.written_files() if written else {}
                tasks = list(self.examine(session, repaired))
        tasks = [replace(task, function=task.cell) for task in tasks]
        tasks += cell_results(repaired, tested, visible)
        cells = repaired.notebook.cells
        others = {n: run for n, run in visible.items() if not is_test_cell(cells[n - 1])}
        failed = failed_cells(others, repaired)
        for number, text in tested.code.items():
            if text != code[number]:
                cells[number - 1].source = text
        show_outputs(repaired, tested.runs)
        return tasks, failed, written


def _may_tell_of_hidden_tests(tested: Tested, code: Mapping[int, str]) -> bool:
    """An error from the first hidden test on, or a file, could carry its text."""
    hidden = [number for number, text in tested.code.items() if text != code[number]]
    later = [run for n, run in tested.runs.items() if hidden and n >= hidden[0]]
    return any(run.fault or run.lacking or tested.written for run in later)
