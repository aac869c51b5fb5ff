"""What must hold for the open case of each lab. Calibration measures the rest."""

import re

import pytest
from courses import CHECKOUT, lost

from autograder.operations.calibration.cases import case_rows
from autograder.operations.sample_class import model_notebook

WITH_A_CASE = [
    n for n in CHECKOUT.lab_names() if "check_findings" in CHECKOUT.source(n).read_text()
]


@pytest.fixture(params=WITH_A_CASE)
def lab(request, bench):
    return bench.lab(request.param)


def test_it_carries_a_quarter_of_the_code_points_and_says_so(lab):
    points, text = lab.points(lab.case), lab.cells["case_text"].source
    assert 0.2 <= points / sum(map(lab.points, lab.all_tasks)) <= 0.3
    assert re.search(rf"### Your case: .*\({points:g} points\)", text)
    assert all(f"`{name}`" in text for name in lab.case.cases.form)


def test_its_data_are_small_and_come_from_the_stream_alone(lab):
    assert sum(len(content) for name, content in lab.kit_contents.items() if ".npz" in name) < 110e3
    source = lab.kit_contents[f"labkit/{lab.name[:5]}_case.py"].decode()
    assert not re.search(r"default_rng\(\d|RandomState|random\.seed", source)


@pytest.mark.slow
def test_the_models_own_work_earns_full_marks(bench, lab):
    result = bench.grade(model_notebook(lab), lab.name).result
    assert (lost(result), result.failed_cells) == (set(), [])


@pytest.mark.slow
def test_it_is_fair_over_many_ids(lab):
    assert [row for row in case_rows(lab.case, quick=False, seed=1) if not row.ok] == []
