"""What is said or held back around publishing: cases, extensions, and repeated uploads."""

import io
import zipfile
from dataclasses import replace

import pytest
from students import Reading, in_days
from week import LAB

from autograder.base.errors import CourseError
from autograder.course.results import CheckResult, Comparison, Evidence, Explanation, Phrase

ANSWERS = ("The story", "987", "The wrong route")


@pytest.fixture
def with_cases(monkeypatch):
    """The written answer is the id that was typed."""
    grade = Reading.grade

    def graded(engine, *given):
        done = grade(engine, *given)
        miss = Evidence(comparisons=[Comparison("rate", 1, 987, 986, 988, None)])
        case = replace(
            done.result.tasks[0],
            checks=[CheckResult("The rate", False, 0, 4, miss)],
            explanation=Explanation("mistake", Phrase(ANSWERS[2])),
            mistake=ANSWERS[2],
            sealed="Read.",
            case=done.result.written[0].text,
            story=[ANSWERS[0]],
        )
        return replace(done, result=replace(done.result, tasks=[case]))

    monkeypatch.setattr(Reading, "grade", graded)


def test_a_case_s_answer_waits_for_whoever_else_may_hand_it_in(school, tiny, with_cases):
    school.settings(f'deadline = "{in_days(-1)}"')
    a, b, c = map(school.student, "abc")
    for student, typed in ((a, "c"), (a, "c@example.edu"), (a, "owl"), (b, "b"), (c, "owl")):
        student.hand_in(school.earning(0, typed))
    school.work_off()
    tiny.cli("extend", LAB, "c", "5")
    tiny.cli("publish", LAB)

    def told(student, *paths):
        return {words in student.reads(path) for path in paths for words in ANSWERS}

    pages = "/marks", "/attempt/1", "/attempt/2", "/attempt/3"
    assert (told(a, *pages), told(b, *pages[:2])) == ({False}, {True})
    assert all("may still hand in" in a.reads(path) for path in pages)
    tiny.cli("extend", LAB, "c", "none")
    assert told(a, *pages) == {True}


def test_an_extension_that_is_already_over_says_so(school, tiny):
    school.settings(f'deadline = "{in_days(-5)}"')
    staff = school.staff()
    for until, over in (("2", True), (in_days(-1), True), ("6", False), ("none", False)):
        assert ("already passed" in tiny.cli("extend", LAB, "a", until)) == over
        reply = staff.post(f"/teach/{LAB}/extend", {"student": "b", "until": until}).json()
        assert ("already passed" in reply.get("notice", "")) == over


def test_links_are_revoked_by_email_or_full_name(school, tiny):
    students = list(map(school.student, "abc"))
    for who in ("A@example.edu", "sample b"):
        assert "revoked: 1" in tiny.cli("invite", "--revoke", who)
    assert [one.status() for one in students] == [401, 401, 200]
    with pytest.raises(CourseError, match="has no link"):
        tiny.cli("invite", "--revoke", "a@example.edu")


def test_the_same_files_get_their_receipt_after_publishing(school, tiny):
    a, first, last = school.student("a"), school.earning(1), school.earning(2)
    assert [a.hand_in(first), a.hand_in(last)] == [1, 2]
    tiny.cli("publish", LAB)
    before = tiny.course.store.index(0)
    assert (a.hand_in(last), a.send(first).status_code) == (2, 409)
    assert tiny.course.store.index(0) == before


@pytest.mark.parametrize("name", ["a.zip", "a.ipynb"])
def test_a_zip_that_was_cut_short_is_told_so_once(school, tiny, name):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("lab.ipynb", tiny.notebook())
    problem = school.student("a").send(content.getvalue()[:200], name).json()["problem"]
    assert problem == f"The upload cannot be used: {name} is not a whole zip file."
