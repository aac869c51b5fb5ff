"""When labs open, when feedback and marks are shown, and appeals."""

from datetime import UTC, datetime, timedelta

import pytest
from courses import new_course
from students import HERE, in_days, text_of
from week import LAB, QUESTION, TASK

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.operations.own_labs import new_lab
from autograder.operations.site.classroom import Classroom
from autograder.operations.site.teaching import publish
from autograder.operations.site.timetable import opening


def test_settings_take_effect_at_once_and_a_slip_in_them_stops_nothing(school, tiny):
    a = school.student("a")
    for opens, status in (("", 404), (f'"{in_days(1)}"', 404), ("false", 404), ("2001-01-01", 200)):
        school.settings(opens=opens)
        assert [a.status(), a.status("/download/en")] == [status] * 2
        assert (HERE in a.http.get("/").text) == (status == 200)
        assert a.send(tiny.notebook()).status_code == status
    school.settings("deadlin = 3")
    assert a.hand_in(tiny.notebook("seeded")) == 2
    assert "unknown key" in school.staff().http.get(f"/teach/{LAB}").text


def test_with_no_opening_time_a_shipped_lab_waits_for_those_before_it(tmp_path):
    root = new_course(tmp_path / "course", ["lab00", "lab01", "lab02"]).root

    def openings(text=""):
        (root / "course.toml").write_text(f'time_zone = "UTC"\n{text}')
        return [opening(Course(root), name).time for name in Course(root).lab_names()]

    assert openings() == [False] * 3
    for name in Course(root).lab_names():
        (root / "release" / name).mkdir(parents=True)
    assert openings() == [True, False, False]
    after = datetime(2090, 1, 2, tzinfo=UTC)
    assert openings('[labs.lab00]\ndeadline = "2090-01-01"') == [True, after, False]
    publish(Course(root), "lab00_prediction", True, early=True)
    assert openings() == [True, True, False]


def test_feedback_is_rationed_or_waits_and_handing_in_goes_on(school, tiny):
    school.settings(more="[site]\nfeedback_per_day = 2")
    a = school.student("a")
    assert [a.hand_in(school.earning(points, "")) for points in (1, 2, 3, 3)] == [1, 2, 3, 3]
    school.work_off()
    assert ["Code" in a.reads(f"/attempt/{n}") for n in (1, 2, 3)] == [True, True, False]
    assert "left today: 0. You can still hand in" in a.reads()
    assert school.exported()["a"] == 3

    for days, shown in ((1, False), (-1, True)):
        school.settings(f'feedback_waits = true\ndeadline = "{in_days(days)}"')
        assert ["Code 3" in a.reads("/attempt/3"), "tasks pass" in a.reads()] == [shown] * 2
    tiny.cli("extend", LAB, "a", "5")
    assert "Feedback waits for the deadline" in a.reads("/attempt/3")


def test_a_missing_package_is_told_even_while_feedback_waits(school, tiny):
    school.settings("feedback_waits = true")
    a = school.student("a")
    a.hand_in(school.earning("__import__('absent_package').draw(mu)"))
    school.work_off(reading=False)
    assert "absent_package" in a.reads("/attempt/1")
    assert "Code" not in a.reads("/attempt/1")


def test_publishing_shows_the_exported_total_and_an_appeal_goes_round(school, tiny):
    school.settings(f'deadline = "{in_days(1)}"\npoints = {{ {QUESTION} = 4 }}')
    a, b, marker, instructor = *map(school.student, "ab"), school.staff("marker"), school.staff()
    a.hand_in(school.earning(3))
    school.work_off()
    marker.save(marker.show(), mark="1", comment="Half of $x$ is there")
    assert "Handed in 1 / 3" in text_of(instructor.http.get(f"/teach/{LAB}").text)
    asking = {"item": QUESTION, "reason": "<b>Both</b> are there"}
    assert [a.status("/marks"), a.post(f"{HERE}/appeal", asking).status_code] == [404, 404]

    with pytest.raises(CourseError, match="--early"):
        tiny.cli("publish", LAB)
    assert instructor.post(f"/teach/{LAB}/publish", {}).status_code == 422
    assert instructor.post(f"/teach/{LAB}/publish", {"early": "on"}).status_code == 200
    assert school.exported()["a"] == 5
    assert all(words in a.reads("/marks") for words in ("Total 5 / 8", "Half of"))
    assert "No work of yours" in b.reads("/marks")
    assert [one.send(school.earning(4)).status_code for one in (a, b)] == [409, 409]

    tries = [(b, asking), (a, asking | {"reason": " "}), (a, asking), (a, asking)]
    tries += [(a, asking | {"item": TASK})]
    statuses = [one.post(f"{HERE}/appeal", sent).status_code for one, sent in tries]
    assert statuses == [422, 422, 200, 200, 409]
    assert "Without a reply: 1" in marker.page()
    assert "Appeals with no reply: a why_wider" in tiny.cli("status")
    screen = marker.show(key=school.app.state.site.desk(LAB).key("a"))
    assert "&lt;b&gt;Both" in screen["html"]
    marker.save(screen, mark="2")
    address = marker.page("/appeals").split('data-post="')[1].split('"')[0]
    assert marker.post(address, {"text": "So they are."}).status_code == 200
    assert school.exported()["a"] == 7
    assert all(words in a.reads("/marks") for words in ("Total 7 / 8", "So they are."))
    assert "So they are." in tiny.cli("history", LAB, "a")

    tiny.cli("extend", LAB, "b", "2")
    assert [b.status("/marks"), b.hand_in(school.earning(4))] == [404, 1]
    tiny.cli("publish", LAB, "--undo")
    assert a.status("/marks") == 404


def test_a_date_that_would_show_answers_holds_back_that_notebook_alone(school, tiny):
    new_lab(tiny.course, "lab11_first")
    shows = tiny.course.own_tests(LAB) / "shows.txt"
    shows.write_text("lab11_first")
    too_early = f'[labs.lab11_first]\ndeadline = "{in_days(2)}"'
    school.settings(more=too_early)
    a, b = map(school.student, "ab")
    assert [a.status(), a.status("/download/en"), HERE in a.http.get("/").text] == [404, 404, False]
    assert "it shows answers of lab11_first" in school.staff().http.get("/").text
    held = Classroom(tiny.root).plan().labs[LAB]  # a site that starts now, and needs no edit later
    assert [held.is_open(datetime.now(UTC) + timedelta(days)) for days in (1, 3)] == [False, True]

    school.settings()
    assert a.status("/download/en") == 200
    a.hand_in(school.earning(3))
    for names, cause in (("lab11_first", "shows answers"), ("lab_9", "matches no lab")):
        shows.write_text(names)
        school.settings(more=f"{too_early}\n# {names}")
        assert b.status("/download/en") == 404
        assert "cannot be downloaded" in b.reads()
        attempt = b.hand_in(school.earning(2, names))
        school.work_off()
        assert "Code 2" in b.reads(f"/attempt/{attempt}")
        assert all(words in tiny.cli("status") for words in (f"{LAB} is held back", cause))
        with pytest.raises(CourseError, match=cause):
            tiny.cli("release", LAB)
    shows.write_text("lab11_first")
    tiny.submit("c")
    tiny.grade(student="c")
    tiny.cli("publish", LAB)
    assert "Code" in a.reads("/marks")
    assert "c" in school.exported()
