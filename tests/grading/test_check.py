"""`bayeslab check`, in a folder that is no course."""

import io
import json
import zipfile

import pytest
from courses import run
from habits import notebook, third
from typer.testing import CliRunner

from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.notebooks import to_bytes
from autograder.course.edition import edition
from autograder.frontends.cli.commands import app
from autograder.operations import check as checking
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.repair.recognising import shipped_lab_of
from autograder.steps.run import support


def test_it_prints_marks_and_reasons_and_writes_only_the_page(bench, tmp_path):
    (tmp_path / "tails.py").write_text("from scipy.stats import norm\nlower = norm.cdf\n")
    wrong = third("return lower(threshold, mu, sigma).mean()", above="from tails import lower")
    (tmp_path / "my work.ipynb").write_bytes(notebook(bench, wrong))
    done = run(tmp_path, "bayeslab", "check", "my work.ipynb", "tails.py")
    assert done.returncode == 0, done.stderr
    marked = [line[:4] for line in done.stdout.splitlines() if line.startswith(("✓", "✗"))]
    assert marked[:4] == ["✓ 1.", "✓ 2.", "✗ 3.", "✓ 4."]
    assert "lower tail" in done.stdout
    assert "Try it in your notebook:" in done.stdout
    assert "lower tail" in (tmp_path / "my work_feedback.html").read_text()
    assert len(list(tmp_path.iterdir())) == 3


def test_each_lab_is_recognised_whatever_its_name_language_or_metadata(bench):
    for name in bench.course.lab_names():
        made = json.loads(to_bytes(edition(bench.lab(name), "zh").released))
        for cell in made["cells"]:
            cell["metadata"] = {}
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr("lab01/Untitled.ipynb", json.dumps(made))
        assert shipped_lab_of(HandedIn({"work.zip": packed.getvalue()}, []), Limits()) == name


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "There is no file"),
        (b"", "the file is empty"),
        (b"%PDF-1.7", "a PDF"),
        (b'{"cells": [{"cell_type": "code", "sou', "cut short"),
        (b'{"cells": [{"cell_type": "code", "source": "1"}]}', "none of the labs"),
    ],
)
def test_a_file_that_cannot_be_checked_is_told_why(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(CourseError, match=cause):
        checking.check([tmp_path / "a.ipynb"])


@pytest.mark.parametrize(
    ("terminal", "typed", "runs"), [(True, "y\n", True), (True, "\n", False), (False, "y\n", False)]
)
def test_without_confinement_it_asks_first(tmp_path, monkeypatch, terminal, typed, runs):
    asked = []

    def check(paths, confined):
        asked.append(confined)
        raise CourseError("far enough")

    monkeypatch.setattr(support, "missing_feature", lambda needs_landlock: "this is a test")
    monkeypatch.setattr(checking, "check", check)
    monkeypatch.setattr("autograder.frontends.cli.checking._at_a_terminal", lambda: terminal)
    outcome = CliRunner().invoke(app, ["check", str(tmp_path / "a.ipynb")], input=typed)
    assert asked == ([False] if runs else [])
    assert terminal or "--unconfined" in str(outcome.exception)
