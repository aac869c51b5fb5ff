"""Three tasks in plain Python, with no listed mistakes."""

from collections import Counter
from itertools import groupby
from string import ascii_lowercase

from autograder.rule import Domain, Task
from autograder.rule.domain import (
    CHARACTERS,
    SEPARATORS,
    integers,
    lists,
    sentence,
    size,
    text,
    tuples,
)

runs = Task("run_lengths", "Encode runs")
words = Task("commonest_words", "The commonest words")
merge = Task("merge_bookings", "Merge bookings")


@runs.agrees(1, Domain(n=size(0, 300), text=text("n", CHARACTERS + "é中")))
def test_runs(text):
    """It gives each run, in order"""
    return [(letter, len(list(run))) for letter, run in groupby(text)]


PROSE = Domain(
    n=size(0, 300),
    text=sentence("n", (*SEPARATORS, "\u00a0", "\u2003")),
    k=integers(0, 12),
    including=[
        # No tie, since the task does not say where other letters come in the alphabet.
        ("Straße STRASSE straße École école ÉCOLE", 3),
        (" ".join([*ascii_lowercase, *ascii_lowercase[::3]]), 30),  # ties among many words
    ],
)


@words.agrees(1, PROSE)
def test_words(text, k):
    """It gives the k commonest words, with ties in alphabetical order"""
    counts = Counter(text.lower().split())
    return sorted(counts, key=lambda word: (-counts[word], word))[:k]


BOOKINGS = Domain(
    n=size(0, 60),
    _pairs=lists(tuples(integers(-50, 200), integers(0, 12)), "n"),
    bookings=lambda _pairs: [(start, start + length) for start, length in _pairs],
    including=[
        ([(-3, 0), (0, 4), (9, 9)],),
        ([(-5, 0), (-2, -1)],),
        ([(-4, -1), (-1, 2)],),
        ([(-1, -1), (5, 6)],),
        ([(2_000_000_001, 2_000_000_004), (2_000_000_005, 2_000_000_011)],),  # timestamps
    ],
)


@merge.agrees(1, BOOKINGS)
def test_merge(bookings):
    """Bookings that overlap or touch become one"""
    halves = sorted({half for start, end in bookings for half in range(2 * start, 2 * end + 1)})
    stretches = groupby(enumerate(halves), lambda pair: pair[1] - pair[0])
    covered = ([half for _, half in stretch] for _, stretch in stretches)
    return [(stretch[0] // 2, stretch[-1] // 2) for stretch in covered]
