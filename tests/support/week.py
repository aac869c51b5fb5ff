"""A one-task course, a synthetic class, and files laid out as the platforms lay them out."""

import contextlib
import csv
import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from courses import new_course, submit
from typer.testing import CliRunner

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.frontends.cli.commands import app
from autograder.operations.grade import grade_class
from autograder.operations.own_labs import new_lab
from autograder.operations.sample_class import filled_in

LAB, TASK, QUESTION = "lab12_tiny", "simulate_new", "why_wider"
# Each body, and what it earns of 4: a fixed seed loses only the check of weight 1 in 4.
ANSWERS = {
    "right": ("return mu + sigma * rng.standard_normal(len(mu))", 4),
    "variance": ("return rng.normal(mu, sigma**2)", 0),
    "seeded": ("return np.random.default_rng(1).normal(mu, sigma)", 3),
    "shifted": ("return rng.normal(mu + sigma, sigma)", 0),
    "broken": ("return rng.normal(mu, sgima)", 0),
}


class Tiny:
    """A course with one lab: the notebook that `bayeslab new` makes, with tiny_tests.py."""

    def __init__(self, folder, bench):
        self.course, self.root, self._sandbox = (
            bench.spare_course(folder, []),
            folder,
            bench.sandbox,
        )
        new_lab(self.course, LAB)
        self.tests.write_bytes(Path(__file__).with_name("tiny_tests.py").read_bytes())
        self.lab = load_lab(self.course, LAB)

    def notebook(self, kind="right", text="Noise adds to the uncertainty."):
        code = f"def {TASK}(mu, sigma, rng):\n    {ANSWERS[kind][0]}"
        return to_bytes(filled_in(self.lab, {TASK: code, QUESTION: text}))

    def submit(self, student, *answers):
        submit(self.course, student, self.notebook(*answers), LAB)

    def grade(self, path=None, **options):
        return grade_class(Course(self.root), self._sandbox, LAB, path, **options)

    def settings(self, text):
        (self.root / "course.toml").write_text(text)

    def cli(self, *arguments, code=0):
        return cli(self.root, *arguments, code=code)

    def exported(self):
        self.cli("export", "--output", "marks.csv")
        return {row["Student"]: row for row in read_rows(self.root / "marks.csv")}

    def page(self, student):
        return self.course.feedback(student, LAB).read_text()

    def mark_all(self, mark, comment=""):
        """Through a sheet. `mark` is a number, or a function of the answer's text."""
        path = self.root / "sheet.csv"
        path.unlink(missing_ok=True)
        self.cli("sheet", LAB, QUESTION, "--output", path)
        fill_in(path, mark, comment)
        return self.cli("import", LAB, path)

    def edit(self, path, old, new):
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))

    @property
    def tests(self):
        return self.course.own_tests(LAB) / "test_tasks.py"


def cli(folder, *arguments, code=0):
    """A command, in this process."""
    with contextlib.chdir(folder):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


def bare_course(folder):
    return new_course(folder, [])


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, separator=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    path.write_bytes(text.getvalue().encode(encoding))
    return path


def fill_in(path, mark, comment="", separator=","):
    rows = read_rows(path)
    for row in rows:
        if row["Out of"]:
            row.update(Mark=mark(row["Answer"]) if callable(mark) else mark, Comment=comment)
    write_rows(path, [list(rows[0]), *(row.values() for row in rows)], separator, "utf-8-sig")


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@dataclass(frozen=True)
class Sample:
    number: int
    family: str
    given: str

    @property
    def login(self):
        return f"{self.number:05}"

    @property
    def kind(self):
        return list(ANSWERS)[self.number % 10] if self.number % 10 < len(ANSWERS) else "right"

    @property
    def text(self):
        return f"Sample answer {self.number}, worth {self.number % 3}"

    @property
    def total(self):
        return ANSWERS[self.kind][1] + self.number % 3


def sample_students(count):
    """Students 1 and 2 share a name, and so do 3 and 4."""
    families = ["样本", "Échantillon", "Prøve-Müller", "O'Sample", "de la Muestra"]
    twins = {1: ("样本", "同名"), 2: ("样本", "同名"), 3: ("Sample", "Twin"), 4: ("Sample", "Twin")}
    return [
        Sample(n, *twins.get(n, (families[n % 5], f"Synthetic{n}"))) for n in range(1, count + 1)
    ]
