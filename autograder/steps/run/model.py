"""The source notebook's names, as the model answers see them, in the grader's process."""

import ast
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, chdir, contextmanager, nullcontext, redirect_stdout
from functools import cached_property, wraps
from io import StringIO
from pathlib import Path
from typing import Any

from autograder.base.files import made_once
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.steps.run.inside import seeding
from autograder.steps.run.prerequisites import Statement, statements_needed


class ModelNotebook:
    """It runs no more than is needed: for most labs, only imports and definitions."""

    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._statements = [Statement(node) for cell in lab.code for node in cell.body]
        self._lengths: dict[frozenset[str], int] = {}
        self._namespaces: dict[int, dict[str, Any]] = {}
        self._errors: dict[str, None] = {}  # of the statements that were passed over

    def names(self, wanted: Iterable[str] = ()) -> dict[str, Any]:
        """What the model answers use, and `wanted` too."""
        key = frozenset(wanted)
        if key not in self._lengths:
            answers = (task.function for task in self._lab.tasks)
            self._lengths[key] = statements_needed(self._statements, [*answers, *key])
        length = self._lengths[key]
        if length not in self._namespaces:
            self._namespaces[length] = self._run(length)
        return self._namespaces[length]

    @property
    def troubles(self) -> str:
        """To append to the report of a model answer's failure, which these may have caused."""
        return "".join(f"\nIn the notebook, {error}" for error in list(self._errors)[:3])

    def stand_in(self, function: str) -> Callable[..., Any]:
        """A model answer, to be called in place of a student's."""
        model = self.names()[function]

        @wraps(model)
        def call(*args: Any, **kwargs: Any) -> Any:
            with self.in_folder():
                return model(*args, **kwargs)

        return call if self._lab.modules.has_files else model

    def in_folder(self) -> AbstractContextManager[None]:
        """Where the files beside the notebook are found by name."""
        return chdir(self._folder) if self._lab.modules.has_files else nullcontext()

    @cached_property
    def _folder(self) -> Path:
        """A copy, since a file that the notebook wrote in source/ would go out to students."""
        lab = self._lab
        if lab.store is None:
            return lab.folders.source
        folder = Course(lab.store.path.parent).cache / "model" / lab.name / lab.version

        def copy() -> bytes:
            for name, path in lab.kit.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(path.read_bytes())
            return b""

        made_once(folder / ".copied", copy)
        return folder

    def _run(self, length: int) -> dict[str, Any]:
        builtins = {**self._lab.modules.builtins, "display": lambda *args, **kwargs: None}
        namespace: dict[str, Any] = {"__builtins__": builtins}
        if length:
            import matplotlib

            matplotlib.use("agg")  # `plt.show()` must open no window
        place = chdir(self._folder) if length else self.in_folder()
        with place, _unseen(), seeding.borrowed():
            seeding.reseed(0)
            for number, statement in enumerate(self._statements):
                if number < length or statement.defines:
                    self._execute(statement.node, namespace)
        if length and (pyplot := sys.modules.get("matplotlib.pyplot")):
            pyplot.close("all")
        return namespace

    def _execute(self, node: ast.stmt, namespace: dict[str, Any]) -> None:
        """One that fails may be of no concern to the answers. `release` proves whether it is."""
        try:
            exec(compile(ast.Module([node], []), str(self._lab.path), "exec"), namespace)
        except Exception as error:
            start = ast.unparse(node).partition("\n")[0][:80]
            if "get_ipython()" not in start:  # a magic
                self._errors[f"`{start}` raised {type(error).__name__}: {error}"] = None


@contextmanager
def _unseen() -> Iterator[None]:
    with redirect_stdout(StringIO()), warnings.catch_warnings(action="ignore"):
        yield


_notebooks: dict[object, ModelNotebook] = {}


def model_of(lab: Lab) -> ModelNotebook:
    """One for each version of a lab, however often and in whichever language it is loaded."""
    code = tuple(cell.source for cell in lab.source.cells if cell.cell_type == "code")
    key = lab.folders, lab.version, code
    if key not in _notebooks:
        _notebooks[key] = ModelNotebook(lab)
    return _notebooks[key]
