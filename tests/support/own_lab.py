"""Writes a lab of one's own from a few strings."""

import textwrap

import nbformat

from autograder.course.lab import lab_in
from autograder.course.lab_folders import LabFolders


def cell(name, source, **flags):
    made = nbformat.v4.new_code_cell(textwrap.dedent(source).strip(), id=name)
    kind = {"grade": False, "solution": False, "locked": True, "task": False} | flags
    made.metadata.nbgrader = {"grade_id": name, "schema_version": 3, **kind}
    return made


def task_cells(signature, body, self_check="pass"):
    name, body = signature.partition("(")[0], textwrap.dedent(body).strip()
    solution = textwrap.indent(f"### BEGIN SOLUTION\n{body}\n### END SOLUTION", "    ")
    return [
        cell(name, f"def {signature}:\n{solution}", solution=True, locked=False),
        cell(f"check_{name}", self_check, grade=True, points=4),
    ]


def write_lab(root, name, cells, tests, files=()):
    source, hidden = root / "source" / name, root / "hidden_tests" / name
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    contents = {source / f"{name}.ipynb": nbformat.writes(notebook) + "\n"}
    contents[hidden / "test_tasks.py"] = tests
    for path, text in (contents | {source / n: text for n, text in dict(files).items()}).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text if path.suffix == ".ipynb" else textwrap.dedent(text).lstrip())
    return LabFolders(source, hidden, root / "translations" / name)


def one_task_lab(root, signature, body, inputs):
    """`inputs` is the source of what `behaves_as_model` is given."""
    setup = cell("setup", "import random\nimport numpy as np\nimport pandas as pd")
    tests = (
        "import numpy as np\nfrom autograder.rule import Domain, Task\n"
        "from autograder.rule.domain import *\n"
        f"task = Task('f', 'A task')\ntest_f = task.behaves_as_model({inputs})"
    )
    return lab_in(write_lab(root, "lab30_one", [setup, *task_cells(signature, body)], tests))
