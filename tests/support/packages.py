"""A copy of the package's labs, which a test may change as a later version would."""

import copy
import shutil

import nbformat
from courses import CHECKOUT, LAB1

from autograder.base.notebooks import grade_id
from autograder.course import lab_folders

NEW_TASK = '''
from autograder.rule import Task, expect, read

half = Task("half", "Halve")


@half.exact()
def test_half(answer, rng):
    """It halves"""
    x = rng.normal()
    expect.close("Half", read.number(answer(x)), x / 2)
'''


class Package:
    def __init__(self, folder, monkeypatch):
        self.root = folder
        for part in ("source", "autograder/labs", "autograder/language"):
            shutil.copytree(CHECKOUT.root / part, folder / part)
        for name in ("course.toml", "nbgrader_config.py"):
            shutil.copy(CHECKOUT.root / name, folder)
        lab_folders.code_version(
            lab_folders.MARKING_CODE
        )  # cached, as the grader's code is not copied
        monkeypatch.setattr(lab_folders, "SHIPPED", folder)
        monkeypatch.setattr(lab_folders, "PACKAGE", folder / "autograder")
        self.notebook = folder / "source" / LAB1 / f"{LAB1}.ipynb"
        self.tests = folder / "autograder/labs" / LAB1 / "test_tasks.py"

    def add_task(self):
        notebook = nbformat.read(self.notebook, 4)
        cells = {grade_id(cell): cell for cell in notebook.cells}
        answer = "def half(x):\n    ### BEGIN SOLUTION\n    return x / 2\n    ### END SOLUTION"
        for like, name, text in (("", "half", answer), ("check_", "check_half", "pass")):
            cell = copy.deepcopy(cells[f"{like}simulated_se"])
            cell.id = cell.metadata.nbgrader.grade_id = name
            cell.source = text
            notebook.cells.append(cell)
        nbformat.write(notebook, self.notebook)
        self.tests.write_text(self.tests.read_text() + NEW_TASK)


def replace_in(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
