"""One side of benchmarks/library.py: runs a task per line of input, and answers in JSON.

A task takes its input and returns the call to time, so that setting up is never counted.
"""

import json
import platform
import sys
import time
import tracemalloc
import warnings
from functools import lru_cache
from importlib import import_module
from importlib.metadata import version

import numpy as np

CHAINS = 4


@lru_cache(maxsize=1)
def make_input(kind, shape):
    rng = np.random.default_rng(1)
    if kind == "diagnostics":  # AR(1) chains, from independent to sticky
        draws, rho = rng.standard_normal(shape), np.linspace(0, 0.9, shape[2])
        for step in range(1, shape[1]):
            draws[:, step] = rho * draws[:, step - 1] + np.sqrt(1 - rho**2) * draws[:, step]
        return draws
    if kind == "fit":  # the response, and then predictors that an intercept will join
        table = rng.standard_normal(shape)
        table[:, 0] += table[:, 1:].sum(axis=1)
        return table
    draws, n = shape  # the log likelihood of a normal model, given heavy-tailed data
    mu, sigma = rng.normal(0, 0.1, (draws, 1)), rng.lognormal(0, 0.07, (draws, 1))
    return -0.5 * ((rng.standard_t(8, n) - mu) / sigma) ** 2 - np.log(sigma * np.sqrt(2 * np.pi))


def loo(loglik):
    reference = import_module("reference")
    return lambda: [reference.psis_loo(loglik).elpd]


def waic(loglik):
    reference = import_module("reference")
    return lambda: [reference.waic(loglik).elpd]


def diagnostics(draws):
    reference = import_module("reference")
    return lambda: [f(draws) for f in (reference.rhat, reference.ess_bulk, reference.ess_tail)]


def fit_arrays(table):
    reference = import_module("reference")
    X, y = np.column_stack([np.ones(len(table)), table[:, 1:]]), table[:, 0].copy()
    return lambda: [reference.exact_loo(reference.fit_arrays(X, y)).elpd]


def fit_formula(table):
    reference, names = import_module("reference"), [f"x{j}" for j in range(1, table.shape[1])]
    data = import_module("pandas").DataFrame(table, columns=["y", *names])
    return lambda: [reference.exact_loo(reference.fit("y ~ " + " + ".join(names), data)).elpd]


def arviz_loo(loglik):
    az, chains = import_module("arviz"), loglik.reshape(CHAINS, -1, loglik.shape[1])
    tree = az.from_dict({"posterior": {"mu": chains[:, :, 0]}, "log_likelihood": {"y": chains}})
    return lambda: [az.loo(tree, pointwise=True, reff=1.0).elpd]


def arviz_array_loo(loglik):
    stats = import_module("arviz_stats.base").array_stats
    chains = loglik.reshape(CHAINS, -1, loglik.shape[1])
    return lambda: [stats.loo(chains, chain_axis=0, draw_axis=1)[0].sum()]


def arviz_diagnostics(draws):
    az = import_module("arviz")
    x = az.from_dict({"posterior": {"x": draws}})["posterior"]["x"]
    return lambda: [az.rhat(x), az.ess(x), az.ess(x, method="tail", prob=(0.05, 0.95))]


def arviz_array_diagnostics(draws):
    stats = import_module("arviz_stats.base").array_stats
    axes, tail = {"chain_axis": 0, "draw_axis": 1}, {"method": "tail", "prob": (0.05, 0.95)}
    return lambda: [
        stats.rhat(draws, **axes),
        stats.ess(draws, **axes),
        stats.ess(draws, **axes, **tail),
    ]


def answer(task, shape, measure):
    if measure == "versions":
        packages = ", ".join(f"{name} {version(name)}" for name in (task, "numpy", "scipy"))
        return {"versions": f"{packages}, Python {platform.python_version()}"}
    kind = next((kind for kind in ("diagnostics", "fit") if kind in task), "loglik")
    data = make_input(kind, tuple(shape))
    call = globals()[task](data)
    if measure == "memory":
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return {"share": peak / data.nbytes}
    start = time.process_time()
    results = call()
    seconds = time.process_time() - start
    return {"seconds": seconds, "answer": np.concatenate([np.ravel(r) for r in results]).tolist()}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        print(json.dumps(answer(*json.loads(line))), flush=True)
