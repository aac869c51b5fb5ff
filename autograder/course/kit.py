"""The files that go to students beside a lab's notebook."""

import ast
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

LABKIT = Path(str(files("labkit")))


def kit_files(source_folder: Path, code: Iterable[ast.Module]) -> dict[str, Path]:
    """The lab's own data, and those modules of labkit that its notebook comes to import."""
    own = {
        path.relative_to(source_folder).as_posix(): path
        for path in source_folder.rglob("*")
        if path.is_file() and _is_for_students(path.relative_to(source_folder))
    }
    modules: set[Path] = set()
    pending = list(code)
    while pending:
        for path in set(_labkit_imports(pending.pop())) - modules:
            modules.add(path)
            pending.append(ast.parse(path.read_bytes()))
    shared = [*modules, *(LABKIT / "data").iterdir()] if modules else []
    kit = {path.relative_to(LABKIT.parent).as_posix(): path for path in shared}
    return dict(sorted((kit | own).items()))


def _is_for_students(path: Path) -> bool:
    hidden = any(part.startswith((".", "__pycache__")) for part in path.parts)
    # Other notebooks and editors' backups in source/ may hold the answers.
    return not hidden and ".ipynb" not in path.name


def _labkit_imports(tree: ast.Module) -> Iterator[Path]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for package, *rest in (name.split(".") for name in names):
            if package == "labkit":
                yield LABKIT / "__init__.py"
                if rest and (LABKIT / f"{rest[0]}.py").is_file():
                    yield LABKIT / f"{rest[0]}.py"
