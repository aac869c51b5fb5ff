"""What the rule sends to an answer, and reads from it, crosses to the confined process."""

import numpy as np
from examining import complaints

from autograder.rule import Formula, Task, expect, plots, read, recording
from autograder.steps.check.examiner import Candidate, Examiner
from autograder.steps.run.session import Session

NOTEBOOK = """
import numpy as np
import matplotlib.pyplot as plt
from decimal import Decimal
from matplotlib.pyplot import show

def step(state, rng):
    return state

def drive(start, log_density, values, rng):
    values.sort()
    kept = [start := step(start, rng=rng) for _ in range(3)]
    return kept[1:], Decimal(max(np.linspace(0, 1, 100_001), key=log_density)), {"a"}

def picture(values, ax):
    ax.hist(values, histtype="stepfilled")
    ax.axline((0.5, 0), slope=np.inf)
    show()
"""
drive, picture = Task("drive", "Drive"), Task("picture", "Picture", plots=True)


@drive.exact()
def check_drive(answer, rng):
    """Drives"""
    step = recording.Recorded(lambda state, rng: rng.normal(size=2), "step")
    start, peaked = rng.normal(size=2), Formula("lambda p: -abs(p - top)", top=0.25)
    for _, got in answer.using(step=step).over([(start, peaked, [2, 1], rng)]):
        kept, *rest = read.parts(got, 3)
        recording.chains(step, ["state"], [start], read.array(kept, (2, 2))[None], 1)
        recording.fresh_streams(step)
        expect.same("The rest", rest, [0.25, {"a"}])


@picture.exact()
def check_picture(answer, rng):
    """Draws"""
    values = np.sqrt(rng.random(100))
    [ax] = plots.axes(answer(values, plots.AX))
    plots.histogram(ax, values)
    plots.vertical(ax, 0.5)
    plots.on_given(ax)


def test_stand_ins_formulas_axes_and_changes_cross(bench):
    with Session(bench.sandbox, bench.sandbox.stock({}), seed=1) as session:
        session.run_cells({1: NOTEBOOK})
        [driven], [drawn] = (Examiner("s").examine(t, Candidate(session)) for t in (drive, picture))
    assert driven.passed, complaints(driven)
    assert drawn.passed, complaints(drawn)
    assert driven.stages[0].changing.changed == (2,)
