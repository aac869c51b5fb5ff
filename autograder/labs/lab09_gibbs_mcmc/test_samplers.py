"""Lab 9's hidden tests of the sweep, and of the loop that repeats one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import special

from autograder.rule import (
    Answer,
    Array,
    Formula,
    Generator,
    Malformed,
    chains,
    draws,
    expect,
    read,
    recording,
    sweeps,
)
from reference import HierarchicalState as State

from . import inputs
from .inputs import Problem
from .test_tasks import driver, sweep

UNKNOWNS = "theta", "theta", "theta", "mu", "lam", "omega"


def read_states(values: list[Any], n_groups: int) -> State:
    thetas, *rest = zip(*(read.parts(value, 4) for value in values), strict=True)
    names = State._fields[1:]
    others = [read.arrays(part, (), name) for part, name in zip(rest, names, strict=True)]
    chains.positive(np.array(others[1:]), "The precisions")
    return State(read.arrays(thetas, n_groups, "theta"), *others)


def long_steps(
    answer: Answer, rng: Generator, units: Sequence[float], *, reorder: bool = False
) -> list[sweeps.Step]:
    cases = [inputs.tug_of_war(rng, unit) for unit in units]
    if reorder:
        cases[-1][1].prior = inputs.reordered(cases[-1][1].prior)
    values = answer.each([(*state, p.groups, p.prior, rng) for state, p in cases])
    after = np.column_stack(read_states(values, 3))
    return [
        sweeps.Step(np.hstack(state), new, problem.conditionals)
        for (state, problem), new in zip(cases, after, strict=True)
    ]


@sweep.exact(0.875)
def test_newest_values(answer: Answer, rng: Generator) -> None:
    """Each unknown is drawn once, given the newest values of the others, on any scale"""
    steps = long_steps(answer, rng, [10] * 4)
    sweeps.none_stale(UNKNOWNS, steps)
    sweeps.drawn_once(UNKNOWNS, steps)
    if all(step.explained.all() for step in steps):
        with expect.side_condition():
            sweeps.drawn_once(UNKNOWNS, long_steps(answer, rng, [1e-7, 1e12, 10], reorder=True))


def expect_valid_sweep(answer: Answer, problem: Problem, runs: int, rng: Generator) -> None:
    before = problem.exact_states(runs, rng)
    starts = zip(before.theta, *(part.tolist() for part in before[1:]), strict=True)
    values = answer.each([(*start, problem.groups, problem.prior, rng) for start in starts])
    after = read_states(values, len(problem.groups))
    blocks = problem.blocks(after)
    logs, grid = np.log(np.column_stack(after[2:])), problem.grid
    # So far out, the scores below are erratic, and would hide which mistake this is.
    if np.any(np.median(logs, axis=0) - grid.mean > np.log(10_000)):
        raise Malformed("A new precision is over 10,000 times as large as the posterior allows.")
    chains.valid_sweep(problem.blocks(before), blocks)
    expect.mean("Mean of (log lam, log omega) over runs", logs, grid.mean, grid.sd)


@sweep.stochastic(0.75)
def test_sweep_on_large_groups(answer: Answer, rng: Generator) -> None:
    """With large groups, a sweep turns exact posterior draws into new ones"""
    expect_valid_sweep(answer, inputs.large_groups(rng), 80, rng)
    # Very firm priors fix mu at 0 and both precisions at 1, so each theta is exactly normal.
    y, firm = rng.normal(0, 2, 100), inputs.FIRM**2
    prior = inputs.prior_of(0, 1 / firm, firm, firm, firm, firm)
    values = answer.repeat(4, y / 2, 0.0, 1.0, 1.0, list(y[:, None]), prior, rng)
    draws.normal("theta", read_states(values, 100).theta, y / 2, np.sqrt(0.5))
    # Some 13 of these lie beyond 3 sds, so a clip there shows. The groups are few, because a right
    # answer may work out every conditional anew for each of them.
    y = y[:40]
    with expect.side_condition():
        values = answer.repeat(120, y / 2, 0.0, 1.0, 1.0, list(y[:, None]), prior, rng)
        draws.normal("many draws of theta", read_states(values, 40).theta, y / 2, np.sqrt(0.5))


@sweep.stochastic(0.75)
def test_sweep_on_alike_groups(answer: Answer, rng: Generator) -> None:
    """With small groups that are pooled strongly, the new theta, mu and omega fit together"""
    expect_valid_sweep(answer, inputs.alike_groups(rng), 400, rng)


def repeated(answer: Answer, state: State, problem: Problem, runs: int, rng: Generator) -> State:
    return read_states(answer.repeat(runs, *state, problem.groups, problem.prior, rng), 2)


@sweep.stochastic(0.125)
def test_shapes_of_the_draws(answer: Answer, rng: Generator) -> None:
    """mu is normal and the precisions are gamma, also where a gamma is far from a normal"""
    (start, loose), (zeros, firm) = inputs.prior_rules(rng), inputs.pinned_means(rng)
    free, pinned = repeated(answer, start, loose, 200, rng), repeated(answer, zeros, firm, 100, rng)
    draws.normal("mu", free.mu, loose.prior["m0"], np.sqrt(loose.prior["v0"]))
    omega, lam = loose.prior["b_tau"] * free.omega, 6 * firm.prior["b_sigma"] * pinned.lam
    for name, scaled in (("omega", omega), ("lam", lam)):
        scores = expect.normal_scores(special.gammainc(inputs.SKEWED, scaled))
        expect.standard_normal(f"the normal scores of {name}", scores)


def coarse_parts(value: Any) -> list[Array]:
    """Rounded, so that a part with a fixed seed does not vary through its link to the others."""
    state = read_states([value], 2)
    return [np.round(20 * part) + 0.0 for part in (state.theta, state.mu, np.log(state.omega))]


@sweep.repeats_differ(0.5, parts=coarse_parts)
def test_sweep_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call makes new draws"""
    state, problem = inputs.prior_rules(rng)
    return *state, problem.groups, problem.prior, rng


def one_state(state: Array) -> Array:
    if np.ndim(state) != 1:
        raise ValueError(f"sweep takes one 1-D state, but its shape is {np.shape(state)}")
    return np.asarray(state, float)


def count_up(state: Array, rng: Generator) -> Array:
    """A sweep that shows in its state how often it has run."""
    return one_state(state) + 0.25


def halve_and_shake(state: Array, rng: Generator) -> Array:
    """AR(1) with a standard normal target."""
    return np.asarray(rng.normal(one_state(state) / 2, np.sqrt(0.75)))


def stay(state: Array, rng: Generator) -> Array:
    """A Metropolis step that is always rejected."""
    return one_state(state).copy()


def expect_counted(answer: Answer, rng: Generator, *shapes: tuple[int, int, int, int]) -> None:
    calls = []
    for n_chains, n_warmup, n_draws, size in shapes:
        starts = rng.integers(-50, 50, (n_chains, size)).astype(float)
        calls.append((count_up, starts, n_warmup, n_draws, rng))
    for (_, starts, n_warmup, n_draws, _), got in answer.over(calls):
        steps = n_warmup + 1 + np.arange(n_draws)
        expect.close("The kept states", got, starts[:, None] + 0.25 * steps[:, None])


@driver.exact(1)
def test_which_states_are_kept(answer: Answer, rng: Generator) -> None:
    """Each chain runs on from its own start, and the states after the warm-up are kept"""
    expect_counted(answer, rng, (3, 2, 5, 2), (2, 0, 3, 4), (2, 6, 4, 3), (2, 1, 2, 2))
    with expect.side_condition():
        expect_counted(answer, rng, (1, 0, 1, 1), (6, 0, 1, 1), (1, 3, 2, 3), (2, 1, 3, 1))
        # Longer than any that the notebook runs, so the sweep stays in the student's process.
        add_one = Formula("lambda state, rng: np.add(state, 1)")
        # Either part may dwarf the other, and the state passes through 0 in each.
        lengths = (1100, 2100), (2100, 2), (1, 300)
        runs = [(add_one, np.full((1, 1), -5.0), *pair, rng) for pair in lengths]
        for (_, _, n_warmup, n_draws, _), kept in answer.over(runs):
            states = n_warmup - 4.0 + np.arange(n_draws)
            expect.close("The kept states", kept, states.reshape(1, -1, 1))
        starts = rng.normal(size=(2, 3)) * [1e-3, 1, 1e12]
        kept = read.array(answer(stay, starts, 1, 3, rng), (2, 3, 3))
        expect.close("The kept states", kept, np.repeat(starts[:, None], 3, axis=1))
        # A sweep that stays put half the time, in the warm-up and after it: 7 sds either way.
        sticky = Formula("lambda state, rng: np.add(state, rng.random() < 0.5)")
        kept = read.array(answer(sticky, np.zeros((1, 1)), 199, 201, rng), (1, 201, 1)).ravel()
        expect.that(
            abs(kept[0] - 100) < 50 and abs(kept[-1] - kept[0] - 100) < 50,
            "A sweep that leaves the state where it was counts as any other. Do not repeat it.",
        )
        # The task does not promise integers, so an error is let pass, but states cut short are not.
        if (whole := answer.attempt(count_up, np.array([[3], [-8]]), 0, 2, rng)) is not None:
            expect.close("The kept states", whole, [[[3.25], [3.5]], [[-7.75], [-7.5]]])


@driver.exact(0.5)
def test_independent_chains(answer: Answer, rng: Generator) -> None:
    """The chains are independent runs, with new random numbers for every sweep"""
    # Seeds that are drawn for the chains can coincide, but not three times running.
    same_start = np.tile(rng.normal(8, 4, 3), (3, 1))
    if not any(all_fresh(answer, same_start, rng) for _ in range(3)):
        raise Malformed("Two sweeps were given the same random numbers, or one result was reused.")
    starts, recorded = rng.normal(8, 4, (2, 3)), recording.Recorded(halve_and_shake, "sweep")
    kept = read.array(answer(recorded, starts, 2, 4, rng), (2, 4, 3))
    recording.chains(recorded, ["state"], starts, kept, 2)
    given = np.array(recorded.given("state"), float)
    before = given[recording.which(kept[:, 1:].reshape(-1, 3), recorded.values)]
    expect.that(
        np.allclose(before, kept[:, :-1].reshape(-1, 3), atol=1e-3),
        "A kept state does not come from a sweep of the kept state before it.",
    )
    shake = Formula("lambda state, rng: rng.normal(state, 100)")
    many = draws.REPEATS
    kept = read.array(answer(shake, np.zeros((many, 2)), 0, 1, rng), (many, 1, 2))
    with expect.side_condition():
        draws.unshared("the chains", kept[:, 0])
        # Only the first sweep moves a whole number, so chains that share a warm-up end alike.
        once = Formula("lambda state, rng: state + (np.mod(state, 1) == 0) * rng.random(2)")
        twins = np.tile([[0.0, 1], [2, 3]], (3, 1))
        calls = [(once, twins, n_warmup, 1, rng) for n_warmup in (1, 200)]
        for _, got in answer.over(calls):
            draws.unshared("the chains", read.array(got, (6, 1, 2))[:, 0])


def all_fresh(answer: Answer, starts: Array, rng: Generator) -> bool:
    recorded = recording.Recorded(halve_and_shake, "sweep")
    read.array(answer(recorded, starts, 2, 2, rng), (3, 2, 3))
    return len({call.stream for call in recorded.calls}) == len(recorded.calls) >= 12


@driver.repeats_differ(0.5)
def test_chains_are_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs new chains"""
    return halve_and_shake, rng.normal(size=(2, 2)), 0, 2, rng
