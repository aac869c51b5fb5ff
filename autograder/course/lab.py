"""A lab: its source notebook joined with its hidden tests."""

import ast
import copy
import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from autograder.base.errors import CourseError
from autograder.base.notebooks import Cell, Notebook, grade_id, is_written, points, read_source
from autograder.base.parsing import parse_cell
from autograder.course.catalogue import COMMON, translations
from autograder.course.folder import Course
from autograder.course.hidden_tests import load_tasks, tests_folder
from autograder.course.kit import kit_files
from autograder.rule import Task

RUBRIC = "Rubric"
# What a lab's marks can depend on, besides its own notebook and tests.
MARKING_CODE = ("rule", "steps/repair", "steps/run", "steps/check", "steps/explain")
CALIBRATED_CODE = ("rule", "steps/check", "steps/explain", "operations/calibration")


@dataclass(frozen=True, eq=False)
class Lab:
    name: str
    path: Path
    source: Notebook
    tasks: list[Task]
    tests_folder: Path
    # An edition in another language sets these.
    language: str = "en"
    answer_stub: str = "YOUR ANSWER HERE"
    generated: Mapping[str, bytes] = field(default_factory=dict)

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return {grade_id(cell): cell for cell in self.source.cells if grade_id(cell)}

    @cached_property
    def written(self) -> list[str]:
        return [name for name, cell in self.cells.items() if is_written(cell)]

    @cached_property
    def title(self) -> str:
        return _heading(self.source.cells[0]) or self.name

    def question_title(self, written: str) -> str:
        """The heading of the cell above a written answer."""
        position = self.source.cells.index(self.cells[written])
        return _heading(self.source.cells[position - 1]) or written

    def question(self, written: str) -> str:
        """The text of the cell above a written answer."""
        return str(self.source.cells[self.source.cells.index(self.cells[written]) - 1].source)

    def rubric(self, written: str) -> str:
        """The model answer and the mark scheme, for markers only."""
        heading = translations(self.language, COMMON).get(RUBRIC, RUBRIC)
        text = self.cells[written].source.replace("=== BEGIN MARK SCHEME ===", f"**{heading}**")
        return re.sub(r"=== END MARK SCHEME ===|### (BEGIN|END) SOLUTION", "", text).strip()

    def points(self, task: Task) -> float:
        return points(self.cells[check_cell_id(task)])

    def model_answer(self, task: Task) -> str:
        """The task's answer cell, without comments or markers."""
        lines = self.cells[task.function].source.splitlines()
        return "\n".join(line for line in lines if not line.lstrip().startswith("#"))

    @cached_property
    def code(self) -> list[ast.Module]:
        return [parse_cell(cell.source) for cell in self.source.cells if cell.cell_type == "code"]

    @cached_property
    def kit(self) -> dict[str, Path]:
        return kit_files(self.path.parent, self.code)

    @cached_property
    def kit_contents(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.kit.items()} | dict(self.generated)

    @cached_property
    def released(self) -> Notebook:
        """The notebook as students get it."""
        from nbgrader import preprocessors as step

        notebook, resources = copy.deepcopy(self.source), dict[str, Any]()
        try:
            for preprocessor in (
                step.LockCells,
                partial(step.ClearSolutions, text_stub=self.answer_stub),
                step.ClearOutput,
                step.ClearHiddenTests,
                step.ClearMarkScheme,
                step.ComputeChecksums,
                step.CheckCellMetadata,
            ):
                notebook, resources = preprocessor().preprocess(notebook, resources)
        except Exception as error:
            raise CourseError(f"{self.path}: nbgrader cannot release it: {error}") from error
        return notebook

    @cached_property
    def tests_version(self) -> str:
        return digest(sorted(self.tests_folder.glob("*.py")))

    @cached_property
    def version(self) -> str:
        """Changes whenever a mark could."""
        return digest([self.path, *self.kit.values(), *self._code_files(MARKING_CODE)])

    @cached_property
    def calibration_version(self) -> str:
        """Changes whenever an error rate could, which rewording the notebook cannot."""
        code = digest(self._code_files(CALIBRATED_CODE)) + "".join(map(ast.dump, self.code))
        return hashlib.sha256(code.encode()).hexdigest()[:20]

    def _code_files(self, parts: tuple[str, ...]) -> list[Path]:
        folders = [Path(str(files("autograder") / name)) for name in parts]
        folders += [Path(str(files("reference"))), self.tests_folder]
        return [path for folder in folders for path in sorted(folder.rglob("*.py"))]


def _heading(cell: Cell) -> str:
    headings = re.findall(r"^#+ (.*)", cell.source, re.MULTILINE)
    return headings[0] if headings and cell.cell_type == "markdown" else ""


def check_cell_id(task: Task) -> str:
    """The id of the cell that holds a task's self-check and its points."""
    return f"check_{task.function}"


def digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in paths)).hexdigest()[:20]


def load_lab(course: Course, prefix: str) -> Lab:
    name = course.find_lab(prefix)
    folder = tests_folder(course, name)
    tasks = load_tasks(folder)
    lab = Lab(name, course.source(name), read_source(course.source(name)), tasks, folder)
    _check_agreement(lab)
    order = list(lab.cells)
    tasks.sort(key=lambda task: order.index(task.function))
    return lab


def _check_agreement(lab: Lab) -> None:
    problems = []
    for task in lab.tasks:
        for cell in (task.function, check_cell_id(task)):
            if cell not in lab.cells:
                problems.append(f"task {task.function} needs a cell with the nbgrader id {cell}")
        if not task.checks:
            problems.append(f"task {task.function} has no check")
    marked = {check_cell_id(task) for task in lab.tasks} | set(lab.written)
    for name, cell in lab.cells.items():
        if points(cell) and name not in marked:
            problems.append(f"cell {name} carries points, but no hidden test marks it")
    if problems:
        raise CourseError(f"{lab.path} and its hidden tests disagree: {'; '.join(problems)}")
