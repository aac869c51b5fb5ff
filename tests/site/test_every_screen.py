"""Each shipped question's screen, with its model answer and real outputs, fits 1280 x 800."""

from types import SimpleNamespace

import pytest
from browsing import open_page, scrolling, settled
from courses import CHECKOUT, submit
from marking import link_for, serving

from autograder.course.lab import load_lab
from autograder.course.rubric import rubrics_of
from autograder.operations.grade import grade_class
from autograder.operations.sample_class import filled_in


@pytest.mark.slow
@pytest.mark.parametrize("name", CHECKOUT.lab_names())
def test_nothing_scrolls(bench, browser, tmp_path, name):
    """Its pictures are left in the test's folder, to look at."""
    course = bench.spare_course(tmp_path / "course", [name])
    lab = load_lab(course, name)
    models = {cell: rubric.model_answer for cell, rubric in rubrics_of(lab.source, {}).items()}
    submit(course, "sample", filled_in(lab, models), name)
    grade_class(course, bench.sandbox, name)
    own, too_long = SimpleNamespace(root=course.root, course=course), {}
    with serving(own) as url:
        page = open_page(browser, link_for(own, "Ann", url))
        for language in ("zh", "en"):
            with page.expect_navigation():
                page.click(f"button[lang={language}]")
            for question in lab.written:
                page.goto(f"{url}/mark/{name}/question/{question}")
                settled(page)
                assert page.locator("#outputs > *, #figures > *").count()
                assert page.locator(".prose code", has_text="\\").count() == 0  # a formula as typed
                page.screenshot(path=tmp_path / f"{name[:5]}-{question}-{language}.png")
                too_long[question, language] = scrolling(page)
    assert {screen: boxes for screen, boxes in too_long.items() if boxes} == {}
