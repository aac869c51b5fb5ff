"""What the desk hands out, stores and refuses, and that everything else then agrees with it."""

import json
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from unittest.mock import patch

import pytest
from marking import Client, answer_in, hand_in, key_of, link_for, site
from records import column, in_the_formgrader, nbgrader_totals
from week import LAB, QUESTION, TASK, write_rows

from autograder.course.lab import load_lab
from autograder.steps.marking.likeness import in_order_of_likeness


def markers(tiny, *names, role="marker", **options):
    app = site(tiny)
    return [Client(app, link_for(tiny, name, role=role), **options) for name in names]


def test_typed_marks_are_read_or_refused_and_never_clamped(tiny):
    hand_in(tiny, {"a": "One"})
    [ann] = markers(tiny, "Ann")
    screen = ann.show()
    for typed in ("2.01", "56", "-1", "abc", "nan", "1e9", "1,5,", "1/2"):
        assert "is not a number from 0 to 2" in ann.save(screen, 422, mark=typed)["problem"]
    assert "Give a mark first" in ann.save(screen, 422, comment="Only words")["problem"]
    assert "at most 10,000" in ann.save(screen, 422, mark="1", comment="x" * 10_001)["problem"]
    ann.save(screen, 400, shares=[2, 0])
    assert column(tiny) == {"a": ""}
    assert ann.save(screen, mark="0,5")["left"] == 0
    assert column(tiny) == {"a": "4.5"}
    assert nbgrader_totals(tiny.course) == {"a": 4.5}


def test_three_markers_at_once_are_never_handed_the_same_answer(tiny):
    hand_in(tiny, {f"s{n}": f"Answer {n}" for n in range(15)})
    team = markers(tiny, "Ann", "Bo") + markers(tiny, "Cy")  # the third has a server of her own
    first = [marker.show() for marker in team]

    def work(marker, screen):
        seen = []
        while "answer" in screen:
            seen.append(number := int(answer_in(screen).split()[1]))
            screen = marker.save(screen, shares=[number % 2, 0.5])
        return seen

    with ThreadPoolExecutor(3) as pool:
        shares = list(pool.map(work, team, first))
    assert sorted(number for share in shares for number in share) == list(range(15))
    assert column(tiny) == {f"s{n}": f"{4.5 + n % 2}" for n in range(15)}
    [chief] = markers(tiny, "Di", role="instructor")
    review = chief.page(f"/question/{QUESTION}/answers")
    for name, share in zip(("Ann", "Bo", "Cy"), shares, strict=True):
        assert f'<td>{name}</td><td class="number">{len(share)}</td>' in review
    assert "spreads" not in team[0].page(f"/question/{QUESTION}/answers")


@pytest.mark.parametrize("rival", ["Bo", "nbgrader", "the sheet"])
def test_a_second_mark_does_not_overwrite_the_first(tiny, rival):
    hand_in(tiny, {"a": "One"})
    ann, bo = markers(tiny, "Ann", "Bo")
    screen = ann.show()
    if rival == "Bo":
        assert "open with other markers" in bo.show()["html"]
        bo.save(bo.show(key=screen["answer"]["key"]), mark="1")
    elif rival == "nbgrader":
        in_the_formgrader(tiny.course, "a", QUESTION, manual_score=1)
    else:
        tiny.mark_all("1")
    assert f"been given 1 by {rival}" in ann.save(screen, 409, shares=[1, 1])["problem"]
    assert column(tiny) == {"a": "5"}
    ann.save(ann.show(key=screen["answer"]["key"]), shares=[1, 1])  # now that she has seen it
    assert column(tiny) == {"a": "6"}


def test_a_stale_tab_marks_nothing_unseen_and_a_mere_regrade_loses_nothing(tiny):
    hand_in(tiny, {"a": "First thoughts"})
    [ann] = markers(tiny, "Ann")
    screen = ann.show()
    tiny.submit("a", "right", "Not graded yet")
    assert "changed since it was graded" in ann.page()
    assert "has to be graded" in ann.save(screen, 404, shares=[1, 1])["problem"]
    hand_in(tiny, {"a": "Second thoughts"})
    assert "answer has changed" in ann.save(screen, 409, shares=[1, 1])["problem"]
    screen = ann.show()
    assert (column(tiny), answer_in(screen)) == ({"a": ""}, "Second thoughts")
    hand_in(tiny, {"a": "Second thoughts"}, points=3)
    ann.save(screen, shares=[1, 0])
    assert column(tiny) == {"a": "4"}


def test_identical_answers_are_marked_once_retried_once_and_undone_together(tiny):
    hand_in(tiny, {"a": "The same", "b": "The  same\n", "c": "Another"})
    [ann] = markers(tiny, "Ann")
    screen = ann.show(key=(key := key_of(tiny, "b")))
    assert (screen["left"], "2 identical answers" in screen["html"]) == (3, True)
    for _ in range(2):
        after = ann.save(screen, shares=[1, 1], comment="Good.", save="one saving")
    assert (after["left"], answer_in(after), 'data-text="Good."' in after["html"]) == (
        1,
        "Another",
        True,
    )
    assert column(tiny) == {"a": "6", "b": "6", "c": ""}
    assert tiny.cli("history", LAB, "a").count("Ann") == 1
    ann.save(ann.show(key=key), mark="1", save="a second saving")
    for name, total in (("a second saving", "6"), ("one saving", "")):
        assert ann.post(f"{ann.here}/undo", {"key": key, "save": name}).status_code == 200
        assert column(tiny) == {"a": total, "b": total, "c": ""}
    assert "Good." not in tiny.page("a")
    assert ann.post(f"{ann.here}/undo", {"key": key, "save": "one saving"}).status_code == 409


def test_changing_an_items_worth_marks_again_all_who_got_it(tiny):
    hand_in(tiny, {name: name * 3 for name in "abcd"})
    [di] = markers(tiny, "Di", role="instructor")
    for name, entry in {"a": {"shares": [1, 0]}, "b": {"shares": [0, 0.5]}}.items():
        di.save(di.show(key=key_of(tiny, name)), **entry)
    di.save(di.show(key=key_of(tiny, "c")), mark="1")
    hand_in(tiny, {"a": "Away for a while"})
    open_tab = di.show(key=key_of(tiny, "d"))
    assert "add up to 2.5" in di.post(f"{di.here}/worths", ["1.5", "1"]).json()["problem"]
    assert di.post(f"{di.here}/worths", ["1,5", "0.5"]).status_code == 200
    assert "rubric has changed" in di.save(open_tab, 409, shares=[1, 0])["problem"]
    hand_in(tiny, {"a": "aaa"})
    assert column(tiny) == {"a": "5.5", "b": "4.25", "c": "5", "d": ""}
    source = tiny.course.source(LAB)
    tiny.edit(source, "1 point: names the unc", "0.4 points: names the unc")
    tiny.edit(source, "1 point: names the noise", "1.6 points: names the noise")
    hand_in(tiny, {})
    assert column(tiny) == {"a": "4.4", "b": "4.8", "c": "5", "d": ""}


def test_a_group_is_marked_once_for_all_of_its_members(tiny):
    write_rows(tiny.root / "groups.csv", [["id", "group"], ["a", "Team"], ["b", "Team"]])
    write_rows(tiny.course.roster, [["id"], ["a"], ["b"]])
    hand_in(tiny, {"a": "Our answer"})
    [ann] = markers(tiny, "Ann")
    assert ann.save(ann.show(), shares=[1, 0.5])["left"] == 0
    assert column(tiny) == {"a": "5.5", "b": "5.5"}
    assert "Total <b>5.5" in tiny.page("b")


def test_a_plain_rubric_still_works(tiny):
    tiny.edit(tiny.course.source(LAB), "- 1 point: names", "A good answer names")
    tiny.lab = load_lab(tiny.course, LAB)
    hand_in(tiny, {"a": "One"})
    [ann] = markers(tiny, "Ann")
    screen = ann.show()
    assert "A good answer names the noise" in screen["html"]
    ann.save(screen, shares=[0.5])
    assert column(tiny) == {"a": "5"}


def totals_everywhere(tiny, marker, student):
    def first(pattern, text):
        return found[1] if (found := re.search(pattern, text)) else ""

    tiny.cli("export", "--to", "json", "--output", "marks.json")
    [entry] = [
        e for e in json.loads((tiny.root / "marks.json").read_text()) if e["student"] == student
    ]
    parts = [*entry["tasks"].values(), *entry["questions"].values()]
    if entry["total"] is not None:
        assert sum(part["points"] or 0 for part in parts) == entry["total"]
    key, path = key_of(tiny, student), tiny.course.feedback(student, LAB)
    return {
        column(tiny)[student],
        "" if entry["total"] is None else f"{entry['total']:g}",
        first(r'id="total">([\d.]+)', marker.page(f"/student/{key}")),
        first(rf"{key}(?:(?!</tr>)[\s\S])*<b>([\d.]+)</b>", marker.page("/class")),
        first(r"Total <b>([\d.]+)", path.read_text() if path.exists() else ""),
    }


def test_the_desk_status_exports_and_feedback_agree(tiny):
    hand_in(tiny, {"a": "One", "b": "Two", "c": "Three"}, points=3)
    [ann] = markers(tiny, "Ann")

    def agree(left, **totals):
        assert f"<b>{left} left</b>" in ann.page()
        assert ann.show()["left"] == left
        assert f"{left} waiting for a marker" in tiny.cli("status")
        for student, total in totals.items():
            assert totals_everywhere(tiny, ann, student) == {total}

    agree(3, a="")
    tiny.settings(f"[labs.{LAB}]\npoints = {{ {QUESTION} = 6, {TASK} = 2 }}")
    for name in "ab":
        ann.save(ann.show(key=key_of(tiny, name)), shares=[1, 0.5])
    agree(1, a="6", b="6", c="")
    assert re.findall(r"<b>([\d.]+ / \d)</b>", tiny.page("a")) == ["1.5 / 2", "4.5 / 6", "6 / 8"]
    hand_in(tiny, {"b": None})  # a resubmission that fails
    agree(1, a="6", b="")
    tiny.settings(f'[labs.{LAB}]\ndrop = ["{QUESTION}"]')
    tiny.cli("feedback", LAB)
    agree(0, a="3", b="", c="3")


def test_an_unreadable_file_is_listed_and_marked_by_hand(tiny):
    hand_in(tiny, {"a": None})
    [ann], [coder] = markers(tiny, "Ann"), markers(tiny, "Bo", question=TASK)
    key = key_of(tiny, "a")
    assert "cut short or damaged" in ann.page()
    download = ann.http.get(f"/mark/{LAB}/student/{key}/file/0")
    assert download.content == tiny.course.submitted("a", LAB).read_bytes()
    assert download.headers["content-disposition"].startswith("attachment")
    ann.save(ann.show(key=key), shares=[1, 0])
    assert f"Waiting for a mark on {TASK}: a" in tiny.cli("status")
    coder.save(coder.show(), mark="3")
    assert totals_everywhere(tiny, ann, "a") == {"4"}
    hand_in(tiny, {})
    assert totals_everywhere(tiny, ann, "a") == {"4"}
    hand_in(tiny, {"a": "A whole file at last"})
    assert column(tiny) == {"a": ""}


def test_a_code_mark_is_overridden_with_a_reason_and_given_back(tiny):
    hand_in(tiny, {"a": "One"}, points=1)
    [ann], key = markers(tiny, "Ann", question=TASK), key_of(tiny, "a")
    assert "Give a reason" in ann.save(ann.show(key=key), 422, mark="3")["problem"]
    ann.save(ann.show(key=key), mark="3", comment="Either divisor will do.")
    assert column(tiny, TASK) == {"a": "3"}
    ann.save(ann.show(key=key))
    assert column(tiny, TASK) == {"a": "1"}


def test_saving_asks_no_more_of_the_store_in_a_larger_class(tiny):
    def steps_to_save():
        [ann], steps, connect = markers(tiny, "Ann"), [], sqlite3.connect
        screen = ann.save(ann.show(), mark="1")

        def counting(*arguments, **options):
            database = connect(*arguments, **options)
            database.set_progress_handler(lambda: steps.append(1), 1)
            return database

        with patch.object(sqlite3, "connect", counting):
            ann.save(screen, mark="1")
        return len(steps)

    hand_in(tiny, {f"s{n}": f"Answer {n}" for n in range(4)})
    few = steps_to_save()
    hand_in(tiny, {f"t{n}": f"Reply {n}" for n in range(20)})
    assert steps_to_save() < few + 20  # so not even one step for each student


def test_similar_answers_come_together():
    themes = [
        "noise from the coin toss",
        "wider posterior with less data",
        "样本越多误差越小",
        "no idea",
    ]
    extras = ["", "probably", "certainly indeed", "well perhaps", "clearly"]
    texts = {(t, extra): f"{theme} {extra}" for extra in extras for t, theme in enumerate(themes)}
    order = [theme for theme, _ in in_order_of_likeness(texts)]
    assert sum(a != b for a, b in pairwise(order)) <= len(themes)
