"""From each platform's download to its own sheet."""

import io
import zipfile
from datetime import datetime

import pytest
from week import LAB, read_rows, write_rows, write_zip

from autograder.base.entries import Entry
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.platforms import platform_of
from autograder.platforms.interface import Known

POINTS = "Lab 12 Points Grade <Numeric MaxPoints:12 Weight:10>"


def test_brightspace_s_last_attempt_reaches_its_grades(tiny):
    late = f'[late]\npercent_per_day = 50\n[labs.{LAB}]\ndeadline = "2030-02-01 12:00"'
    tiny.settings(f'time_zone = "America/Toronto"\n{late}')
    files = {
        "41-77 - Ann Sample - Jan 30, 2030 912 PM/a.ipynb": tiny.notebook("variance", ""),
        "41-77 - Ann Sample - Feb 1, 2030 1105 AM/b.ipynb": tiny.notebook("seeded", ""),
        "41-77 - Ann Sample - Feb 3, 2030 100 PM/note.pdf": "%PDF",
        "42-77 - Bo Sample - Feb 1, 2030 1205 PM/a.ipynb": tiny.notebook("right", ""),
        "index.html": "<html></html>",
    }
    outcome = tiny.grade(write_zip(tiny.root / "d.zip", files))
    assert (outcome.platform, outcome.refused, len(outcome.results)) == ("brightspace", [], 2)
    rows = [
        ["OrgDefinedId", "Last Name", "First Name", POINTS, "End-of-Line Indicator"],
        *([f"#00{n}", "Sample", name, "", "#"] for n, name in enumerate(["Bo", "Ann", "Cy"])),
    ]
    export = "export", "--to", "brightspace", "--output", "out.csv", "--template"
    tiny.cli(*export, sheet := write_rows(tiny.root / "g.csv", rows))
    marks = {row["OrgDefinedId"]: row[POINTS] for row in read_rows(tiny.root / "out.csv")}
    assert marks == {"#000": "2.00", "#001": "6.00", "#002": ""}
    with pytest.raises(CourseError, match="with Last Name and First Name"):
        tiny.cli(*export, write_rows(sheet, [[row[0], *row[3:]] for row in rows]))


def attempts(name):
    entries = [Entry(tuple(name.split("/")), 0, bytes)]
    return list(platform_of(entries).read_download(entries, Known(), Limits()))


@pytest.mark.parametrize(
    "time",
    ["Jul 30, 2030 1053 PM", "30 July, 2030 1053 PM", "30 July 2030 2253", "2030-07-30 10_53 p.m."],
)
@pytest.mark.parametrize("file", ["/a - b.ipynb", " - a - b.ipynb"])
def test_brightspace_s_dates_in_each_order(time, file):
    [bundle] = attempts(f"41-77 - Ann Sample-Test - {time}{file}")
    assert (bundle.submitter.name, bundle.time) == (
        "Ann Sample-Test",
        datetime(2030, 7, 30, 22, 53),
    )
    assert list(bundle.files) == ["a - b.ipynb"]


def test_a_brightspace_date_with_two_readings_is_refused():
    with pytest.raises(CourseError, match="is unclear"):
        attempts("41-77 - Ann Sample - 01-02-2030 912 PM/a.ipynb")


class InGbk(zipfile.ZipInfo):
    def _encodeFilenameFlags(self):
        return self.filename.encode("gbk"), self.flag_bits


def gbk_zip(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(InGbk(name), data)
    return content.getvalue()


def test_chaoxing_s_zips_of_zips_with_gbk_names(tiny):
    kinds = {"20230001-样本甲": "right", "某学院-统计1班-20230002-样本乙": "seeded"}
    kinds["20230009-样本丙"] = "right"  # a namesake of someone on the list
    files = {f"{n}.zip": gbk_zip({"实验.ipynb": tiny.notebook(k, "")}) for n, k in kinds.items()}
    files["20230009-样本丙.zip"] = gbk_zip({"作业.zip": files["20230009-样本丙.zip"]})
    (download := tiny.root / "作业.zip").write_bytes(gbk_zip(files))
    people = [["20230001", "样本甲"], ["20230002", "样本乙"], ["20230003", "样本丙"]]
    roster = write_rows(tiny.root / "名单.csv", [["学号", "姓名"], *people, ["合计", "3人"]])
    outcome = tiny.grade(download, roster=roster)
    assert [r.student for r in outcome.results] == ["20230001", "20230002", "20230009"]
    assert "实验.ipynb" in tiny.page("20230009")
    assert "no submission: 样本丙 (20230003)\n" in tiny.cli("status")

    marks = [["学号/工号", "学生姓名", "实验十二（满分6）"], *people]
    for sheet, expected in (
        (roster, ["66.67", "50.00", ""]),
        (write_rows(tiny.root / "t.csv", marks), ["4.00", "3.00", None]),
    ):
        tiny.cli("export", "--to", "chaoxing", "--template", sheet, "--output", "out.csv")
        assert [[*row.values()][2] for row in read_rows(tiny.root / "out.csv")][:3] == expected
