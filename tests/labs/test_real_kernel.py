"""Each release, filled in, in a real kernel that has only what students install."""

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
from packaging.requirements import Requirement

from autograder.base.files import write_whole
from autograder.operations.release import release_files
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
    for file, content in release_files(lab).items():
        write_whole(tmp_path / file, content)
    kernel = KernelManager(kernel_name="python3")
    kernel.kernel_spec.argv[0] = str(student_python)
    notebook = filled_in(lab)
    graded = nbformat.reads(bench.grade(notebook, name, whole=True).notebook.decode(), 4)
    where = {"metadata": {"path": tmp_path}}
    client = nbclient.NotebookClient(notebook, kernel, resources=where, coalesce_streams=True)
    client.execute(cleanup_kc=True)
    assert f"0 of {len(lab.tasks)} coding tasks left" in notebook.cells[-1].outputs[0].text
    assert kinds(graded) == kinds(notebook)
    assert sum(figures for _, figures, _ in kinds(notebook)) >= 4
