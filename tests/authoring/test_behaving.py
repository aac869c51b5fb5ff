"""`behaves_as_model` passes right answers and fails wrong ones, whatever the form of the result."""

import itertools
import math
import textwrap

import numpy as np
import pytest
from own_lab import one_task_lab

from autograder.base.errors import CourseError
from autograder.operations.calibration.rates import consistent
from autograder.operations.calibration.trial import candidate_for, reason
from autograder.rule.behaving.paired import allowed_errors
from autograder.rule.stage import LEVEL
from autograder.steps.check.examiner import Examiner

SCALE = "lambda rng: (rng.uniform(1, 3), rng)"
AR = "x = [0.0]\nfor e in rng.normal(0, s, 39):\n    x.append({} * x[-1] + e)\nreturn np.array(x)"
PAIR = "a, b = rng.normal(0, s, (2, 10))\nreturn pd.DataFrame({{'a': a, 'b': {}}})"
WALK = "x = [0]\nwhile abs(x[-1]) < {}:\n    x.append(x[-1] + rng.choice([-1, 1]))\nreturn x"
# The model answer, another right one, and wrong ones, each with a word of what it is told.
RANDOM = {
    "heavy tails": (
        "return s * rng.standard_cauchy()",
        "return s * np.tan(np.pi * (random.random() - 0.5))",
        {
            "return s * rng.normal() / 3": "Variation",
            "return s * abs(rng.standard_cauchy())": "Mean",
        },
    ),
    "counts": (
        "return rng.poisson(s, 30)",
        "return list(rng.poisson(s / 2, 30) + np.random.poisson(s / 2, 30))",
        {"return rng.poisson(s * 1.15, 30)": "Mean", "return np.full(30, rng.poisson(s))": "of"},
    ),
    "a rare event": ("return rng.random() < s / 500", "return int(random.random() < s / 500)", {}),
    "continuous": (
        "return rng.normal(1, s, 30)",
        "return rng.normal(1, s, 30).round(4)",
        {
            "return rng.normal(1, s, 30).round(2)": "rounding",
            "return 1 + s * rng.uniform(-1, 1, 30) * 3**0.5": "the",
            "return np.append(rng.normal(1, s, 29), 1)": "entr",
            "return np.sort(rng.normal(1, s, 30))": "entr",
            "return rng.normal(1, s, 29)": "shape (30,)",
            "rng.normal(1, s, 30)": "`return` missing",
            "return np.random.default_rng(3).normal(1, s, 30)": "seed is fixed",
        },
    ),
    "single precision": (
        "return 700 + s * rng.normal(size=(6, 7))",
        "return np.float32(700) + np.float32(s) * rng.standard_normal((6, 7), np.float32)",
        {"return 700 + s * np.tile(rng.normal(size=7), (6, 1))": "of the"},
    ),
    "a chain": (AR.format(0.8), AR.format(0.8).replace("+ e", "- e"), {AR.format(0.6): "the"}),
    "a table": (
        PAIR.format("0.6 * a + 0.8 * b"),
        "b, a = rng.normal(0, s, (2, 10))\nreturn {'b': b, 'a': 0.6 * b + 0.8 * a}",
        {PAIR.format("b"): "dependence between `result['a']` and `result['b']`"},
    ),
    "a constant part": (
        "return s / 3, rng.exponential(s)",
        "return [round(s / 3, 4), round(-s * np.log(rng.random()), 4)]",
        {"return s / 3 + 0.01, rng.exponential(s)": "`result[0]`"},
    ),
    "any length": (WALK.format(3), WALK.format(2.5), {WALK.format(4): "of the"}),
    "a word": (
        "return 'heads' if rng.random() < 0.7 else 'tails'",
        "return random.choices(['tails', 'heads'], [3, 7])[0]",
        {"return 'heads' if rng.random() < 0.3 else 'tails'": "the"},
    ),
    "a tally": (
        "return dict(zip(*np.unique(rng.integers(0, 4, 5), return_counts=True)))",
        "return dict(enumerate(rng.multinomial(5, [0.25] * 4)))",
        {"return dict(enumerate(rng.multinomial(5, [0.5, 0.2, 0.2, 0.1])))": "`result["},
    ),
    "a shuffle": (
        "return rng.permutation(8)",
        "return random.sample(range(8), 8)",
        {"return rng.integers(0, 8, 8)": "the"},
    ),
}


def candidate(lab, signature, body):
    return candidate_for(lab, f"def {signature}:\n{textwrap.indent(body, '    ')}")


def verdict(lab, signature, body):
    [found] = Examiner("secret").examine(lab.tasks[0], candidate(lab, signature, body))
    return found


SLOWER = ("a table", "a tally", "a word", "any length", "a shuffle")


@pytest.mark.parametrize(
    "kind", [pytest.param(k, marks=[pytest.mark.slow] * (k in SLOWER)) for k in RANDOM]
)
def test_random_results(tmp_path, kind):
    model, right, wrong = RANDOM[kind]
    lab = one_task_lab(tmp_path, "f(s, rng)", model, SCALE)
    found = verdict(lab, "f(s, rng)", right)
    assert found.passed, reason(found)
    for body, told in wrong.items():
        found = verdict(lab, "f(s, rng)", body)
        assert not found.passed, body
        assert told in reason(found), body


@pytest.mark.parametrize("draw", ["np.random.random()", "random.random()"])
def test_a_global_generator_makes_it_random_even_if_its_results_hardly_vary(tmp_path, draw):
    lab = one_task_lab(tmp_path, "f(p)", f"return {draw} < p", "lambda rng: 1e-4")
    assert verdict(lab, "f(p)", "return np.random.default_rng().random() < p").passed
    assert lab.tasks[0].checks[0].stochastic
    assert not verdict(lab, "f(p)", f"return {draw} < 0.4").passed


def test_a_fixed_seed_costs_a_quarter_unless_the_model_is_given_one_too(tmp_path):
    seeded = "return np.random.default_rng({}).normal(size=9)"
    lab = one_task_lab(tmp_path / "a", "f(n)", seeded.format(""), "lambda rng: 5")
    assert verdict(lab, "f(n)", seeded.format(1)).credit == 0.75
    lab = one_task_lab(tmp_path / "b", "f(n)", seeded.format("n"), "lambda rng: 5")
    assert verdict(lab, "f(n)", "np.random.seed(n)\nreturn np.random.randn(9)").passed


def test_a_random_task_on_a_domain_meets_its_edges(tmp_path):
    domain = "Domain(n=size(1, 300), mu=reals(-9, 9, 'n'), rng=generator)"
    lab = one_task_lab(tmp_path, "f(mu, rng)", "return rng.normal(mu)", domain)
    assert verdict(lab, "f(mu, rng)", "return [random.gauss(m, 1) for m in mu]").passed
    for body in ("return rng.normal(mu).astype(mu.dtype)", "return rng.normal(mu) + 0 * mu[1]"):
        assert 0 < verdict(lab, "f(mu, rng)", body).credit < 1, body


def test_a_model_that_is_not_random_is_compared_exactly_where_it_is_defined(tmp_path):
    domain = "Domain(n=size(1, 50), x=reals(-9, 9, 'n'))"
    lab = one_task_lab(tmp_path, "f(x)", "return np.std(x, ddof=1)", domain)
    assert verdict(lab, "f(x)", "return (sum((x - x.mean()) ** 2) / (len(x) - 1)) ** 0.5").passed
    found = verdict(lab, "f(x)", "return np.std(x, ddof=1) * 1.0001")
    assert (found.credit, len(found.stages), found.check.stochastic) == (0, 1, False)


def test_missing_values_must_be_in_the_same_places(tmp_path):
    model = "return pd.Series(x).rolling(2).mean()"
    lab = one_task_lab(tmp_path, "f(x)", model, "lambda rng: rng.normal(size=5)")
    assert verdict(lab, "f(x)", "return [np.nan, *(x[1:] + x[:-1]) / 2]").passed
    for wrong in (".fillna(0)", " * 2"):
        assert not verdict(lab, "f(x)", model + wrong).passed


@pytest.mark.parametrize(
    ("body", "said"), [("return x[9]", "IndexError"), ("return object()", "returns a object")]
)
def test_a_model_that_fails_is_never_charged_to_the_student(tmp_path, body, said):
    lab = one_task_lab(tmp_path, "f(x)", body, "lambda rng: rng.normal(size=5)")
    with pytest.raises(CourseError, match=f"model answer of f gives no result on 20 .*{said}"):
        verdict(lab, "f(x)", "return 1")


@pytest.mark.parametrize("sizes", [np.ones(14), np.arange(1.0, 15), 1.5 ** np.arange(14)])
@pytest.mark.parametrize("level", [0.2, 0.01, 0.002])
def test_the_bound_holds_over_every_pattern_of_signs(sizes, level):
    differences = np.array(list(itertools.product([-1, 1], repeat=14))) * sizes
    errors = differences.std(axis=1, ddof=1) / math.sqrt(14)
    assert np.mean(np.abs(differences.mean(axis=1)) > allowed_errors(level, 14) * errors) <= level


@pytest.mark.slow
def test_right_answers_are_rejected_at_no_more_than_the_level(tmp_path):
    rejected, runs = 0, 40
    for kind, (model, right, _) in RANDOM.items():
        lab = one_task_lab(tmp_path / kind, "f(s, rng)", model, SCALE)
        check, answer = lab.tasks[0].checks[0], candidate(lab, "f(s, rng)", right)
        stages = [Examiner(f"level {run}").stage(check, answer) for run in range(runs)]
        assert not any(stage.conclusive for stage in stages)
        rejected += sum(stage.rejects for stage in stages)
    print(f"{rejected} of {runs * len(RANDOM)} stages rejected a right answer")
    assert consistent(rejected, runs * len(RANDOM), LEVEL)
