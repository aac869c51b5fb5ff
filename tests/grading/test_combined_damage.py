import json

from damage import HARMLESS, correct
from hypothesis import given, seed, settings
from hypothesis import strategies as st

# This one only waits for the time limit. The field cases cover it.
QUICK = sorted(HARMLESS.keys() - {"scratch_loops_for_ever"})


@seed(1901)
@settings(max_examples=15, deadline=None, database=None)
@given(st.lists(st.sampled_from(QUICK), min_size=3, max_size=12, unique=True))
def test_no_combination_of_harmless_changes_moves_the_marks(bench, changes):
    notebook = correct(bench.lab())
    for name in changes:
        HARMLESS[name](notebook)
    result = bench.grade(json.dumps(notebook).encode()).result
    assert result.points == result.max_points
    assert [written.state for written in result.written] == ["answered"] * 3
