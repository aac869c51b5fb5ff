"""Ordinary ways of working in a notebook, none of which may cost a right answer a mark."""

import pytest
from courses import lost
from habits import FIRST, SECOND, TAILS, THIRD, define, result_of, third, why

from autograder.base.limits import Limits
from autograder.steps.engine import Engine
from autograder.steps.run.sandbox import Sandbox

SLOW = pytest.mark.slow
BY_SUM = third(f"return sum({TAILS}) / len(mu)")
BY_NORM = third("return norm.sf(threshold, mu, sigma).mean()", above="from scipy.stats import norm")
BY_CONSTANT = third(f"return {TAILS}.mean() * SCALE[0]", above="SCALE = np.ones(2)")
EXPERIMENT = f"def {THIRD}(mu, sigma, threshold):\n    return np.mean(mu > threshold)"


def repeating(*lines, above=""):
    source = f"""{above}
def repeat_experiment(draw_posterior, threshold, n_draws, n_repeats, rng):
    def once(rng):
        mu, sigma = draw_posterior(n_draws, rng)
        return {SECOND}(mu, sigma, threshold, rng), {THIRD}(mu, sigma, threshold)
    streams = [np.random.default_rng(seed) for seed in rng.integers(2**62, size=n_repeats)]
    {(chr(10) + "    ").join(lines)}
    return pd.DataFrame(rows, columns=["simulated", "averaged"])"""
    return {"repeat_experiment": source}


def cases(quick, **all_cases):
    """The first so many are in `make test`."""
    marks = [() if number < quick else SLOW for number in range(len(all_cases))]
    pairs = zip(all_cases.items(), marks, strict=True)
    return [pytest.param(case, id=name, marks=mark) for (name, case), mark in pairs]


@pytest.mark.parametrize(
    "answers",
    cases(
        1,
        several_at_once=third(
            "import absent_a",
            "from absent_b.inner import this, that",
            "half: Undefined = 0.5",
            "def tail(z: Undefined) -> Undefined: return scipy.special.ndtr(z)",
            "return tail((mu - threshold) / sigma).mean()",
            above="from __future__ import annotations\nimport absent_c, scipy.special",
        )
        | repeating(
            "with ThreadPool() as pool: rows = pool.map(once, tqdm(streams))",
            above="from multiprocessing.pool import ThreadPool\nfrom tqdm.auto import tqdm",
        ),
        future_in_an_earlier_cell=define(
            FIRST, "return rng.normal(mu, sigma)", above="from __future__ import annotations"
        )
        | {THIRD: f"def {THIRD}(mu: Array, sigma, threshold) -> Real:\n    return {TAILS}.mean()"},
        removed_name_unused=third(
            "return ndtr((mu - threshold) / sigma).mean()",
            above="from scipy.special import sph_harm, ndtr\nimport scipy.absent\nfrom no import *",
        ),
        own_fallback=third(
            f"return fast({TAILS}.mean())",
            above="try:\n    from absent import fast\nexcept ImportError:\n    fast = float",
        ),
        compiled_afterwards={
            THIRD: third(f"return {TAILS}.mean()", above="import absent")[THIRD]
            + f"\n{THIRD} = absent.jit({THIRD})"
        },
        newer_syntax_not_reached=third(
            'if len(mu) == 0: raise ValueError(f"{locals()["mu"]} is empty")',
            f"return {TAILS}.mean()",
        ),
        executor=repeating(
            "with ThreadPoolExecutor(8) as pool: rows = list(pool.map(once, streams))",
            above="from concurrent.futures import ThreadPoolExecutor",
        ),
        joblib=repeating(
            "rows = Parallel(n_jobs=-1)(delayed(once)(stream) for stream in streams)",
            above="from joblib import Parallel, delayed",
        ),
        tqdm=repeating("rows = [once(s) for s in tqdm(streams)]", above="from tqdm import tqdm"),
        tqdm_notebook=repeating(
            "rows = [once(s) for s in tqdm(streams)]", above="from tqdm.notebook import tqdm"
        ),
        seaborn=third(
            f"return {TAILS}.mean() if sns.color_palette() else 0",
            above="import seaborn as sns\nsns.set_theme()\nsns.histplot(mu, kde=True)",
        ),
        statsmodels=third(
            f"return sm.OLS({TAILS}, np.ones(len(mu))).fit().params[0]",
            above="import statsmodels.api as sm",
        ),
        sklearn=third(
            f"return mean_absolute_error({TAILS}, np.zeros(len(mu)))",
            above="from sklearn.metrics import mean_absolute_error",
        ),
        frozen_distribution_for_each_draw=define(
            SECOND,
            "orders = [stats.norm(m, s).rvs() for m, s in zip(mu, sigma)]",
            "return np.mean(np.array(orders) > threshold)",
        ),
        counts_its_calls={
            THIRD: third(f"{THIRD}.calls += 1", f"return {TAILS}.mean()")[THIRD]
            + f"\n{THIRD}.calls = 0"
        },
        written_to_a_module={
            "simulated_se": "%%writefile mine.py\ndef se(p, n): return (p * (1 - p) / n) ** 0.5",
            "draws_needed": "from mine import se as simulated_se\nimport math\n"
            "draws_needed = lambda se, n, target: math.ceil(n * (se / target) ** 2)",
        },
    ),
)
def test_imports_packages_and_threads(bench, answers):
    result = result_of(bench, answers)
    assert not lost(result), why(result)


@pytest.mark.parametrize(
    "case",
    cases(
        2,
        redefined=({}, EXPERIMENT),
        several_names=(
            third(
                "return sum(norm.sf(threshold, mu, sigma)) / len(mu) * SCALE[0] * ONE",
                above="from scipy.stats import norm\nSCALE, ONE = np.ones(2), 1",
            ),
            "sum = 0\nfrom numpy.linalg import norm\nSCALE *= 3\nONE = 2",
        ),
        builtin=(BY_SUM, "sum = 0"),
        another_norm=(BY_NORM, "from numpy.linalg import norm"),
        constant=(BY_CONSTANT, "SCALE = [5]"),
        constant_in_place=(BY_CONSTANT, "SCALE[0] = 5"),
        deleted=(BY_NORM, f"del norm, {THIRD}"),
        reset=(BY_NORM, "%reset -f"),
        library_assigned_to=({}, "np.mean = 0.5"),
        strict_numpy=(
            third("np.log(0.0)", f"return {TAILS}.mean()"),
            "np.seterr(all='raise')",
        ),
        strict_warnings=(
            third("np.log(0.0)", f"return {TAILS}.mean()"),
            "import warnings\nwarnings.simplefilter('error')",
        ),
        helper_in_a_class=(
            third(
                "return Tail().of(mu, sigma, threshold)",
                above="K = 1\nclass Tail:\n"
                f"    def of(self, mu, sigma, threshold): return K * {TAILS}.mean()",
            ),
            "K = 2",
        ),
    ),
)
def test_a_later_cell_reuses_a_name(bench, case):
    answers, later = case
    result = result_of(bench, answers, end=[later])
    assert not lost(result), why(result)


@SLOW
def test_an_earlier_cell_takes_a_builtin(bench):
    assert not lost(result_of(bench, BY_SUM, before="sum = 0"))


@SLOW
def test_an_experiment_does_not_spoil_the_task_that_builds_on_it(bench):
    assert not lost(result_of(bench, after={THIRD: EXPERIMENT}))


@SLOW
def test_an_answer_corrected_further_down_counts(bench):
    assert not lost(result_of(bench, {THIRD: EXPERIMENT}, end=[BY_SUM[THIRD]]))


def test_only_the_versions_at_the_self_check_and_at_the_end_count(bench):
    result = result_of(bench, {THIRD: EXPERIMENT}, end=[BY_SUM[THIRD], EXPERIMENT])
    assert lost(result) == {THIRD}


@pytest.fixture(scope="module")
def hasty(bench):
    with Sandbox(bench.course, limits=Limits(cell_cpu_seconds=1.5)) as sandbox:
        engine = Engine(bench.course, bench.lab(), sandbox)
        quick = type(bench)(bench.course, sandbox)
        quick.engine = lambda name: engine
        yield quick


@pytest.mark.slow
@pytest.mark.parametrize(
    "cell",
    [
        "ROOT = np.sqrt(2)\nfor _ in range(10**10): pass",
        "for _ in range(10**10): pass\nROOT = np.sqrt(2)",
        "with when_ready():\n    ROOT = np.sqrt(2)\n    for _ in range(10**10): pass",
        "ROOT = 0\nfor _ in range(2): ROOT += 0.5**0.5\ntotal = sum(range(10**11))",
        "ROOT = np.sqrt(2)\nimport os\nos.abort()",
    ],
)
def test_a_constant_outlives_its_cell_s_experiment(hasty, cell):
    answers = third("return scipy.special.erfc((threshold - mu) / sigma / ROOT).mean() / 2")
    result = result_of(hasty, answers, before=f"import scipy\n{cell}")
    assert not lost(result), why(result)
    assert len(result.failed_cells) == 1
