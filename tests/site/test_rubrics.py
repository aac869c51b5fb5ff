"""The shipped rubrics, as the desk reads them."""

import re

import pytest

from autograder.course.rubric import rubrics_of


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_shipped_rubric_has_items_that_add_up_and_outputs_that_exist(bench, language):
    count = 0
    for lab in map(bench.lab, bench.course.lab_names()):
        rubrics = rubrics_of(lab.source, lab.translator(language).translations)
        for part in (part for part in lab.outline.parts if part.written):
            rubric, count = rubrics[part.name].out_of(part.max_points), count + 1
            assert "Outputs: `" in lab.cells[part.name].source
            assert (len(rubric.items) > 1, rubric.notes) == (True, ""), part.name
            assert {lab.cells[name].cell_type for name in rubric.outputs} == {"code"}
            for item in rubric.items:
                assert bool(re.search("[\u4e00-\u9fff]", item.text)) == (language == "zh")
    assert count >= 2 * len(bench.course.lab_names())
