"""Lab 1's known mistakes, through the confined process and onto the feedback page."""

import pytest
from courses import CHECKOUT, LAB1, lost

from autograder.course.known_answers import source_of
from autograder.course.lab import load_lab
from autograder.operations.sample_class import filled_in

MISTAKES = [
    pytest.param(task, mistake, id=f"{task.function}: {mistake.title}")
    for task in load_lab(CHECKOUT, LAB1).tasks
    for mistake in task.mistakes
]


@pytest.mark.parametrize(("task", "mistake"), MISTAKES)
def test_mistake_costs_its_own_task_and_is_named(bench, task, mistake):
    lab = bench.lab()
    result = bench.grade(filled_in(lab, {task.function: source_of(lab, task, mistake)})).result
    assert lost(result) == {task.function}
    assert [each.mistake for each in result.tasks if each.mistake] == [mistake.title]


@pytest.mark.parametrize(
    ("function", "source", "named"),
    [
        (
            "averaged_exceedance",
            "def averaged_exceedance(m, s, t):\n"
            "    return sum(stats.norm.cdf((t - a) / b) for a, b in zip(m, s)) / len(m)",
            "The lower tail",
        ),
        (
            "averaged_se",
            "def averaged_se(m, s, t):\n    return stats.norm.sf(t, m, s).std() / len(m)",
            "Divided by S instead of its square root",
        ),
        (
            "simulated_exceedance",
            "def simulated_exceedance(m, s, t, rng):\n"
            "    return np.mean([np.random.normal(a, np.mean(s)) > t for a in m])",
            "One average `sigma` for all draws",
        ),
        (
            "simulated_exceedance",
            "def simulated_exceedance(m, s, t, rng):\n"
            "    return np.mean(rng.normal(m, s) > t + 100)",
            "",
        ),
        ("averaged_exceedance", "def averaged_exceedance(m, s, t):\n    return t / 2000", ""),
    ],
)
def test_diagnosis_goes_by_behaviour_and_does_not_guess(bench, function, source, named):
    result = bench.grade(filled_in(bench.lab(), {function: source})).result
    [task] = [task for task in result.tasks if not task.full]
    assert task.mistake == named


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("np.mean(mu)", "None (is a `return` missing?)"),
        ("return mu", "should be a single number, but it is an array of shape"),
        ("return np.nan", "should be finite, but NaN came back"),
        ("return '0.5'", "but it is text"),
        ("return stats.norm(mu, sigma)", "but it is a rv_continuous_frozen"),
        ("return mu[10**6]", "It raised IndexError"),
    ],
)
def test_structure_is_reported_before_value(bench, body, said):
    source = f"def averaged_exceedance(mu, sigma, threshold):\n    {body}"
    result = bench.grade(filled_in(bench.lab(), {"averaged_exceedance": source})).result
    assert said in result.tasks[2].checks[0].evidence.problem
    assert result.tasks[2].points == 0
