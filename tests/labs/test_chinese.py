"""The Chinese edition: complete, faithful, and marked exactly as the English one."""

import json
import re

import pytest
from babel.messages import Catalog
from courses import CHECKOUT, LAB1, run, scores, submit

from autograder.course.catalogue import COMMON, SITE, catalogue_path
from autograder.course.edition import edition
from autograder.course.known_answers import source_of
from autograder.language.extraction import common_messages, lab_messages, site_messages
from autograder.language.upkeep import problems, read_catalogue
from autograder.operations.release import release_files
from autograder.operations.sample_class import filled_in
from autograder.steps.marking.marks import Mark
from autograder.steps.report.feedback import feedback_page
from labkit.phrases import Phrasebook

CHINESE = re.compile(r"[\u4e00-\u9fff]")
ENGLISH_PROSE = re.compile(r"\b(?:[A-Za-z]{2,} ){3}[a-z]{2,}")


@pytest.mark.parametrize("name", [COMMON, SITE, *CHECKOUT.lab_names()])
def test_catalogue_is_complete_current_and_faithful(bench, name):
    shared = {COMMON: common_messages, SITE: site_messages}
    messages = shared[name]() if name in shared else lab_messages(bench.lab(name))
    assert list(problems(read_catalogue(catalogue_path("zh", name)), messages)) == []


@pytest.mark.parametrize(
    ("translation", "flags", "problem"),
    [
        ("", [], "missing"),
        ("用 `rng` 和 draws_needed 抽 4,000 次 $x^2$", ["fuzzy"], "stale"),
        ("用 `rng` 和 draws_needed 抽 4,000 次 $x^3$", [], "changes"),
        ("用 `rng` 和 draws_needed 抽 400 次 $x^2$", [], "changes"),
        ("用 `rng` 和 draws_wanted 抽 4,000 次 $x^2$", [], "changes"),
        ("用 `种子` 和 draws_needed 抽 4,000 次 $x^2$", [], "changes"),
    ],
)
def test_a_bad_translation_is_caught(translation, flags, problem):
    original, catalogue = "Draw $x^2$ 4,000 times with `rng` and draws_needed", Catalog()
    catalogue.add(original, translation, flags=flags)
    assert [found.split()[0].rstrip(":") for found in problems(catalogue, [original])] == [problem]
    assert "no longer in the source" in next(problems(catalogue, []))


def test_phrasebook_translates_what_fills_a_slot_and_leaves_the_unknown():
    book = Phrasebook({"{0} should be {1}.": "{1}是{0}的值", "the result": "结果"})
    assert book("the result should be {1}.") == "{1}是结果的值"
    assert book("something else") == "something else"


@pytest.mark.parametrize("name", CHECKOUT.lab_names())
def test_same_answers_same_marks_and_all_told_in_chinese(bench, name):
    lab = bench.lab(name)
    chinese = edition(lab, "zh")
    for ours, theirs in zip(lab.released.cells, chinese.released.cells, strict=True):
        assert CHINESE.search(theirs.source) if ours.cell_type == "markdown" else ours == theirs
    released = b"".join(release_files(chinese).values()).decode(errors="replace")
    assert not any(chinese.cells[question].source[:20] in released for question in lab.written)

    answers = {task.function: source_of(lab, task, task.mistakes[-1]) for task in lab.tasks[::2]}
    answers |= dict.fromkeys(lab.written, "合成的回答。") | {lab.written[0]: chinese.answer_stub}
    english = bench.grade(filled_in(lab, answers), name).result
    graded = bench.grade(filled_in(chinese, answers), name, whole=True)
    assert graded.result.tasks == english.tasks
    assert (graded.result.repairs, graded.result.written[0].state) == ([], "blank")

    marks = {cell: Mark(0) for cell in lab.cells}
    page = re.sub(
        r"(?s)<(style|pre|code)\b.*?</\1>|<[^>]*>", "", feedback_page(graded.result, marks)
    )
    cells = [c for c in json.loads(graded.notebook)["cells"] if c["id"].startswith("check_")]
    checks = "".join(output["text"] for cell in cells for output in cell.get("outputs", []))
    assert "通过了自检" in checks
    told = [line for line in (page + checks).splitlines() if "Error" not in line]
    assert [line for line in told if ENGLISH_PROSE.search(line)] == []


def test_one_class_in_two_languages(bench, course):
    (course.root / "course.toml").write_text('language = "zh"')
    assert run(course, "bayeslab", "release", "lab01").returncode == 0
    english = run(course, "bayeslab", "release", "lab01", "--language", "en", "--output", "en")
    assert english.returncode == 0
    for folder, is_chinese in (("release", True), ("en", False)):
        for file in (f"{LAB1}/{LAB1}.ipynb", "README.md"):
            assert bool(CHINESE.search((course.root / folder / file).read_text())) == is_chinese
    for language in ("en", "zh"):
        submit(course, language, filled_in(edition(bench.lab(), language)))
    assert run(course, "bayeslab", "grade", "lab01").returncode == 0
    assert scores(course) == {"en": 21, "zh": 21}
    for language in ("en", "zh"):
        assert f'<html lang="{language}">' in course.feedback(language, LAB1).read_text()
