"""What comes with the notebook: helpers, data, a zip of the folder, and the blank original."""

import io
import re
import zipfile

import pytest
from courses import CHECKOUT, LAB1, lost
from habits import THIRD, notebook, result_of_files, third, why

from autograder.base.errors import SubmissionError
from autograder.base.limits import Limits
from autograder.course.catalogue import translator
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.repair.choosing import choose_notebook
from autograder.steps.run.scratch import furnish

NAME = f"{LAB1}.ipynb"
RELEASE = CHECKOUT.root / "release" / LAB1
HELPERS = b"""import absent, scipy.stats
def tails(mu, sigma, threshold):
    return scipy.stats.norm.sf(threshold, mu, sigma)
"""
USES_FILES = third(
    "return helpers.tails(mu, sigma, threshold).mean() * ONE",
    above="import helpers\nONE = pd.read_csv('data/one.csv').x[0]",
)
OWN = {"helpers.py": HELPERS, "data/one.csv": b"x\n1\n"}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def chosen(bench, files, **limits):
    return choose_notebook(HandedIn(files, []), bench.lab(), Limits(**limits))


def test_the_lab_s_folder_zipped_with_helpers_data_and_the_blank_original(bench):
    paths = [path for path in RELEASE.rglob("*") if path.is_file()]
    folder = {str(path.relative_to(RELEASE)): path.read_bytes() for path in paths}
    folder |= OWN | {"mine.ipynb": notebook(bench, USES_FILES)}
    folder[".ipynb_checkpoints/mine-checkpoint.ipynb"] = notebook(bench)
    folder["labkit/lab01.py"] = b"raise SystemExit"
    archive = zipped({f"{LAB1}/{name}": content for name, content in folder.items()})
    result = result_of_files(bench, {"lab.zip": archive})
    assert not lost(result), why(result)
    assert not result.failed_cells
    assert result.repairs == [f"The file lab.zip/{LAB1}/mine.ipynb was taken as the notebook."]


@pytest.mark.slow
@pytest.mark.parametrize("line", ["from helpers import *", "%run helpers.py"])
def test_an_answer_may_live_in_a_helper_file(bench, line):
    helpers = (
        HELPERS.replace(b"absent, ", b"")
        + third("return tails(mu, sigma, threshold).mean()")[THIRD].encode()
    )
    result = result_of_files(bench, {NAME: notebook(bench, {THIRD: line}), "helpers.py": helpers})
    assert not lost(result), why(result)


def test_files_are_found_from_the_notebook_s_folder(bench):
    work = notebook(bench)
    assert chosen(bench, {NAME: work, **OWN}).files == OWN
    assert chosen(bench, {NAME: work, **OWN}).repairs == []
    assert chosen(bench, {f"a/{n}": c for n, c in {NAME: work, **OWN}.items()}).files == OWN
    assert chosen(bench, {"a.zip": zipped({f"a/{NAME}": work}), **OWN}).files.items() > OWN.items()
    assert chosen(bench, {NAME: work, "more.zip": zipped(OWN)}).files.items() > OWN.items()
    for copy in ("helpers-1.py", "helpers (2).py"):
        assert chosen(bench, {NAME: work, copy: HELPERS}).files["helpers.py"] == HELPERS


def test_the_blank_original_is_passed_over_even_with_a_cell_to_set_it_up(bench):
    blank = (RELEASE / NAME).read_bytes()
    cell = b'"cells": [{"cell_type": "code", "source": "!unzip -o labkit.zip"},'
    files = {"a.ipynb": blank, "b.ipynb": blank.replace(b'"cells": [', cell)}
    assert "c.ipynb was taken" in chosen(bench, files | {"c.ipynb": notebook(bench)}).repairs[0]
    assert "a.ipynb was taken" in chosen(bench, files).repairs[0]


def test_two_notebooks_with_work_are_ambiguous(bench):
    with pytest.raises(SubmissionError, match=f"ambiguous.*{NAME}, old.zip/{NAME}"):
        chosen(
            bench, {NAME: notebook(bench), "old.zip": zipped({NAME: notebook(bench, USES_FILES)})}
        )


def test_a_zip_is_opened_only_within_the_limits(bench):
    many = {f"venv/lib/{n}.py": b"" for n in range(600)}
    contents = {"big.csv": bytes(3 * 2**20), "../out.py": b"", **many, **OWN, NAME: notebook(bench)}
    repaired = chosen(bench, {"a.zip": zipped(contents), "cut.zip": b"PK\x03\x04"}, file_mb=2)
    assert repaired.files.items() > OWN.items()
    assert not {"big.csv", "../out.py"} & repaired.files.keys()
    told = " ".join(repaired.repairs)
    assert all(part in told for part in ("limits.file_mb", "leads outside", "not a whole zip"))
    crowded = chosen(bench, {NAME: notebook(bench), "big.csv": bytes(2**20), **OWN}, disk_mb=1)
    assert crowded.files == OWN
    assert "limits.disk_mb" in crowded.repairs[0]


def test_no_file_replaces_one_of_the_lab_s(bench, tmp_path):
    ours = dict.fromkeys(["days.csv", "data/given.csv", "labkit/a.py", "tools.py"], b"ours")
    kit = bench.sandbox.stock(ours)
    clashes = ["labkit/b.py", "tools/__init__.py", "days.csv/x", "../out", "n" * 300]
    furnish(tmp_path, kit, dict.fromkeys([*ours, *clashes, "data/mine.csv"], b"theirs"), None)
    assert {name: (tmp_path / name).read_bytes() for name in ours} == ours
    assert (tmp_path / "data/mine.csv").read_bytes() == b"theirs"
    assert not any((tmp_path / name).exists() for name in clashes[:-1])
    assert not (kit / "data/mine.csv").exists()


@pytest.mark.parametrize(
    ("extra", "limits"),
    [
        ({"big.csv": bytes(2**20)}, {"disk_mb": 1}),
        ({"a.zip": zipped({"big.csv": bytes(2**21)})}, {"file_mb": 1}),
        ({"a.zip": zipped({"a/b/c.csv": b""})}, {"folder_depth": 2}),
        ({"a.ipynb": b"%PDF"}, {}),
        ({"a.ipynb": b'{"cells": [' + b"0," * 2000 + b"0]}"}, {}),
    ],
)
def test_what_was_left_out_is_told_in_chinese_too(bench, extra, limits):
    told = chosen(bench, {NAME: notebook(bench)} | extra, **limits).repairs[-1]
    assert "used" in told
    assert not re.search("[a-z]+ [a-z]+", translator("zh", LAB1)(told))
