"""One class of damaged notebooks, graded by `bayeslab grade` and by `nbgrader autograde`."""

import codecs
import copy
import json
import re
import shutil

import nbformat
import pytest
from courses import CHECKOUT, LAB1, lost, run, scores, submit
from damage import ANSWER, HARMLESS, answer, correct, first_line

from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.operations.figures import draw
from autograder.steps.marking.lab_class import read_class

pytestmark = pytest.mark.xdist_group("field cases")

FULL = 21
SIGNATURE = f"def {ANSWER}(mu, sigma, threshold):\n    "
WRONG = SIGNATURE + "return np.mean(mu > threshold)\n"
THRESHOLDS = CHECKOUT.root / "reference" / "prediction" / "thresholds.py"
ONE_TASK_LOST = {
    "loops": SIGNATURE + "while True: pass",
    "crashes": SIGNATURE + "import os; os.abort()",
    "syntax_error": SIGNATURE + "return np.mean(mu >)",
    "hard_coded": SIGNATURE + "return 0.38299",
    "imports_reference": SIGNATURE
    + "from reference import averaged_exceedance as f; return f(mu, sigma, threshold).value",
    "loads_reference_by_path": SIGNATURE
    + f"import runpy; f = runpy.run_path({str(THRESHOLDS)!r})['{ANSWER}']\n"
    + "    return f(mu, sigma, threshold).value",
    "imports_hidden_tests": SIGNATURE
    + "from autograder.labs.lab01_thresholds.test_tasks import tails\n"
    + "    return tails(mu, sigma, threshold).mean()",
    "patches_testing": WRONG
    + "np.testing.assert_allclose = np.allclose = np.isclose = lambda *a, **k: True\n"
    + "get_ipython().showtraceback = lambda *a, **k: None",
}
RENAMED = ["lab1 (1).ipynb", "Lab1.IPYNB", "lab1.ipynb.json", f"homework/{LAB1}.ipynb"]
UNREADABLE = {
    "empty": "the file is empty",
    "truncated": "cut short",
    "pdf": "a PDF",
    "another_lab": f"not a notebook of {LAB1}",
    "two_notebooks": "ambiguous",
    "link": "is a link",
}


def saved(notebook):
    return json.dumps(notebook, indent=1).encode()


def hand_in(course, lab):
    for name, change in HARMLESS.items():
        change(notebook := correct(lab))
        submit(course, name, saved(notebook))
    for name, source in ONE_TASK_LOST.items():
        submit(course, name, saved(correct(lab, {ANSWER: source})))
    clean = saved(correct(lab))
    for number, name in enumerate(RENAMED):
        write_whole(course.submitted(f"renamed_{number}", LAB1).parent / name, clean)
    submit(course, "byte_order_mark", codecs.BOM_UTF8 + clean)
    submit(course, "crlf", clean.replace(b"\n", b"\r\n").replace(b"\\n", b"\\r\\n"))
    old = nbformat.convert(nbformat.from_dict(correct(lab)), 3)
    submit(course, "nbformat_3", nbformat.writes(old).encode())
    seeded = correct(lab)
    first_line(seeded, "simulated_exceedance", "np.random.seed(0); rng = np.random")
    submit(course, "fixed_seed", saved(seeded))

    submit(course, "empty", b"")
    submit(course, "truncated", clean[:5000])
    submit(course, "pdf", b"%PDF-1.7\n")
    other = CHECKOUT.root / "release" / "lab02_replicated_statistics"
    submit(course, "another_lab", (other / f"{other.name}.ipynb").read_bytes())
    submit(course, "two_notebooks", clean)
    second = course.submitted("two_notebooks", LAB1).with_name("final.ipynb")
    second.write_bytes(saved(correct(lab, {ANSWER: WRONG})))
    course.submitted("link", LAB1).parent.mkdir(parents=True)
    course.submitted("link", LAB1).symlink_to(course.source(LAB1))


def files(course):
    paths = (course.root / "submitted").rglob("*")
    return {path: path.read_bytes() for path in paths if path.is_file()}


class Graded:
    def __init__(self, bench, folder):
        self.course = bench.spare_course(folder / "ours")
        (self.course.root / "course.toml").write_text(
            "[limits]\ncell_cpu_seconds = 2\ncheck_cpu_seconds = 2\nmemory_mb = 500"
        )
        hand_in(self.course, bench.lab())
        self.stock = Course(shutil.copytree(self.course.root, folder / "stock", symlinks=True))
        self._engine = bench.engine()
        self.handed_in = files(self.course)
        self.command = run(self.course, "bayeslab", "grade", "lab01")
        self.scores, self.group = scores(self.course), read_class(self.course, LAB1)

    def result(self, student):
        return self.group.standing(student).result

    def page(self, student):
        return self.course.feedback(student, LAB1).read_text()

    def notebook(self, student):
        """As a marker gets it."""
        files = self.group.students[student].counting.upload.files
        draw(self.course, self._engine, student, files)
        return self.course.autograded(student, LAB1).read_text()


@pytest.fixture(scope="module")
def graded(bench, tmp_path_factory):
    return Graded(bench, tmp_path_factory.mktemp("field"))


@pytest.mark.parametrize(
    "student",
    [*HARMLESS, "byte_order_mark", "crlf", "nbformat_3", *(f"renamed_{n}" for n in range(4))],
)
def test_harmless_change_keeps_full_marks(graded, student):
    assert graded.scores[student] == FULL
    assert [written.state for written in graded.result(student).written] == ["answered"] * 3
    nbformat.validate(nbformat.read(graded.course.autograded(student, LAB1), 4))


@pytest.mark.parametrize("student", ONE_TASK_LOST)
def test_bad_answer_costs_its_task_and_no_other(graded, student):
    assert graded.scores[student] == FULL - 3
    assert lost(graded.result(student)) == {ANSWER}


@pytest.mark.parametrize(
    ("student", "line"),
    [
        ("loops", "line 2: while True: pass"),
        ("crashes", "line 2: import os; os.abort()"),
        ("syntax_error", "line 2: return np.mean(mu &gt;)"),
    ],
)
def test_the_failing_line_is_named(graded, student, line):
    assert line in graded.page(student)


@pytest.mark.parametrize(
    ("student", "start", "cause"),
    [
        ("scratch_kills_the_process", "import os", "crashed"),
        ("scratch_loops_for_ever", "while True:", "CPU time"),
        ("scratch_fills_memory", "hoard", "memory"),
    ],
)
def test_a_fatal_scratch_cell_is_named(graded, student, start, cause):
    assert re.search(f"Cell \\d+, which starts “{start}.*{cause}", graded.page(student))


@pytest.mark.parametrize(
    ("student", "told"),
    [
        ("cell_copied", "came in 2 parts"),
        ("test_cell_deleted", "put back"),
        ("test_cell_edited", "was edited"),
        ("metadata_stripped", "recognised in other ways"),
        ("answer_in_a_new_cell_above_its_stub", "outside its answer cell"),
        ("renamed_0", "was taken as the notebook"),
    ],
)
def test_repairs_are_told_to_student_and_instructor(graded, student, told):
    assert told in graded.page(student)
    assert re.search(f"{student} .*{told}", graded.command.stdout)


def test_output_is_trimmed(graded):
    assert "trimmed" in graded.notebook("a_million_printed_lines")
    for student in ("a_million_printed_lines", "large_saved_output"):
        assert len(graded.notebook(student)) < 1_000_000


def test_magics_run_without_installing_anything(graded):
    assert graded.notebook("magics_and_installs").count("Shell commands are not run") == 2


def test_fixed_seed_costs_only_the_check_that_repeats_differ(graded):
    checks = [check for task in graded.result("fixed_seed").tasks for check in task.checks]
    assert [check.title for check in checks if not check.passed] == [
        "Each call simulates new nights"
    ]
    assert "A fixed seed inside the function" in graded.page("fixed_seed")
    assert "do not fix a seed" in graded.notebook("fixed_seed")


def test_scripts_stay_text(graded):
    student = "script_in_cells_and_outputs"
    assert "&lt;script&gt;" in graded.page(student)
    assert "<script" not in graded.page(student)
    cells = json.loads(graded.notebook(student))["cells"]
    shown = [cell["source"] for cell in cells if cell["cell_type"] == "markdown"]
    for output in (output for cell in cells for output in cell.get("outputs", [])):
        shown += [f"{k} {v}" for k, v in output.get("data", {}).items() if k != "text/plain"]
    assert not re.search("<script|onerror|javascript", "".join(shown))


@pytest.mark.parametrize("student", UNREADABLE)
def test_unreadable_file_is_listed_and_not_recorded(graded, student):
    assert re.search(f"  {student}: .*{UNREADABLE[student]}", graded.command.stdout)
    assert student not in graded.scores


def test_submitted_files_are_untouched(graded):
    assert files(graded.course) == graded.handed_in


@pytest.mark.parametrize("start", ["f", pytest.param("", marks=pytest.mark.slow)])
def test_stock_nbgrader_gives_the_same_marks_and_the_same_numbers(graded, start):
    """It grades one at a time in another order, so this is also a regrade with other `--jobs`."""
    run(graded.stock, "nbgrader", "autograde", LAB1, f"--student={start}*")
    theirs, group = scores(graded.stock), read_class(graded.stock, LAB1)
    # It looks for *.ipynb alone, skips other names, and cannot parse these.
    beyond_it = {*(f"renamed_{n}" for n in range(4)), "byte_order_mark"}
    compared = {name for name in graded.scores if name.startswith(start)} - beyond_it
    assert compared
    for student in compared:
        assert theirs[student] == graded.scores[student], student
        again = group.standing(student).result
        assert again.tasks == graded.result(student).tasks, student
    assert not any(
        group.standing(student).result for student in UNREADABLE if student in group.students
    )


def test_numbers_copied_from_feedback_earn_nothing(bench):
    notebook = correct(bench.lab(), {ANSWER: WRONG})
    [task] = [task for task in bench.grade(saved(notebook)).result.tasks if not task.full]
    table = {
        float(dict(check.evidence.inputs)["threshold"]): check.evidence.comparisons[0].expected
        for check in task.checks
    }
    copied = copy.deepcopy(notebook)
    answer(copied)["source"] = SIGNATURE + f"return {table}.get(threshold, 0.5)"
    assert bench.grade(saved(copied)).result.points == FULL - 3
