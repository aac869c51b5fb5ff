"""Where the parts of one lab are, in a course and in the package."""

import functools
import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import stamp
from autograder.base.joining import join
from autograder.base.notebooks import Cell, Notebook, as_node, grade_id, is_test_cell, read_source
from autograder.course.assignments import read_notebook
from autograder.course.nbgrader_settings import CONFIG, NbgraderSettings, nbgrader_settings
from autograder.course.outline import CHECK, Outline, outline_of

PACKAGE = Path(str(files("autograder")))
# A wheel carries the notebooks inside the package. In a checkout they are beside it.
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
# What a lab's marks can depend on, besides its own files.
MARKING_CODE = ("rule", "steps/repair", "steps/run", "steps/check", "steps/explain")
USES_LABKIT = re.compile(r"(?m)^ *(from|import) +labkit\b")
NAMES_A_CELL = re.compile(rb"[(,]\s*cell *= *[\"']")  # as in Task(..., cell="test_mean")


def package_folder(name: str) -> Path:
    """Found without importing it, which for these packages takes a second."""
    spec = find_spec(name)
    assert spec and spec.origin  # noqa: PT018
    return Path(spec.origin).parent


@dataclass(frozen=True)
class LabFolders:
    source: Path
    tests: Path
    translations: Path  # holds LANGUAGE/LAB.po
    shared_labkit: Path | None = None  # in the project's own layout, where labs have no copies

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def notebook(self) -> Path:
        return self.source / f"{self.name}.ipynb"

    @property
    def root(self) -> Path:
        return self.source.parents[1]

    @property
    def nbgrader(self) -> NbgraderSettings:
        return nbgrader_settings(self.root)

    @functools.cached_property
    def is_assignment(self) -> bool:
        """Whether it was written for plain nbgrader, even if some of its tests are now tasks."""
        try:
            cells = _cells_in(self.notebook)
        except CourseError:
            return not self.notebook.exists()
        ids = {CHECK + grade_id(cell) for cell in cells}
        tests = [grade_id(cell) in ids for cell in cells if is_test_cell(cell)]
        if any(USES_LABKIT.search(cell.source) for cell in cells if cell.cell_type == "code"):
            return bool(tests) and not any(tests)
        hidden = [path.read_bytes() for path in self.tests.glob("*.py")]
        return not (hidden and any(tests)) or any(map(NAMES_A_CELL.search, hidden))

    @property
    def notebooks(self) -> list[Path]:
        """Beside a lab's own, any other notebook is a draft, and may hold the answers."""
        if not self.is_assignment:
            return [self.notebook]
        return [path for path in notebooks_in(self.source) if not self.nbgrader.ignores(path.name)]

    def read(self) -> Notebook:
        """All of its notebooks, joined."""
        if not self.is_assignment or not self.notebooks:
            return read_source(self.notebook)
        return join(self.name, {p.stem: read_notebook(p, self.nbgrader) for p in self.notebooks})

    def outline(self) -> Outline:
        """Without loading the hidden tests."""
        return outline_of(self.name, self.read(), assignment=self.is_assignment)

    @property
    def labkits(self) -> list[Path]:
        """Searched in this order. What only the tests use is kept from students."""
        shared = self.shared_labkit or package_folder("labkit")
        return [self.source / "labkit", self.tests / "labkit", shared]

    def stamp(self) -> object:
        """Differs once a file that it is made from has changed. It is quicker than `version`."""
        folders = filter(None, (self.source, self.tests, self.shared_labkit))
        paths = [path for folder in folders for path in files_in(folder).values()]
        paths += [*sorted(self.translations.glob("*/*.po")), self.root / CONFIG]
        paths += self.nbgrader.shared_files if self.is_assignment else []
        return paths, stamp(paths)

    def version(self) -> str:
        """Changes whenever a mark could. It needs nothing to load."""
        folders = filter(None, (self.source, self.tests, self.shared_labkit))
        own = (
            part
            for folder in folders
            for name, path in files_in(folder).items()
            for part in (name.encode(errors="replace"), path.read_bytes())
        )
        return digest([*own, *self._from_the_course(), code_version(MARKING_CODE).encode()])

    def _from_the_course(self) -> list[bytes]:
        if not self.is_assignment:
            return []
        ignored = [name for name in files_in(self.source) if self.nbgrader.ignores(name)]
        settings = ascii((self.nbgrader.as_text(self.name), ignored)).encode()
        return [settings, *(path.read_bytes() for path in self.nbgrader.shared_files)]


def _cells_in(path: Path) -> list[Cell]:
    """Without nbformat's validation, which takes a hundred times as long as the reading."""
    try:
        cells = as_node(json.loads(path.read_bytes())).cells
        for cell in cells:
            cell.source = "".join(cell.source)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise CourseError(str(error)) from error
    return list(cells)


def notebooks_in(folder: Path) -> list[Path]:
    paths = sorted(folder.glob("*.ipynb"))
    return [path for path in paths if path.is_file() and not path.name.startswith(".")]


def checkout_folders(root: Path, own: LabFolders) -> LabFolders:
    package = root / "autograder"
    tests = own.tests if own.tests.is_dir() else package / "labs" / own.name
    return replace(
        own, tests=tests, translations=package / "language", shared_labkit=root / "labkit"
    )


def shipped_folders(lab: str) -> LabFolders:
    source, tests = SHIPPED / "source" / lab, PACKAGE / "labs" / lab
    return LabFolders(source, tests, PACKAGE / "language", package_folder("labkit"))


def shipped_labs() -> list[str]:
    """Not a lab that someone has started in the checkout."""
    candidates = map(shipped_folders, sorted(path.name for path in (PACKAGE / "labs").iterdir()))
    return [lab.name for lab in candidates if lab.notebook.is_file()]


def files_in(folder: Path) -> dict[str, Path]:
    """By relative path, without what editors and Python leave behind."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): folder / path
        for path in paths
        if not any(part.startswith((".", "__pycache__")) for part in path.parts)
    }


def digest(contents: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(contents)).hexdigest()[:20]


@functools.cache
def code_version(parts: tuple[str, ...]) -> str:
    """Of these parts of the grader, and of the reference library."""
    folders = [*(PACKAGE / part for part in parts), package_folder("reference")]
    return digest(path.read_bytes() for folder in folders for path in sorted(folder.rglob("*.py")))
