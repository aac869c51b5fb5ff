"""Canvas's groups, anonymous downloads and feedback."""

import zipfile

import nbformat
import pytest
from records import canvas_zip
from week import LAB, read_rows, write_rows

from autograder.base.entries import Entry
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.platforms import platform_of
from autograder.platforms.interface import Known

GRADEBOOK = [
    ["Student", "ID", "SIS Login ID", "Section", "Lab 12 (55)"],
    ["    Points Possible", "", "", "", "6.00"],
    *([f"Sample, {name}", n, name.lower(), "A", ""] for n, name in enumerate(["Ann", "Bo"], 101)),
    *([f"Sample, {name}", n, name.lower(), "A", ""] for n, name in enumerate(["Cy", "Di"], 103)),
]


def filled(tiny):
    sheet = write_rows(tiny.root / "gradebook.csv", GRADEBOOK)
    said = tiny.cli("export", "--to", "canvas", "--template", sheet, "--output", "out.csv")
    return [row["Lab 12 (55)"] for row in read_rows(tiny.root / "out.csv")][1:], said


def test_partners_are_marked_once_groups_csv_names_them(tiny):
    uploads = ("team_1_101_9001", "right", "A"), ("team_2_103_9002", "seeded", "B")
    tiny.grade(canvas_zip(tiny, "d.zip", *uploads))
    tiny.mark_all(2, "Costs $5 and $6.\n\n<b>x</b> *y*")
    grades, said = filled(tiny)
    assert grades == ["6.00", "", "5.00", ""]
    assert "Partners get no mark until groups.csv" in said

    header = ["name", "canvas_user_id", "user_id", "login_id", "sections", "group_name"]
    rows = [
        [*r[:2], "", r[2], "A", f"team_{n}"] for r, n in zip(GRADEBOOK[2:], "1122", strict=True)
    ]
    write_rows(tiny.root / "groups.csv", [header, *rows])
    tiny.grade()
    assert filled(tiny)[0] == ["6.00", "6.00", "5.00", "5.00"]
    # A later download may put another member's id on the same file.
    tiny.grade(canvas_zip(tiny, "e.zip", ("team_1_102_9001", "right", "A")))
    assert filled(tiny)[0] == ["6.00", "6.00", "5.00", "5.00"]

    tiny.cli("feedback", LAB, "--output", "f.zip")
    content = zipfile.ZipFile(tiny.root / "f.zip").read(f"team2_103_9002_{LAB}_feedback.ipynb")
    nbformat.validate(notebook := nbformat.reads(content.decode(), 4))
    text = "".join(cell.source for cell in notebook.cells)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    assert "5 / 6" in text
    assert "<b>x</b> <em>y</em>" in text
    assert "Costs <span>&#36;</span>5" in text  # money, and no formula
    assert "\n" not in text


def test_marks_given_blind_carry_over_to_the_download_with_names(tiny):
    tiny.grade(canvas_zip(tiny, "a.zip", ("anon_aB3xZ_9001", "right", "A")))
    tiny.mark_all(1)
    with pytest.raises(CourseError, match="graded anonymously, so the download has no ids"):
        filled(tiny)
    tiny.grade(canvas_zip(tiny, "b.zip", ("samplebo_102_9001", "right", "A")))
    assert filled(tiny)[0] == ["", "5.00", "", ""]
    assert list(tiny.exported()) == ["samplebo_102"]


@pytest.mark.parametrize(
    ("starts", "known", "ids"),
    [
        (["team_1_101_9001", "team_2_LATE_103_9002"], Known(), ["101", "103"]),
        (["red_1_101_9001", "blue_1_103_9002", "green_1_105_9003"], Known(), ["101", "103", "105"]),
        (["g_201_7_9001", "g_202_8_9002", "g_203_9_9003"], Known(), ["7", "8", "9"]),
        (["liwei_101_9001_20230001", "liwei_103_9002_20230002"], Known(), ["101", "103"]),
        (["stat_301_101_9001"], Known(groups={"stat301"}), ["101"]),
        (["ann_7_9001_2030"], Known(platform_ids={("canvas", "7")}), ["7"]),
    ],
)
def test_a_number_in_a_group_s_name_or_in_a_file_s_is_no_id(starts, known, ids):
    entries = [Entry((f"{start}_lab.ipynb",), 0, bytes) for start in starts]
    bundles = platform_of(entries).read_download(entries, known, Limits())
    assert [bundle.submitter.platform_id for bundle in bundles] == ids
