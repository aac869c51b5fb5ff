"""Lab 1's case, as students hand it in and as staff see it."""

import copy
import hashlib
import re
from dataclasses import replace

import numpy as np
import pytest
from courses import LAB1, lost, submit
from scipy import stats
from week import cli

from autograder.base.notebooks import grade_id, new_cell
from autograder.course.edition import edition
from autograder.course.handouts import remember_handout
from autograder.course.results import NOT_GIVEN, OTHER_DATA
from autograder.operations.calibration.cases import case_rows
from autograder.operations.grade import grade_class
from autograder.operations.sample_cases import typed_findings
from autograder.operations.sample_class import filled_in
from autograder.rule import Between, OpenCase
from autograder.steps.report.feedback import explanation_text
from labkit.cases import Cases, Stream
from labkit.forms import Choice, Number

CASE_CELLS = ("case_text", "case_id", "case_work", "findings", "check_findings")


def test_an_id_is_the_same_however_it_is_typed():
    typed = [20231, 20231.0, np.int64(20231), " 20 231", "020231", "\uff12\uff10231\u200b"]
    assert set(map(Cases.key, typed)) == {"20231"}
    assert Cases.key("\uff21da  LI") == Cases.key("ada li") != Cases.key("ada lu")
    assert set(map(Cases.key, ["", "\u3000", None, ...])) == {""}


def test_the_stream_is_shake_256_and_follows_its_laws():
    first = int.from_bytes(hashlib.shake_256(b"1/key").digest(8), "little")
    assert Stream("key").uniform() == ((first >> 12) + 0.5) / 2**52
    stream = Stream("key")
    assert stats.kstest(stream.normal(3, 2, 5000), stats.norm(3, 2).cdf).pvalue > 1e-3
    assert stats.kstest(stream.gamma(2.5, 5000), stats.gamma(2.5).cdf).pvalue > 1e-3
    assert set(stream.integers(-1, 2, 200)) == {-1, 0, 1}
    assert len({tuple(stream.permutation(3)) for _ in range(100)}) == 6


def test_the_self_check_knows_the_form_and_no_more(bench, capsys):
    cases = bench.lab().case.cases
    cases("")
    assert "Type your student id" in capsys.readouterr().out
    cases("s1")
    guess = {"depot": "west", "probability": "0.5", "mcse_4000": 0.1, "decimals_4000": 2.0}
    assert cases.status({"STUDENT_ID": "S1", "findings": guess})[0].startswith("✓")
    assert "another id" in cases.status({"STUDENT_ID": "s2", "findings": guess})[1][0]
    assert cases.problems(guess | {"probability": 61, "decimals_4000": ...}) == [
        "`probability` should be at most 1, but it is 61.",
        "`decimals_4000` is not filled in yet.",
    ]


@pytest.mark.parametrize(
    "work",
    [
        "def draws_needed(*a): return 1\ncity = np = None\n1 / 0",
        pytest.param("import os; os._exit(1)", marks=pytest.mark.slow),
        pytest.param("while True: pass", marks=pytest.mark.slow),
    ],
)
def test_broken_work_costs_nothing_where_the_findings_are_typed(bench, work):
    lab = bench.lab()
    findings = "not Python at all\n" + typed_findings(lab, "s1")["findings"]
    notebook = filled_in(lab, {"case_work": work, "findings": findings}, "s1")
    assert lost(bench.grade(notebook).result) == set()


def test_typed_findings_outlive_a_computed_one_and_a_correction_counts(bench):
    lab = bench.lab()
    right = typed_findings(lab, "s1")["findings"]
    notebook = filled_in(lab, {"findings": typed_findings(lab, "s2")["findings"]}, "s1")
    assert bench.grade(notebook).result.tasks[-1].points == 0
    notebook.cells.append(new_cell("code", right, "later"))
    assert bench.grade(notebook).result.tasks[-1].points == 5
    deleted = re.sub(r'("mcse_4000": ).*', r"\1deleted,", right)
    task = bench.grade(filled_in(lab, {"findings": deleted}, "s1")).result.tasks[-1]
    assert task.points == 3
    assert "name 'deleted' is not defined" in task.explanation.text


def test_feedback_names_the_route_and_tells_the_story_but_not_before_the_deadline(bench):
    lab = bench.lab()
    route = lab.case.wrong_routes[0]
    notebook = filled_in(edition(lab, "zh"), typed_findings(lab, "s1", route))
    task = bench.grade(notebook).result.tasks[-1]
    assert (task.points, task.mistake, task.case) == (0, route.title, "s1")
    depot = lab.case.analyse(lab.case.cases.of("s1"))[0].depot
    told = explanation_text(task, lab.translator("zh"))
    assert f"最可能断货的是 {depot}" in told
    assert not re.search(r"[a-z]+ [a-z]+", told)
    assert task.sealed == "Your answer was read. Whether it is right is shown with your marks."


def test_a_name_is_not_taken_for_a_misplaced_written_answer(bench):
    stubs = {grade_id(cell): cell.source for cell in bench.lab().released.cells}
    result = bench.grade(filled_in(bench.lab(), stubs | {"case_id": "STUDENT_ID = '张三'"})).result
    assert {answer.state for answer in result.written} == {"blank"}


def test_findings_without_an_id_are_told_so(bench):
    notebook = filled_in(bench.lab(), {"case_id": 'STUDENT_ID = " "'})
    task = bench.grade(notebook).result.tasks[-1]
    assert (task.points, task.case) == (0, "")
    assert task.sealed.startswith("Type your student id")


def test_staff_hear_of_a_shared_case_and_of_older_handouts(bench, course):
    lab = bench.lab()
    without, other = copy.deepcopy(lab.released), copy.deepcopy(lab.released)
    without.cells = [cell for cell in without.cells if grade_id(cell) not in CASE_CELLS]
    for cell in other.cells:
        cell.source = cell.source.replace(lab.case.edition, "abc123")
    with course.store.ledger(LAB1, write=True) as ledger:
        for handout in (without, other):
            remember_handout(ledger, "en", handout)
    early = filled_in(lab)
    early.cells = [cell for cell in early.cells if grade_id(cell) not in CASE_CELLS]
    submit(course, "early", early)
    elsewhere = {"case_id": "# Cases of edition abc123\nSTUDENT_ID = 'e'"}
    submit(course, "elsewhere", filled_in(lab, elsewhere, "other data"))
    submit(course, "ada", filled_in(lab, student="Ada Li"))
    submit(course, "bo", filled_in(lab, student="adali"))
    outcome = grade_class(course, bench.sandbox, LAB1)
    held = {result.student: result.tasks[-1].held for result in outcome.results}
    assert held == {"ada": "", "bo": "", "early": NOT_GIVEN, "elsewhere": OTHER_DATA}
    assert (
        "Used the same case, which changes no mark",
        ["ada, bo (the id 'adali')"],
    ) in outcome.notes
    status = cli(course.root, "status")
    assert "ada, bo (the id 'adali')" in status
    assert "drop it in course.toml: early findings" in status
    assert "ada, bo (the id 'adali')" in cli(course.root, "similar", LAB1, "--jobs", 1)
    assert "adali" in course.export(f"{LAB1}-similar.html").read_text()
    assert "staff will decide" in course.feedback("early", LAB1).read_text()


@pytest.mark.slow
def test_calibration_fails_a_case_that_can_be_guessed():
    cases = Cases("coin", lambda stream: stream.uniform(), side=Choice("H", "T"), x=Number())
    case = OpenCase("A coin", cases, lambda x: x, sampler=True)
    case.clear_cut(lambda x: abs(x - 0.5) > 0.05)

    @case.check()
    def test_side(x, found):
        """The side, with a number that is hardly checked"""
        return {"side": "HT"[int(x > 0.5)], "x": Between(x - 0.2, x + 0.2)}

    @case.sound()
    def looking(x, rng):
        """Looking"""
        return {"side": "HT"[int(x > 0.5)], "x": x}

    case.wrong_routes.append(replace(case.sound_routes[0], title="Harmless"))
    rows = {row.claim: row for row in case_rows(case, quick=False, seed=0)}
    assert [claim for claim, row in rows.items() if not row.ok] == [
        "Clear-cut",
        "Feedback says what the data showed",
        "At least two sound routes",
        "Loses marks: Harmless",
        "A classmate's findings earn",
        "The best constant guess earns",
    ]
    # Half the ids share a side, and 64% of those pairs are within 0.2. The best guess covers 0.4.
    assert 26 < float(rows["A classmate's findings earn"].measured[:-1]) < 38
    assert 30 < float(rows["The best constant guess earns"].measured[:-1]) < 52
