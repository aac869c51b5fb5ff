"""Recording stand-ins tell exactly how a driver used the function that it was given."""

import numpy as np
import pytest
from examining import complaints, verdict_of

from autograder.rule import Formula, expect, read, recording


def drives(answer, rng):
    sweep = recording.Recorded(lambda state, rng: rng.normal(size=2), "sweep")
    starts = rng.normal(size=(2, 2))
    kept = read.array(answer(sweep, starts, 2, 3, rng), (2, 3, 2))
    recording.chains(sweep, ["state"], starts, kept, 2)
    recording.fresh_streams(sweep)


def in_step(sweep, starts, n_warmup, n_draws, rng):
    path = [starts]
    for _ in range(n_warmup + n_draws):
        path.append([sweep(state=state, rng=rng) for state in path[-1]])
    return np.swapaxes(path[-n_draws:], 0, 1)


@pytest.mark.parametrize(
    ("driver", "said"),
    [
        (in_step, ""),
        (lambda *given: np.float32(in_step(*given)), ""),
        (lambda f, x, w, n, rng: in_step(f, x, w + 1, n, rng), "the state after 4"),
        (lambda f, x, w, n, rng: in_step(f, x, w, n, rng)[::-1], "descends from start 1"),
        (lambda f, x, w, n, rng: in_step(f, x + 1, w, n, rng), "neither a start"),
        (lambda f, x, w, n, rng: in_step(f, x, w, n, rng) + 1, "not a state"),
        (lambda f, x, w, n, rng: [[f(s, rng) for _ in range(n)] for s in x], "the state after 1"),
        (lambda f, x, w, n, rng: np.zeros((2, n, 2)), "never did"),
    ],
)
def test_chains(driver, said):
    verdict = verdict_of(drives, driver)
    assert verdict.passed == (not said)
    assert said in complaints(verdict)


def source(n_draws, rng):
    raise AssertionError("The stand-in should be called in its place")


@pytest.mark.parametrize(
    ("driver", "said"),
    [
        (lambda rng: [*source(3, rng), *source(rng=rng, n_draws=3)][::-1], ""),
        (lambda rng: source(6, rng), "2 time(s), not 1"),
        (lambda rng: [*source(2, rng), *source(4, rng)], "`n_draws` passed"),
        (lambda rng: [*source(3, rng), *source(3, rng)[[0, 1, 1]]], "same supplied draw"),
        (lambda rng: [source(3, np.random.default_rng(1)) for _ in "ab"], "same random numbers"),
    ],
)
def test_a_notebook_s_function_is_replaced_for_one_call(driver, said):
    def body(answer, rng):
        draw = recording.Recorded(lambda n_draws, rng: rng.normal(size=n_draws), "source")
        got = np.ravel(answer.using(source=draw)(rng))
        recording.called(draw, 2)
        recording.always_given(draw, n_draws=3)
        recording.fresh_streams(draw)
        recording.each_once("the results", got, np.concatenate(draw.values))

    original = source
    verdict = verdict_of(body, driver)
    assert verdict.passed == (not said)
    assert said in complaints(verdict)
    assert source is original


def test_a_formula_runs_beside_the_answer_and_in_the_test():
    density = Formula("lambda p: special.xlogy(a, p) + np.log1p(-p)", a=3)

    def body(answer, rng):
        expect.close("The log density", [answer(density), density(0.5)], [np.log(1 / 16)] * 2)

    def own_function(log_density):
        assert log_density is not density
        return log_density(p=0.5)

    assert verdict_of(body, own_function).passed
