"""A plain nbgrader assignment on the site: several notebooks, a data file and hidden tests."""

import io
import zipfile
from types import SimpleNamespace

import pytest
from assignments import answer, checked, notebook, worked, write_files
from students import School, text_of
from week import bare_course, cli

from autograder.course.lab import load_lab

NAME, HERE = "problem set 1", "/lab/problem%20set%201"
MODEL = "def {0}(x):\n    ### BEGIN SOLUTION\n    return {1} * x\n    ### END SOLUTION"


@pytest.mark.slow
def test_its_hidden_tests_stay_out_of_feedback(tmp_path, bench):
    course = bare_course(tmp_path / "course")
    tests = checked("t1", 2, "assert double(1) == 2", "assert double(7654321) == 15308642")
    files = {
        "one.ipynb": notebook(answer("a1", MODEL.format("double", 2)), tests),
        "two.ipynb": notebook(
            answer("a2", MODEL.format("triple", 3)), checked("t2", 1, "assert triple(1) == 3")
        ),
        "data/x.csv": "1\n",
    }
    write_files(course.root / "source" / NAME, files)
    lab = load_lab(course, NAME)
    school = School(SimpleNamespace(course=course, root=course.root, lab=lab), bench.sandbox)
    a = school.student("a")
    archive = zipfile.ZipFile(io.BytesIO(a.http.get(f"{HERE}/download/en").content))
    got = {name.removeprefix(f"{NAME}/"): archive.read(name) for name in archive.namelist()}
    assert sorted(got) == sorted(files)
    assert b"7654321" not in b"".join(got.values())

    lucky = "def double(x):\n    assert x == 1, x\n    return 2"
    work = worked(got, {"a1": lucky, "a2": "def triple(x):\n    return 3 * x"})
    assert a.send(work, lab=NAME).json()["address"] == f"{HERE}/attempt/1"
    refusal = a.send(work | {"two.ipynb": work["two.ipynb"][:300]}, lab=NAME)
    assert (refusal.status_code, "cut short" in refusal.text) == (422, True)
    school.work_off(reading=False)
    before = text_of(a.http.get(f"{HERE}/attempt/1").text)
    assert ("Code 1 / 1" in before, "/ 2" in before) == (True, False)
    cli(course.root, "publish", NAME)
    after = text_of(a.http.get(f"{HERE}/marks").text)
    assert "Total 1 / 3" in after
    assert "7654321" not in before + after + a.http.get(f"{HERE}/attempt/1").text
