"""What must hold for each lab of the course."""

import ast
import json
import re

import pytest
from courses import CHECKOUT, lost
from examining import model_namespace

from autograder.base.limits import Limits
from autograder.course.known_answers import MODEL, source_of
from autograder.operations.calibration.report import problems
from autograder.operations.calibration.run import blind_only, calibrate
from autograder.operations.release import handed_out, release_files
from autograder.operations.sample_class import correct_answers, filled_in
from autograder.operations.soundness import passed_as_shipped
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.explain.evidence import shown
from autograder.steps.run.trusted import TrustedRunner, runner_for


@pytest.fixture(params=CHECKOUT.lab_names())
def lab(request, bench):
    return bench.lab(request.param)


def outputs(graded):
    return [out for cell in json.loads(graded.notebook)["cells"] for out in cell.get("outputs", [])]


def printed(graded):
    return "".join(output.get("text", "") for output in outputs(graded))


def test_correct_solutions_get_full_marks_and_pass_their_self_checks(bench, lab):
    for style in range(1 + max(len(task.alternatives) for task in lab.tasks)):
        graded = bench.grade(filled_in(lab, correct_answers(lab, style)), lab.name, whole=True)
        assert lost(graded.result) == set(), style
        assert graded.result.repairs == []
        assert printed(graded).count("passes its self-check") == len(lab.tasks), style
        if style == 0:
            assert "✗" not in printed(graded)
            assert graded.result.failed_cells == []
            assert not [output for output in outputs(graded) if output.get("name") == "stderr"]


def test_untouched_release_earns_nothing_and_says_what_is_left(bench, lab):
    graded = bench.grade(lab.released, lab.name, whole=True)
    assert graded.result.points == 0
    assert {answer.state for answer in graded.result.written} == {"blank"}
    assert not [output for output in outputs(graded) if output["output_type"] == "error"]
    assert f"{len(lab.tasks)} of {len(lab.tasks)} coding tasks left" in printed(graded)
    assert "Self-checks are not the hidden tests" in printed(graded)


def test_quick_calibration_keeps_the_promise(bench, lab):
    [rates] = calibrate(bench.course, [lab], quick=True)
    assert all(task.ok for task in rates.tasks), list(problems(rates))
    assert [m.title for task in rates.tasks for m in task.mistakes if not m.named] == []
    assert list(problems(rates)) == []
    assert rates.ok


@pytest.mark.slow
def test_blind_answers_are_marked_as_labelled_on_several_secrets(lab):
    rates = [rate for task in lab.tasks for rate in blind_only(lab, task, secrets=5, seed=1)]
    assert rates
    assert [str(rate) for rate in rates if not rate.ok] == []


def test_tasks_have_enough_known_answers(lab):
    assert 5 <= len(lab.tasks) <= 9
    assert 2 <= len(lab.written) <= 3
    for task in lab.tasks:
        assert len(task.mistakes) >= 2, task.function
        assert len(task.alternatives) >= 1 + any(c.stochastic for c in task.checks), task.function
    for name in lab.written:
        assert "BEGIN MARK SCHEME" in lab.cells[name].source


def test_a_constant_copied_from_a_right_answer_earns_nothing(lab):
    examiner = Examiner("the tests' secret")
    for task in (task for task in lab.tasks if not task.plots):
        model = Candidate(runner_for(lab, source_of(lab, task, MODEL), Limits()))
        for check in task.checks:
            # A short value can be copied from feedback on the very inputs that are used.
            value = examiner.stage(check, model).call.value
            if re.search(r"\.\.\.|shape", shown(value)):
                value = Examiner("another course").stage(check, model).call.value
            constant = TrustedRunner({task.function: lambda *_, value=value: value}, Limits())
            verdicts = examiner.examine(task, Candidate(constant))
            assert [v.check.name for v in verdicts if v.passed] == [], task.function


def test_self_checks_catch_a_fixed_seed_and_most_mistakes(lab, capsys):
    check = model_namespace(lab)["check"]
    for task in lab.tasks:
        passed = []
        for mistake in task.mistakes:
            check(runner_for(lab, source_of(lab, task, mistake), Limits()).namespace[task.function])
            if "passes" in capsys.readouterr().out:
                passed.append(mistake.title)
        assert "A fixed seed inside the function" not in passed
        assert len(passed) <= len(task.mistakes) / 2, (task.function, passed)


def test_committed_release_is_current(lab):
    folder = CHECKOUT.root / "release" / lab.name
    paths = (p for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts)
    committed = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    assert committed == handed_out(CHECKOUT, lab), "run `bayeslab release`"
    assert passed_as_shipped(lab), "run `bayeslab release`"


def test_release_holds_no_answer(lab):
    files = release_files(lab)
    notebook = "\n".join(cell.source for cell in lab.released.cells)
    kit = "\n".join(text.decode() for name, text in files.items() if name.endswith(".py"))
    assert not re.search("BEGIN SOLUTION|MARK SCHEME|HIDDEN TESTS", notebook)
    assert not re.search(r"(import|from) (autograder|reference)\b", notebook + kit)
    for name in lab.written:
        assert lab.cells[name].source[:60] not in notebook
    for task in lab.tasks:
        assert f"def {task.function}(" not in kit
        solution = lab.cells[task.function].source.split("### BEGIN SOLUTION")[1].splitlines()
        longest = max((line.strip() for line in solution if "#" not in line), key=len)
        assert longest not in notebook + kit, task.function


def test_source_has_no_outputs_and_states_its_points(lab):
    assert not any(cell.get("outputs") for cell in lab.source.cells)
    text = "\n".join(cell.source for cell in lab.source.cells)
    stated = re.findall(r"### Task \d+:.*\(([\d.]+) points?\)", text)
    assert list(map(float, stated)) == [lab.points(task) for task in lab.tasks]
    for task in lab.tasks:
        assert any(isinstance(n, ast.FunctionDef) for n in ast.parse(lab.model_answer(task)).body)
