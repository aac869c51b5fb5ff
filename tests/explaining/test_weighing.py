"""An edit that passes may only get round the mistake. Each answer here once got a false claim."""

import textwrap

import pytest
from explained import explained

from autograder.steps.explain.likeness import is_written_alike
from autograder.steps.explain.place.claims import claim
from autograder.steps.explain.place.definitions import Code
from autograder.steps.explain.place.edit import Hint, Repair, replacing
from autograder.steps.explain.place.pointing import pointer

EITHER = Hint.TOGETHER.value.template


def defined(body):
    return Code({1: "def f(x):\n" + textwrap.indent(body, "    ")}).definitions("f")[0]


def doubling(own, *names):
    nodes = [node for node in own.expressions if own.text(node) in names]
    return [replacing(own, node, "2", Hint.CONSTANT) for node in nodes]


def test_rival_places_are_all_shown_or_none_is():
    own = defined("a = x * 3\nb = a * 4\nc = b * 5\nd = c * 6\nreturn d")
    first, *rivals = doubling(own, "3", "4", "5", "6")
    model = defined("return 240 * x")
    assert claim(Repair(first), model).hint is Hint.CONSTANT
    text = pointer(claim(Repair(first, rivals=(rivals[0],)), model), "f").text
    assert all(said in text for said in ("`x * 3`", "`a * 4`", EITHER))
    assert claim(Repair(first, rivals=tuple(rivals)), model) is None


def test_rivals_in_one_statement_get_the_expression_that_holds_both():
    own = defined("y = abs(x)\nreturn y + (x * 3) * 4")
    first, second = doubling(own, "3", "4")
    found = claim(Repair(first, rivals=(second,)), defined("return 9 * x"))
    assert ([*map(own.text, found.places)], found.hint) == (["x * 3 * 4"], Hint.FORMULA)


def test_a_listed_mistake_is_told_from_other_code_with_its_results():
    model, mistake = defined("return np.log(x).mean()"), defined("return np.log(x.mean())")
    assert is_written_alike([defined("y = np.log(x.mean())\nreturn y")], mistake, model)
    assert not is_written_alike([defined("return np.log(sum(x) / len(x))")], mistake, model)


def case(lab, signature, body, said, unsaid, helper="", slow=True):
    source = f"{helper}def {signature}:\n{textwrap.indent(body, '    ')}"
    name = signature.partition("(")[0]
    marks = [pytest.mark.slow] if slow else []
    return pytest.param(lab, name, source, said, unsaid, marks=marks, id=f"{name}-{said[:20]}")


CASES = [
    case(
        "lab01_thresholds",
        "averaged_se(mu, sigma, threshold)",
        "q = stats.norm.sf(threshold, mu, sigma)\n"
        "c = stats.norm.sf(threshold, mu.mean(), sigma.mean())\n"
        "return np.sqrt(np.mean((q - c) ** 2) / len(q))",
        "mu.mean(), sigma.mean()",
        "is missing",
        slow=False,
    ),
    case(
        "lab01_thresholds",
        "simulate_orders(mu, sigma, rng)",
        "out = []\nfor i in range(len(mu)):\n    out.append(rng.normal(mu[i], sigma[0]))\n"
        "return np.array(out)",
        "`sigma[0]`",
        "np.array",
    ),
    case(
        "lab01_thresholds",
        "draws_needed(se, n_draws, target_se)",
        "n = n_draws\nwhile se * (n_draws / n) ** 0.5 > target_se:\n    n *= 2\nreturn n",
        EITHER,
        "is missing",
    ),
    case(
        "lab00_prediction",
        "variance_split(mu, sigma)",
        "return np.sum(sigma**2) / (len(mu) - 1), np.var(mu, ddof=1)",
        "len(mu) - 1",
        "ddof",
    ),
    case(
        "lab00_prediction",
        "variance_split(mu, sigma)",
        "return np.mean(sigma**2), var(mu)",
        "np.mean(v)",
        "var(mu)",
        helper="def var(v):\n    return np.mean(v**2) - np.mean(v)\n",
    ),
    case(
        "lab03_heteroscedastic",
        "variance_conditional(beta, X, y, rain, prior)",
        "r = y - X @ beta\nn = np.bincount(rain, minlength=2)\n"
        "ss = np.bincount(rain, weights=r**2, minlength=2)\nss[n < 2] = 0\nn[n < 2] = 0\n"
        "return prior['a0'] + n / 2, prior['d0'] + ss / 2",
        "`ss[n < 2] = 0`",
        "order of the steps",
    ),
    case(
        "lab03_heteroscedastic",
        "variance_conditional(beta, X, y, rain, prior)",
        "r = y - X @ beta\na = [prior['a0'] + (rain == g).sum() / 2 for g in (0, 1)]\n"
        "d = [prior['d0'] + r[rain == g].sum() ** 2 / 2 for g in (0, 1)]\n"
        "return np.array(a), np.array(d)",
        "",
        "equal entries",
    ),
    case(
        "lab03_heteroscedastic",
        "covered(y, mu, sd, level)",
        "z = stats.norm.ppf((1 + level) / 2)\n"
        "return (y >= (mu - z * sd).mean(0)) & (y <= (mu + z * sd).mean(0))",
        "gives the same results as this mistake",
        "Look at",
    ),
    case(
        "lab03_heteroscedastic",
        "replicated_gaps(mu, sd, rain, rng)",
        "z = rng.standard_normal(mu.shape)\nout = []\nfor g in (0, 1):\n    k = rain == g\n"
        "    out.append((mu[:, k] + sd[:, k] * z[:, : k.sum()]).std(axis=1, ddof=1))\n"
        "return out[1] - out[0]",
        "",
        "term by term",
    ),
    case(
        "lab05_waic",
        "pseudo_weights(elpd)",
        "top = max(elpd)\nreturn np.exp(elpd - top) / sum(np.exp(v - top) for v in set(elpd))",
        "`set(elpd)`",
        "this function does",
    ),
    case(
        "lab05_waic",
        "elpd_difference(first, second)",
        "d = first - second\nreturn d.sum(), d.sum() / stats.ttest_rel(first, second).statistic",
        "",
        "equal entries",
    ),
    case(
        "lab05_waic",
        "bootstrap_differences(first, second, n_resamples, rng)",
        "d = first - second\nout = rng.choice(d, (n_resamples, len(d))).sum(axis=1)\n"
        "out[0] = d.sum()\nreturn out",
        "out[0]",
        "quantity that you mean",
    ),
    case(
        "lab08_loo_psis",
        "raw_weights(loglik_i)",
        "w = 1 / (np.exp(loglik_i - loglik_i.max()) + 1e-12)\nreturn w / w.sum()",
        "1e-12",
        "this function does",
    ),
    case(
        "lab10_importance_laplace",
        "coverage(true_p, trials, upper, level, n_repeats, rng)",
        "ks, counts = np.unique(rng.binomial(trials, true_p, n_repeats), return_counts=True)\n"
        "hits = 0\nfor k, count in zip(ks, counts):\n"
        "    low, high = credible_interval(int(k), trials, 1.0, level)\n"
        "    hits += count * (low <= true_p <= min(high, upper))\nreturn hits / n_repeats",
        "1.0, level",
        "sqrt(upper)",
    ),
]


@pytest.mark.parametrize(("lab", "function", "source", "said", "unsaid"), CASES)
def test_the_real_mistake_is_among_the_places(bench, lab, function, source, said, unsaid):
    task = explained(bench, function, source, lab)
    assert not task.full
    text = task.explanation.text if task.explanation else ""
    assert said in text
    assert unsaid not in text
