"""Sheets as instructors keep them: in Excel, with titles, totals and formatting."""

from datetime import datetime

import openpyxl
import pytest
from openpyxl.styles import Font
from records import canvas_zip, column
from week import LAB, QUESTION, write_rows

from autograder.base.errors import CourseError
from autograder.platforms.groups import read_groups
from autograder.platforms.roster import read_roster
from autograder.steps.collect.matching import RosterIndex


def workbook(path, rows, change=lambda tab: None):
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active["A1"] = "Kept by the office"
    tab = book.create_sheet("Class")
    for row in rows:
        tab.append(row)
    change(tab)
    book.save(path)
    return path


def test_cells_are_read_as_they_are_shown(tmp_path):
    def dress(tab):
        tab["A4"].number_format = "00000"
        tab["Z1048576"].font = Font(bold=True)
        tab.merge_cells("C4:C5")

    rows = [["统计学名单"], [], ["学号", "姓名", "小组"], [42, "甲", 1], [20230002.0, "乙"]]
    path = workbook(tmp_path / "r.xlsx", [*rows, ["合计", "=COUNTA(B4:B5)"]], dress)
    people, _ = read_groups(path, "lab01", ["lab01"])
    assert [(p.id, p.group) for p in people] == [("00042", "1"), ("20230002", "1")]
    times = [["Identifier", "Last modified (submission)"], [1, datetime(2030, 2, 1)]]
    assert read_roster(workbook(path, times))[0].submitted == "2030-02-01 00:00:00"


def test_workbooks_that_cannot_be_read_for_sure(tmp_path):
    path = tmp_path / "r.xlsx"
    with pytest.raises(CourseError, match="row 2: a spreadsheet has rounded an id"):
        read_roster(workbook(path, [["id"], [202300010002000300]]))
    with pytest.raises(CourseError, match="several tabs that fit: Class, Class Copy"):
        read_roster(workbook(path, [["id"], ["a"]], lambda tab: tab.parent.copy_worksheet(tab)))
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(CourseError, match="is damaged"):
        read_roster(path)


@pytest.mark.parametrize(
    "last",
    [
        ["Total"],
        ["TOTAL:", 2],
        ["", "Average", 3.5],
        ["Total: 2 students"],
        ["共2人"],
        ["Total (out of 9)", "", 7],
        ["-", "-"],
    ],
)
def test_a_row_that_sums_up_is_no_student(tmp_path, last):
    rows = [["id", "name", "quiz"], ["sum", "Sum Sample", 3], [20230001, "Mean", 4], last]
    assert [p.id for p in read_roster(write_rows(tmp_path / "r.csv", rows))] == ["sum", "20230001"]


@pytest.mark.parametrize(
    "written",
    [
        "20230001.0",
        "20,230,001",
        "20\xa0230\xa0001",
        "20.230.001",
        "'20230001",
        '="20230001"',
        "\uff120230001",
    ],
)
def test_an_id_that_a_spreadsheet_took_for_a_number(tmp_path, written):
    roster = read_roster(write_rows(tmp_path / "r.csv", [["学号"], [written], ["20230002"]]))
    assert RosterIndex(roster).with_id("20230001") is roster[0]


def test_marking_and_exporting_in_excel(tiny):
    tiny.grade(canvas_zip(tiny, "d.zip", ("ann_1_10", "right", "=1+1"), ("bo_2_11", "seeded", "B")))
    tiny.cli("sheet", LAB, QUESTION, "--output", path := tiny.root / "q.xlsx")
    book = openpyxl.load_workbook(path)
    answers = {row[1].value: row for row in book.active.iter_rows(min_row=4)}
    assert answers["=1+1"][1].data_type == "s"
    answers["=1+1"][2].value, answers["B"][2].value = 1.5, "=0+1"
    book.active.append(["Total", None, 2.5])
    book.save(path)
    with pytest.raises(CourseError, match=r"the mark '=0\+1' is not a number"):
        tiny.cli("import", LAB, path)
    answers["B"][2].value = 1
    book.save(path)
    tiny.cli("import", LAB, path)
    assert column(tiny) == {"ann_1": "5.5", "bo_2": "4"}

    def dress(tab):
        tab["D3"].font = Font(bold=True)
        tab.column_dimensions["A"].width = 33

    rows = [
        ["Student", "ID", "Section", "Lab 12 (5)", "Sum"],
        ["Points Possible", None, None, 6, None],
        ["Sample, Ann", 1, "007", None, "=D3*2"],
        ["Sample, Bo", 2, "007", "EX", "=D4*2"],
        ["Total", None, None, "=SUM(D3:D4)", None],
    ]
    said = tiny.cli("export", "--to", "canvas", "--template", workbook(path, rows, dress))
    assert "no submission" not in said
    book = openpyxl.load_workbook(tiny.course.export(f"{LAB}-canvas.xlsx"))
    rows[2][3] = 5.5
    assert list(map(list, book["Class"].values)) == rows
    assert book["Class"]["D3"].font.bold
    assert book["Class"].column_dimensions["A"].width == 33
    assert book["Notes"]["A1"].value == "Kept by the office"
