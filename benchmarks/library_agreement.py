"""Set the library's answers beside ArviZ's on its two eight-schools fits. Run by library.py.

Where the defaults differ, a second row shows that the named difference is the whole of it.
"""

import sys
import warnings

import arviz as az
import numpy as np

import reference as ref

FITS = ("centered_eight", "non_centered_eight")
TOLERANCE = 1e-6


def flat(values):
    if hasattr(values, "data_vars"):
        return np.concatenate([np.ravel(values[name]) for name in sorted(values.data_vars)])
    return np.ravel(values)


def pairs(fit):
    """For each row: ours, ArviZ's, and whether the methods are the same."""
    ours, theirs, draws = ref.psis_loo(fit), az.loo(fit), 2000
    # An r_eff that makes ArviZ, which rounds the tail's length down, take the same tail.
    same_tail = 9 * draws / (ref.tail_length(draws, ours.r_eff[0]) + 0.5) ** 2
    matched = az.loo(fit, reff=same_tail)
    mean_ess, tail = az.ess(fit, method="mean"), ref.ess_tail(fit)
    pit = az.loo_pit(fit, log_weights=matched.log_weights.to_dataset(), pareto_pit=False)
    return {
        "R-hat": (ref.rhat(fit), az.rhat(fit), True),
        "Bulk ESS": (ref.ess_bulk(fit), az.ess(fit), True),
        "ESS of the mean": (ref.ess_mean(fit), mean_ess, True),
        "MCSE of the mean": (ref.mcse_mean(fit), az.mcse(fit), True),
        "Tail ESS, defaults": (tail, az.ess(fit, method="tail"), False),
        "Tail ESS at 5% and 95%": (tail, az.ess(fit, method="tail", prob=(0.05, 0.95)), True),
        "r_eff": (ours.r_eff[0], flat(mean_ess).mean() / draws, True),
        "elpd, defaults": (ours.elpd, theirs.elpd, False),
        "p_loo, defaults": (ours.p, theirs.p, False),
        "Pareto k, defaults": (ours.pareto_k, theirs.pareto_k, False),
        "SE, defaults": (ours.se, theirs.se, False),
        "Pointwise elpd, same tail": (ours.pointwise, matched.elpd_i, True),
        "p_loo, same tail": (ours.p, matched.p, True),
        "Pareto k, same tail": (ours.pareto_k, matched.pareto_k, True),
        "SE, same tail": (ours.se, matched.se, True),
        "LOO-PIT, same tail": (ref.loo_pit(fit).values, pit, False),
    }


def main():
    fits = {name: az.load_arviz_data(name) for name in FITS}
    results = [pairs(fit) for fit in fits.values()]
    print(f"\n| Largest absolute gap | {' | '.join(FITS)} | Required |\n|---|---|---|---|")
    met = []
    for row, (*_, same_method) in results[0].items():
        gaps = [np.abs(flat(result[row][0]) - flat(result[row][1])).max() for result in results]
        cells = " | ".join(f"{gap:.1e}" for gap in gaps)
        print(f"| {row} | {cells} | {TOLERANCE if same_method else ''} |")
        met.append(not same_method or all(gap <= TOLERANCE for gap in gaps))

    theirs = {name: az.loo(fit) for name, fit in fits.items()}
    table, expected = ref.compare(theirs), az.compare(theirs, round_to="none")
    print(f"\n{table}")
    met.append(np.allclose(table.summary()["elpd"], expected["elpd"], rtol=0, atol=TOLERANCE))
    return met


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(not all(main()))
