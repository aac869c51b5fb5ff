"""groups.csv: one grading and one marking for a group, and corrections that lose nothing."""

import pytest
from records import canvas_zip, column, emailed, nbgrader_totals
from week import LAB, QUESTION, TASK, read_rows, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.platforms.groups import read_groups


def set_groups(tiny, **groups):
    rows = [[who, name] for name, members in groups.items() for who in members.split()]
    write_rows(tiny.root / "groups.csv", [["id", "group"], *rows])


def folder(tiny, **uploads):
    files = {f"{who}/x.ipynb": tiny.notebook(kind, who) for who, kind in uploads.items()}
    return write_zip(tiny.root / "d.zip", files)


@pytest.mark.parametrize("with_roster", [False, True])
def test_marks_follow_the_work_when_membership_is_corrected(tiny, with_roster):
    if with_roster:
        write_rows(tiny.root / "roster.csv", [["id"], ["ann"], ["bo"], ["cy"], ["di"], ["ed"]])
    set_groups(tiny, Red="ann bo", Blue="cy di")
    assert len(tiny.grade(folder(tiny, ann="right", cy="variance", ed="seeded")).results) == 3
    tiny.mark_all(lambda text: {"ann": 2, "cy": 1, "ed": 0}[text], "Seen.")
    assert len([row for row in read_rows(tiny.root / "sheet.csv") if row["Out of"]]) == 3
    tiny.cli("override", LAB, "di", TASK, 1, "--reason", "On Blue's appeal.")
    assert column(tiny) == {"ann": "6", "bo": "6", "cy": "2", "di": "2", "ed": "3"}
    assert nbgrader_totals(tiny.course) == {"Red": 6, "Blue": 2, "ed": 3}
    assert "appeal" in tiny.page("di")

    set_groups(tiny, Red="ann", Green="cy bo")
    assert "groups.csv is not as it was" in tiny.cli("status")
    assert column(tiny)["di"] == "2"
    assert "bo: Red → Green" in tiny.grade().moved
    totals = {who: total for who, total in column(tiny).items() if total}
    assert totals == {"ann": "6", "bo": "2", "cy": "2", "ed": "3"}
    assert "appeal" in tiny.page("bo")
    assert not tiny.course.feedback("di", LAB).exists()

    set_groups(tiny, Red="ann ed")
    assert "different work" in dict(tiny.grade().refused)["Red"]
    (tiny.root / "groups.csv").unlink()
    tiny.grade()
    assert {w: t for w, t in column(tiny).items() if t} == {"ann": "6", "cy": "2", "ed": "3"}


def test_the_latest_work_counts_and_a_late_copy_of_it_costs_nothing(tiny):
    tiny.settings("[late]\npercent_per_day = 50\ncanvas_days = 1")
    write_rows(tiny.root / "groups.csv", [["group", "members"], ["Red", "ann; bo; cy"]])
    uploads = (
        ("ann_1_10", "variance", ""),
        ("bo_2_11", "seeded", ""),
        ("cy_LATE_3_12", "seeded", ""),
    )
    tiny.grade(canvas_zip(tiny, "d.zip", *uploads))
    assert column(tiny) == {"ann": "3", "bo": "3", "cy": "3"}
    tiny.cli("withdraw", LAB, "d.zip", "--student", "bo")
    tiny.grade()
    assert column(tiny, "Days late") == {"ann": "1", "bo": "1", "cy": "1"}
    tiny.grade(emailed(tiny, "right", ""), student="bo")
    assert set(column(tiny).values()) == {"4"}


def test_a_group_keeps_its_marks_when_the_member_whose_copy_was_marked_goes(tiny):
    set_groups(tiny, Red="ann bo cy di")
    files = {f"{who}/x.ipynb": tiny.notebook("variance") for who in ("ann", "bo", "cy")}
    tiny.grade(write_zip(tiny.root / "d.zip", files))
    tiny.mark_all(2)
    tiny.cli("override", LAB, "di", TASK, 3, "--reason", "On appeal.")
    set_groups(tiny, Red="bo cy di")
    tiny.grade()
    assert column(tiny) == {"bo": "5", "cy": "5", "di": "5", "ann": "5"}
    tiny.cli("override", LAB, "di", TASK, 4, "--reason", "On a second appeal.")
    tiny.cli("withdraw", LAB, "d.zip", "--student", "bo")
    tiny.grade()
    assert column(tiny) == {"bo": "6", "cy": "6", "di": "6", "ann": "5"}


def test_one_member_s_extension_is_the_group_s(tiny):
    late = "[late]\npercent_per_day = 50\ncanvas_days = 1"
    tiny.settings(f"{late}\n[labs.{LAB}]\ncompletion = ['{QUESTION}']\nextensions = {{bo = 1}}")
    set_groups(tiny, Red="ann bo", Blue="cy di")
    tiny.grade(canvas_zip(tiny, "d.zip", ("red_LATE_1_10", "right"), ("blue_LATE_3_11", "right")))
    assert column(tiny) == {"ann": "6", "bo": "6", "cy": "3", "di": "3"}


def test_a_lab_done_alone_is_not_taken_for_group_work(tiny):
    set_groups(tiny, Red="ann bo", Blue="cy di")
    with pytest.raises(CourseError, match="may not be group work"):
        tiny.grade(folder(tiny, ann="right", bo="right", cy="right", di="right"))


@pytest.mark.parametrize(
    "rows",
    [
        [["Student ID", "Team"], ["a", "1"], ["b", "1"], ["c", "2"], [], ["Total", "3"]],
        [["学号", "姓名", "小组"], ["a", "甲", "1"], ["b", "乙", "1"], ["c", "丙", "2"]],
        [["Group", "Member 1", "Member 2"], ["1", "a", "b"], ["2", "c"]],
        [["组号", "成员"], ["1", "a、b"], ["2", "c"]],
        [
            *[["id", "group", "lab"], ["a", "9", ""], ["z", "9", ""], ["a", "8", "lab02"]],
            *[["a", "1", "Lab 1"], ["b", "1", "lab01 lab02"], ["c", "2", "1"]],
        ],
    ],
)
def test_the_layouts_of_groups_csv(tmp_path, rows):
    people, _ = read_groups(write_rows(tmp_path / "g.csv", rows), "lab01_x", ["lab01_x", "lab02_y"])
    assert [(person.id, person.group) for person in people] == [("a", "1"), ("b", "1"), ("c", "2")]


def test_nobody_is_in_two_groups(tmp_path):
    path = write_rows(tmp_path / "g.csv", [["id", "group"], ["a", "1"], ["A", "2"]])
    with pytest.raises(CourseError, match="rows 2 and 3 put A in two groups"):
        read_groups(path, "lab01_x", ["lab01_x"])


def test_a_word_for_no_group_makes_no_group(tmp_path):
    rows = [["id", "group"], *enumerate(["n/a", "N/A", "-", "NaN", "无", "1.0", "\uff11"])]
    people, _ = read_groups(write_rows(tmp_path / "g.csv", rows), "lab01_x", ["lab01_x"])
    assert [person.group for person in people] == ["", "", "", "", "", "1", "1"]
    with pytest.raises(CourseError, match="row 2 has the error #REF!"):
        read_groups(write_rows(tmp_path / "g.csv", [rows[0], ["a", "#REF!"]]), "lab01_x", [])
