"""A lab: its source notebook joined with its hidden tests."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.errors import CourseError
from autograder.base.joining import names_in, only, split
from autograder.base.notebooks import (
    Cell,
    Notebook,
    grade_id,
    is_marked_by_hand,
    is_test_cell,
    points,
    question_for,
)
from autograder.base.parsing import parse_cell
from autograder.course.assignments import require_python
from autograder.course.catalogue import translator
from autograder.course.folder import Course
from autograder.course.handouts import handouts_of
from autograder.course.hidden_tests import load_tasks
from autograder.course.importing import LabModules
from autograder.course.kit import kit_files, notebook_code
from autograder.course.lab_folders import LabFolders, code_version, digest, files_in
from autograder.course.outline import CHECK, Outline, outline_of
from autograder.course.releasing import students_copy, with_autotests
from autograder.course.store.database import Store
from autograder.course.store.facts import Handout
from autograder.course.taking_over import defining_cells, require_cells_named
from autograder.course.value_stubs import misfits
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
    whole: "Lab | None" = None  # if this is one of its several notebooks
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

    def __post_init__(self) -> None:
        for task in self.tasks:
            task.lab = self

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
        titles = {check_cell_id(task): task.title for task in self.all_tasks}
        return outline_of(self.name, self.source, titles, self.is_assignment)

    @property
    def is_assignment(self) -> bool:
        return self.folders.is_assignment

    @cached_property
    def notebooks(self) -> dict[str, "Lab"]:
        """Each notebook as a lab, by its file's name without .ipynb. Each is run on its own."""
        names = names_in(self.name, self.source)
        if len(names) == 1:
            return {names[0]: self}
        return {name: self._within(only(self.name, self.source, name)) for name in names}

    def _within(self, source: Notebook) -> "Lab":
        ids = set(map(grade_id, source.cells))
        tasks = [task for task in self.tasks if check_cell_id(task) in ids]
        values = [task for task in self.values if check_cell_id(task) in ids]
        return replace(self, source=source, tasks=tasks, values=values, whole=self)

    def notebook_with(self, task: Task) -> "Lab":
        return next(one for one in self.notebooks.values() if check_cell_id(task) in one.cells)

    @cached_property
    def test_cells(self) -> list[str]:
        """Those that earn their points as in nbgrader, by running to their end."""
        taken_over = set(map(check_cell_id, self.all_tasks))
        found = [name for name, cell in self.cells.items() if is_test_cell(cell)]
        return [name for name in found if name not in taken_over] if self.is_assignment else []

    @cached_property
    def cells(self) -> dict[str, Cell]:
        return {grade_id(cell): cell for cell in self.source.cells if grade_id(cell)}

    @cached_property
    def written(self) -> list[str]:
        return [name for name, cell in self.cells.items() if is_marked_by_hand(cell)]

    @property
    def title(self) -> str:
        return self.outline.title

    def question_title(self, written: str) -> str:
        parts = (self.whole or self).outline.parts
        return next(part.title for part in parts if part.cell == written)

    def question(self, written: str) -> str:
        return question_for(self.source.cells, self.source.cells.index(self.cells[written]))

    def rubric(self, written: str) -> str:
        """The model answer and the mark scheme, for markers only."""
        heading = self.translator(self.language).translations.get(RUBRIC, RUBRIC)
        text = self.cells[written].source.replace("=== BEGIN MARK SCHEME ===", f"**{heading}**")
        return re.sub(r"=== END MARK SCHEME ===|### (BEGIN|END) SOLUTION", "", text).strip()

    def points(self, task: Task) -> float:
        return points(self.cells[check_cell_id(task)])

    def answer_cell(self, task: Task) -> Cell:
        if not task.cell:
            return self.cells[task.function]
        return defining_cells(self.notebook_with(task).source, task.function)[0]

    def model_answer(self, task: Task) -> str:
        """The task's answer cell, without comments or markers."""
        lines = self.answer_cell(task).source.splitlines()
        return "\n".join(line for line in lines if not line.lstrip().startswith("#"))

    @cached_property
    def code(self) -> list[ast.Module]:
        if not self.is_assignment:
            return notebook_code(self.source)
        parsed = []
        for cell in self.source.cells:
            with suppress(SyntaxError):  # nbgrader hands out a cell that does not parse
                parsed += [parse_cell(cell.source)] if cell.cell_type == "code" else []
        return parsed

    @cached_property
    def kit(self) -> dict[str, Path]:
        files = kit_files(self.folders, self.code)
        if not self.is_assignment:
            return files
        return {
            name: path for name, path in files.items() if not self.folders.nbgrader.ignores(name)
        }

    @cached_property
    def kit_contents(self) -> dict[str, bytes]:
        if self.whole:
            return self.whole.kit_contents
        return {name: path.read_bytes() for name, path in self.kit.items()} | dict(self.generated)

    @cached_property
    def released(self) -> Notebook:
        """The notebooks as students get them."""
        stubs = {cell: stub for task in self.values for cell, stub in task.stubs.items()}
        return students_copy(self.folders, self.source, self.answer_stub, stubs)

    @cached_property
    def handouts(self) -> list[tuple[str, Notebook]]:
        """Each notebook that its course has released, with its language."""
        found = handouts_of(self.store, self.name) if self.store else []
        names = names_in(self.name, self.source)
        if len(names) > 1:
            return found
        found = [pair for pair in found if names[0] in names_in(self.name, pair[1])]
        return [(language, only(self.name, book, names[0])) for language, book in found]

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
    return task.cell or CHECK + task.function


def load_lab(course: Course, prefix: str) -> Lab:
    name = course.find_lab(prefix)
    restore_deleted(course, name)
    lab = lab_in(course.folders(name), tests_may_exceed=course.as_shipped(name).exists())
    return replace(lab, store=course.store)


def lab_state(course: Course, name: str) -> object:
    """Once it differs, load the lab again. A Lab never changes, as many caches are keyed on it."""
    with course.store.ledger(name) as ledger:
        return course.folders(name).stamp(), len(ledger.all(Handout))


def lab_in(folders: LabFolders, tests_may_exceed: bool = False) -> Lab:
    """With `tests_may_exceed`, tests of tasks that the notebook does not have are left out."""
    version, source = folders.version(), folders.read()
    modules = LabModules(folders, version)
    if folders.is_assignment:
        return _assignment(folders, source, modules, version)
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


def _assignment(folders: LabFolders, source: Notebook, modules: LabModules, version: str) -> Lab:
    for name, notebook in split(folders.name, source).items():
        require_python(folders.source / f"{name}.ipynb", notebook)
    tasks = load_tasks(modules) if folders.tests.is_dir() else []
    require_cells_named(folders.name, source, tasks)
    order = list(map(grade_id, source.cells))
    tasks.sort(key=lambda task: order.index(task.cell))
    values = [task for task in tasks if isinstance(task, ValueTask)]
    functions = [task for task in tasks if task not in values]
    source = with_autotests(folders, source, version)
    return Lab(folders.name, source, functions, modules, version, values=values)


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
