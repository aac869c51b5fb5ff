"""A domain's cases cover it under every secret, and never leave it."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from examining import examined, verdict_of
from scipy import special

from autograder.rule import Domain, Task, domain, expect
from autograder.rule.domain import integers, lists, reals, size, text

SHARE = Domain(n=size(1, 3000), values=reals(-900, 900, "n"), threshold=reals(-900, 900))
SEEDS = range(8)


def features(cases, position):
    return {name for case in cases for name, place in case.features if place == position}


def passes(inputs, right, function, secret="secret"):
    def check(*arguments):
        """Agrees"""
        return right(*arguments)

    task = Task("f", "f")
    task.agrees(1, inputs)(check)
    return examined(task, function, secret)[0].passed


@pytest.mark.parametrize("seed", SEEDS)
def test_every_secret_gives_every_feature_smallest_first(seed):
    cases = SHARE.cases(np.random.default_rng(seed))
    common = {"negative", "zero", "integers", "boundary", "equal"}
    assert features(cases, 0) >= common | {"single", "long", "ties", "constant", "unsorted"}
    assert features(cases, 1) >= common
    lengths = [case.n for case in cases]
    assert (lengths[0], lengths[-1], lengths) == (1, 3000, sorted(lengths))


@pytest.mark.parametrize("seed", SEEDS)
def test_cases_stay_inside_the_domain(seed):
    inputs = Domain(
        S=size(2, 500),
        K=size(1, 9),
        sd=reals(1e-4, 50, "S", "K"),
        p=reals(0.01, 0.99, "K", distinct=True, ascending=True),
        w=domain.weights("K"),
        trials=integers(1, 5000),
        successes=lambda trials: integers(0, trials),
        rain=domain.flags("S"),
        rng=domain.generator,
        where=lambda rain: rain.any(),
    )
    cases = inputs.cases(np.random.default_rng(seed))
    for sd, p, w, trials, successes, rain, _ in cases:
        assert sd.shape == (len(rain), len(p))
        assert 1e-4 <= sd.min() <= sd.max() <= 50
        assert np.all(np.diff([0.0099, *p, 0.9901]) > 0)
        assert (w.sum(), w.min() >= 0, rain.any()) == (pytest.approx(1), True, True)
        assert type(successes) is int
        assert 0 <= successes <= trials
    assert features(cases, 0) >= {"square", "tall", "wide"}
    assert {0, 1} <= {case.successes / case.trials for case in cases}


@pytest.mark.parametrize("secret", "abc")
@pytest.mark.parametrize(
    "wrong",
    [
        lambda v, t: np.mean(v >= t),
        lambda v, t: np.mean(np.abs(v) > t),
        lambda v, t: np.mean(np.unique(v) > t),
        lambda v, t: np.mean(v[:1000] > t),
        lambda v, t: np.mean(v > (t or 700)),
        lambda v, t: 1 - np.searchsorted(v, t, "right") / len(v),
        lambda v, t: np.sum((v > t) * np.full_like(v, 1 / len(v))),
    ],
)
def test_slips_that_need_an_unusual_input_are_caught(wrong, secret):
    def right(values, threshold):
        return np.mean(values > threshold)

    assert passes(SHARE, right, lambda v, t: sum(x > t for x in v) / len(v), secret)
    assert not passes(SHARE, right, wrong, secret)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_place_has_a_weight_of_zero_in_turn(seed):
    cases = Domain(K=size(1, 9), w=domain.weights("K")).cases(np.random.default_rng(seed))
    assert {tuple(np.flatnonzero(w == 0)) for (w,) in cases if len(w) == 5} >= {(0,), (2,), (4,)}


@pytest.mark.parametrize("secret", "abc")
def test_one_row_lies_far_from_others_that_all_count(secret):
    logs = Domain(S=size(1, 50), n=size(1, 9), logs=reals(-1e6, -1e5, "S", "n"))

    def summed(x):
        return special.logsumexp(x, axis=0) - x.max(axis=0)

    def ties_alone(x):
        return np.log(np.sum(x == x.max(axis=0), axis=0))

    assert passes(logs, summed, lambda x: np.log(np.exp(x - x.max(axis=0)).sum(axis=0)), secret)
    assert not passes(logs, summed, ties_alone, secret)


def test_infinite_values_go_in_and_come_out():
    inputs = Domain(n=size(1, 50), logs=reals(-3000, 0, "n", also=[-np.inf]))
    assert passes(inputs, lambda x: x / 2, lambda x: 0.5 * x)
    assert not passes(inputs, lambda x: x / 2, lambda x: np.maximum(x, -1e300) / 2)
    assert not passes(inputs, special.logsumexp, lambda x: np.log(np.exp(x).sum()))


@pytest.mark.parametrize("kind", [text, domain.sentence])
@pytest.mark.parametrize("space", "\t\n")
@pytest.mark.parametrize("seed", SEEDS)
def test_text_has_tabs_and_newlines(kind, space, seed):
    cases = Domain(n=size(0, 9), prose=kind("n")).cases(np.random.default_rng(seed))
    assert any(space in prose for (prose,) in cases)


@pytest.mark.parametrize("secret", "abc")
def test_plain_python(secret):
    sentence = Domain(n=size(0, 300), sentence=text("n"))
    assert passes(sentence, lambda s: Counter(s.split()), lambda s: {**Counter(s.split())}, secret)
    assert not passes(sentence, str.split, lambda s: s.split(" ") if s else [], secret)
    assert not passes(sentence, str.lower, lambda s: s, secret)
    words = Domain(n=size(0, 40), words=lists(text(), "n"))
    assert not passes(words, sorted, lambda w: sorted(set(w)), secret)
    scores = Domain(n=size(0, 30), scores=domain.dicts(text(), integers(-9, 99), "n"))

    def best(d):
        return max(d, key=d.get, default=None)

    assert passes(scores, best, best, secret)
    assert not passes(scores, best, lambda d: best(dict(reversed(d.items()))), secret)


def test_a_miss_points_to_its_own_case():
    def body(answer, rng):
        for case, got in answer.over(SHARE.cases(rng)):
            expect.close("The number of values", got, case.n)

    misses = verdict_of(body, lambda v, t: len(set(v))).stages[0].misses
    assert misses
    assert all(("ties", 0) in miss.call.features for miss in misses)


@pytest.mark.parametrize(
    ("got", "expected", "same"),
    [
        ((1, "a"), [1.0, "a"], True),
        ({"b": [1, 2], "a": None}, {"a": None, "b": (1, 2)}, True),
        ({"x": [1, 2], "y": ["a", "b"]}, pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}), True),
        ([], [], True),
        ([[1], [2, 3]], [[1], [2, 3]], True),
        ({"a": 1, "b": 2}, {"a": 1}, False),
        ("ab", ["a", "b"], False),
        ("1", 1, False),
        (0, None, False),
        (None, [], False),
        (10**9 + 1, 10**9, False),
    ],
)
def test_same(got, expected, same):
    def body(answer, rng):
        expect.same("It", answer(), expected)

    assert verdict_of(body, lambda: got).passed == same


@pytest.mark.parametrize("secret", "abcdef")
def test_words_repeat_and_rows_tie_in_one_field(secret):
    prose = Domain(n=size(0, 60), prose=domain.sentence("n"))

    def vocabulary(s):
        return len(set(s.lower().split()))

    for wrong in (lambda s: len(s.split()), lambda s: len(set(s.split()))):
        assert not passes(prose, vocabulary, wrong, secret)
    search = Domain(n=size(0, 20), words=lists(text(), "n"), word=text())
    assert not passes(search, list.count, lambda words, word: 0, secret)
    table = Domain(n=size(0, 30), rows=lists(domain.tuples(text(), integers(0, 10**6)), "n"))

    def ranked(rows):
        return sorted(rows, key=lambda row: (-row[1], row[0]))

    assert passes(table, ranked, ranked, secret)
    assert not passes(table, ranked, lambda rows: sorted(rows, key=lambda row: -row[1]), secret)


@pytest.mark.parametrize("seed", SEEDS)
def test_default_text_is_ascii_with_signs_long_words_and_many_repeats(seed):
    def drawn(kind):
        cases = Domain(n=size(0, 300), prose=kind("n")).cases(np.random.default_rng(seed))
        assert all(prose.isascii() for (prose,) in cases)
        assert all(any(sign in prose for (prose,) in cases) for sign in '$"_\r\f')
        return [prose for (prose,) in cases]

    strings, sentences = drawn(text), [Counter(s.split()) for s in drawn(domain.sentence)]
    assert any(s[-1:] * 256 in s for s in strings if s)
    assert any("aA" in s for s in strings)
    assert any(len(word) > 70 for counts in sentences for word in counts)
    assert any({9, 10} < set(c.values()) and max(c.values()) > 256 for c in sentences)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_field_of_a_tuple_is_zero_alone(seed):
    pair = domain.tuples(integers(-(10**6), 10**6), integers(-(10**6), 10**6))
    cases = Domain(pair=pair).cases(np.random.default_rng(seed))
    assert {(True, False), (False, True)} <= {(a == 0, b == 0) for ((a, b),) in cases}


@pytest.mark.parametrize("secret", "abc")
def test_a_range_of_logs_has_two_close_leaders(secret):
    def clipped(logs):
        return special.softmax(np.minimum(logs - np.median(logs), 700))

    logs = Domain(n=size(1, 7), logs=reals(-1000, 0, "n"))
    assert not passes(logs, special.softmax, clipped, secret)
