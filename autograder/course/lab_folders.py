"""Where the parts of one lab are, in a course and in the package."""

import functools
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(str(files("autograder")))
# A wheel carries the notebooks inside the package. In a checkout they are beside it.
SHIPPED = PACKAGE / "shipped" if (PACKAGE / "shipped").is_dir() else PACKAGE.parent
# What a lab's marks can depend on, besides its own files.
MARKING_CODE = ("rule", "steps/repair", "steps/run", "steps/check", "steps/explain")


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
    def labkits(self) -> list[Path]:
        """Searched in this order. What only the tests use is kept from students."""
        shared = self.shared_labkit or package_folder("labkit")
        return [self.source / "labkit", self.tests / "labkit", shared]

    def version(self) -> str:
        """Changes whenever a mark could. It needs nothing to load."""
        folders = filter(None, (self.source, self.tests, self.shared_labkit))
        own = (
            part
            for folder in folders
            for name, path in files_in(folder).items()
            for part in (name.encode(errors="replace"), path.read_bytes())
        )
        return digest([*own, code_version(MARKING_CODE).encode()])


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
