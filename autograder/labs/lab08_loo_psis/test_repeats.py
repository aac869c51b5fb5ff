"""The hidden tests of Lab 8's Task 8, which repeats PSIS-LOO."""

import numpy as np

from autograder.rule import Answer, Array, Formula, Generator, draws, expect, read, recording

from . import inputs
from .test_tasks import exact_psis, repeat


class Stream:
    """Hands out rows that were drawn beforehand, so that every repeat's result is known."""

    def __init__(self, rows: Array) -> None:
        self.rows, self.taken = rows, 0

    def draw(self, n_draws: int, rng: Generator) -> Array:
        self.taken += n_draws
        return self.rows.take(range(self.taken - n_draws, self.taken), axis=0, mode="wrap")

    def readings(self, given: list[Array], n_draws: int, n_repeats: int) -> list[Array]:
        """The ways in which a right answer could have shared out these matrices, side by side.

        It may try the function once to learn its shape, and may ask for all the repeats at once.
        """
        days, needed = self.rows.shape[1], n_draws * n_repeats
        used = [np.vstack(calls) for calls in (given, given[1:], given[:-1]) if calls]
        used = [rows for rows in used if len(rows) == needed] or [self.rows[:needed]]
        blocks = [rows.reshape(n_repeats, n_draws, days).swapaxes(0, 1) for rows in used]
        if n_repeats > 1 and given and len(given[-1]) == needed:
            blocks.append(given[-1].reshape(n_draws, n_repeats, days))
        return [block.reshape(n_draws, -1) for block in blocks]


@repeat.exact(1.5)
def test_repeats_use_new_draws(answer: Answer, rng: Generator) -> None:
    """Each row holds k and the signed error from that repeat's own draws"""
    few = inputs.awkward_count(rng, 60, 120)
    cases = (3, few, 2), (3, few, 3), (1, 5100, 2), (26, 25, 1), (2, 400, 4)
    for n_repeats, n_draws, days in cases:
        stream = Stream(inputs.some_loglik(rng, (n_repeats + 1) * n_draws, days))
        exact = rng.uniform(-9, -6, days) + np.where(np.arange(days) % 2, -6, 4)
        if days == 3:  # a log likelihood of 0 counts as any other
            stream.rows[::20, 0] = 0
        if days == 4:  # scores above 0 and far below it, and k from below 0 to above 1
            levels = np.array([20, 20, -1000, 0])
            stream = Stream(inputs.days_of_every_kind(rng, len(stream.rows), days) + levels)
            exact += levels + np.array([0, 0, 0, 300])  # and one huge error
        source = recording.Recorded(stream.draw, "draw_loglik")
        found = read.parts(answer(source, exact, n_draws, n_repeats, rng), 2)
        shape = n_repeats, days
        found_k = read.array(found[0], shape, "The values of k")
        results = map(exact_psis, stream.readings(source.values, n_draws, n_repeats))
        scores, k = min(results, key=lambda result: np.abs(result[1] - found_k.ravel()).max())
        expect.close("The values of k", found_k, k.reshape(shape))
        expect.close("The errors", found[1], scores.reshape(shape) - exact)
        recording.fresh_streams(source)
    # Hundreds of repeats cost little if PSIS-LOO only hands back some of its draws.
    quick = answer.using(psis_loo=Formula("lambda loglik: (loglik[0], loglik[1])"))
    draw = Formula("lambda n_draws, rng: rng.normal(-5, 1, (n_draws, 2))")
    if (result := quick.attempt(draw, np.zeros(2), 25, draws.REPEATS, rng)) is not None:
        with expect.side_condition():
            k, errors = read.arrays(read.parts(result, 2), (draws.REPEATS, 2))
            draws.unshared("the repeats", np.hstack([k, errors]))


@repeat.repeats_differ(0.5)
def test_experiment_is_new(rng: Generator) -> tuple[object, ...]:
    """Each call runs a new experiment"""

    def draw_loglik(n_draws: int, rng: Generator) -> Array:
        return inputs.some_loglik(rng, n_draws, 2)

    return draw_loglik, rng.uniform(-8, -5, 2), 41, 1, rng
