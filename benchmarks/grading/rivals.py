"""The same class under stock nbgrader and Otter-Grader, which run only the visible checks."""

import json
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from classes import CHECKOUT
from commands import BIN, timed
from nbgrader.api import Gradebook

from autograder.base.files import write_whole
from autograder.course.lab import load_lab

OTTER = "otter-grader==7.0.0"
SHARED_WITH_OTTER = ("ipykernel", "matplotlib", "numpy", "pandas", "scipy")
OTTER_TEST = """from otter.test_files import test_case
OK_FORMAT = False
name = {0!r}
@test_case(points=1)
def test_visible(env):
    env["check"](env[{0!r}])
"""
OTTER_LOOP = """import pathlib, sys
from otter.api import grade_submission
paths = sorted(pathlib.Path(sys.argv[1]).glob("*/*/*.ipynb"))
totals = [grade_submission(str(path), sys.argv[2], quiet=True).total for path in paths]
assert max(totals) == int(sys.argv[3]), totals
"""


def kit_whose_checks_count(lab):
    """The shipped self-checks refuse to give marks. Here they raise only when they fail."""
    files = dict(lab.kit_contents)
    mode = b'os.environ.get("NBGRADER_EXECUTION")'
    files["labkit/selfcheck.py"] = files["labkit/selfcheck.py"].replace(mode, b'"validate"')
    return files


def nbgrader_seconds(course, name, folder):
    source = {f"{name}.ipynb": course.source(name).read_bytes()}
    for file, content in (source | kit_whose_checks_count(load_lab(course, name))).items():
        write_whole(folder / "source" / name / file, content)
    shutil.copytree(course.root / "submitted", folder / "submitted")
    timed([BIN / "nbgrader", "generate_assignment", name], folder)
    steps = ("autograde", "generate_feedback")
    seconds = sum(timed([BIN / "nbgrader", step, name], folder) for step in steps)
    with Gradebook(f"sqlite:///{folder / 'gradebook.db'}") as gradebook:
        assert any(each.code_score for each in gradebook.assignment_submissions(name))
    return seconds


def otter_python():
    """An environment of its own, with the same versions of what the notebooks use."""
    python = CHECKOUT.root / ".venv-otter" / "bin" / "python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", python.parents[1]], check=True)
        pins = [f"{name}=={metadata.version(name)}" for name in SHARED_WITH_OTTER]
        subprocess.run([python, "-m", "pip", "install", "-q", OTTER, *pins], check=True)
    return python


def otter_seconds(course, name, folder):
    lab, python = load_lab(course, name), otter_python()
    with zipfile.ZipFile(bundle := Path(folder, "autograder.zip"), "w") as archive:
        archive.writestr("otter_config.json", json.dumps({"lang": "python"}))
        for task in lab.tasks:
            archive.writestr(f"tests/{task.function}.py", OTTER_TEST.format(task.function))
        for file, content in kit_whose_checks_count(lab).items():
            archive.writestr(f"files/{file}", content)
    command = [python, "-c", OTTER_LOOP, course.root / "submitted", bundle, str(len(lab.tasks))]
    return timed(command, folder, PATH=f"{python.parent}:/usr/bin:/bin")
