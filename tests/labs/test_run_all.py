"""Run All reaches the end of every lab with any one answer wrong, and with every right one."""

import ast

import pytest
from courses import CHECKOUT
from run_all import run_all

from autograder.base.notebooks import grade_id
from autograder.base.parsing import parse_cell
from autograder.course.blind_answers import blind_answers
from autograder.course.known_answers import source_of
from autograder.operations.sample_class import filled_in

SLIPS = {
    "a missing return": "right(*arguments, **options)",
    "a wrong shape": "return np.ones((2, 3, 5))",
    "an exception": "return 1 / 0",
}


@pytest.fixture(params=CHECKOUT.lab_names())
def lab(request, bench, monkeypatch):
    found = bench.lab(request.param)
    monkeypatch.chdir(found.path.parent)  # where its data is
    return found


def with_slip(lab, task, slip):
    name = task.function
    spoilt = f"def {name}(*arguments, right={name}, **options):\n    {SLIPS[slip]}"
    return filled_in(lab, {name: f"{lab.model_answer(task)}\n{spoilt}"})


def names(node, context):
    found = (n for n in ast.walk(node) if isinstance(n, ast.Name))
    return {name.id for name in found if isinstance(name.ctx, context)}


def assigned(statement):
    """Without the variables of comprehensions, which stay inside them."""
    loops = (n.target for n in ast.walk(statement) if isinstance(n, ast.comprehension))
    return names(statement, ast.Store).difference(*(names(loop, ast.Store) for loop in loops))


def test_given_code_touches_answers_only_inside_when_ready(lab):
    """`when_ready` lets no error out, so this holds for wrong answers of every kind."""
    doubtful, unguarded = {task.function for task in lab.tasks}, []
    for cell in lab.released.cells:
        if cell.cell_type != "code" or grade_id(cell) in doubtful:
            continue
        for statement in parse_cell(cell.source).body:
            text = ast.unparse(statement)
            used = (names(statement, ast.Load) - names(statement, ast.Store)) & doubtful
            if text.startswith("with when_ready()"):
                doubtful |= assigned(statement)
            elif isinstance(statement, ast.FunctionDef):
                if used - {argument.arg for argument in statement.args.args}:
                    doubtful.add(statement.name)
            elif not text.startswith("check("):
                unguarded += [(cell.id, name) for name in used]
                doubtful -= assigned(statement)
    assert unguarded == []


def reaches_the_end(lab, task, slip):
    printed = run_all(with_slip(lab, task, slip))
    assert f"✗ Task {lab.tasks.index(task) + 1}, {task.function}" in printed["summary"], slip


def test_run_all_goes_on_after_an_error_in_the_first_task(lab):
    reaches_the_end(lab, lab.tasks[0], "an exception")


@pytest.mark.slow
@pytest.mark.parametrize("slip", SLIPS)
def test_run_all_goes_on_after_any_one_wrong_answer(lab, slip):
    for task in lab.tasks:
        if not (task.plots and slip != "an exception"):  # what a plot returns is not read
            reaches_the_end(lab, task, slip)


@pytest.mark.slow
def test_given_cells_work_with_each_right_answer(lab):
    answers = [(a.function, a.label, a.source) for a in blind_answers(lab) if a.right]
    for task in lab.tasks:
        answers += [(task.function, v.title, source_of(lab, task, v)) for v in task.alternatives]
    stopped = []
    for function, label, source in answers:
        printed = run_all(filled_in(lab, {function: source}))
        own_check = printed[f"check_{function}"]
        if "✓" not in own_check:
            stopped.append(f"{function}, {label}: {own_check}")
        # Not the given cells' fault: a change in place, of which the student has been warned,
        # and a model answer that was not written for what this one returns.
        others = tuple(f"  in {t.function}, line" for t in lab.tasks if t.function != function)
        for cell, text in printed.items() if "in place" not in own_check else ():
            if "This cell stopped" in text and not any(other in text for other in others):
                stopped.append(f"{function}, {label}: cell {cell}: {text[text.index('✗') :]}")
    assert not stopped, "\n".join(stopped)
