"""Eleven labs, against totals worked out here in fractions from what each student did."""

import random
from datetime import datetime, timedelta
from fractions import Fraction

import pytest
from terms import blackboard

STUDENTS = [f"s{n}" for n in range(8)]
WEIGHTS = [1, 1, 2, 1, 0.5, 1, 3, 1, 1, 2, 4]
# Lab 2 is due after Lab 3, so slip days go to Lab 3 first.
DUE = [datetime(2020, 1, 6, 18) + timedelta(weeks=w) for w in (0, 1, 3, 2, 4, 5, 6, 7, 8, 9, 10)]
GROUPS = {lab: [["s0", "s1", "s2"], ["s3", "s4"]] for lab in (3, 4, 5)}
GROUPS[8] = [["s5", "s0"]]
EXTRA_DAYS = {("s2", lab): 1 for lab in range(11)} | {("s3", 1): 3, ("s2", 5): 2}
EXCUSED, SET, ADDED = {("s4", 3), ("s5", 6)}, {("s6", 8): 5}, {("s1", 4): -1, ("s7", 0): 1}
ABSENT = {("s5", 6), ("s6", 8), ("s7", 2), ("s7", 5), ("s7", 10), ("s3", 9)}


def settings():
    text = """[late]\npercent_per_day = 10\n[extensions]\ns2 = 1
        [term]\ndrop_lowest = 2\nslip_days = 4\nslip_days_per_lab = 3\nmissing = "zero"\n"""
    own = {1: 'extensions = { s3 = "2020-01-16 18:00" }', 5: "extensions = { s2 = 2 }"}
    own[10] = "always_counts = true"
    for lab, due in enumerate(DUE):
        text += f'[labs.lab{lab:02}]\ndeadline = "{due}"\nweight = {WEIGHTS[lab]}\n'
        text += own.get(lab, "") + "\n"
    return text


def team(student, lab):
    return next((group for group in GROUPS.get(lab, []) if student in group), [student])


def expected(student, did):
    """Each lab's total, the term's, and the slip days used."""
    left, totals = 4, {}
    for lab in sorted(range(11), key=DUE.__getitem__):
        if (student, lab) in EXCUSED:
            continue
        if (student, lab) in SET or (student, lab) in ABSENT:
            totals[lab] = Fraction(SET.get((student, lab), 0))
            continue
        points, days = did[team(student, lab)[0], lab]
        days = max(0, days - max(EXTRA_DAYS.get((one, lab), 0) for one in team(student, lab)))
        spent = min(days, left, 3)
        left -= spent
        after_penalty = max(0, points - Fraction(6 * (days - spent), 10))
        totals[lab] = max(0, after_penalty + ADDED.get((student, lab), 0))
    lowest = sorted((lab for lab in totals if lab != 10), key=lambda n: (totals[n], -WEIGHTS[n]))
    kept = {lab: Fraction(WEIGHTS[lab]) for lab in totals if lab not in lowest[:2]}
    mean = sum(totals[lab] * weight for lab, weight in kept.items()) / sum(kept.values())
    return totals, mean * 100 / 6, 4 - left


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_totals_match_those_worked_out_by_hand(term, seed):
    course, rng = term(11, settings()), random.Random(seed)
    course.roster(["id", "name"], *([s, f"Sample Student{s}"] for s in STUDENTS))
    members = [
        [student, f"Team {number}", f"lab{lab:02}"]
        for lab, groups in GROUPS.items()
        for number, group in enumerate(groups)
        for student in group
    ]
    course.roster(["id", "group", "lab"], *members, name="groups.csv")
    did = {
        (student, lab): (rng.randint(0, 4), rng.choice([0, 0, 0, 1, 2, 5]))
        for student in STUDENTS
        for lab in range(11)
        if (student, lab) not in ABSENT and team(student, lab)[0] == student
    }
    for lab in rng.sample(range(11), 11):
        files = {
            blackboard(student, DUE[lab] + timedelta(days=days, hours=-3)): points
            for (student, number), (points, days) in did.items()
            if number == lab
        }
        course.grade(lab, files)
    decisions = [(key, ["--excuse"]) for key in sorted(EXCUSED)]
    decisions += [(key, ["--total", points]) for key, points in SET.items()]
    decisions += [(key, ["--add", points]) for key, points in ADDED.items()]
    for (student, lab), options in decisions:
        course.cli("adjust", f"lab{lab:02}", student, *options, "--reason", "Agreed.")

    rows, entries = course.rows(), {e["student"]: e for e in course.exported("--term")}
    by_lab = {(e["student"], e["lab"]): e["total"] for e in course.exported()}
    assert list(rows) == list(entries) == STUDENTS
    assert len(by_lab) == 11 * len(STUDENTS)
    for student in STUDENTS:
        totals, whole, slip_days = expected(student, did)
        assert entries[student]["total"] == pytest.approx(float(whole), abs=1e-4)
        assert float(rows[student]["Term total (%)"]) == pytest.approx(float(whole), abs=0.0051)
        assert entries[student]["slip_days_used"] == slip_days
        for lab, name in enumerate(course.labs):
            total = pytest.approx(float(totals[lab])) if lab in totals else None
            assert entries[student]["labs"][name]["total"] == by_lab[student, name] == total
            if lab in totals and (student, lab) not in ABSENT:
                assert f"Total <b>{float(totals[lab]):g} / 6</b>" in course.page(lab, student)
