"""The package as users install it, away from the checkout. Run by `make install-check` only."""

import subprocess
import sys

import pytest
from courses import CHECKOUT, LAB1
from week import read_rows


def call(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_commands_work_from_a_clean_install(route, tmp_path):
    """Both routes install the last commit."""
    # Older pips want a host in the address.
    source = "git+" + CHECKOUT.root.as_uri().replace("file://", "file://localhost")
    if route == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
        source = next(tmp_path.glob("*.whl")).as_uri()
    call(sys.executable, "-m", "venv", tmp_path / "env")
    pins = CHECKOUT.root / "requirements.txt"
    call(tmp_path / "env/bin/pip", "install", "--constraint", pins, f"bayeslab[grader] @ {source}")
    bayeslab, course = tmp_path / "env/bin/bayeslab", tmp_path / "course"

    call(bayeslab, "init", course, cwd=tmp_path)
    call(bayeslab, "new", "mine", cwd=course)
    assert call(bayeslab, "release", "lab01", "mine", cwd=course).count("Released") == 2
    model = course / "source" / LAB1 / f"{LAB1}.ipynb"
    call(bayeslab, "grade", "lab01", model, "--student", "model", cwd=course)
    call(bayeslab, "export", "--output", "marks.csv", cwd=course)
    [row] = read_rows(course / "marks.csv")
    assert (row["Student"], row["simulated_se"]) == ("model", "1")

    assert "Class report" in call(bayeslab, "demo", cwd=tmp_path)
    assert (tmp_path / "demo" / "exports" / f"{LAB1}-report.html").is_file()
