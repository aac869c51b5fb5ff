"""In Labs 0, 1, 2 and 4, a slip is named by what it is or not at all, and costs in proportion."""

import pytest
from examining import model_namespace
from run_all import run_all, run_cells

from autograder.course.known_answers import parameter_names, source_of
from autograder.operations.calibration.trial import candidate_for, quietly
from autograder.operations.sample_class import filled_in
from autograder.steps.check.examiner import Examiner

HISTOGRAM = "plt.hist(replicated, histtype='stepfilled'); plt.xlabel(name); "
CUT_OFF = HISTOGRAM + "plt.axvline(observed); plt.xlim(replicated.min(), replicated.max())"
UNIFORM = "return mu + sigma * rng.random(len(mu))"
HARD_CODED = "return np.mean(rng.normal(mu, sigma) > 700)"
SIGMA_TIMES_V = "return [rng.multivariate_normal(b, s * V, method='cholesky') for s in sigma]"
ONE_SHORT = "return rng.binomial(trials - 1, rng.beta(a, a, n_draws))"


def written(lab, function, body):
    [task] = (task for task in lab.tasks if task.function == function)
    return task, f"def {function}({', '.join(parameter_names(lab, task))}):\n    {body}"


def self_check(lab, function, source):
    [_, said] = run_cells([source, f"check({function})"], dict(model_namespace(lab)))
    return said.strip()


@pytest.mark.parametrize(
    ("name", "function", "body", "ending"),
    [
        ("lab01", "simulated_exceedance", HARD_CODED, "depend on the argument `threshold`."),
        ("lab01", "simulate_orders", UNIFORM, "]."),
        ("lab00", "draw_beta", SIGMA_TIMES_V, "not sigma times V."),
        ("lab04", "simulate_counts", ONE_SHORT, "]."),
        # On the small example, the lower tail gives what counting a tie does.
        (
            "lab00",
            "capacity_decision",
            "return np.mean(orders <= capacity), True",
            "Only 710 and 780 are strictly above capacity.",
        ),
        ("lab02", "p_value", "return np.mean(replicated > observed)", "or equal to it."),
        ("lab02", "p_value", "return 0.5", "greater than or equal to 1."),
        ("lab02", "plot_check", CUT_OFF, "when the line matters most."),
        ("lab02", "plot_check", HISTOGRAM + "plt.axline((observed, 0), (observed, 1))", "check."),
    ],
)
def test_a_self_check_says_only_what_is_true(bench, name, function, body, ending):
    lab = bench.lab(name)
    assert self_check(lab, function, written(lab, function, body)[1]).endswith(ending)


@pytest.mark.parametrize(
    ("title", "hint"),
    [
        ("The night's own noise is left out", "the night's noise is missing"),
        ("The posterior mean is plugged in for `mu`", "the average of mu"),
        ("One average `sigma` for all draws", "the average of sigma"),
        ("The variance is used as the standard deviation", "sigma squared as the scale"),
        ("The lower tail", "staying below the threshold"),
    ],
)
def test_lab_1_names_its_own_lessons(bench, title, hint):
    lab = bench.lab()
    for task in lab.tasks[1:3]:
        [mistake] = (mistake for mistake in task.mistakes if mistake.title == title)
        assert hint in self_check(lab, task.function, source_of(lab, task, mistake))


@pytest.mark.parametrize(
    ("name", "function", "body"),
    [
        ("lab01_thresholds", "simulate_orders", UNIFORM),
        pytest.param(
            "lab01_thresholds", "simulated_exceedance", HARD_CODED, marks=pytest.mark.slow
        ),
        pytest.param("lab00_prediction", "draw_beta", SIGMA_TIMES_V, marks=pytest.mark.slow),
        pytest.param("lab04_bayes_factors", "simulate_counts", ONE_SHORT, marks=pytest.mark.slow),
    ],
)
def test_feedback_names_no_listed_mistake_for_another_slip(bench, name, function, body):
    lab = bench.lab(name)
    task, source = written(lab, function, body)
    result = bench.grade(filled_in(lab, {function: source}), name).result
    found = result.tasks[lab.tasks.index(task)]
    assert not found.full
    assert found.explanation is None or found.explanation.kind != "mistake", found.explanation


@pytest.mark.parametrize(
    ("name", "function", "body"),
    [
        ("lab00", "simulate_nights", "return rng.normal(beta @ X.T, sigma[:, None]).clip(0)"),
        ("lab01", "simulate_orders", "return rng.normal(mu, sigma).round()"),
        ("lab02", "plot_check", CUT_OFF),
    ],
)
def test_a_broken_side_condition_costs_only_its_share(bench, name, function, body):
    lab = bench.lab(name)
    task, source = written(lab, function, body)
    with quietly():
        verdicts = Examiner("a secret").examine(task, candidate_for(lab, source))
    earned = sum(verdict.credit * verdict.check.weight for verdict in verdicts)
    assert 0.6 < earned / sum(check.weight for check in task.checks) < 1


def test_the_shortcut_works_when_all_the_draws_are_asked_for_at_once(bench):
    lab = bench.lab()
    task = lab.tasks[5]
    [at_once] = (v for v in task.alternatives if v.code.__name__ == "repeats_all_at_once")
    printed = run_all(filled_in(lab, {task.function: source_of(lab, task, at_once)}))
    name, spread, *_ = printed["shortcut"].splitlines()[-1].split()
    assert (name, float(spread)) == ("averaged", 0)
    assert "✗" not in "".join(printed.values())
