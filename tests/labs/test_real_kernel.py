"""Each release, filled in, alone in a folder, in a real kernel with only what students install.

BAYESLAB_STUDENT_PYTHON names another interpreter for the slow test, such as one like Colab's.
"""

import os
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import nbclient
import nbformat
import pytest
from courses import CHECKOUT
from jupyter_client import KernelManager
from one_file import worked_in
from packaging.requirements import Requirement

from autograder.course.catalogue import LANGUAGES
from autograder.course.edition import edition
from autograder.operations.sample_class import filled_in


def with_dependencies(*names):
    found, pending = {}, list(names)
    while pending:
        package = metadata.distribution(pending.pop())
        if found.setdefault(package.name, package) is package:
            needs = map(Requirement, package.requires or [])
            pending += [n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
    return found.values()


@pytest.fixture(scope="module")
def student_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for package in with_dependencies("numpy", "scipy", "pandas", "matplotlib", "ipykernel"):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))
    return folder / "bin" / Path(sys.executable).name


@pytest.mark.parametrize("module", ["autograder", "reference", "labkit", "nbgrader", "formulaic"])
def test_the_student_s_environment_lacks_the_grader(student_python, tmp_path, module):
    command = [student_python, "-c", f"import {module}"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode


def run_in(folder, notebook, python):
    kernel = KernelManager(kernel_name="python3")
    kernel.kernel_spec.argv[0] = str(python)
    where = {"metadata": {"path": folder}}
    client = nbclient.NotebookClient(notebook, kernel, resources=where, coalesce_streams=True)
    client.execute(cleanup_kc=True, env=os.environ | {"PYTHONPATH": ""})


def kinds(notebook):
    """For each cell: whether it printed, how many figures it drew, and how many tables."""
    return [
        (
            any(output.get("name") == "stdout" for output in cell.outputs),
            sum("image/png" in output.get("data", {}) for output in cell.outputs),
            sum("text/html" in output.get("data", {}) for output in cell.outputs),
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


@pytest.mark.parametrize("name", CHECKOUT.lab_names())
def test_release_runs_and_the_graded_copy_has_the_same_outputs(
    bench, student_python, tmp_path, name
):
    lab = bench.lab(name)
    notebook = worked_in(bench.course, lab, filled_in(lab))
    graded = nbformat.reads(bench.grade(notebook, name, whole=True).notebook.decode(), 4)
    run_in(tmp_path, notebook, student_python)
    assert f"0 of {len(lab.tasks)} coding tasks left" in notebook.cells[-1].outputs[0].text
    assert [(False, 0, 0), *kinds(graded)] == kinds(notebook)
    assert sum(figures for _, figures, _ in kinds(notebook)) >= 4


@pytest.mark.slow
@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", CHECKOUT.lab_names())
def test_the_one_file_runs_with_the_model_s_work(bench, student_python, tmp_path, name, language):
    lab = edition(bench.lab(name), language)
    notebook = worked_in(bench.course, lab)
    run_in(tmp_path, notebook, os.environ.get("BAYESLAB_STUDENT_PYTHON", student_python))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    lines = "".join(output.get("text", "") for output in outputs).splitlines()
    assert [line for line in lines if line.startswith(("✗", "…", "!"))] == []
    passes = [line for line in lines if line.startswith("✓")]
    assert len(passes) >= len(lab.tasks)
    assert any("通过了自检" in line for line in passes) == (language == "zh")
    assert sum(figures for _, figures, _ in kinds(notebook)) >= 4
    assert not list(tmp_path.iterdir())
