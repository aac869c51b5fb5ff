"""A lab of one's own, in plain Python, with no mistake listed."""

import pytest
from explained import explained, pasted
from plain_lab import NAME, function

from autograder.course.blind_answers import blind_answers

slow = pytest.mark.slow


def wrong_answers(plain):
    return [answer for answer in blind_answers(plain.lab(NAME)) if not answer.right]


def graded(plain, label):
    [answer] = [answer for answer in wrong_answers(plain) if answer.label == label]
    return answer.source, explained(plain, answer.function, answer.source, NAME)


@pytest.mark.parametrize(
    ("label", "kind", "said"),
    [
        ("forgets last run", "place", "line 7 of cell 3. A step is missing just after it"),
        ("no lower-casing", "place", "`text.split()`, on line 2 of cell 6. A step is missing"),
        ("mutable default accumulator", "pattern", "keeps something from one call to the next"),
        pytest.param("one word too many", "place", "`len(out) <= k`, on line 4", marks=slow),
        pytest.param("lower-cases the text", "place", "at `text.lower()`", marks=slow),
        pytest.param("regex word characters only", "pattern", "has punctuation", marks=slow),
    ],
)
def test_mistake_is_explained_and_its_example_shows_it(plain, label, kind, said):
    source, task = graded(plain, label)
    assert task.explanation.kind == kind
    assert said in task.explanation.text
    lab = plain.lab(NAME)
    model = lab.model_answer(next(t for t in lab.tasks if t.function == task.function))
    assert pasted(model, task.example) == task.example.expected
    assert task.example.yours != task.example.expected
    if kind == "place":  # a function with a memory gives something else each time
        assert pasted(source, task.example).endswith(task.example.yours)


@slow
@pytest.mark.parametrize(
    ("label", "untrue"),
    [
        ("skips digits", "off by one"),
        ("count reset to zero", "is missing"),
        ("sorted as strings", "is missing"),
        ("touching not joined", "holds all that it should"),
    ],
)
def test_the_edit_that_passes_is_not_taken_for_the_mistake(plain, label, untrue):
    assert untrue not in graded(plain, label)[1].explanation.text


@pytest.mark.parametrize("step", [10, pytest.param(1, marks=slow)])
def test_most_lost_marks_are_explained(plain, step):
    """A regression test: the wording was revised with these answers in view."""
    tasks = [explained(plain, a.function, a.source, NAME) for a in wrong_answers(plain)[::step]]
    lost = [task for task in tasks if not task.full]
    assert len(lost) >= 0.8 * len(tasks)
    assert sum(task.explanation is not None for task in lost) >= 0.8 * len(lost)


def test_saying_that_the_values_differ_is_no_explanation(plain):
    source = function(
        "commonest_words", "return [word + 'x' for word in text.split()[::3]] + [f'{k}']"
    )
    assert explained(plain, "commonest_words", source, NAME).explanation is None


def test_a_fault_names_its_line_and_the_cell_behind_it(plain):
    source = "FLOOR = int('three')\n" + function("merge_bookings", "return bookings[FLOOR:]")
    found = explained(plain, "merge_bookings", source, NAME).explanation
    assert found.kind == "fault"
    assert "line 3 of cell 9: `return bookings[FLOOR:]`" in found.text
    assert "Cell 9 should define `FLOOR`" in found.text
    assert "ValueError" in found.text
