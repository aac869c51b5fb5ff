"""nbgrader's own preprocessors, which write a lab's AUTOTEST tests and make its students' copy."""

import contextlib
import copy
import json
import shutil
import tempfile
from collections.abc import Mapping
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import nbformat
from traitlets.config import Config
from traitlets.utils.importstring import import_item

from autograder.base.errors import CourseError
from autograder.base.files import made_once
from autograder.base.joining import join, names_in, shared_in, split
from autograder.base.notebooks import Notebook, to_bytes
from autograder.base.user_cache import cached
from autograder.course.assignments import USUAL_DELIMITERS
from autograder.course.lab_folders import LabFolders, code_version
from autograder.course.value_stubs import ValueStubs

CLEARING = ("LockCells", "ClearSolutions", "ClearOutput", "ClearHiddenTests", "ClearMarkScheme")


def students_copy(
    folders: LabFolders, source: Notebook, answer_stub: str, value_stubs: Mapping[str, str]
) -> Notebook:
    """A lab's is kept, since loading nbgrader takes longer than grading a notebook."""
    make = partial(_preprocessed, folders, source, answer_stub, value_stubs)
    if folders.is_assignment:  # its course may add steps of its own
        return make()
    key = [
        source,
        answer_stub,
        value_stubs,
        metadata.version("nbgrader"),
        code_version(("course",)),
    ]
    content = cached("released", json.dumps(key).encode(), lambda: to_bytes(make()))
    return nbformat.from_dict(json.loads(content))


def _preprocessed(
    folders: LabFolders, source: Notebook, answer_stub: str, value_stubs: Mapping[str, str]
) -> Notebook:
    books = split(folders.name, source)
    for name in books:
        try:
            resources: dict[str, Any] = {"nbgrader": {"assignment": folders.name, "notebook": name}}
            for preprocessor in _preprocessors(folders, answer_stub, value_stubs):
                books[name], resources = preprocessor.preprocess(books[name], resources)
        except Exception as error:
            path = folders.source / f"{name}.ipynb"
            raise CourseError(f"{path}: nbgrader cannot release it: {error}") from error
    notebook = join(folders.name, books, shared_in(source))
    for cell in notebook.cells:
        # A picture pasted into an answer or a rubric is stored beside the text that has gone.
        pictures = cell.pop("attachments", {})
        if shown := {
            n: p for n, p in pictures.items() if f"attachment:{n}" in unquote(cell.source)
        }:
            cell.attachments = shown
    return notebook


def _preprocessors(
    folders: LabFolders, answer_stub: str, value_stubs: Mapping[str, str]
) -> list[Any]:
    from nbgrader import preprocessors

    config, added = Config({"ClearSolutions": {"text_stub": answer_stub}}), []
    if folders.is_assignment:
        config.merge(copy.deepcopy(folders.nbgrader.config))
        for section in CLEARING:
            for name in USUAL_DELIMITERS:
                config[section].pop(name, None)  # the source was respelt as it was read
        listed = folders.nbgrader.get("GenerateAssignment", "preprocessors", [])
        listed = [import_item(step) if isinstance(step, str) else step for step in listed]
        added = [step for step in listed if not step.__module__.startswith("nbgrader.")]
    steps = [getattr(preprocessors, name)(config=config) for name in CLEARING]
    steps += [] if folders.is_assignment else [ValueStubs(value_stubs)]
    last = *added, preprocessors.ComputeChecksums, preprocessors.CheckCellMetadata
    return [*steps, *(step(config=config) for step in last)]


def with_autotests(folders: LabFolders, source: Notebook, version: str) -> Notebook:
    """Writing them starts a kernel and runs the model answers, so the result is kept."""
    word = folders.nbgrader.get("InstantiateTests", "autotest_delimiter", "AUTOTEST")
    lines = (line for c in source.cells if c.cell_type == "code" for line in c.source.split("\n"))
    if not any(word in line and line.lstrip().startswith("#") for line in lines):
        return source

    def texts() -> bytes:
        books = split(folders.name, source)
        written = [_instantiated(folders, n, books[n]) for n in names_in(folders.name, source)]
        return json.dumps([cell.source for book in written for cell in book.cells]).encode()

    kept = folders.root / ".bayeslab" / "autotests" / f"{version}.json"
    for cell, text in zip(source.cells, json.loads(made_once(kept, texts)), strict=True):
        cell.source = text
    return source


def _instantiated(folders: LabFolders, name: str, notebook: Notebook) -> Notebook:
    from nbgrader.preprocessors import InstantiateTests

    step = InstantiateTests(config=folders.nbgrader.config)
    if notebook.metadata.get("kernelspec", {}).get("name") not in ("python", "python3"):
        notebook.metadata["kernelspec"] = {"name": "python3"}  # the Python that will grade it
    with tempfile.TemporaryDirectory() as aside:  # the cells may write files
        shutil.copytree(folders.source, aside, dirs_exist_ok=True)
        templates = Path(aside, step.autotest_filename)
        if not templates.exists() and folders.nbgrader.autotests.exists():
            shutil.copy(folders.nbgrader.autotests, templates)
        try:
            return step.preprocess(notebook, {"metadata": {"path": aside}})[0]
        except Exception as error:
            with contextlib.suppress(Exception):
                step.kc.shutdown()
            cause = f"{getattr(error, 'ename', '')} {getattr(error, 'evalue', error)}".strip()
            raise CourseError(
                f"{folders.source / name}.ipynb: nbgrader cannot write its AUTOTEST tests: {cause}"
            ) from error
