"""A lab of one's own, in plain Python, with no mistake listed."""

import pytest
from explained import explained, pasted
from plain_lab import MODELS, NAME, function

COUNTING = "d = {}\nfor w in text.lower().split():\n    d[w] = d.get(w, 0) + 1\n"
RUNS = "best = run = 1\nfor a, b in zip(items, items[1:]):\n"


@pytest.mark.parametrize(
    ("name", "body", "kind", "said"),
    [
        ("at_least", "return [v for v in values if v > limit]", "place", "`v > limit`, on line 2"),
        ("at_least", "return [v for v in values if v >= LIMIT]", "place", "notebook's `LIMIT`"),
        ("at_least", "return [v for v in values[1:] if v >= limit]", "place", "`values[1:]`"),
        ("at_least", "print([v for v in values if v >= limit])", "place", "no value is returned"),
        ("word_counts", COUNTING + "    return d", "place", "`return d`, on line 5"),
        ("word_counts", COUNTING.replace(".lower()", "") + "return d", "place", "is missing"),
        (
            "longest_run",
            f"if not items:\n    return 0\n{RUNS}    if a == b:\n        run += 1\n"
            "    best = max(best, run)\nreturn best",
            "place",
            "`if a == b:`, on line 6",
        ),
        (
            "longest_run",
            "best = i = 0\nwhile i < len(items) - 1:\n    j = i\n"
            "    while j < len(items) and items[j] == items[i]:\n        j += 1\n"
            "    best, i = max(best, j - i), j\nreturn best",
            "place",
            "len(items) - 1`, on line 3",
        ),
        (
            "longest_run",
            RUNS + "    run = run + 1 if a == b else 1\n    best = max(best, run)\nreturn best",
            "pattern",
            "wrong only when `items` is empty",
        ),
        ("longest_run", "return max(map(items.count, items), default=0)", "pattern", "sorted("),
    ],
)
def test_mistake_is_explained_and_its_example_shows_it(plain, name, body, kind, said):
    source = function(name, body)
    task = explained(plain, name, source, NAME)
    assert task.explanation.kind == kind
    assert said in task.explanation.text
    assert pasted(source, task.example).endswith(task.example.yours)
    assert pasted(function(name, MODELS[name]), task.example) == task.example.expected
    assert task.example.yours != task.example.expected


def test_a_feature_that_only_goes_with_the_failures_is_not_blamed(plain):
    """It skips the entry after each one removed, with ties or without."""
    body = "for v in values:\n    if v < limit:\n        values.remove(v)\nreturn values"
    task = explained(plain, "at_least", function("at_least", body), NAME)
    assert "`for v in values:`" in task.explanation.text
    assert "only when" not in task.explanation.text


def test_saying_that_the_values_differ_is_no_explanation(plain):
    body = "return {word + 'x': 7 for word in text.split()[::3]} | {'y': len(text)}"
    assert explained(plain, "word_counts", function("word_counts", body), NAME).explanation is None


def test_a_fault_names_its_line_and_the_cell_behind_it(plain):
    source = "FLOOR = int('three')\n" + function("at_least", "return values[FLOOR:]")
    found = explained(plain, "at_least", source, NAME).explanation
    assert found.kind == "fault"
    assert "line 3 of cell 7: `return values[FLOOR:]`" in found.text
    assert "Cell 7 should define `FLOOR`" in found.text
    assert "ValueError" in found.text
