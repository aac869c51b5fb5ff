"""In a student's own Jupyter, an answer that works in place cannot spoil the lab's figures."""

import pytest
from run_all import run_all

from autograder.operations.sample_class import filled_in

LABS = ["lab05_waic", "lab06_rolling_forecasts", "lab07_mixtures", "lab08_loo_psis"]

# It spares the student's other functions: what they pass on is their own affair.
SCRIBBLER = """
def {name}(*arguments, right={name}):
    import sys
    result = right(*copy_data(arguments))
    if sys._getframe(1).f_code.co_name not in {tasks}:
        for argument in arguments:
            if isinstance(argument, np.ndarray):
                argument[...] = 1
            elif isinstance(argument, pd.DataFrame):
                argument.iloc[:] = 1
    return result


def copy_data(arguments):
    return [a.copy() if isinstance(a, np.ndarray | pd.DataFrame) else a for a in arguments]
"""


def analyses(notebook):
    printed = run_all(notebook)
    return {cell: text for cell, text in printed.items() if not cell.startswith(("check_", "summ"))}


@pytest.mark.slow
@pytest.mark.parametrize("name", LABS)
def test_given_cells_print_the_same_when_every_answer_overwrites_its_arguments(
    bench, name, monkeypatch
):
    lab = bench.lab(name)
    monkeypatch.chdir(lab.path.parent)
    tasks = [task.function for task in lab.tasks]
    scribblers = {
        task.function: lab.model_answer(task) + SCRIBBLER.format(name=task.function, tasks=tasks)
        for task in lab.tasks
    }
    models = {task.function: lab.model_answer(task) for task in lab.tasks}
    expected = analyses(filled_in(lab, models))
    assert "✗" not in "".join(expected.values())
    assert analyses(filled_in(lab, scribblers)) == expected
