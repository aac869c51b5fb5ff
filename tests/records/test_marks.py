"""A person's mark belongs to the answer that it was given to."""

import json
import sqlite3

import pytest
from courses import submit
from records import column, everything_stored, in_the_formgrader, moodle_zip, nbgrader_totals
from week import LAB, QUESTION, TASK, fill_in, read_rows, write_rows

from autograder.base.errors import CourseError
from autograder.base.notebooks import grade_id, new_cell
from autograder.operations.sample_class import filled_in

WORDS = "The noise of one night adds to our doubt about the mean"


@pytest.mark.parametrize("answers", [("Yes", "No", "42"), (WORDS, "A second view of it all", "")])
def test_a_sheet_sorted_without_its_keys_is_refused(tiny, answers):
    for student, text in zip("abc", answers, strict=True):
        tiny.submit(student, "right", text)
    tiny.grade()
    tiny.cli("sheet", LAB, "--all", "--output", sheet := tiny.root / "sheet.csv")
    fill_in(sheet, lambda answer: len(answer) % 3)
    rows = [list(row.values()) for row in read_rows(sheet)]
    turned = [[key, *row[1:]] for (key, *_), row in zip(rows[2:], rows[:1:-1], strict=True)]
    header = ["Key", "Answer", "Mark", "Out of", "Comment"]
    with pytest.raises(CourseError, match=r"rows 4, 6: .*sorted without its Key"):
        tiny.cli("import", LAB, write_rows(tiny.root / "bad.csv", [header, *rows[:2], *turned]))
    assert set(column(tiny, QUESTION).values()) <= {"", "0"}

    for row in rows[2:]:
        row[1] = row[1].replace("42", "42.0").replace(WORDS, f"{WORDS.upper()} (good)")
    tiny.cli("import", LAB, write_rows(sheet, [header, *reversed(rows)]))
    assert list(column(tiny, QUESTION).values()) == [str(len(text) % 3) for text in answers]


def test_an_unreadable_result_gives_no_old_mark_to_a_new_answer(tiny):
    tiny.submit("a", "right", WORDS)
    tiny.submit("b", "right", WORDS)
    tiny.grade()
    tiny.mark_all(2)
    with sqlite3.connect(tiny.course.gradebook) as database:
        with pytest.raises(sqlite3.IntegrityError, match="never changed"):
            database.execute("delete from bayeslab_fact")
        database.execute("drop trigger bayeslab_fact_no_update")
        database.execute("update bayeslab_fact set body = '{' where kind = 'Grading'")
    tiny.submit("a", "right", "no idea")
    assert column(tiny) == {"a": "", "b": ""}
    tiny.grade()
    assert column(tiny) == {"a": "", "b": "6"}

    with sqlite3.connect(tiny.course.gradebook) as database:
        database.execute("update bayeslab_fact set body = '{' where kind = 'GivenMark'")
    with pytest.raises(CourseError, match="damaged at GivenMark"):
        tiny.cli("status")


def test_comments_extra_credit_and_overrides_stay_with_their_version(tiny):
    tiny.submit("a", "variance", "First")
    tiny.grade()
    in_the_formgrader(tiny.course, "a", QUESTION, "Nicely put.", manual_score=2, extra_credit=1)
    tiny.cli("override", LAB, "a", TASK, 3, "--reason", "A slip of the pen.")
    assert column(tiny) == {"a": "6"}

    code = f"def {TASK}(mu, sigma, rng):  # tidied\n\n    return rng.normal( mu, sigma ** 2 )"
    submit(tiny.course, "a", filled_in(tiny.lab, {TASK: code, QUESTION: " First\n"}), LAB)
    tiny.grade()
    assert column(tiny) == {"a": "6"}

    tiny.submit("a", "shifted", "Second")
    tiny.grade()
    assert (column(tiny, TASK), column(tiny, QUESTION)) == ({"a": "0"}, {"a": ""})
    assert nbgrader_totals(tiny.course) == {"a": 0}
    assert not any(words in tiny.page("a") for words in ("Nicely put.", "slip of the pen"))
    assert f"a {TASK} (had 3); a {QUESTION} (had 2 + 1 extra)" in tiny.cli("status")
    tiny.mark_all(1)
    tiny.cli("override", LAB, "a", TASK, "auto", "--reason", "Another mistake.")
    assert column(tiny) == {"a": "1"}
    assert "Changed since" not in tiny.cli("status")

    tiny.submit("a", "variance", "First")
    tiny.grade()
    assert column(tiny) == {"a": "6"}


def test_an_override_lapses_when_a_helper_of_its_task_changes(tiny):
    for scale, total in ((2, "3"), (3, "0")):
        code = f"K = {scale}\ndef {TASK}(mu, sigma, rng):\n    return rng.normal(mu, K * sigma)"
        submit(tiny.course, "a", filled_in(tiny.lab, {TASK: code}), LAB)
        tiny.grade()
        if scale == 2:
            tiny.cli("override", LAB, "a", TASK, 3, "--reason", "Close.")
        assert column(tiny, TASK) == {"a": total}


@pytest.mark.parametrize(
    ("cell", "typed", "named"),
    [
        (QUESTION, {"manual_score": 1, "extra_credit": 56}, "extra credit of 56"),
        (f"check_{TASK}", {"extra_credit": -1}, "extra credit of -1"),
        (QUESTION, {"manual_score": 20}, "the mark 20 is not from 0 to 2"),
        (QUESTION, {"manual_score": float("inf")}, "is not from 0 to 2"),
    ],
)
def test_a_number_out_of_range_in_the_formgrader_is_held_and_named(tiny, cell, typed, named):
    tiny.submit("a")
    tiny.grade()
    tiny.mark_all(1)
    in_the_formgrader(tiny.course, "a", cell, **typed)
    assert column(tiny) == {"a": ""}
    assert named in tiny.cli("export")
    tiny.cli("feedback", LAB)
    tiny.cli("override", LAB, "a", cell.removeprefix("check_"), 1, "--reason", "Corrected.")
    assert column(tiny) == {"a": "5" if cell == QUESTION else "2"}


def test_reading_and_exporting_store_nothing(tiny):
    tiny.settings(
        'time_zone = "UTC"\nlate.percent_per_day = 50\nlabs.lab12.deadline = "2030-01-01"'
    )
    tiny.grade(moodle_zip(tiny, "d.zip", ("Ann_1", "right", WORDS)))
    in_the_formgrader(tiny.course, "Ann_1", QUESTION, manual_score=2)
    tiny.submit("new")
    header = ["Identifier", "Grade", "Maximum Grade", "Last modified (submission)"]
    worksheet = write_rows(tiny.root / "w.csv", [header, ["Participant 1", "", 6, "2030-01-02"]])
    before = everything_stored(tiny.course)
    said = tiny.cli("export", "--to", "moodle", "--template", worksheet, "--output", "out.csv")
    assert read_rows(tiny.root / "out.csv")[0]["Grade"] == "3.00"
    assert "--roster w.csv`: Ann_1" in said
    for command in ("status", "feedback", "report", "history"):
        tiny.cli(command, LAB)
    tiny.cli("sheet", LAB, "--all")
    assert column(tiny) == {"Ann_1": "6", "new": ""}
    assert everything_stored(tiny.course) == before


def cell_named(notebook, name):
    return next(cell for cell in notebook.cells if grade_id(cell) == name)


def in_the_question(notebook):
    question = notebook.cells[notebook.cells.index(cell_named(notebook, QUESTION)) - 1]
    question.source += f"\n\n{WORDS}"


def in_a_comment(notebook):
    cell_named(notebook, TASK).source += f"\n# {WORDS}"


def in_a_cell(kind, text):
    return lambda notebook: notebook.cells.append(new_cell(kind, text, "own"))


@pytest.mark.parametrize(
    "misplace",
    [
        in_the_question,
        in_a_comment,
        in_a_cell("markdown", WORDS),
        in_a_cell("raw", WORDS),
        in_a_cell("code", WORDS),
        in_a_cell("code", f'print("{WORDS}")'),
        in_a_cell("code", f'"""\n{WORDS}\n"""'),
    ],
)
def test_words_in_the_wrong_place_reach_a_marker(tiny, bench, misplace):
    blank = {QUESTION: cell_named(tiny.lab.released, QUESTION).source}
    submit(tiny.course, "blank", filled_in(tiny.lab, blank), LAB)
    misplace(notebook := filled_in(tiny.lab, blank))
    submit(tiny.course, "misplaced", notebook, LAB)
    tiny.grade()
    assert column(tiny) == {"blank": "4", "misplaced": ""}
    tiny.mark_all(lambda answer: 2 if WORDS in answer else 0)
    assert column(tiny) == {"blank": "4", "misplaced": "6"}


def test_json_has_each_task_s_points_and_explanation(tiny):
    write_rows(tiny.course.roster, [["id"], ["a"], ["b"], ["c"], ["d"]])
    tiny.submit("a", "right", "")
    tiny.submit("b", "variance")
    submit(tiny.course, "c", b"", LAB)
    tiny.grade()
    tiny.cli("export", "--to", "json")
    rows = json.loads((tiny.root / f"exports/{LAB}-marks.json").read_text())
    assert [(row["student"], row["lab"], row["status"], row["total"]) for row in rows] == [
        ("a", LAB, "complete", 4),
        ("b", LAB, "waiting", None),
        ("c", LAB, "failed", None),
        ("d", LAB, "missing", None),
    ]
    assert rows[0]["tasks"] == {TASK: {"points": 4, "max_points": 4, "explanation": None}}
    explanation = rows[1]["tasks"][TASK]["explanation"]
    assert explanation["kind"] == "mistake"
    assert "variance is used as the standard deviation" in explanation["text"]
    assert rows[2]["tasks"][TASK]["points"] is None


def test_a_task_that_needs_a_missing_package_waits_for_staff(tiny):
    code = f"def {TASK}(mu, sigma, rng):\n    import pymc\n    return pymc.draw(mu)"
    for student in "ab":
        submit(tiny.course, student, filled_in(tiny.lab, {TASK: code}), LAB)
    tiny.grade()
    tiny.mark_all(2)
    assert column(tiny) == {"a": "", "b": ""}
    assert "the grader needs the package pymc" in tiny.cli("status")
    tiny.cli("override", LAB, "a", TASK, 4, "--reason", "Run by hand.")
    assert column(tiny) == {"a": "6", "b": ""}
