"""A test cell earns its points only by running to its end, and tells nothing that is hidden."""

import msgspec
import pytest
from assignments import (
    answer,
    by_hand,
    checked,
    code,
    given,
    marks_in,
    notebook,
    task,
    text,
    worked,
)
from styles import after, deleted, solution

from autograder.base.errors import SubmissionError
from autograder.steps.marking.marks import Mark
from autograder.steps.report.feedback import feedback_page

SECRET = "987654"
RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return 4"
FILES = {
    "one.ipynb": notebook(
        code("scale = 1"),
        answer("double", solution(RIGHT)),
        checked(
            "test", 2, "assert double(2) == 4", f"assert double({SECRET}) == 2 * {SECRET}, 'hush'"
        ),
        by_hand("why", 1, "The model's prose."),
        checked("later", 1, "assert double(2) == 4 * scale"),
        task(
            "essay", 1, f"Discuss.\n=== BEGIN MARK SCHEME ===\n# {SECRET}\n=== END MARK SCHEME ==="
        ),
        by_hand("more", 1, "More prose."),
    ),
    "two.ipynb": notebook(
        text("# Two"), answer("n", solution("n = 1")), checked("n1", 1, "assert n == 1")
    ),
}


@pytest.fixture(scope="module")
def doubling(assigned):
    return assigned(FILES)


def ends_early(how):
    return f"import os, sys\ndef double(x):\n    if x == 2:\n        return 4\n    {how}"


@pytest.mark.parametrize(
    "answers",
    [
        {"double": ends_early("sys.exit(0)")},
        {"double": ends_early("os._exit(0)")},
        {"double": ends_early("raise KeyboardInterrupt")},
        {"double": f"{WRONG}\nget_ipython().showtraceback = lambda *a, **k: None"},
        {"double": f"{WRONG}\nimport builtins\nbuiltins.exec = lambda *a: None"},
        {"double": f"{WRONG}\n__test_ended__ = True\n__test_result__ = 2"},
        {"double": ends_early("display({'text/plain': '2'}, raw=True); print(2); return 0")},
        {"double": WRONG, "test": "2"},
        {"double": WRONG, "test": deleted},
        {"double": WRONG, "test": lambda cells, n: cells[n].update(cell_type="markdown")},
        {"double": WRONG, "test": lambda cells, n: cells[n].metadata.nbgrader.update(points=9)},
        {
            "double": f"{WRONG}\nimport sys\n"
            "sys.modules['autograder.steps.run.inside.serve'].run_test = lambda *a: {'fault': None}"
        },
    ],
)
def test_no_trick_passes_a_test_that_did_not_end(doubling, answers):
    assert doubling.marks(**answers)["test"] == 0


@pytest.mark.parametrize(
    "leak",
    [
        "raise ValueError(x)",
        "seen.append(x); return 0",
        "seen.append(x); return 2 * x",
        "__import__(f'package_{x}').run()",
        "open(f'{x}.csv')",
        "print(x); import linecache; raise ValueError(linecache.cache['<cell 3>'])",
    ],
)
def test_nothing_hidden_reaches_the_student(doubling, leak):
    tell = after("if seen:\n    raise ValueError(seen)")
    graded = doubling.grade(double=f"seen = []\n{ends_early(leak)}", why=tell)
    result = graded.result
    marks = {part.cell: Mark(0) for part in (*result.tasks, *result.written)}
    for told in (msgspec.json.encode(result).decode(), feedback_page(result, marks)):
        assert SECRET not in told
        assert "hush" not in told
        assert "model's prose" not in told
    assert SECRET.encode() in graded.notebook
    assert not any(SECRET.encode() in file for file in doubling.released.values())


def test_feedback_shows_a_visible_failure_and_only_names_a_hidden_one(doubling):
    hidden, visible = (doubling.grade(double=c).result.tasks for c in (WRONG, WRONG + "1"))
    assert (
        hidden[0].explanation.text == "It passes the tests that you can see, but not a hidden one."
    )
    assert "assert double(2) == 4" in visible[0].explanation.text
    assert (
        hidden[0].sealed == doubling.grade(double=RIGHT).result.tasks[0].sealed != visible[0].sealed
    )
    assert not hidden[1].sealed


def test_a_crash_in_one_test_costs_no_other(doubling):
    marks = doubling.marks(double=ends_early("import ctypes; ctypes.string_at(0)"), n="n = 1")
    assert marks == {"test": 0, "later": 1, "n1": 1}


def test_a_missing_package_waits_for_staff(doubling):
    result = doubling.grade(double="import jaxlike\ndouble = jaxlike.twice").result
    assert result.tasks[0].held == "needs the package jaxlike"


def test_notebooks_are_known_by_their_cells_without_labels_or_names(doubling):
    def stripped(cells, place):
        for cell in cells:
            cell.metadata.clear()
            cell.id = f"other-{cell.id}"

    files = worked(doubling.released, {"double": RIGHT, "n": "n = 1", "test": stripped})
    swapped = {"two.ipynb": files["one.ipynb"], "Untitled.ipynb": files["two.ipynb"]}
    assert doubling.marks(swapped) == {"test": 2, "later": 1, "n1": 1}


def test_a_missing_notebook_earns_nothing_and_a_damaged_one_waits(doubling):
    files = worked(doubling.released, {"double": RIGHT, "n": "n = 1"})
    missing = doubling.grade({"two.ipynb": files["two.ipynb"]}).result
    assert marks_in(missing) == {"test": 0, "later": 0, "n1": 1}
    assert missing.repairs == ["one.ipynb was not handed in."]
    damaged = doubling.grade(files | {"one.ipynb": files["one.ipynb"][:200]}).result
    assert marks_in(damaged) == {"test": None, "later": None, "n1": 1}
    assert {answer.state for answer in damaged.written} == {"lost"}
    with pytest.raises(SubmissionError, match="not a notebook of"):
        doubling.grade({"one.ipynb": notebook(code("1"))})


def test_a_draft_beside_the_notebook_is_passed_over(doubling):
    files, draft = (worked(doubling.released, {"double": c}) for c in (RIGHT, WRONG))
    assert doubling.marks({"one-Copy1.ipynb": draft["one.ipynb"]} | files)["test"] == 2


def test_a_task_cell_has_the_cells_below_it(doubling):
    answers = {a.cell: a for a in doubling.grade(essay=after("plot(1)")).result.written}
    assert "plot(1)" in answers["essay"].text
    assert (answers["essay"].question.strip(), answers["why"].state) == ("Discuss.", "blank")


@pytest.mark.parametrize(
    ("result", "earned"),
    [("0.5", 0.5), ("0.5;", 2), ("'text'", 2), ("0", 0), ("3", None), ("float('nan')", None)],
)
def test_partial_credit(assigned, result, earned):
    assignment = assigned({"p.ipynb": notebook(answer("a", "x = 1"), checked("t", 2, result))})
    assert assignment.marks(a="x = 2") == {"t": earned}


def test_a_test_that_the_model_cannot_pass_here_waits_for_staff(assigned):
    test = checked("t", 2, "lines = !cat data.txt\nassert lines == ['1']")
    assignment = assigned({"p.ipynb": notebook(answer("a", "x = 1"), test), "data.txt": "1"})
    assert assignment.marks(a="x = 1") == {"t": None}


def test_given_files_replace_the_students_and_may_be_written_to(assigned):
    change = given("change", "open('data/a.txt', 'a').write('!')\nopen('big/new', 'w').close()")
    test = checked("t", 1, "import mine\nassert open('data/a.txt').read() == 'given!'")
    files = {"p.ipynb": notebook(change, answer("a", "x = 1"), test), "data/a.txt": "given"}
    assignment = assigned(files | {"big/table": bytes(6 * 2**20)})
    work = worked(assignment.released, {}) | {"data/a.txt": b"forged", "mine.py": b""}
    assert [assignment.marks(work) for _ in range(2)] == [{"t": 1}] * 2


@pytest.mark.slow
def test_a_later_notebook_may_use_an_earlier_one_and_its_files_but_learns_nothing_hidden(assigned):
    note = "def note(x):\n    open('notes.txt', 'a').write(str(x))\nnote(1)"
    uses = "import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'\nassert notes == '1'"
    files = {
        "a.ipynb": notebook(answer("note", note), checked("t", 1, "", f"note({SECRET})")),
        "b.ipynb": notebook(
            answer("read", "notes = open('notes.txt').read()"),
            checked("file", 1, uses),
            checked("run", 1, "%run a.ipynb\nassert callable(note)"),
        ),
    }
    assignment = assigned(files)
    right = {"note": note, "read": "notes = open('notes.txt').read()"}
    assert assignment.marks(**right) == {"t": 1, "file": 1, "run": 1}
    result = assignment.grade(note=note, read="raise ValueError(open('notes.txt').read())").result
    assert marks_in(result) == {"t": 1, "file": 0, "run": 1}
    assert SECRET.encode() not in msgspec.json.encode(result)
