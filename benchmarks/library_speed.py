"""Time the library and ArviZ on the same DataTree, with their defaults. Run by library.py.

The two take turns. Each figure is the median of a few calls after an unmeasured one.
"""

import platform
import sys
import time
import tracemalloc
import warnings
from importlib.metadata import version

import arviz as az
import numpy as np
import pandas as pd

import reference as ref

CHAINS = 4
LOO_TARGET, DIAGNOSTICS_TARGET, MEMORY_TARGET = 10, 8, 0.25
LOO_SIZES = [(1000, 20), (1000, 1000), (2000, 137), (4000, 20), (4000, 220), (4000, 2048)]
LOO_SIZES += [(10_000, 61), (16_000, 20), (16_000, 100), (16_000, 700)]
LOO_SIZES += [(1500, 33), (3004, 45), (7000, 333), (12_000, 27)]
# Long chains with few observations leave the least margin, so other inputs are tried there.
OTHER_INPUTS = [(16_000, 100, 0, "plain"), (16_000, 100, 0.9, "plain"), (16_000, 20, 0.9, "plain")]
OTHER_INPUTS += [(16_000, 50, 0.5, "float32"), (16_000, 50, 0.5, "observations first")]
LARGE_LOO_SIZES = [(1000, 10_000), (4000, 10_000), (16_000, 10_000)]
DIAGNOSTICS_SIZES = {(4, 1000, 500): DIAGNOSTICS_TARGET, (4, 1000, 5): None, (8, 5001, 40): None}


def markov_chains(shape, rho, rng):
    """Standard normal AR(1) chains, (chain, draw, quantity)."""
    x = rng.standard_normal(shape)
    for step in range(1, shape[1]):
        x[:, step] = rho * x[:, step - 1] + np.sqrt(1 - rho**2) * x[:, step]
    return x


def regression_fit(draws, n, rho, form="plain"):
    """What a sampler returns for a straight line through heavy-tailed data."""
    rng = np.random.default_rng([draws, n])
    x, y = rng.standard_normal(n), rng.standard_t(8, n)
    z = markov_chains((CHAINS, draws // CHAINS, 3), rho, rng) / np.sqrt(n)
    beta, sigma = z[..., :2], np.exp(z[..., 2:] / np.sqrt(2))
    loglik = beta @ np.stack([np.ones(n), x])
    loglik -= y
    loglik /= sigma
    loglik *= loglik
    loglik *= -0.5
    loglik -= np.log(sigma * np.sqrt(2 * np.pi))
    groups = {"posterior": {"beta": beta, "sigma": sigma[..., 0]}, "log_likelihood": {"y": loglik}}
    fit = az.from_dict(groups | {"observed_data": {"y": y}})
    stored = fit["log_likelihood"]["y"]
    if form == "float32":
        fit["log_likelihood"]["y"] = stored.astype(np.float32)
    elif form == "observations first":
        fit["log_likelihood"]["y"] = observations_first(stored)
    return fit


def observations_first(draws):
    """Stored as (observation, draw, chain)."""
    return draws.T.copy(data=draws.values.T.copy())


def timed(call):
    cpu, wall = time.process_time(), time.perf_counter()
    call()
    return time.process_time() - cpu, time.perf_counter() - wall


def race(task, shape, ours, theirs, target, repeats):
    """With one repeat, a call is long enough to need no warm-up."""
    turns = [[timed(ours), timed(theirs)] for _ in range(repeats + (repeats > 1))]
    mine, other = np.median(turns[-repeats:], axis=0)
    cpu, wall = other / mine
    times = f"{mine[0]:.3g} s | {other[0]:.3g} s | {cpu:.1f}x | {wall:.1f}x"
    print(f"| {task} | {label(shape)} | {times} | {f'{target}x' if target else ''} |", flush=True)
    return cpu >= (target or 0)


def race_loo(draws, n, rho, form="plain"):
    fit = regression_fit(draws, n, rho, form)
    repeats = 1 if n >= 10_000 else 3 if n > 500 else 9
    calls = (lambda: ref.psis_loo(fit)), (lambda: az.loo(fit))
    task = f"PSIS-LOO, rho = {rho}" + ("" if form == "plain" else f", {form}")
    return race(task, (draws, n), *calls, LOO_TARGET, repeats)


def race_diagnostics(shape, target):
    x = markov_chains(shape, np.linspace(0, 0.9, shape[2]), np.random.default_rng(shape))
    fit = az.from_dict({"posterior": {"x": x}})
    return race(
        "R-hat, bulk and tail ESS",
        shape,
        lambda: (ref.rhat(fit), ref.ess_bulk(fit), ref.ess_tail(fit)),
        lambda: (az.rhat(fit), az.ess(fit), az.ess(fit, method="tail")),
        target,
        repeats=3,
    )


def alone(task, shape, call, size, limit=np.inf):
    seconds = min(timed(call)[0] for _ in range(2))
    tracemalloc.start()
    call()
    share = tracemalloc.get_traced_memory()[1] / size
    tracemalloc.stop()
    print(f"| {task} | {label(shape)} | {seconds:.3g} s | {share:.1%} |", flush=True)
    return share <= limit


def large_inputs_alone():
    print(
        "\n| Task | Input | CPU time | Extra memory, as a share of the input |\n|---|---|---|---|"
    )
    fit = regression_fit(4000, 10_000, 0.5)
    draws = fit["log_likelihood"]["y"]
    by_observation = observations_first(draws)
    calls = {
        "`psis_loo`": lambda: ref.psis_loo(fit),
        "`psis_loo`, an `r_eff` per observation": lambda: ref.psis_loo(draws),
        "The same, stored (observation, draw, chain)": lambda: ref.psis_loo(by_observation),
        "`waic`": lambda: ref.waic(fit),
        "`rhat`": lambda: ref.rhat(draws),
    }
    met = [alone(t, (4000, 10_000), call, draws.nbytes, MEMORY_TARGET) for t, call in calls.items()]
    for rows in (10_000, 1_000_000):
        data = pd.DataFrame(np.random.default_rng(1).standard_normal((rows, 10)))
        data.columns = ["y", *(f"x{j}" for j in range(9))]

        def fit_and_score(data=data):
            return ref.exact_loo(ref.fit("y ~ .", data))

        alone("`fit` and `exact_loo`", data.shape, fit_and_score, 8 * data.size)
    return met


def label(shape):
    return " x ".join(f"{size:,}" for size in shape)


def main(large):
    versions = ", ".join(f"{name} {version(name)}" for name in ("arviz", "numpy", "scipy"))
    print(f"\n{versions}, Python {platform.python_version()}, {platform.machine()}\n")
    print("| Task | Input | `reference` | ArviZ | CPU | Wall | Target |\n" + "|---" * 7 + "|")
    if large:
        return [race_loo(*size, 0.5) for size in LARGE_LOO_SIZES] + large_inputs_alone()
    met = [race_loo(*size, 0.5) for size in sorted(LOO_SIZES)]
    met += [race_loo(*job) for job in OTHER_INPUTS]
    return met + [race_diagnostics(*job) for job in DIAGNOSTICS_SIZES.items()]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(not all(main("--large" in sys.argv)))
