"""An explanation claims only what was shown. Each case once got a false one."""

import ast

import numpy as np
import pytest
from explained import explained

from autograder.steps.explain.patterns.items import arrangement
from autograder.steps.explain.patterns.relations import Pair, relation
from autograder.steps.explain.place.claims import as_far_as_known
from autograder.steps.explain.place.definitions import Code
from autograder.steps.explain.place.edit import Hint, replacing
from autograder.steps.explain.place.pointing import pointer
from autograder.steps.explain.wording import say

MODEL = "def f(w):\n    return np.ceil(np.sqrt(len(w)) / 5)"
VAGUE = Hint.FORMULA


@pytest.mark.parametrize(
    ("line", "old", "new", "hint", "shown", "told"),
    [
        ("int(len(w) / 5) + 1", "len(w)", "len(w) - 1", Hint.OFF_BY_ONE, "5) + 1`", VAGUE),
        ("w[: len(w)]", "len(w)", "len(w) - 1", Hint.OFF_BY_ONE, "`len(w)`", Hint.OFF_BY_ONE),
        ("np.clip(w, -700, 9)", "700", "len(w)", Hint.FIXED, "at `np.clip(w, -700, 9)`", VAGUE),
        ("w > 700", "700", "len(w)", Hint.FIXED, "`w > 700`", VAGUE),  # `w` is used enough
        ("w > 0", "w > 0", "w >= 0", Hint.COMPARISON, "`w > 0`", VAGUE),
        ("round(n)", "round(n)", "np.floor(n)", Hint.FUNCTION, "`round(n)`", VAGUE),
        ("round(n)", "round(n)", "np.ceil(n)", Hint.FUNCTION, "`round(n)`", Hint.FUNCTION),
        ("w > 1e-8", "w > 1e-08", "w != 1e-8", Hint.COMPARISON, "`w > 1e-8`", VAGUE),
        ("n / 2", "n", "n * 3", Hint.MISSING, "comes from: `len(w) * w.max()`", VAGUE),
        ("len(w) * 2 * n", "len(w) * 2", "2", Hint.NEEDLESS, "from: `len(w) * w.max()`", VAGUE),
        ("n / 2", "n", "np.sqrt(n)", Hint.MISSING, "`n / 2`", Hint.MISSING),
    ],
)  # fmt: skip
def test_a_hint_is_kept_only_where_the_edit_shows_the_mistake(line, old, new, hint, shown, told):
    source = f"def f(w):\n    n = len(w) * w.max()\n    return {line}"
    own, model = (Code({1: code}).definitions("f")[0] for code in (source, MODEL))
    node = [node for node in own.expressions if ast.unparse(node) == old][-1]
    edit = as_far_as_known(replacing(own, node, new, hint), model)
    assert edit.hint is told
    assert shown in pointer(edit, "f").text


def test_ties_made_by_rounding_are_not_blamed_on_the_comparison():
    own, model = (
        Code({1: f"def f(a, b):\n    return {line}"}).definitions("f")[0]
        for line in ("round(a) <= b", "a < b")
    )
    edit = replacing(own, own.expressions[0], "round(a) < b", Hint.COMPARISON)
    assert as_far_as_known(edit, model).hint is VAGUE


def test_nan_is_no_multiple_of_the_right_value():
    right = np.array([0.1, 0.2, 0.3, 0.4])
    assert relation(say("It"), [Pair(right * np.nan, right, {})]) is None


def test_the_entries_of_a_list_of_pairs_are_the_pairs():
    pairs = [Pair([(1, n), (n, 9)], [(1, 9)], {}) for n in (3, 4, 5)]
    assert arrangement(say("It"), pairs) is None


@pytest.mark.slow
@pytest.mark.parametrize(
    ("signature", "body", "untrue"),
    [
        (
            "bma_weights(log_marginals, prior)",
            "return special.softmax(log_marginals + np.log(np.maximum(prior, 1e-6)))",
            "negative",
        ),
        (
            "mixture_log_density(log_densities, weights)",
            "kept = log_densities[weights > 0]\n"
            "    return kept.max() + np.log(weights[weights > 0] @ np.exp(kept - kept.max()))",
            "take out the largest",
        ),
    ],
)
def test_neither_a_bystander_nor_a_kindred_mistake_is_blamed(bench, signature, body, untrue):
    source = f"def {signature}:\n    {body}"
    task = explained(bench, signature.partition("(")[0], source, "lab07_mixtures")
    assert not task.full
    assert task.explanation is None or untrue not in task.explanation.text


@pytest.mark.slow
def test_results_stuck_at_0_or_1_do_not_show_a_changed_argument(bench):
    source = (
        "def posterior_probability(log_bf, prior_probability):\n"
        "    prior = np.clip(prior_probability, 1e-6, 1 - 1e-6)\n"
        "    return special.expit(log_bf + special.logit(prior))"
    )
    text = explained(bench, "posterior_probability", source, "lab04_bayes_factors").explanation.text
    assert "`np.clip(" in text
    assert "as if" not in text


def test_a_table_is_not_blamed_for_what_is_done_with_it(bench):
    source = """def variance_split(mu, sigma):
    table = pd.DataFrame({"mu": mu, "sigma": sigma})
    return table["sigma"].mean() ** 2 + table["sigma"].var(), table["mu"].var()"""
    found = explained(bench, "variance_split", source, "lab00_prediction").explanation
    assert "`[0]`" in found.text
    assert "DataFrame" not in found.text
