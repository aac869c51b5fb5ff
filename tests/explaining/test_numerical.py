"""Explanations in the shipped labs, of exact, random and plotted answers."""

import pytest
from courses import LAB1
from explained import explained, pasted

from autograder.course.known_answers import MODEL, source_of

ORDERS = "def simulate_orders(mu, sigma, rng):\n    "
AVERAGE = "def averaged_exceedance(mu, sigma, threshold):\n    "
ERROR = "def simulated_se(estimate, n_draws):\n    "


def name_of(source):
    return source.partition("(")[0].removeprefix("def ")


@pytest.mark.parametrize(
    ("source", "said", "hidden"),
    [
        (AVERAGE + "return np.median(stats.norm.sf(threshold, mu, sigma))", "`np.median(", "mean"),
        (AVERAGE + "return stats.norm.sf(700, mu, sigma).mean()", "700", "sf(threshold"),
        (
            ERROR + "return np.sqrt(estimate * (1 - estimate) / (n_draws + 2))",
            "`n_draws + 2`",
            "/ n_draws",
        ),
        (ORDERS + "return mu + sigma * rng.random(len(mu))", "rng.random(len(mu))`", "normal("),
    ],
)
def test_it_points_at_the_mistake_and_its_example_tells_the_two_apart(bench, source, said, hidden):
    task = explained(bench, name_of(source), source)
    assert said in task.explanation.text or task.explanation.kind == "mistake"
    assert hidden not in task.explanation.text
    assert len(task.example.code) < 600
    lab = bench.lab()
    model = source_of(lab, next(t for t in lab.tasks if t.function == task.function), MODEL)
    for answer, shown in ((source, task.example.yours), (model, task.example.expected)):
        rough = 0.15 if shown.startswith("≈") else 1e-5
        expected = pytest.approx(float(shown.lstrip("≈ ")), rel=rough)
        assert float(pasted(answer, task.example)) == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lab", "source"),
    [
        (LAB1, ORDERS + "return mu + sigma * rng.random(len(mu))"),
        (LAB1, ORDERS + "return mu + sigma * rng.uniform(-1, 1, len(mu))"),
        (
            "lab00_prediction",
            "def draw_beta(b, V, sigma, rng):\n"
            "    return np.array([rng.multivariate_normal(b, s * V) for s in sigma])",
        ),
        (
            "lab04_bayes_factors",
            "def simulate_counts(trials, a, n_draws, rng):\n"
            "    return rng.binomial(trials - 1, rng.beta(a, a, n_draws))",
        ),
    ],
)
def test_an_unlisted_mistake_does_not_get_the_name_of_another(bench, lab, source):
    task = explained(bench, name_of(source), source, lab)
    assert task.explanation.kind in ("place", "pattern")
    assert not task.mistake


@pytest.mark.slow
def test_a_plot_is_explained_and_its_example_draws(bench):
    source = (
        "def plot_check(replicated, observed, name):\n    import matplotlib.pyplot as plt\n"
        "    plt.hist(replicated)\n    plt.axvline(observed)\n    plt.xlabel('name')"
    )
    task = explained(bench, "plot_check", source, "lab02_replicated_statistics")
    assert "name" in task.explanation.text
    plt = pytest.importorskip("matplotlib.pyplot")
    plt.switch_backend("agg")
    pasted(source, task.example)
    assert plt.gca().get_xlabel() == "name"
    plt.close("all")
