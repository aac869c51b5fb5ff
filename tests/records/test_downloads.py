"""Downloads given wrongly, twice or out of turn, and people who change their names."""

import pytest
from courses import LAB1
from records import canvas_zip, column, emailed, everything_stored, moodle_zip, nbgrader_totals
from week import LAB, QUESTION, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.base.notebooks import to_bytes
from autograder.operations.sample_class import filled_in

LATENESS = "[late]\npercent_per_day = 50\ncanvas_days = 1"


def test_another_lab_s_zip_is_named_and_changes_nothing(tiny, bench):
    tiny.settings(LATENESS)
    other = to_bytes(filled_in(bench.lab(LAB1)))
    files = {"ann_LATE_1_900_x.ipynb": other, "bo_2_901_x.ipynb": other, "cy_3_902_x.pdf": "%PDF"}
    before = everything_stored(tiny.course)
    with pytest.raises(CourseError, match=f"wrong.zip holds work for {LAB1}, not {LAB}"):
        tiny.grade(write_zip(tiny.root / "wrong.zip", files), force=True)
    assert everything_stored(tiny.course) == before
    tiny.grade(canvas_zip(tiny, "right.zip", ("ann_1_10", "right", ""), ("bo_2_11", "seeded", "")))
    assert column(tiny) == {"ann_1": "4", "bo_2": "3"}


def test_one_student_s_wrong_notebook_is_only_theirs(tiny, bench):
    files = {
        "a_1_9_x.ipynb": to_bytes(filled_in(bench.lab(LAB1))),
        "b_2_8_x.ipynb": tiny.notebook(),
    }
    outcome = tiny.grade(write_zip(tiny.root / "d.zip", files))
    assert [result.student for result in outcome.results] == ["b_2"]
    assert "not a notebook of" in dict(outcome.refused)["a_1"]


@pytest.mark.parametrize("essays_first", [True, False])
def test_another_assignment_s_zip_replaces_nobody_s_work(tiny, essays_first):
    tiny.settings(LATENESS)
    essays = {"ann_LATE_1_900_essay.pdf": "%PDF", "bo_2_901_essay.pdf": "%PDF"}
    right = canvas_zip(tiny, "right.zip", ("ann_1_10", "right", ""), ("bo_2_11", "seeded", ""))
    downloads = [right, write_zip(tiny.root / "essays.zip", essays)]
    for download in reversed(downloads) if essays_first else downloads:
        tiny.grade(download)
    assert column(tiny) == {"ann_1": "4", "bo_2": "3"}


@pytest.mark.parametrize("make", [canvas_zip, moodle_zip])
def test_the_same_zip_again_leaves_an_emailed_file_and_its_marks(tiny, make):
    start = "ann_1_10" if make is canvas_zip else "ann_1"
    download = make(tiny, "d.zip", (start, "variance", "A draft"))
    tiny.grade(download)
    tiny.grade(emailed(tiny, "right", "Finished"), student="ann_1")
    tiny.mark_all(2, "Good.")
    again = tiny.grade(download)
    assert (again.moved, again.unchanged, column(tiny)) == ([], 1, {"ann_1": "6"})
    assert "Finished" in tiny.course.submitted("ann_1", LAB).read_text()

    tiny.grade(make(tiny, "later.zip", (start.replace("10", "20"), "seeded", "Finished")))
    assert column(tiny) == {"ann_1": "5"}
    assert "Good." in tiny.page("ann_1")


def test_marks_return_with_their_answers(tiny):
    friday = moodle_zip(tiny, "friday.zip", ("Ann_1", "right", "Friday's"))
    monday = moodle_zip(tiny, "monday.zip", ("Ann_1", "seeded", "Monday's"))
    tiny.grade(friday)
    tiny.mark_all(2, "On Friday's")
    tiny.grade(monday)
    assert column(tiny) == {"Ann_1": ""}
    assert "On Friday" not in tiny.page("Ann_1")
    tiny.grade(friday)
    assert (column(tiny), nbgrader_totals(tiny.course)) == ({"Ann_1": "6"}, {"Ann_1": 6})
    assert "On Friday" in tiny.page("Ann_1")
    assert "Friday's" in tiny.course.autograded("Ann_1", LAB).read_text()


def test_a_worksheet_s_times_put_moodle_s_zips_in_order(tiny):
    for day, kind in ((5, "right"), (1, "seeded")):
        rows = [["Identifier", "Last modified (submission)"], ["Participant 1", f"2030-01-0{day}"]]
        worksheet = write_rows(tiny.root / "w.csv", rows)
        tiny.grade(moodle_zip(tiny, "d.zip", ("Ann_1", kind, "")), roster=worksheet)
    assert list(column(tiny).values()) == ["4"]


def test_a_renamed_account_and_an_id_in_other_letters_are_one_student(tiny):
    tiny.grade(canvas_zip(tiny, "1.zip", ("kimbo_12_10", "variance", "Mine")))
    tiny.mark_all(1)
    tiny.grade(canvas_zip(tiny, "2.zip", ("parkbo_12_20", "seeded", "Mine")))
    assert column(tiny) == {"kimbo_12": "4"}
    for name, kind, total in (("Kimbo_12", "right", "5"), ("PARKBO_12", "variance", "1")):
        tiny.grade(emailed(tiny, kind, "Mine"), student=name)
        assert column(tiny) == {"kimbo_12": total}
    rows = [
        ["Student", "ID", "Section", LAB],
        ["Points Possible", "", "", 6],
        ["Park, Bo", 12, "", ""],
    ]
    sheet = write_rows(tiny.root / "canvas.csv", rows)
    tiny.cli("export", "--to", "canvas", "--template", sheet, "--output", sheet)
    assert sheet.read_text().splitlines()[-1].endswith(",1.00")


@pytest.mark.parametrize(
    "corrected",
    [
        [["u1", "Wei Li"], ["u2", "Li Wei"]],
        [["u2", "Li Wei"]],
        [["u1", "Li, Wei"], ["u2", "Wei, Li"]],
    ],
)
def test_work_follows_a_corrected_roster(tiny, corrected):
    write_rows(tiny.course.roster, [["id", "name"], ["u1", "Wei Li"]])
    tiny.grade(moodle_zip(tiny, "d.zip", ("Li Wei_5", "right", "Li Wei's")))
    tiny.mark_all(2)
    assert column(tiny) == {"u1": "6"}
    write_rows(tiny.course.roster, [["id", "name"], *corrected])
    expected = {row[0]: "" for row in corrected} | {"u2": "6"}
    assert column(tiny) == expected
    assert tiny.grade().moved == ["u1's work is now u2's, by the roster"]
    assert (column(tiny), nbgrader_totals(tiny.course)) == (expected, {"u2": 6})
    for folder in ("submitted", "autograded", "feedback"):
        assert [path.name for path in (tiny.root / folder).iterdir()] == ["u2"]
    if len(corrected) == 2:
        tiny.grade(moodle_zip(tiny, "d.zip", ("Wei Li_6", "seeded", "Li Wei's")))
        assert column(tiny, QUESTION) == {"u1": "", "u2": "2"}


@pytest.mark.parametrize("named", ["s1", "Ann Sample", "ann@example.org"])
def test_an_emailed_file_follows_a_corrected_id(tiny, named):
    header, row = ["id", "name", "email", "Canvas ID"], ["Ann Sample", "ann@example.org", 1]
    write_rows(tiny.course.roster, [header, ["s1", *row]])
    tiny.grade(canvas_zip(tiny, "d.zip", ("sampleann_1_10", "variance", "Draft")))
    tiny.grade(emailed(tiny, "right", "Finished"), student=named)
    tiny.mark_all(2)
    write_rows(tiny.course.roster, [header, ["s01", *row]])
    assert column(tiny) == {"s01": "6"}


def test_an_emailed_file_stays_with_its_sender_when_accounts_were_swapped(tiny):
    def roster(ann, bo):
        rows = [["id", "name", "Canvas ID"], ["s1", "Ann Sample", ann], ["s2", "Bo Sample", bo]]
        write_rows(tiny.course.roster, rows)

    roster(2, 1)
    uploads = ("sampleann_1_10", "variance", ""), ("samplebo_2_11", "seeded", "")
    tiny.grade(canvas_zip(tiny, "d.zip", *uploads))
    tiny.grade(emailed(tiny, "right", ""), student="Ann Sample")
    roster(1, 2)
    assert column(tiny) == {"s1": "4", "s2": "3"}


def test_a_withdrawn_download_stops_counting_and_stays_in_the_history(tiny):
    tiny.settings(LATENESS)
    tiny.grade(canvas_zip(tiny, "ours.zip", ("ann_1_10", "right", "Ours")))
    tiny.mark_all(2, "Clear.")
    uploads = ("ann_LATE_1_90", "variance", "Last year's"), ("old_7_91", "right", "")
    for _ in range(2):
        tiny.grade(mistaken := canvas_zip(tiny, "mistaken.zip", *uploads))
    assert column(tiny) == {"ann_1": "", "old_7": "4"}

    said = tiny.cli("withdraw", LAB, mistaken)
    assert "Earlier work counts again: ann_1" in said
    assert (column(tiny), nbgrader_totals(tiny.course)) == ({"ann_1": "6"}, {"ann_1": 6})
    assert [path.name for path in (tiny.root / "submitted").iterdir()] == ["ann_1"]
    assert tiny.cli("history", LAB).count("mistaken.zip: 2 uploads, withdrawn") == 2
    story = tiny.cli("history", LAB, "ANN_1")
    for line in ("from ours.zip (download 1) [counts]", "2 “Clear.”", "Download 3 withdrawn"):
        assert line in story
    assert "Version 1 graded: code 4 of 4" in tiny.cli("history", LAB, "old_7")

    tiny.grade(mistaken)
    tiny.cli("withdraw", LAB, 4, "--student", "ann_1")
    assert column(tiny) == {"ann_1": "6", "old_7": "4"}
    with pytest.raises(CourseError, match="has no download 'other"):
        tiny.cli("withdraw", LAB, "other.zip")


def test_a_file_that_the_store_could_not_take_is_set_aside_and_not_deleted(tiny):
    tiny.settings("[limits]\nfile_mb = 1")
    tiny.submit("a")
    tiny.course.submitted("a", LAB).with_name("data.bin").write_bytes(bytes(2 * 2**20))
    tiny.grade(emailed(tiny, "seeded", ""), student="a")
    assert column(tiny) == {"a": "3"}
    assert (tiny.course.backups / "submitted/a" / LAB / "data.bin").stat().st_size == 2 * 2**20
