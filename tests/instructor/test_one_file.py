"""A lab is handed out as one notebook, whose added cells grading passes over."""

import os
import random
import subprocess
import sys
from dataclasses import replace

import nbconvert
import nbformat
import pytest
from courses import LAB1, lost
from one_file import carried, worked_in
from week import LAB, QUESTION

from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.notebooks import to_bytes
from autograder.base.start_cells import kit_cell
from autograder.course import one_file
from autograder.course.edition import edition
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.operations.release import handed_out
from autograder.operations.sample_class import filled_in, model_notebook
from autograder.steps.repair.reading import read_cells

SETTINGS = f"""time_zone = "Asia/Shanghai"
packages = ["numpy", "pytest"]
[labs.{LAB}]
deadline = "2090-01-31"
points = {{ {QUESTION} = 3 }}
"""


def test_it_carries_every_file_and_is_the_same_each_time(bench):
    lab = edition(bench.lab(), "zh")
    files = handed_out(bench.course, lab)
    assert files == handed_out(bench.course, lab)
    assert list(files) == [f"{LAB1}.ipynb"]
    assert carried(files[f"{LAB1}.ipynb"]) == lab.kit_contents
    assert {"labkit/lab01_case.npz", "labkit/phrases.json"} <= lab.kit_contents.keys()
    nbformat.validate(nbformat.reads(files[f"{LAB1}.ipynb"].decode(), 4))


@pytest.mark.parametrize(("language", "word"), [("en", "Deadline"), ("zh", "截止时间")])
def test_it_states_the_course_s_terms(tiny, language, word):
    tiny.settings(SETTINGS)
    terms = worked_in(Course(tiny.root), edition(tiny.lab, language)).cells[2].source
    assert all(part in terms for part in (word, "2090-01-31 23:59 (Asia/Shanghai)", "** 7"))
    assert ("`pytest`" in terms, "pandas" in terms) == (True, False)
    tiny.settings('packages = ["scikit-learn"]')
    with pytest.raises(CourseError, match="scikit-learn, which the grader cannot import"):
        handed_out(Course(tiny.root), tiny.lab)


def test_it_spares_own_files_and_passes_over_any_other_labkit(tmp_path):
    def cell(number):
        files = {"labkit/__init__.py": b"", "labkit/a.py": b"n = %d" % number}
        files |= {"data/new.csv": b"new", "mine.py": b"ours"}
        return kit_cell(files, "Start", "Kept {0}", []).source + "\nimport labkit.a\n"

    (tmp_path / "labkit").mkdir()
    (tmp_path / "labkit/a.py").write_text("n = 0")
    (tmp_path / "mine.py").write_text("theirs")
    steps = ["import labkit.a\n", cell(1), cell(2), "labkit.a.n = 3\n", cell(2), cell(1)]
    code = "".join(f"{step}print(labkit.a.n)\n" for step in steps)
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}, "text": True}
    said = subprocess.check_output([sys.executable, "-S", "-c", code], **options)
    assert said.replace("Kept mine.py", "K").split() == list("0K1K23K3K1")
    kept = [(tmp_path / name).read_text() for name in ("labkit/a.py", "mine.py", "data/new.csv")]
    assert kept == ["n = 0", "theirs", "new"]


@pytest.mark.parametrize(
    "mishap",
    [
        "shutil.rmtree(kit.parent)",
        "shutil.rmtree(kit.parents[1])",
        "shutil.rmtree(kit.parent)\nwith suppress(ImportError): import labkit.later",
        "(kit / 'bank').unlink()",
        "(kit / 'bank').write_text('damaged')",
        "(kit / 'later.py').write_text('')\nimport labkit.later",
    ],
)
def test_running_it_again_restores_its_own_folder_without_a_word(tmp_path, mishap):
    files = {
        "labkit/__init__.py": b"import pathlib\nkit = pathlib.Path(__file__).parent",
        "labkit/bank": b"whole",
        "labkit/later.py": b"n = 1",
    }
    cell = kit_cell(files, "Start", "Kept {0}", []).source
    setup = "import shutil\nfrom contextlib import suppress\nfrom labkit import kit"
    use = "from labkit.later import n\nprint(n, (kit / 'bank').read_text())"
    (temporary := tmp_path / "temporary").mkdir()
    env = os.environ | {"PYTHONPATH": "", "TMPDIR": str(temporary)}
    command = [sys.executable, "-S", "-c", "\n".join([cell, setup, mishap, cell, use])]
    assert subprocess.check_output(command, cwd=tmp_path, env=env, text=True) == "1 whole\n"
    assert not list(temporary.iterdir())


def test_what_was_made_from_the_source_notebook_is_not_handed_out(tiny):
    folders = tiny.lab.folders
    source = nbformat.read(folders.notebook, 4)
    files = {
        f"{LAB}.html": nbconvert.HTMLExporter().from_notebook_node(source)[0],
        f"{LAB}-Copy1.py": nbconvert.PythonExporter().from_notebook_node(source)[0],
        f"{LAB}_feedback.html": "<p>Expected: 4</p>",
        f"{LAB}_notes.html": "<p>For students</p>",
    }
    for name, text in files.items():
        (folders.source / name).write_text(text, encoding="utf-8")
    [notebook] = handed_out(tiny.course, load_lab(tiny.course, LAB)).values()
    assert carried(notebook).keys() & files.keys() == {f"{LAB}_notes.html"}


def test_a_file_too_large_to_carry_stays_beside_it(tiny, monkeypatch):
    monkeypatch.setattr(one_file, "MAX_CARRIED_MB", 0.01)
    lab = replace(
        tiny.lab, generated={"big.bin": random.Random(0).randbytes(20_000), "a.csv": b"1"}
    )
    files = handed_out(tiny.course, lab)
    assert files.keys() == {f"{LAB}.ipynb", "big.bin"}
    assert "a.csv" in carried(files[f"{LAB}.ipynb"])


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: [text],
        lambda text: [text, text],
        lambda text: [text.replace("\n", "\r\n")],
        lambda text: [text.partition("\n")[2]],
        lambda text: [text.replace("'eN", "'" + "x" * 2**17)],
        lambda text: [text.replace("\n_bayes", "\n\n\n_bayes")],
        lambda text: ["\n".join(f"# {line}" for line in text.splitlines())],
        lambda text: [text[: text.index("    prefix")], text[text.index("    prefix") :]],
    ],
)
def test_grading_never_sees_the_added_cells(bench, edit):
    notebook = worked_in(bench.course, bench.lab())
    notebook.cells[:1] = map(nbformat.v4.new_code_cell, edit(notebook.cells[0].source))
    for cell in notebook.cells:
        cell.source = cell.source.replace("as your instructor announces", "2001-01-01")
    plain = read_cells(to_bytes(model_notebook(bench.lab())), Limits())
    assert read_cells(to_bytes(notebook), Limits()) == plain


def test_what_a_student_adds_to_them_is_kept_and_their_kit_is_not_run(bench):
    lab = bench.lab()
    notebook = worked_in(bench.course, lab, filled_in(lab))
    spoilt = kit_cell({"labkit/__init__.py": b"raise SystemExit"}, "Start", "", [])
    notebook.cells[0].source = f"import math\n{spoilt.source}\nTWO = 2"
    notebook.cells[2].source += "\nMy note"
    cells = read_cells(to_bytes(notebook), Limits())
    assert [cells[n].source.strip() for n in (0, 2)] == ["import math\n\nTWO = 2", "My note"]
    result = bench.grade(notebook).result
    assert (lost(result) - {"findings"}, result.repairs, result.failed_cells) == (set(), [], [])
