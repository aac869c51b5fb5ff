"""The files that go to students beside a lab's notebook."""

import ast
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.notebooks import Notebook
from autograder.base.parsing import parse_cell
from autograder.course.lab_folders import LabFolders, files_in

ON_DEMAND = {"load_delivery": "datasets"}  # see labkit/__init__.py


def notebook_code(notebook: Notebook) -> list[ast.Module]:
    return [parse_cell(cell.source) for cell in notebook.cells if cell.cell_type == "code"]


def kit_files(folders: LabFolders, code: Iterable[ast.Module]) -> dict[str, Path]:
    """The lab's own files, and those modules of labkit that its notebook comes to import."""
    stems = tuple(path.stem for path in folders.notebooks)
    files = files_in(folders.source).items()
    own = {name: path for name, path in files if not _may_hold_answers(name, path, stems)}
    return dict(sorted((labkit_files(folders, code) | own).items()))


def _may_hold_answers(name: str, path: Path, stems: tuple[str, ...]) -> bool:
    """Another notebook, an editor's backup, or what was exported or checked from the source."""
    if ".ipynb" in name:
        return True
    return path.name.startswith(stems) and (
        name.endswith("_feedback.html") or b"BEGIN SOLUTION" in path.read_bytes()
    )


def labkit_files(folders: LabFolders, code: Iterable[ast.Module]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    own = (path for name, path in files_in(folders.source).items() if name.endswith(".py"))
    # Other files need not be valid Python: one may be there for students to finish.
    helpers = (p for p in own if p.parent.name != "labkit" and b"labkit" in p.read_bytes())
    pending = [*code, *map(parsed, helpers)]
    while pending:
        for module in _labkit_imports(pending.pop()):
            paths = (folder / module for folder in folders.labkits)
            if f"labkit/{module}" not in found and (
                path := next(filter(Path.is_file, paths), None)
            ):
                found[f"labkit/{module}"] = path
                pending.append(_as_imported(path))
                if (bank := path.with_suffix(".npz")).is_file():
                    found[f"labkit/{bank.name}"] = bank
    if reader := found.get("labkit/datasets.py"):
        data = files_in(reader.parent / "data")
        found |= {f"labkit/data/{name}": path for name, path in data.items()}
    return found


def _as_imported(path: Path) -> ast.Module:
    """A module of labkit, with its relative imports spelt out."""
    tree = parsed(path)
    if path.name == "__init__.py":  # what it gives on demand is needed only if it is asked for
        tree.body = [node for node in tree.body if getattr(node, "name", "") != "__getattr__"]
        tree.body = [node for node in tree.body if "TYPE_CHECKING:" not in ast.unparse(node)]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level == 1:
            node.module = f"labkit.{node.module}" if node.module else "labkit"
    return tree


def parsed(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise CourseError(f"{path}, line {error.lineno}: SyntaxError: {error.msg}") from error


def _labkit_imports(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            names += [f"labkit.{name}" for name in ON_DEMAND if "labkit.*" in names]
        elif isinstance(node, ast.Attribute) and node.attr in ON_DEMAND:
            names = [f"labkit.{node.attr}"]
        else:
            continue
        for package, *rest in (name.split(".") for name in names):
            if package == "labkit":
                yield "__init__.py"
                yield from (f"{ON_DEMAND.get(module, module)}.py" for module in rest[:1])
