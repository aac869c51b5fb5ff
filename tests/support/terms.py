"""A course of several one-task labs. No code is run: a notebook's code says what it earns."""

import contextlib
import functools
import json
import re

from courses import new_course
from typer.testing import CliRunner
from week import QUESTION, TASK, read_rows, write_rows, write_zip

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.results import Result, TaskResult
from autograder.frontends.cli.commands import app
from autograder.operations import grade
from autograder.operations.own_labs import new_lab
from autograder.operations.sample_class import filled_in
from autograder.steps.engine import Graded
from autograder.steps.repair.answers import written_answers
from autograder.steps.repair.choosing import choose_notebook
from autograder.steps.repair.digests import code_digests


class ReadingEngine:
    basis = "what the code says"

    def __init__(self, course, lab, sandbox):
        self.lab, self._limits = lab, course.settings.limits

    def warm_up(self):
        """There is nothing to load."""

    def grade(self, student, found, whole=False):
        repaired = choose_notebook(found, self.lab, self._limits)
        points = float(re.search(r"return ([\d.]+)", repaired.text_of(TASK))[1])
        task = TaskResult(TASK, "A task", f"check_{TASK}", points, 4, [])
        written, digests = written_answers(repaired), code_digests(repaired.notebook, [TASK])
        result = Result(student, self.lab.name, "A lab", [task], written, [], [], "en", digests)
        return Graded(result, to_bytes(repaired.notebook))


class Synthetic:
    """Each lab has 4 points for code, and 2 for a written answer that is blank unless given."""

    def __init__(self, folder, monkeypatch, labs, settings):
        monkeypatch.setattr(grade, "Engine", ReadingEngine)
        self.root, self.labs = folder / "course", [f"lab{n:02}_own" for n in range(labs)]
        course = new_course(self.root, [])
        for name in self.labs:
            new_lab(course, name)
        self._lab = functools.cache(lambda number: load_lab(course, self.labs[number]))
        self.settings(settings)

    def settings(self, text):
        (self.root / "course.toml").write_text(f'time_zone = "UTC"\n{text}')

    def roster(self, *rows, name="roster.csv"):
        write_rows(self.root / name, rows)
        return self.root / name

    def notebook(self, lab, points, text=""):
        code = f"def {TASK}(mu, sigma, rng):\n    return {points}"
        return to_bytes(filled_in(self._lab(lab), {TASK: code, QUESTION: text}))

    def grade(self, lab, files=None, **options):
        """`files` gives each path in the download its points, or its points and text, or bytes."""
        contents = {
            name: work if isinstance(work, bytes) else self.notebook(lab, *_several(work))
            for name, work in (files or {}).items()
        }
        path = write_zip(self.root / "download.zip", contents) if files else None
        return grade.grade_class(Course(self.root), None, self.labs[lab], path, **options)

    def cli(self, *arguments):
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def rows(self, *labs):
        self.cli("export", "--term", *labs)
        return {row["Student"]: row for row in read_rows(self.root / "exports/term.csv")}

    def totals(self):
        return {who: row["Term total (%)"] for who, row in self.rows().items()}

    def exported(self, *arguments):
        self.cli("export", *arguments, "--to", "json", "--output", "out.json")
        return json.loads((self.root / "out.json").read_text())

    def lab_totals(self, lab):
        return {entry["student"]: entry["total"] for entry in self.exported(self.labs[lab])}

    def page(self, lab, student):
        return Course(self.root).feedback(student, self.labs[lab]).read_text()


def blackboard(user, time):
    return f"Lab_{user}_attempt_{time:%Y-%m-%d-%H-%M-%S}_lab.ipynb"


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/lab.ipynb"


def canvas(name, number, order=1):
    return f"{name}_{number}_{order}_lab.ipynb"


def _several(work):
    return work if isinstance(work, tuple) else (work,)
