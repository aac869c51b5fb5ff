"""A mark goes to no namesake and to no other assignment, and time that was granted counts."""

import pytest
from records import column, moodle_zip
from week import LAB, read_rows, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.steps.collect.timestamps import stamp_path

LATENESS = 'time_zone = "UTC"\nlate.percent_per_day = 10\nlabs.lab12.deadline = "2030-01-31"\n'


def test_a_namesake_and_a_quiz_keep_their_marks(tiny):
    write_rows(tiny.course.roster, [["id", "name"], [1004, "Di Sample"], [1005, "Bo Sample"]])
    for student in ("1004", "1005"):
        tiny.submit(student, "right", "")
    tiny.grade()
    rows = [
        ["Student", "ID", "SIS User ID", "Section", "Lab 12 Quiz (7)"],
        ["Points Possible", "", "", "", 6],
        ["Sample, Di", 1, 2004, "", 1],
        ["Sample, Bo", 2, 1005, "", 1],
    ]
    export = ["export", "--to", "canvas", "--template", write_rows(tiny.root / "t.csv", rows)]
    with pytest.raises(CourseError, match=r"--column TITLE.*Lab 12 Quiz"):
        tiny.cli(*export)
    said = tiny.cli(*export, "--column", "Lab 12 Quiz", "--output", "out.csv")
    assert [row["Lab 12 Quiz (7)"] for row in read_rows(tiny.root / "out.csv")] == [
        "6",
        "1",
        "4.00",
    ]
    assert "Not in the sheet, so not exported: 1004" in said


def test_extensions_by_the_course_s_ids_and_in_the_worksheet_s_other_wording(tiny):
    tiny.settings(f"{LATENESS}extensions.1003 = 3")
    write_rows(tiny.course.roster, [["id", "email"], [1003, "cy@x.test"]])
    rows = [
        ["Identifier", "Email address", "Status", "Last modified (submission)"],
        [1, "cy@x.test", "", "2030-02-02 10:00"],
        [2, "di@x.test", "已提交 - 延期到：2030年2月5日 23:59", "2030-02-02 10:00"],
        [3, "ed@x.test", "", "2030-02-01 10:00"],
    ]
    uploads = [(f"Sample_{number}", "right", "") for number in (1, 2, 3)]
    tiny.grade(moodle_zip(tiny, "d.zip", *uploads), roster=write_rows(tiny.root / "w.csv", rows))
    assert column(tiny) == {"cy@x.test": "4", "di@x.test": "4", "ed@x.test": "3.4"}


def test_handing_in_as_good_work_late_spends_no_slip_day(tiny):
    tiny.settings(f'{LATENESS}term = {{ attempt = "best", slip_days = 2 }}')
    for day, space in (("01-30", b""), ("02-02", b" ")):
        name = f"Lab_a_attempt_2030-{day}-10-00-00_x.ipynb"
        tiny.grade(write_zip(tiny.root / "d.zip", {name: tiny.notebook("right", "") + space}))
    assert column(tiny, "Days late") == {"a": "0"}
    assert "2030-01-30" in stamp_path(tiny.course, "a", LAB).read_text()
