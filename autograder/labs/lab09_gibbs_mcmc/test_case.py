"""Lab 9's open case: which of four samplers is broken, and how."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, special

import reference
from autograder.rule import Array, Between, Expected, Findings, Near, OpenCase
from labkit.lab09_case import KITCHENS, Kitchens, Sweep, my_case

NAMES = ("theta1", "theta2", "theta3", "theta4", "mu")
EXCESS = np.array([1.0, 0, 0, 0, -1])  # theta1 - mu
WITHIN = 0.15  # the stated 0.1 minutes, and rounding to one decimal
# Around the stated 25%. The usual split-chain estimate has a long right tail when chains are many.
LEAST_COST, MOST_COST = 0.7, 1.6
# A gap below EXACT is rounding in the bank. One above these is plain in a few thousand draws.
EXACT, PLAIN = 1e-3, {"means": 0.3, "sds": 0.2, "correlations": 0.3}


@dataclass(frozen=True)
class Normal:
    mean: Array
    covariance: Array

    @property
    def sd(self) -> Array:
        return np.sqrt(np.diag(self.covariance))

    @property
    def with_mu(self) -> Array:
        """Each unknown's correlation with mu."""
        return np.asarray(self.covariance[-1] / self.sd / self.sd[-1])

    @property
    def bound(self) -> float:
        spread = np.sqrt(EXCESS @ self.covariance @ EXCESS)
        return float(EXCESS @ self.mean + special.ndtri(0.95) * spread)

    def gaps(self, exact: "Normal") -> dict[str, Array]:
        return {
            "means": np.abs(self.mean - exact.mean) / exact.sd,
            "sds": np.abs(np.log(self.sd / exact.sd)),
            "correlations": np.abs(self.with_mu - exact.with_mu),
        }


@dataclass(frozen=True)
class Facts:
    exact: Normal
    limits: dict[str, Normal]  # what each sampler converges to
    costs: dict[str, float]  # sweeps per effective draw of mu
    faults: dict[str, str]  # of the samplers that have one

    @property
    def broken(self) -> str:
        return next(iter(self.faults))

    @property
    def slowest(self) -> str:
        return max(self.costs, key=lambda name: self.costs[name])


def posterior(kitchens: Kitchens) -> Normal:
    unused = dict.fromkeys(("a_sigma", "b_sigma", "a_tau", "b_tau"), 1.0)
    model = reference.HierarchicalNormal(kitchens.groups, **kitchens.prior, **unused)
    theta, mu = model.means_given_precisions(kitchens.lam, kitchens.omega)
    state = reference.HierarchicalState(theta.mean, mu.mean, kitchens.lam, kitchens.omega)
    given_mu = np.asarray(model.theta_conditional(state).variance)
    # Each theta is linear in mu, plus noise of its own.
    slopes = np.append(kitchens.omega * given_mu, 1)
    covariance = np.outer(slopes, slopes) * mu.variance + np.diag(np.append(given_mu, 0))
    return Normal(np.append(theta.mean, mu.mean), covariance)


def limit(sweep: Sweep) -> tuple[Normal, float]:
    """Every sweep is linear with normal noise, so its limit and mu's cost have closed forms."""
    total = np.linalg.inv(np.eye(KITCHENS + 1) - sweep._slopes)
    covariance = linalg.solve_discrete_lyapunov(sweep._slopes.T, sweep._noise.T @ sweep._noise)
    long_run = np.sum((sweep._noise @ total)[:, -1] ** 2)
    reached = Normal(sweep._intercepts @ total, covariance.astype(float))
    return reached, float(long_run / covariance[-1, -1])


def analyse(kitchens: Kitchens) -> Facts:
    facts = Facts(posterior(kitchens), {}, {}, {})
    for name, sweep in kitchens.samplers.items():
        facts.limits[name], facts.costs[name] = limit(sweep)
        for fault, gaps in facts.limits[name].gaps(facts.exact).items():
            if gaps.max() > EXACT:
                facts.faults.setdefault(name, fault)
    return facts


case = OpenCase("Your case: the sampler that lies", my_case, analyse)


@case.check(1)
def test_bound(facts: Facts, found: Findings) -> Expected:
    """The posterior's own bound"""
    return {"bound": Near(facts.exact.bound, within=WITHIN)}


@case.check(2.5)
def test_broken(facts: Facts, found: Findings) -> Expected:
    """The broken sampler, with its fault and its bound"""
    return {
        "broken": facts.broken,
        "fault": facts.faults[facts.broken],
        "broken_bound": Near(facts.limits[facts.broken].bound, within=WITHIN),
    }


@case.check(1.5)
def test_slowest(facts: Facts, found: Findings) -> Expected:
    """The slowest sampler, with its sweeps per effective draw"""
    cost = facts.costs[facts.slowest]
    return {
        "slowest": facts.slowest,
        "sweeps_per_draw": Between(LEAST_COST * cost, MOST_COST * cost, cost),
    }


@case.clear_cut
def one_of_each(facts: Facts) -> bool:
    if len(facts.faults) != 1:
        return False
    broken, fault = facts.limits[facts.broken], facts.faults[facts.broken]
    *_, second, slowest = sorted(facts.costs.values())
    return bool(
        broken.gaps(facts.exact)[fault].max() > PLAIN[fault]
        and abs(broken.bound - facts.exact.bound) > 3 * WITHIN
        and facts.slowest != facts.broken
        and 2.5 * second < slowest < 40
    )


def the_fault(facts: Facts) -> str:
    name, exact = facts.broken, facts.exact
    broken, fault = facts.limits[name], facts.faults[name]
    i = int(broken.gaps(exact)[fault].argmax())
    if fault == "means":
        return (
            f"{name} was broken in its means. It settles at {broken.mean[i]:.2f} for {NAMES[i]}, "
            f"whose posterior mean is {exact.mean[i]:.2f}. Its code skips each kitchen's last "
            "order."
        )
    if fault == "sds":
        return (
            f"{name} was broken in its sds. Its means are right, but it gives {NAMES[i]} an sd of "
            f"{broken.sd[i]:.2f} where the posterior has {exact.sd[i]:.2f}. Its code draws with "
            "the wrong amount of noise."
        )
    return (
        f"{name} was broken in its correlations. Every histogram is right, but {NAMES[i]} and mu "
        f"are uncorrelated, where the posterior has {exact.with_mu[i]:.2f}. Its code draws every "
        "unknown given the old state."
    )


@case.story
def story(facts: Facts) -> list[str]:
    wrong, cost = facts.limits[facts.broken].bound, facts.costs[facts.slowest]
    return [
        the_fault(facts),
        f"So it puts the bound at {wrong:.2f} minutes, and the posterior at "
        f"{facts.exact.bound:.2f}. R-hat cannot see this, since its chains all converge to the "
        "same wrong distribution. To see it, run your own conditionals at the known precisions, "
        "and compare means, sds and correlations in units of their Monte Carlo errors.",
        f"{facts.slowest} looks worst in a short run, but is sound. It needs {cost:.0f} sweeps for "
        "each effective draw of mu: that is the number of draws divided by the ESS.",
    ]
