"""The queue: whose turn it is, and what a crash, a pause or a broken lab does to it."""

import copy
import os
import time
from types import SimpleNamespace
from unittest.mock import patch

import pytest
from students import Reading, in_days
from week import LAB, TASK

from autograder.course.edition import edition
from autograder.course.handouts import handouts_of, remember_handout
from autograder.course.store.facts import Feedback, Grading
from autograder.operations.queue import engines, turns
from autograder.operations.queue import grader as grading
from autograder.operations.queue.turns import Job, Turns
from autograder.steps.repair.handouts import _earlier

BRIEFLY = "__import__('time').process_time() < 1.5"


def order_of_results(school):
    news = school.tiny.course.store.index(0)
    owners = {str(one.number): one.uploads[0].default_id for one in school.uploads()}
    kinds = (Feedback.__name__, Grading.__name__)
    return [owners.get(subject, "marked") for _, _, kind, subject in news if kind in kinds]


def test_each_student_s_newest_upload_comes_first_and_marking_comes_last(school):
    for name, points in (("a", 1), ("a", 2), ("a", 3), ("b", 1), ("c", 1)):
        school.student(name).hand_in(school.earning(points))
    school.work_off()
    assert order_of_results(school) == ["a", "b", "c", "a", "a", *["marked"] * 3]
    before = school.tiny.course.store.index(0)
    school.work_off()  # as after a kill
    assert school.tiny.course.store.index(0) == before


def test_long_jobs_give_way_and_few_are_kept_in_memory(monkeypatch):
    monkeypatch.setattr(turns, "FIRST_SLICE", 0.05)
    sandbox, student = SimpleNamespace(), SimpleNamespace(suspend=int, resume=int)

    def long():
        for _ in range(6000):
            sandbox.give_way(student)
            time.sleep(0.01)
        return "long"

    jobs, sharing = [*(Job(long, n) for n in range(6)), Job(lambda: "short", 6)], Turns(sandbox, 1)
    try:
        while not (finished := sharing.share(jobs, 0.02)):
            pass
        assert [outcome for _, outcome in finished] == ["short"]
        assert sum(worker.order != turns.STOP for worker in sharing._workers.values()) <= 2
    finally:
        sharing.close()


@pytest.mark.slow
def test_a_loop_holds_up_nobody_and_a_pause_costs_no_mark(school, tiny, monkeypatch):
    monkeypatch.setattr(turns, "FIRST_SLICE", 0.3)
    school.settings(
        more="[limits]\nidle_seconds = 0.3\ncell_cpu_seconds = 3\ncheck_cpu_seconds = 3"
    )
    slow = tiny.notebook().replace(
        f"def {TASK}".encode(), f"while {BRIEFLY}: pass\\ndef {TASK}".encode()
    )
    school.student("a").hand_in(school.earning("[0 for _ in iter(int, 1) if False]"))
    school.student("b").hand_in(slow)
    school.student("c").hand_in(tiny.notebook())
    school.work_off(reading=False)
    assert order_of_results(school)[0] == "c"
    pages = [school.student(name).reads("/attempt/1") for name in "abc"]
    assert ["Code 4 / 4" in page for page in pages] == [False, True, True]


def test_a_worker_that_dies_is_replaced_and_at_last_the_staff_are_told(school, tiny, monkeypatch):
    monkeypatch.setattr(grading, "RETRY_SECONDS", 0)
    grade = Reading.grade

    def dying(engine, student, *more):
        if student == "b" or not (tiny.root / "died").exists():
            (tiny.root / "died").touch()
            os._exit(1)
        return grade(engine, student, *more)

    monkeypatch.setattr(Reading, "grade", dying)
    for name in "ab":
        school.student(name).hand_in(school.earning(4))
    school.work_off()
    assert "Code 4 / 4" in school.student("a").reads("/attempt/1")
    assert "The fault is the grader's" in school.student("b").reads("/attempt/1")
    assert "b (a fault of the grader" in tiny.cli("status")


def test_a_lab_that_will_not_load_keeps_its_uploads_until_it_does(school, tiny, monkeypatch):
    monkeypatch.setattr(grading, "RETRY_SECONDS", 0)
    tests = tiny.tests.read_text()
    tiny.tests.write_text("def half(")
    school.student("a").hand_in(school.earning(4))
    with patch.object(engines, "Engine", Reading), school.grader() as grader:
        grader.turn()
        assert "test_tasks.py" in school.staff().http.get(f"/teach/{LAB}").text
        tiny.tests.write_text(tests)
        for _ in range(1000):
            if not grader.idle:
                grader.turn()
    assert (order_of_results(school), school.trouble()) == (["a", "marked"], "")


def test_a_running_queue_follows_each_change_and_outlives_a_failed_load(school, tiny, monkeypatch):
    monkeypatch.setattr(grading, "RETRY_SECONDS", 0)
    a, count = school.student("a"), iter(range(100))

    def lab_after_an_upload():
        number = a.hand_in(school.earning(4, f"Words {next(count)}."))
        for _ in range(300):
            if not grader.idle:
                grader.turn()
        assert not school.trouble()
        assert "Code 4 / 4" in a.reads(f"/attempt/{number}")
        return grader._engines.marking(LAB).lab

    with patch.object(engines, "Engine", Reading), school.grader() as grader:
        first = lab_after_an_upload()
        known = len(_earlier(first))
        assert lab_after_an_upload() is first
        other = copy.deepcopy(first.released)
        other.cells[0].source += " 中文"
        with tiny.course.store.ledger(LAB, write=True) as ledger:
            remember_handout(ledger, "zh", other)
        engines._warm.side_effect = [RuntimeError("by chance"), *[None] * 9]
        second = lab_after_an_upload()
        assert len(_earlier(second)) == known + 1
        catalogue = second.folders.translations / "zh" / f"{LAB}.po"
        catalogue.parent.mkdir(parents=True, exist_ok=True)
        catalogue.write_text('msgid "YOUR ANSWER HERE"\nmsgstr "Here"\n')
        assert edition(lab_after_an_upload(), "zh").answer_stub == "Here"
        assert a.status("/download/zh") == 200
        school.settings(f'deadline = "{in_days(3)}"')
        assert a.status("/download/zh") == 200
        assert lab_after_an_upload().handouts == handouts_of(tiny.course.store, LAB)
