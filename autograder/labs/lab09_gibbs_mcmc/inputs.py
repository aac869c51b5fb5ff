"""Lab 9's hidden data sets and chains, and their exact answers."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

import reference
from autograder.rule import Array, Generator, chains
from reference import HierarchicalState as State
from reference.computation.quadrature import Grid

FIRM = 1e7  # a prior shape that leaves a precision almost no room
SKEWED = 1.49  # a shape that changes much if it, or twice it, is cut to a whole number


class Problem:
    """Groups and a prior. `log_range` holds log lam and log omega, less their priors' log means."""

    def __init__(
        self,
        groups: list[Array],
        prior: dict[str, float],
        log_range: Sequence[tuple[float, float]] = (),
    ) -> None:
        self.groups, self.prior, self.log_range = groups, prior, log_range
        self.model = reference.HierarchicalNormal(groups, **prior)

    @cached_property
    def grid(self) -> Grid:
        model = self.model
        centres = np.log([[model.a_sigma / model.b_sigma], [model.a_tau / model.b_tau]])
        bounds = centres + np.array(self.log_range)
        return reference.grid_quadrature(model.collapsed_log_density, bounds, 48, vectorized=True)

    def exact_states(self, runs: int, rng: Generator) -> State:
        """Independent posterior draws. The library's sweep takes them off the grid's nodes."""
        lam, omega = np.exp(self.grid.sample(runs, rng)).T
        theta, mu = self.model.means_given_precisions(lam, omega)
        # The sweep replaces theta before it uses it.
        return self.model.sweep(State(theta.mean, mu.sample(rng), lam, omega), rng)

    def blocks(self, state: State) -> list[chains.Block]:
        precisions = chains.positive(np.column_stack(state[2:]), "The precisions")
        shapes, rates = zip(
            self.model.lam_conditional(state), self.model.omega_conditional(state), strict=True
        )
        return [
            chains.normal("theta", state.theta, *self.model.theta_conditional(state)),
            chains.normal("mu", state.mu, *self.model.mu_conditional(state)),
            chains.gamma("(lam, omega)", precisions, shapes, np.column_stack(rates)),
        ]

    def conditionals(self, states: Array) -> tuple[Array, Array]:
        """The mean and sd of every unknown given the rest, for flat states."""
        state, model = State(states[:, :-3], *states[:, -3:].T), self.model
        moments = [model.theta_conditional(state), model.mu_conditional(state)]
        gammas = model.lam_conditional(state), model.omega_conditional(state)
        means = [normal.mean for normal in moments] + [shape / rate for shape, rate in gammas]
        variances = [normal.variance for normal in moments]
        variances += [shape / rate**2 for shape, rate in gammas]
        return np.column_stack(means), np.sqrt(np.column_stack(variances))


def scaled_groups(
    rng: Generator, sizes: Sequence[int], means: Array, sd: float, unit: float
) -> list[Array]:
    """Groups with exactly these means and this sd, in the given unit."""
    noises = [rng.standard_normal(size) for size in sizes]
    return [m + unit * sd * (e - e.mean()) / e.std() for m, e in zip(means, noises, strict=True)]


def prior_of(*values: float) -> dict[str, float]:
    names = "m0", "v0", "a_sigma", "b_sigma", "a_tau", "b_tau"
    return dict(zip(names, map(float, values), strict=True))


def reordered(prior: dict[str, float]) -> dict[str, float]:
    """An equal dict, in which no entry keeps its position."""
    return dict(reversed(prior.items()))


def alike_groups(rng: Generator) -> Problem:
    """Small groups that are pooled strongly, so that theta, mu and omega depend on each other."""
    unit, centre = rng.uniform(6, 12), rng.uniform(-3, 3)
    means = centre + unit * (np.array([-0.4, 0.1, 0.4]) + rng.uniform(-0.1, 0.1, 3))
    prior = prior_of(centre - unit, 100 * unit**2, 2, 20 * unit**2, 1.2, 0.15 * unit**2)
    return Problem(scaled_groups(rng, (2, 3, 2), means, 1, unit), prior, [(-3.4, 2.8), (-7.5, 3)])


def large_groups(rng: Generator) -> Problem:
    """Plenty of data in unequal groups, and a firm prior: the unknowns are nearly independent."""
    unit, centre = rng.uniform(15, 30), rng.uniform(20, 80)
    means = centre + unit * (np.array([-2, 0.5, 3]) + rng.uniform(-0.3, 0.3, 3))
    prior = prior_of(centre - 2 * unit, unit**2, 4, 4 * unit**2, 20, 80 * unit**2)
    return Problem(scaled_groups(rng, (45, 5, 22), means, 1, unit), prior, [(-1, 1), (-1.7, 1.2)])


def tug_of_war(rng: Generator, unit: float) -> tuple[State, Problem]:
    """Firm priors that contradict the data: a sweep takes steps of hundreds of conditional sds."""
    places = unit * rng.uniform(0.9, 1.1, 8) * [-4, 3, 6, 9, 4, -3, -1, -7] * rng.choice([-1, 1])
    lam, omega = FIRM / unit**2 * rng.uniform([0.1, 0.3], [0.15, 0.4])
    prior = prior_of(places[3], 10 * unit**2 / FIRM, FIRM, 2 * unit**2, 2 * FIRM, unit**2)
    groups = scaled_groups(rng, (2, 3, 2), places[:3], 0.5, unit)
    return State(places[4:7], float(places[7]), float(lam), float(omega)), Problem(groups, prior)


def prior_rules(rng: Generator) -> tuple[State, Problem]:
    """lam is fixed at 1 and omega is tiny, so the unknowns are independent in any order of updates.

    Each theta is N(y, 1), mu is N(m0, v0) and omega is Gamma(SKEWED, b_tau), which is very skewed.
    """
    m0, v0 = rng.uniform([-20, 0.5], [20, 2]).round(1).tolist()
    y, rate = m0 + np.array([1.0, -2]), round(10 ** rng.uniform(5, 6.5), -3)
    prior = prior_of(m0, v0, FIRM, FIRM, SKEWED - 1, rate)
    return State(y, m0 + 0.5, 1.0, 1e-6), Problem(list(y[:, None]), prior)


def pinned_means(rng: Generator) -> tuple[State, Problem]:
    """Firm priors hold mu and each theta at 0, so lam is Gamma(SKEWED, 6 b_sigma)."""
    # With a much larger rate, a wrong scale pushes nearly every normal score to its limit. The
    # statistics of the few that are left are erratic, and feedback cannot name the mistake.
    unit = round(rng.uniform(0.7, 1.1), 2)
    groups = [np.array([unit]), np.array([-2 * unit])]
    prior = prior_of(0, 1 / FIRM, SKEWED - 1, unit**2 / 2, FIRM, 1)
    return State(np.zeros(2), 0.0, 1.0, FIRM), Problem(groups, prior)


def any_state(rng: Generator, n_groups: int) -> tuple[State, Problem]:
    """A state in which no two numbers, and no two group sizes, can be mistaken for each other."""
    sizes = rng.permutation(np.arange(2, 2 + n_groups))
    groups = [np.round(rng.normal(rng.uniform(5, 25), 3, size), 1) for size in sizes]
    prior = prior_of(*rng.uniform([-9, 2, 1.5, 4, 3, 7], [-3, 6, 2.5, 6, 4, 9], (6,)).round(1))
    mu, lam, omega = rng.uniform([26, 0.1, 0.4], [32, 0.3, 0.8], 3).round(2).tolist()
    return State(rng.uniform(5, 25, n_groups).round(1), mu, lam, omega), Problem(groups, prior)


def long_chains(rng: Generator) -> Array:
    """Two chains that sit apart, with no ties, and rank probabilities down to 5e-5."""
    return np.asarray(rng.permuted(np.arange(12_000.0).reshape(2, -1), axis=1))


def rough_chains(rng: Generator, kind: str) -> Array:
    """Skewed chains with ties, and a fault of one kind: "apart", "drift" or "narrow".

    Values are multiples of 1/8, so that every way to find the median gives the same ties.
    """
    n_chains, n_draws = int(rng.integers(3, 6)), 2 * int(rng.integers(20, 35))
    x = rng.standard_normal((n_chains, n_draws))
    if kind == "apart":
        x[0] += 1.5
    elif kind == "drift":
        x += np.linspace(-1.5, 1.5, n_draws)
    else:
        x[-1] *= 0.15
    return np.asarray(np.round(8 * (rng.uniform(5, 9) + 2 * np.exp(0.6 * x))) / 8)
