"""What spares commands from going through every file of a class, and shows their progress."""

import io
import os
import shutil
import sys
from datetime import datetime

import pytest
from terms import blackboard
from week import TASK

from autograder.base.progress import tracked
from autograder.course import verified
from autograder.course.folder import Course
from autograder.frontends.cli import bars
from autograder.steps.collect import submitted
from autograder.steps.report import returning

SETTINGS = """
[late]
percent_per_day = 10
[labs.lab00]
deadline = "2020-01-10 12:00"
[labs.lab01]
deadline = "2020-01-20 12:00"
[term]
slip_days = 1
"""


@pytest.fixture
def course(term, monkeypatch):
    """Ann is on time for the first lab, and spends her slip day on the second."""
    monkeypatch.setattr(verified, "TICK_NS", 0)
    course = term(2, SETTINGS)
    for lab, (anns, bos) in enumerate([(9, 9), (21, 19)]):
        days = {"ann": anns, "bo": bos}
        course.grade(lab, {blackboard(who, datetime(2020, 1, day)): 3 for who, day in days.items()})
    course.cli("status")
    return course


def calls_of(monkeypatch, module, name):
    calls, original = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: calls.append(given) or original(*given))
    return calls


def rewrite_unseen(path, old, new):
    """In place, with the same size and time of writing."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size


def test_an_override_reads_no_notebook_and_writes_one_page(course, monkeypatch):
    read = calls_of(monkeypatch, submitted, "handed_in")
    written = calls_of(monkeypatch, returning, "page_of")
    course.cli("override", "lab01", "bo", TASK, 1, "--reason", "Seen again")
    assert not read
    assert [standing.student for _, standing in written] == ["bo"]
    assert "Seen again" in course.page(1, "bo")


def test_a_file_is_read_again_while_a_change_could_leave_its_stamp_as_it_is(course, monkeypatch):
    monkeypatch.setattr(verified, "TICK_NS", 3600 * 10**9)
    shutil.rmtree(course.root / ".bayeslab/verified")
    course.cli("status")
    read = calls_of(monkeypatch, submitted, "handed_in")
    course.cli("status")
    assert len(read) == 4


def test_any_change_in_submitted_is_still_noticed(course):
    anns, bos = (Course(course.root).submitted(who, course.labs[0]) for who in ("ann", "bo"))
    rewrite_unseen(anns, b"return 3", b"return 4")
    assert "(changed since it was graded): ann" in course.cli("status", "lab00")
    (bos.parent / "data").mkdir()
    (bos.parent / "data/own.csv").write_text("1")
    course.grade(0)
    assert "To grade" not in course.cli("status", "lab00")
    rewrite_unseen(bos.parent / "data/own.csv", b"1", b"2")
    assert "(changed since it was graded): bo" in course.cli("status", "lab00")


def late_for_the_first_lab(course):
    stamp = Course(course.root).submitted("ann", course.labs[0]).with_name("timestamp.txt")
    rewrite_unseen(stamp, b"01-09", b"01-11")


CHANGES = {
    "slip day spent elsewhere": late_for_the_first_lab,
    "no slip days": lambda course: course.settings(SETTINGS.replace("days = 1", "days = 0")),
    "other points": lambda course: course.settings(
        SETTINGS.replace("[term]", f"points = {{ {TASK} = 8 }}\n[term]")
    ),
    "an extension": lambda course: course.cli("extend", "lab01", "ann", 3),
    "a page edited": lambda course: rewrite_unseen(
        Course(course.root).feedback("ann", course.labs[1]), b"Slip days", b"Late days"
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_pages_are_as_if_all_were_written_afresh(course, change):
    before = course.page(1, "ann")
    CHANGES[change](course)
    course.cli("feedback", "lab01")
    kept = {who: course.page(1, who) for who in ("ann", "bo")}
    assert (kept["ann"] == before) == (change == "a page edited")
    shutil.rmtree(course.root / "feedback")
    for note in (course.root / ".bayeslab/verified").rglob("*.json"):
        note.write_text("{")
    course.cli("feedback", "lab01")
    assert kept == {who: course.page(1, who) for who in kept}


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_bar_is_for_the_terminal_and_leaves_redirected_output_alone(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(bars, "PATIENCE", 0)
    monkeypatch.setattr(sys, "stdout", io.StringIO())
    monkeypatch.setattr(sys, "stderr", Terminal())
    with bars.progress_bars():
        for letter in tracked("ab", "Outer"):
            print(*tracked([letter, letter], "Inner"))
    assert sys.stdout.getvalue() == "a a\nb b\n"
    assert "Outer" in sys.stderr.getvalue()
    assert "Inner" not in sys.stderr.getvalue()
