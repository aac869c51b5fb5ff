"""Marking sheets, platform sheets and course.toml, when things go wrong."""

import re
import shutil
import subprocess
import sys

import pytest
from courses import CHECKOUT, LAB1, submit
from week import LAB, QUESTION, TASK, fill_in, read_rows, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.scheme import scheme_for


def sheet_of(tiny, *students):
    for student in students:
        tiny.submit(student, "right", f"=1+1 by {student}")
    tiny.grade()
    tiny.cli("sheet", LAB)
    return tiny.root / f"exports/{LAB}-{QUESTION}.csv"


def written_marks(tiny):
    return [row[QUESTION] for row in tiny.exported().values()]


def test_text_stays_text_in_every_sheet(tiny):
    sheet = sheet_of(tiny, "=cmd")
    assert read_rows(sheet)[-1]["Answer"] == "'=1+1 by =cmd"
    assert list(tiny.exported()) == ["'=cmd"]


def test_one_bad_row_stores_nothing(tiny):
    sheet = sheet_of(tiny, "a", "b")
    for bad, said in (("3", "3 is more than 2"), ("-1", "not a number"), ("nan", "not a number")):
        fill_in(sheet, lambda answer, bad=bad: bad if answer.endswith("a") else 1)
        with pytest.raises(CourseError, match=rf"row \d: .*{said}"):
            tiny.cli("import", LAB, sheet)
        assert written_marks(tiny) == ["", ""]
    with pytest.raises(CourseError, match="may hold someone's marks"):
        tiny.cli("sheet", LAB)


def test_a_sheet_that_events_overtook_loses_no_mark(tiny):
    sheet = sheet_of(tiny, "a", "b", "c")
    fill_in(sheet, 1)
    tiny.submit("a", "right", "A new answer")
    tiny.grade()
    tiny.cli("override", LAB, "b", QUESTION, 2, "--reason", "On appeal.")
    said = tiny.cli("import", LAB, sheet, code=1)
    assert "(a): resubmitted" in said
    assert "(b): marked since" in said
    assert written_marks(tiny) == ["", "2", "1"]
    tiny.cli("import", LAB, sheet, "--overwrite", code=1)
    assert written_marks(tiny) == ["", "1", "1"]
    fill_in(second := shutil.copy(sheet, tiny.root / "second.csv"), 0)
    with pytest.raises(CourseError, match="mark one answer differently"):
        tiny.cli("import", LAB, sheet, second)


def test_platform_sheets_that_do_not_fit(tiny):
    files = {f"A_{n}_assignsubmission_file/x.ipynb": tiny.notebook("right", "") for n in (1, 2)}
    tiny.grade(write_zip(tiny.root / "d.zip", files))

    def export(to, rows, *options):
        path = write_rows(tiny.root / "t.csv", rows)
        return tiny.cli("export", "--to", to, "--template", path, "--output", path, *options)

    with pytest.raises(CourseError, match="another course or assignment"):
        export("moodle", [["Identifier", "Full name", "Grade"], ["Participant 9", "A", ""]])
    with pytest.raises(CourseError, match=r"no column .* 'Essay \(3\)'"):
        export("canvas", [["Student", "ID", "Section", "Essay (3)"]])
    rows = [["Identifier", "Grade", "Grade can be changed"], ["Participant 1", "1", "No"]]
    said = export("moodle", rows)
    assert "left so: A_1" in said
    assert "Not in the sheet, so not exported: A_2" in said
    assert read_rows(tiny.root / "t.csv")[0]["Grade"] == "1"


def test_bad_overrides_are_refused(tiny):
    tiny.submit("a")
    submit(tiny.course, "b", b"", LAB)
    tiny.grade()
    for arguments, said in [
        (("a", TASK, 5), "from 0 to 4"),
        (("z", TASK, 1), "No submission"),
        (("a", "other", 1), "must name one of"),
        (("b", TASK, 1), "no marks to override: .*empty"),
    ]:
        with pytest.raises(CourseError, match=said):
            tiny.cli("override", LAB, *arguments, "--reason", "Asked.")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('timezone = "UTC"', "unknown key timezone. Did you mean time_zone?"),
        ('time_zone = "Paris"', "time_zone must be a name"),
        ("[late]\npercent_a_day = 1", "unknown key late.percent_a_day"),
        ("[late]\nmax_percent = -1", "late.max_percent must be a number"),
        ("[labs.lab01]\ndeadlin = 1", "unknown key labs.lab01.deadlin"),
        ('[labs.lab01]\ndeadline = "2030-01-01"', "needs a time_zone"),
        ('time_zone = "UTC"\n[labs.lab01]\ndeadline = "1/2/2030"', "deadline must be like"),
        ("[labs.lob01]", "'lob01' matches no lab"),
        ('[labs.lab01]\ndrop = ["simulated_s"]', "unknown name simulated_s in labs.lab01.drop"),
        ('[labs.lab01]\ncompletion = ["simulated_se"]', "unknown name simulated_se"),
    ],
)
def test_a_slip_in_course_toml_is_named(bench, tmp_path, text, said):
    (tmp_path / "source").symlink_to(bench.course.root / "source")
    Course(tmp_path).store.create()
    (tmp_path / "course.toml").write_text(text)
    with pytest.raises(CourseError, match=re.escape(said)):
        scheme_for(Course(tmp_path), bench.lab(LAB1).outline)


def test_the_examples_in_course_toml_work(bench, tmp_path):
    (tmp_path / "source").symlink_to(bench.course.root / "source")
    Course(tmp_path).store.create()
    text = (CHECKOUT.root / "course.toml").read_text()
    (tmp_path / "course.toml").write_text(re.sub(r'(?m)^# (?=\[|[\w"-]+ = )', "", text))
    scheme = scheme_for(Course(tmp_path), bench.lab(LAB1).outline)
    assert scheme.deadline.isoformat() == "2030-01-31T23:59:00+01:00"
    assert [item.worth for item in scheme.items if item.written] == [4, 0, 2]


def test_help_imports_nothing_heavy():
    code = "import sys, autograder.frontends.cli.commands\n"
    code += "print({'numpy', 'nbgrader'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
