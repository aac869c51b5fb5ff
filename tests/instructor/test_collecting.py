"""Whose file is whose. Nothing is graded here, so a file's content is just a label."""

from datetime import UTC, datetime

import pytest
from week import LAB, bare_course, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.steps.collect.collect import collect
from autograder.steps.collect.timestamps import stamped as handed_in_at
from autograder.steps.marking.lab_class import changing, read_class


@pytest.fixture
def course(tmp_path):
    return bare_course(tmp_path / "course")


def bring(course, files, roster=None, **options):
    roster = roster and write_rows(course.root / "list.csv", roster)
    path = write_zip(course.root / "d.zip", files)
    with changing(course, LAB) as change:
        return collect(course, change.ledger, path, roster, **options)


def held(course):
    folders = course.root.glob(f"submitted/*/{LAB}")
    return {
        f.parent.name: "+".join(sorted(p.read_text() for p in f.glob("*.[ih]*"))) for f in folders
    }


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {
                "a_1_10_x.ipynb": "old",
                "a_1_12_x-1.ipynb": "new",
                "b_c_LATE_2_11_lab_1_2.ipynb": "b",
            },
            {"a_1": "new", "b_c_2": "b"},
        ),
        ({"a_1_10_x.ipynb": "x", "a_1_12_scratch.ipynb": "y"}, {"a_1": "x+y"}),
        ({"LATE_anon_aB3xZ_5_x.ipynb": "a", "b_2_text.html": "b"}, {"anon_aB3xZ": "a", "b_2": "b"}),
        (
            {
                "A B_1_assignsubmission_file/x.ipynb": "1",
                "A B_2_assignsubmission_file_x.ipynb": "2",
            },
            {"A B_1": "1", "A B_2": "2"},
        ),
        (
            {"A_1_assignsubmission_file/x.ipynb": "1", "A_1_assignsubmission_file/y.csv": "2"},
            {"A_1": "1"},
        ),
        (
            {
                "Lab_12_j_sample_attempt_2030-01-01-10-00-00_x.ipynb": "old",
                "Lab_12_j_sample_attempt_2030-01-02-10-00-00_x.ipynb": "new",
                "Lab_12_k_sample_attempt_2030-01-02-10-00-00_x.ipynb": "k",
            },
            {"j_sample": "new", "k_sample": "k"},
        ),
        (
            {
                "Lab_12_j_sample_attempt_2030-01-02-10-00-00_x.ipynb": "j",
                "Lab_12_j_sample_attempt_2030-01-02-10-00-00.txt": "Name: J Sample (j_sample)\n",
            },
            {"j_sample": "j"},
        ),
        (
            {"a_2030_01_x.ipynb": "a", "b_2030_01_x.ipynb": "b"},
            {"a_2030_01_x": "a", "b_2030_01_x": "b"},
        ),
        (
            {"a:b.ipynb": "1", "a_b.ipynb": "2", "A_B.ipynb": "3"},
            {"A_B": "3", "a_b-2": "2", "a_b-3": "1"},
        ),
        (
            {"class/a/x.ipynb": "a", "class/b/sub/y.ipynb": "b", "__MACOSX/._a": ""},
            {"a": "a", "b": "b"},
        ),
    ],
)
def test_layouts(course, files, expected):
    for _ in range(2):
        assert bring(course, files).strays == {}
        assert held(course) == expected


def test_roster_lists_missing_unmatched_and_ambiguous(course):
    roster = [["id", "First name", "Last name"], ["u1", "同名", "样本"], ["u2", "同名", "样本"]]
    roster += [["u3", "Zoë", "Échantillon"], ["u4", "Absent", "Sample"], ["u5", "Twin", "Sample"]]
    names = [
        "样本同名_1",
        "e\u0301chantillonzoe\u0308_3",
        "stranger_9",
        "sampletwin_5",
        "sampletwin_6",
    ]
    bring(course, {f"{name}_50_x.ipynb": name[-1] for name in names}, roster)
    matches = read_class(course, LAB).matches
    assert (held(course)["u3"], len(held(course))) == ("3", 5)
    assert [person.id for person in matches.missing] == ["u4"]
    assert matches.unmatched == ["stranger_9"]
    assert set(matches.ambiguous) == {"样本同名_1", "sampletwin_5", "sampletwin_6"}


def test_later_downloads_find_the_same_students_and_merge_none(course):
    roster = [["id", "name"], ["u1", "Twin Sample"], ["u2", "Other Sample"]]
    bring(course, {"sampleother_2_10_x.ipynb": "other"})
    bring(course, {"sampletwin_1_11_x.ipynb": "1", "sampleother_2_10_x.ipynb": "other"}, roster)
    bring(course, {"sampletwin_7_12_x.ipynb": "7"})
    bring(course, {"u2.ipynb": "by email"})
    assert held(course) == {"u1": "1", "sampletwin_7": "7", "sampleother_2": "by email"}
    bring(course, {"whatever.ipynb": "again"}, student="u1")
    assert held(course)["u1"] == "again"
    assert read_class(course, LAB).students["u1"].submitter.platform_id == "1"


def test_an_old_download_does_not_replace_a_newer_one(course):
    bring(course, {"a_1_20_x.ipynb": "new"})
    assert bring(course, {"a_1_10_x.ipynb": "old"}).passed_over == ["a_1"]
    assert held(course) == {"a_1": "new"}


def test_stray_and_unsafe_entries_are_listed(course):
    files = {f"s_{n}_10_x.ipynb": "x" for n in range(3)} | {"notes.ipynb": "", "../up.ipynb": ""}
    refused = bring(course, files).strays
    assert "unmatched" in refused["notes.ipynb"]
    assert "outside" in refused["../up.ipynb"]
    assert len(held(course)) == 3


def test_times_come_from_the_platform_and_never_from_the_student(course):
    (course.root / "course.toml").write_text('time_zone = "Asia/Shanghai"')
    bring(course, {"Lab_a_attempt_2030-01-02-08-00-00_x.ipynb": "a"})
    assert handed_in_at(course, "a", LAB) == datetime(2030, 1, 2, tzinfo=UTC)
    folder = "B_2_assignsubmission_file/"
    files = {f"{folder}x.ipynb": "b", f"{folder}timestamp.txt": "2000-01-01 00:00 UTC"}
    bring(course, files)
    assert handed_in_at(course, "B_2", LAB) is None
    header = ["Identifier", "Full name", "Last modified (submission)"]
    bring(course, files, [header, ["Participant 2", "B", "Wednesday, January 2, 2030, 9:00 PM"]])
    assert handed_in_at(course, "B_2", LAB) == datetime(2030, 1, 2, 13, tzinfo=UTC)
    with pytest.raises(CourseError, match="'01/02/2030 21:00' is unclear"):
        bring(course, files, [header, ["Participant 2", "B", "01/02/2030 21:00"]])


@pytest.mark.parametrize(
    ("roster", "said"),
    [
        ([["id", "name"], ["1", "A"], ["1", "B"]], "rows 2 and 3 both have the id 1"),
        ([["id"], ["2.02E+11"]], "row 2: a spreadsheet has rounded an id"),
        ([["colour"], ["red"]], "no header row with an id, name or email"),
    ],
)
def test_a_bad_roster_is_named_before_anything_is_collected(course, roster, said):
    with pytest.raises(CourseError, match=said):
        bring(course, {"a.ipynb": "a"}, roster)
    assert held(course) == {}
