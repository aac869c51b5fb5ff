"""Uploads to the site: receipts, refusals, deadlines, and one class that also uses downloads."""

import io
import sqlite3
from datetime import UTC, datetime, timedelta

import pytest
from records import canvas_zip, everything_stored, nbgrader_totals
from students import HERE, in_days
from week import LAB, write_zip

from autograder.base.errors import CourseError
from autograder.course.lab_folders import shipped_folders
from autograder.frontends.web import uploads
from autograder.operations.site.handing_in import hand_in


def test_an_upload_is_graded_and_marked_with_nobody_asking(school, tiny):
    a = school.student("a")
    assert a.hand_in(tiny.notebook("variance")) == 1
    assert "Your work is stored" in a.reads("/attempt/1")
    assert "1 still to grade" in tiny.cli("status")
    assert a.hand_in(tiny.notebook("right")) == 2
    school.work_off(reading=False)
    wrong, right = a.reads("/attempt/1"), a.reads("/attempt/2")
    assert ("known mistake" in wrong, "Code 0 / 4" in wrong, "Code 4 / 4" in right) == (True,) * 3
    assert "sigma * rng" not in wrong  # no corrected code
    assert a.http.get(f"{HERE}/attempt/1/file/0").content == tiny.notebook("variance")
    assert "1 graded" in tiny.cli("status")
    assert nbgrader_totals(tiny.course) == {"a": 4}
    assert "4 / 4" in tiny.page("a")
    assert tiny.grade().unchanged == 1  # the very result that `grade` would have stored


def test_bad_uploads_are_refused_and_the_earlier_attempt_stands(school, tiny):
    school.settings(more="[site]\nupload_mb = 1")
    a, good = school.student("a"), tiny.notebook()
    a.hand_in(good)
    before = everything_stored(tiny.course)
    for content, status, words in [
        (good + b" " * 2**21, 413, "over the limit of 1 MB"),
        (good + b" " * (2**20 + 1 - len(good)), 413, "over the limit of 1 MB"),
        (good[:900], 422, "cut short"),
        (b"", 422, "empty"),
        (b"%PDF-1.7", 422, "a PDF"),
        (b"[" * 100_000, 422, "nested too deeply"),
        (
            shipped_folders("lab01_thresholds").notebook.read_bytes(),
            422,
            f"not a notebook of {LAB}",
        ),
        ({"one.ipynb": good, "two.ipynb": tiny.notebook("seeded")}, 422, "keep only one"),
        ({f"{n}.py": b"" for n in range(51)}, 422, "at most 50 files"),
    ]:
        response = a.send(content)
        assert (response.status_code, words in response.json()["problem"]) == (status, True), words
    statuses = [a.send(b"").status_code for _ in range(uploads.UPLOADS_A_MINUTE)]
    assert statuses[-1] == 429
    assert "Wait a minute" in a.send(tiny.notebook("seeded")).json()["problem"]
    assert everything_stored(tiny.course) == before
    assert school.student("b").hand_in(good) == 1


def test_files_are_taken_as_students_send_them(school, tiny):
    school.settings(f'deadline = "{in_days(-0.5)}"', "[late]\npercent_per_day = 50")
    work, packed = school.earning(4, ""), io.BytesIO()
    write_zip(packed, {f"{LAB}/{LAB}.ipynb": work, f"{LAB}/labkit/x.py": ""})
    school.student("a").hand_in({"我的 实验.zip": packed.getvalue()})
    odd = {"timestamp.txt": b"2001-01-01", "../../up.py": b"", "x" * 300: b"", "..": b""}
    school.student("b").hand_in({"C:\\Users\\b\\Lab (1).IPYNB": work, "helpers.py": b"", **odd})
    school.work_off()
    assert school.exported() == {"a": 1, "b": 1, "c": None}
    placed = {path.name for path in tiny.course.submitted("b", LAB).parent.iterdir()}
    assert placed - {"_."} == {f"{LAB}.ipynb", "helpers.py", "up.py", "timestamp.txt"}


def test_a_full_disk_is_told_and_not_acknowledged(school, tiny, monkeypatch):
    a, connect = school.student("a"), sqlite3.connect
    a.hand_in(tiny.notebook())

    def with_no_room(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("pragma max_page_count = 1")  # SQLite then fails as on a full disk
        return database

    with monkeypatch.context() as patched:
        patched.setattr(sqlite3, "connect", with_no_room)
        response = a.send(tiny.notebook("right", "Long. " * 50_000))
    assert (response.status_code, "disk is full" in response.text) == (503, True)
    assert len(school.uploads()) == 1
    assert a.hand_in(tiny.notebook("seeded")) == 2


def test_its_time_is_that_of_its_arrival_and_sending_it_again_changes_nothing(school, tiny):
    school.settings(f'deadline = "{in_days(-3)}"', "[late]\npercent_per_day = 10")
    room, work = school.app.state.site.room, school.earning(4, "")
    lab = room.plan().labs[LAB]
    for name, seconds in (("a", 59.9), ("b", 60)):
        arrived = lab.scheme.deadline + timedelta(seconds=seconds)
        hand_in(room, lab, name, {"lab.ipynb": work}, arrived)
    assert school.student("a").hand_in(work) == 1
    school.work_off()  # three days later
    assert school.exported() == {"a": 4, "b": 3.4, "c": None}
    assert [" late " in school.student(name).reads("/attempt/1") for name in "ab"] == [False, True]

    tiny.cli("extend", LAB, "Sample B", "1")
    assert school.exported()["b"] == 4
    assert " late " not in school.student("b").reads("/attempt/1")
    tiny.cli("extend", LAB, "b@example.edu", "none")
    assert school.exported()["b"] == 3.4
    for until, words in (("1/2/2090", "Give days"), ("2001-01-01", "before the lab's own")):
        with pytest.raises(CourseError, match=words):
            tiny.cli("extend", LAB, "b", until)


def test_each_student_is_shown_the_deadline_that_grading_will_use(school, tiny):
    (tiny.root / "groups.csv").write_text("id,group\na,Pair\nb,Pair\n")
    school.settings('deadline = "2090-01-10 12:00"', '[extensions]\n"Sample A" = 2')
    due = [school.student(name).reads().split("Due ")[1][:16] for name in "abc"]
    assert due == ["2090-01-12 12:00", "2090-01-12 12:00", "2090-01-10 12:00"]
    sent = {"student": "c", "until": "1 March 2090"}
    assert school.staff().post(f"/teach/{LAB}/extend", sent).status_code == 200
    assert "Due 2090-03-01 23:59 UTC. That includes" in school.student("c").reads()

    school.student("a").hand_in(school.earning(1, ""))
    school.student("b").hand_in(school.earning(3, ""))
    school.work_off()
    tiny.cli("publish", LAB, "--early")
    assert school.exported() == {"a": 3, "b": 3, "c": None}
    assert school.student("a").status("/marks") == 404  # their extension has not run out


@pytest.mark.parametrize(("counts", "total"), [("last", 2), ("best", 3)])
def test_the_last_or_the_best_attempt_counts(school, tiny, counts, total):
    school.settings(more=f'[term]\nattempt = "{counts}"')
    a = school.student("a")
    for points in (2, 3, 2):
        a.hand_in(school.earning(points, ""))
        school.work_off()
    tiny.cli("publish", LAB)
    assert school.exported()["a"] == total
    assert f"Total {total} / 6" in a.reads("/marks")
    assert f"return {total}" in tiny.course.autograded("a", LAB).read_text()


def test_one_class_uses_both_the_site_and_downloads(school, tiny):
    a, b, c = map(school.student, "abc")
    for one in (a, c):
        one.hand_in(tiny.notebook("seeded", ""))
    tiny.grade(canvas_zip(tiny, "canvas.zip", ("bsample_22_902", "right", "")))
    stamped = {f"{n}/{LAB}/{LAB}.ipynb": tiny.notebook("right", "") for n in "ac"}
    for name, days in (("a", -1), ("c", 1)):
        stamped[f"{name}/{LAB}/timestamp.txt"] = str(datetime.now(UTC) + timedelta(days))
    tiny.grade(write_zip(tiny.root / "exchange.zip", stamped))
    tiny.cli("publish", LAB)
    assert school.exported() == {"a": 3, "b": 4, "c": 4}  # the later of the two counts
    totals = [one.reads("/marks").split("Total ")[1][:5] for one in (a, b, c)]
    assert totals == ["3 / 6", "4 / 6", "4 / 6"]
    assert "from the site" in tiny.cli("history", LAB, "a")
    tiny.cli("withdraw", LAB, "1")
    assert "withdrawn by staff" in a.reads()


def test_the_download_is_the_release_in_either_language(school, tiny):
    def downloaded():
        response = school.student("a").http.get(f"{HERE}/download/en")
        assert f"{LAB}.ipynb" in response.headers["content-disposition"]
        return response.content

    released = (tiny.root / "release" / LAB / f"{LAB}.ipynb").read_bytes()
    assert downloaded() == released
    assert [school.student("a").status(f"/download/{one}") for one in ("zh", "xx")] == [200, 404]
    tiny.edit(tiny.course.source(LAB), "### BEGIN SOLUTION", "# an edit that is half made")
    assert downloaded() == released
    assert school.student("a").hand_in(tiny.notebook()) == 1
