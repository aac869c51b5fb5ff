"""A lab: its source notebook joined with its hidden tests."""

import ast
import copy
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from autograder.base.errors import CourseError
from autograder.base.notebooks import Cell, Notebook, grade_id, is_written, points, read_source
from autograder.course.catalogue import translator
from autograder.course.folder import Course
from autograder.course.handouts import handouts_of
from autograder.course.hidden_tests import load_tasks
from autograder.course.importing import LabModules
from autograder.course.kit import kit_files, notebook_code
from autograder.course.lab_folders import LabFolders, code_version, digest, files_in
from autograder.course.outline import CHECK, Outline, outline_of
from autograder.course.store.database import Store
from autograder.course.value_stubs import ValueStubs, misfits
from autograder.course.whole_lab import restore_deleted
from autograder.rule import OpenCase, Task
from autograder.rule.values import ValueTask

if TYPE_CHECKING:
    from labkit.phrases import Phrasebook

RUBRIC = "Rubric"
CALIBRATED_CODE = ("rule", "steps/check", "steps/explain", "operations/calibration")


@dataclass(frozen=True, eq=False)
class Lab:
    name: str
    source: Notebook
    tasks: list[Task]
    modules: LabModules
    version: str  # changes whenever a mark could
    store: Store | None = None  # of its course
    # An edition in another language sets these.
    language: str = "en"
    answer_stub: str = "YOUR ANSWER HERE"
    generated: Mapping[str, bytes] = field(default_factory=dict)
    values: list[ValueTask] = field(default_factory=list)  # `tasks` has those that are functions

    @property
    def all_tasks(self) -> list[Task]:
        order = list(self.cells)
        return sorted([*self.tasks, *self.values], key=lambda t: order.index(check_cell_id(t)))

    @property
    def case(self) -> OpenCase | None:
        return next((task for task in self.values if isinstance(task, OpenCase)), None)

    @property
    def folders(self) -> LabFolders:
        return self.modules.folders

    @property
    def path(self) -> Path:
        return self.folders.notebook

    @property
    def tests_folder(self) -> Path:
        return self.folders.tests

    def translator(self, language: str) -> "Phrasebook":
        return translator(language, self.name, self.folders.translations)

    @cached_property
    def outline(self) -> Outline:
        return outline_of(self.name, self.source, {t.function: t.title for t in self.all_tasks})

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return {grade_id(cell): cell for cell in self.source.cells if grade_id(cell)}

    @cached_property
    def written(self) -> list[str]:
        return [name for name, cell in self.cells.items() if is_written(cell)]

    @property
    def title(self) -> str:
        return self.outline.title

    def question_title(self, written: str) -> str:
        return next(part.title for part in self.outline.parts if part.cell == written)

    def question(self, written: str) -> str:
        """The text of the cell above a written answer."""
        return str(self.source.cells[self.source.cells.index(self.cells[written]) - 1].source)

    def rubric(self, written: str) -> str:
        """The model answer and the mark scheme, for markers only."""
        heading = self.translator(self.language).translations.get(RUBRIC, RUBRIC)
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
        return notebook_code(self.source)

    @cached_property
    def kit(self) -> dict[str, Path]:
        return kit_files(self.folders, self.code)

    @cached_property
    def kit_contents(self) -> dict[str, bytes]:
        return {name: path.read_bytes() for name, path in self.kit.items()} | dict(self.generated)

    @cached_property
    def released(self) -> Notebook:
        """The notebook as students get it."""
        from nbgrader import preprocessors as step

        notebook, resources = copy.deepcopy(self.source), dict[str, Any]()
        stubs = {cell: stub for task in self.values for cell, stub in task.stubs.items()}
        try:
            for preprocessor in (
                step.LockCells,
                partial(step.ClearSolutions, text_stub=self.answer_stub),
                partial(ValueStubs, stubs),
                step.ClearOutput,
                step.ClearHiddenTests,
                step.ClearMarkScheme,
                step.ComputeChecksums,
                step.CheckCellMetadata,
            ):
                notebook, resources = preprocessor().preprocess(notebook, resources)
        except Exception as error:
            raise CourseError(f"{self.path}: nbgrader cannot release it: {error}") from error
        for cell in notebook.cells:
            # A picture pasted into an answer or a rubric is stored beside the text that has gone.
            pictures = cell.pop("attachments", {})
            if shown := {
                n: p for n, p in pictures.items() if f"attachment:{n}" in unquote(cell.source)
            }:
                cell.attachments = shown
        return notebook

    @cached_property
    def handouts(self) -> list[tuple[str, Notebook]]:
        """Each notebook that its course has released, with its language."""
        return handouts_of(self.store, self.name) if self.store else []

    @cached_property
    def tests_version(self) -> str:
        return digest(path.read_bytes() for path in sorted(self.tests_folder.glob("*.py")))

    @cached_property
    def calibration_version(self) -> str:
        """Changes whenever an error rate could, which rewording the notebook cannot."""
        code = code_version(CALIBRATED_CODE) + "".join(map(ast.dump, self.code))
        paths = [*files_in(self.tests_folder).values(), *self.kit.values()]
        return digest([code.encode(), *(path.read_bytes() for path in paths)])


def check_cell_id(task: Task) -> str:
    return CHECK + task.function


def load_lab(course: Course, prefix: str) -> Lab:
    name = course.find_lab(prefix)
    restore_deleted(course, name)
    lab = lab_in(course.folders(name), tests_may_exceed=course.as_shipped(name).exists())
    return replace(lab, store=course.store)


def lab_in(folders: LabFolders, tests_may_exceed: bool = False) -> Lab:
    """With `tests_may_exceed`, tests of tasks that the notebook does not have are left out."""
    version, source = folders.version(), read_source(folders.notebook)
    modules = LabModules(folders, version)
    tasks, order = load_tasks(modules), [grade_id(cell) for cell in source.cells]
    if tests_may_exceed:
        tasks = [task for task in tasks if task.function in order or check_cell_id(task) in order]
    values = [task for task in tasks if isinstance(task, ValueTask)]
    tasks = [task for task in tasks if task not in values]
    lab = Lab(folders.name, source, tasks, modules, version, values=values)
    _check_agreement(lab)
    tasks.sort(key=lambda task: order.index(task.function))
    values.sort(key=lambda task: order.index(task.function))
    return lab


def _check_agreement(lab: Lab) -> None:
    problems = []
    for task in (*lab.tasks, *lab.values):
        for cell in (task.function, check_cell_id(task)):
            if cell not in lab.cells:
                problems.append(f"task {task.function} needs a cell with the nbgrader id {cell}")
        if not task.checks:
            problems.append(f"task {task.function} has no check")
    problems += misfits(lab.tasks, lab.values, lab.cells)
    marked = {check_cell_id(task) for task in (*lab.tasks, *lab.values)} | set(lab.written)
    for name, cell in lab.cells.items():
        if points(cell) and name not in marked:
            problems.append(f"cell {name} carries points, but no hidden test marks it")
    if problems:
        raise CourseError(f"{lab.path} and its hidden tests disagree: {'; '.join(problems)}")
