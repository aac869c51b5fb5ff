"""Moodle's teams, extensions and drafts, in files shaped as Moodle shapes them."""

import zipfile

import pytest
from records import column, moodle_zip
from week import LAB, read_rows, write_rows

from autograder.base.errors import CourseError

LATENESS = f"""time_zone = "Europe/London"
[late]
percent_per_day = 10
[labs.{LAB}]
deadline = "2030-01-31 23:59"
"""
HEADER = ["Identifier", "Full name", "Email address", "Status", "Group", "Due date", "Grade"]
HEADER += ["Maximum grade", "Last modified (submission)"]
ON_TIME, LATE = "Thursday, 31 January 2030, 9:00 PM", "Sunday, 3 February 2030, 9:00 PM"
DUE, LATER = "Thursday, 31 January 2030, 11:59 PM", "Tuesday, 5 February 2030, 11:59 PM"
NAMES = ["Ann Sample", "Bo Sample", "Cy Sample", "Di Sample"]


def row(number, name, group="", status="Submitted for grading", due=DUE, time=ON_TIME):
    email = f"{name.split()[0].lower()}@x.test"
    return [f"Participant {number}", name, email, status, group, due, "", "60.00", time]


def filled(tiny, sheet):
    said = tiny.cli("export", "--to", "moodle", "--template", sheet, "--output", "out.csv")
    return [one["Grade"] for one in read_rows(tiny.root / "out.csv")], said


def team_sheet(tiny, groups, first=12, **more):
    pairs = enumerate(zip(NAMES, groups, strict=True), first)
    rows = [row(n, name, f"Team {group}", **more) for n, (name, group) in pairs]
    return write_rows(tiny.root / "teams.csv", [HEADER, *rows])


def test_teams_whose_numbers_are_also_students_numbers(tiny):
    tiny.settings(LATENESS)
    tiny.grade(moodle_zip(tiny, "d.zip", ("Team A_12", "right", "A"), ("Team B_13", "seeded", "B")))
    tiny.mark_all(lambda text: 2 if text == "A" else 1)
    for first in (12, 912):
        grades, said = filled(tiny, team_sheet(tiny, "BAAB", first))
        assert grades == ["40.00", "60.00", "60.00", "40.00"]
        assert "--roster teams.csv" in said
        assert "download the worksheet afresh" in said
    assert filled(tiny, team_sheet(tiny, "BAAB", time=LATE))[0][:2] == ["22.00", "42.00"]

    rows = [row(n, name) for n, name in enumerate(NAMES, 12)]
    no_groups = write_rows(tiny.root / "bare.csv", [HEADER, *rows])
    for use in (lambda: filled(tiny, no_groups), lambda: tiny.grade(roster=no_groups)):
        with pytest.raises(CourseError, match="12 is Team A in the download, and Ann Sample"):
            use()

    assert len(tiny.grade(roster=team_sheet(tiny, "BAAB")).results) == 2
    assert list(column(tiny).items()) == [
        *[("bo@x.test", "6"), ("cy@x.test", "6"), ("ann@x.test", "4"), ("di@x.test", "4")]
    ]
    tiny.cli("feedback", LAB, "--output", "f.zip")
    names = zipfile.ZipFile(tiny.root / "f.zip").namelist()
    assert f"Team A_12_assignsubmission_file/{LAB}_feedback.html" in names
    assert f"di@x.test/{LAB}_feedback.html" in names

    # Team A has no members here, and its number is Ann's.
    grades, said = filled(tiny, team_sheet(tiny, "CBBC"))
    assert grades == ["", "40.00", "40.00", ""]
    assert "Team A has no members" in said


@pytest.mark.parametrize("chinese", [False, True])
def test_extensions_own_due_dates_and_drafts(tiny, chinese):
    tiny.settings(LATENESS)
    header, due, later, late = HEADER, DUE, LATER, LATE
    extended, draft = f"Submitted - Extension granted until: {LATER} - Graded", "Draft (not sent)"
    if chinese:
        header = ["识别码", "全名", "Email地址", "状态", "群组", "截止时间", "成绩", "最高成绩"]
        header += ["最后修改（学生）"]
        due, later = "2030年01月31日 星期四 23:59", "2030年2月5日 星期二 下午11:59"
        late, extended, draft = "2030年2月3日 21:00", f"宽限提交日期到：{later}", "草稿（未提交）"
    rows = [
        row(1, NAMES[0], status=extended, due=due, time=late),
        row(2, NAMES[1], due=later, time=late),
        row(3, NAMES[2], status=draft, due="Monday, 28 January 2030, 9:00 AM"),
        row(4, NAMES[3], due=due, time=late),
    ]
    sheet = write_rows(tiny.root / "w.csv", [header, *rows])
    uploads = [(f"{name}_{n}", "right", "") for n, name in enumerate(NAMES, 1)]
    tiny.grade(moodle_zip(tiny, "d.zip", *uploads), roster=sheet if chinese else None)
    said = tiny.cli("export", "--to", "moodle", "--template", sheet, "--output", "out.csv")
    grades = [one[header[6]] for one in read_rows(tiny.root / "out.csv")]
    assert grades == ["40.00", "40.00", "40.00", "22.00"]
    assert "never submitted, and marked all the same: cy" in said.lower()
