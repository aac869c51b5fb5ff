"""What the grader's Python lacks holds a task for staff. What fails on any machine does not."""

import random
import subprocess
import sys

import numpy as np
import pytest
from courses import lost
from habits import TAILS, THIRD, result_of, third
from probes import printed_by, started

from autograder.base.calls import Batch
from autograder.base.faults import Fault
from autograder.base.limits import Limits
from autograder.steps.engine import Engine
from autograder.steps.run import installed
from autograder.steps.run.trusted import TrustedRunner

SETUP = "import math, numpy as np, pandas as pd\nfrom scipy import stats\n"
SETUP += "table = pd.DataFrame({'a': [1, 2], 'b': [3, 4]}, index=['x', 'y'])"
SIZE_ONE = "needs a NumPy that takes an array of size 1 as a number"
CHAINED = "needs a pandas that allows chained assignment"
NEWER = "needs Python 3.12" if sys.version_info < (3, 12) else ""


def f(*lines, above=""):
    return "\n    ".join([f"{above}\ndef f():", *lines])


HELD = {
    f("np.sum(x for x in [1, 2])"): "needs a use of numpy.sum that has been withdrawn",
    f("float(table.a[table.b == 3])"): "needs a pandas that takes a Series of length 1 as a number",
    f("open('absent.csv')"): "needs the file absent.csv",
    f("X.sum()", above=r"X = np.loadtxt('C:\\Users\\a.csv')"): "needs the file a.csv",
    f("import absent_package as pm", "pm.Model()"): "needs the package absent_package",
    f("return g(1)", above="from absent.inner import g"): "needs the package absent",
    f("return g(1)", above="from absent import *"): "needs the package absent",
    f("return 1", above="import absent\n@absent.jit"): "needs the package absent",
    f("return B + 1", above="A = np.trapz([1, 2])\nB = 2 * A"): "needs the name numpy.trapz",
    f("np.trapz([1, 2])"): "needs the name numpy.trapz",
    f("np.in1d([1], [1])"): "needs the name numpy.in1d",
    f("np.NaN"): "needs the name numpy.NaN",
    f("np.float(1)"): "needs the name numpy.float",
    f("np.ones(2).ptp()"): "needs the name ndarray.ptp",
    f(
        "simps([1])", above="from scipy.integrate import simps"
    ): "needs the name scipy.integrate.simps",
    f(
        "np.quantile([1], 0.5, interpolation='linear')"
    ): "needs the argument interpolation of quantile",
    f("float(np.ones(1))"): SIZE_ONE,
    f("x = np.ones((1, 1))", "return [math.log(x * k) for k in (1, 2)]"): SIZE_ONE,
    f("out = np.ones(3)", "out[0] = np.ones(1)"): SIZE_ONE,
    f("from scipy.integrate import quad", "quad(lambda x: np.ones(1), 0, 1)"): SIZE_ONE,
    f("table['a'][table.b > 3] = 0"): CHAINED,
    f(
        "table['a'].fillna(0, inplace=True)", above="import warnings as w; w.simplefilter('ignore')"
    ): CHAINED,
    f("table.applymap(abs)"): "needs the name DataFrame.applymap",
    f("table['a'][0]"): "needs a pandas that takes series[0] as a position",
    f("table.loc['x', 'a'] = 0.5"): "needs a pandas that changes a column's type on assignment",
    f("y = table['a'].to_numpy()", "y -= 1"): "needs a pandas whose arrays can be changed in place",
    f("table.groupby('a').apply(lambda g: g['a'].sum())"): (
        "needs a pandas that passes the grouping column to apply"
    ),
    f("import multiprocessing", "multiprocessing.Pool(2)"): "needs to start other processes",
    f("from concurrent.futures import ProcessPoolExecutor as P", "P().submit(abs, 1)"): (
        "needs to start other processes"
    ),
    f('d = {"n": 1}', 'return f"{d["n"]:>{d["n"]}} of {{all}}"  # it\'s fine'): NEWER,
    f("""return f"{'\\n'.join('ab')}" """): NEWER,
    "def f[T]():\n    return 1": NEWER,
}
OWN_FAULT = [
    f("math.log(table.a)"),
    f("raise ValueError('this is deprecated')"),
    f("np.maen([1])"),
    f("np.logsumexp([1])"),
    f("stats.normal(0, 1)"),
    f("np.ones(2).lenght"),
    f("table.orders"),
    f("table['c']"),
    f("table['a'][7]"),
    f("import nmupy", "nmupy.ones(1)"),
    f("import plt", "plt.plot()"),
    f("from scipy import stat", "stat.norm"),
    f("import scipy.specail", "scipy.specail.ndtr(0)"),
    f("import reference", "reference.waic"),
    f("np.mean([1], axes=0)"),
    f("float(np.ones(2))"),
    f("math.sqrt(np.ones(2))"),
    f("out = np.ones(3)", "out[0] = np.ones(2)"),
    f("undefined", above="import absent"),
    f('return f"{1 +}"'),
    f('return f"{d["n"]"'),
    f('return f"{d["n"]}" +'),
]


def noticed(bench, source):
    with started(bench.sandbox, SETUP, source) as session:
        session.forget()
        try:
            session.call(Batch("f", [()], 1))
        except Fault:
            return session.lacking, True
        return session.lacking, False


@pytest.mark.parametrize("source", HELD)
def test_the_cause_is_named(bench, source):
    assert noticed(bench, source)[0] == ([HELD[source]] if HELD[source] else [])


@pytest.mark.parametrize("source", OWN_FAULT)
def test_a_slip_is_not_held(bench, source):
    assert noticed(bench, source) == ([], True)


def test_only_the_task_that_meets_it_is_held(bench):
    result = result_of(bench, third(f"return absent.mean({TAILS})", above="import absent"))
    assert lost(result) == {THIRD}
    assert {t.function: t.held for t in result.tasks if t.held} == {
        THIRD: "needs the package absent"
    }


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "marks_lost"),
    [
        (["np.maen(mu)"], {THIRD}),
        (["return math.erf((mu - threshold) / sigma)"], {THIRD}),
        (["pd.DataFrame({'a': [1]})['a'][0] = 2", f"return {TAILS}.mean()"], set()),
    ],
)
def test_a_task_that_is_wrong_anywhere_or_right_here_is_not_held(bench, body, marks_lost):
    result = result_of(bench, third(*body, above="import math"))
    assert lost(result) == marks_lost
    assert not any(task.held for task in result.tasks)


def test_installing_or_upgrading_a_package_changes_the_basis(bench, tmp_path, monkeypatch):
    def basis():
        return Engine(bench.course, bench.lab(), bench.sandbox).basis

    monkeypatch.setattr(installed, "library_folders", lambda: [tmp_path])
    without = basis()
    (tmp_path / "__pycache__").mkdir()
    assert basis() == without
    (record := tmp_path / "pymc-5.0.dist-info").mkdir()
    first = basis()
    record.rename(tmp_path / "pymc-5.1.dist-info")
    assert len({without, first, basis()}) == 3


def test_the_promised_packages_cost_nothing_until_imported(bench):
    source = "import sys; print({'tqdm', 'seaborn', 'statsmodels', 'sklearn'} & set(sys.modules))"
    assert printed_by(bench.sandbox, source) == "set()\n"


@pytest.mark.slow
def test_the_promised_packages_work_confined(bench):
    source = """
        import numpy as np, pandas as pd, seaborn as sns, statsmodels.formula.api as smf
        from sklearn.cluster import KMeans
        from sklearn.ensemble import RandomForestRegressor
        from sklearn.linear_model import LinearRegression
        from sklearn.model_selection import cross_val_score
        table = pd.DataFrame({"x": np.arange(20.0), "y": 3 * np.arange(20.0)})
        sns.regplot(table, x="x", y="y")
        KMeans(2).fit(table)
        RandomForestRegressor(5, n_jobs=-1).fit(table[["x"]], table.y)
        scores = cross_val_score(LinearRegression(), table[["x"]], table.y, n_jobs=-1)
        print(round(smf.ols("y ~ x", table).fit().params["x"], 6), scores.mean().round(6))
    """
    assert printed_by(bench.sandbox, source).endswith("3.0 1.0\n")


FROZEN = """
from scipy import stats
for d in stats.norm(1, 2), stats.t(df=3, scale=[1, 2]), stats.binom(9, 0.3), stats.uniform(2, 3):
    print(d.rvs(random_state=1), d.support(), d.cdf(2), d.ppf(0.3), d.var(), d.entropy())
one, other = stats.norm(), stats.norm()
one.random_state = 5
print(one.rvs(), other.random_state is stats.norm.random_state is not one.random_state)
"""


@pytest.mark.slow
def test_frozen_distributions_give_what_scipy_s_own_do(bench):
    plain = subprocess.run([sys.executable, "-c", FROZEN], capture_output=True, text=True)
    assert printed_by(bench.sandbox, FROZEN) == plain.stdout


def test_a_known_answer_leaves_the_grader_s_generators_as_they_were():
    def functions():
        return np.random.default_rng, np.random.seed, np.random.RandomState, random.seed

    before = functions()
    runner = TrustedRunner({"f": lambda: np.random.default_rng().random()}, Limits())
    assert runner.call(Batch("f", [()], 1)) == runner.call(Batch("f", [()], 1))
    assert functions() == before
    assert not any(function.__module__.startswith("autograder") for function in before[:1])
