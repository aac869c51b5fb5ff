"""Compares the answer's random results on one input with the model answer's."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.base.calls import Model
from autograder.rule import expect
from autograder.rule.answer import Answer
from autograder.rule.behaving import features
from autograder.rule.behaving.paired import alike
from autograder.rule.behaving.parts import Reader
from autograder.rule.behaving.scores import Scores
from autograder.rule.domain import Case
from autograder.rule.types import Array

Reading = list[Array] | None  # of one result: None if it has another form than the model's usual

GLANCE, REPEATS = 3, 24
FEWEST_PAIRS = 8


def compare(reader: Reader, values: list[Any], models: Sequence[Reading], thorough: bool) -> None:
    answers, complaint = reader.read_all(values)
    # Even a wrong form is retested: the model answer itself may give it now and then.
    misfits = np.array([[found is None for found in side] for side in (answers, models)], float)
    if misfits[0].sum() > misfits[1].sum():
        alike(complaint, misfits)
    elif misfits.any():
        alike("The form of the result should vary more from call to call.", misfits)
    pairs = [
        (ours, theirs) for ours, theirs in zip(answers, models, strict=True) if ours and theirs
    ]
    if len(pairs) < FEWEST_PAIRS:
        return
    parts = []
    for number, name in enumerate(reader.names):
        both = np.array([[pair[side][number] for pair in pairs] for side in (0, 1)])
        if both.size:
            parts.append(Scores(name, both))
            features.of_part(parts[-1], thorough)
    if thorough:
        features.between(parts)


def compare_repeats(
    answer: Answer, model: Model, case: Case, reader: Reader, models: Sequence[Reading]
) -> None:
    """Catches a fixed seed, which the other comparisons are shielded from."""
    for count in (GLANCE, REPEATS):
        repeats, _ = reader.read_all(answer.unsalted().repeat(count, *case))
        chances = [_chance_of_no_change(repeats, models, n) for n in range(len(reader.names))]
        if min(chances, default=1) == 1:
            break
    if min(chances, default=1) < 1:
        # The model answer may be given its seed, and then repeats itself too.
        own, _ = reader.read_all(model.repeat(REPEATS, case, 0, salted=False))
        chances = [p if len(_tally(own, n)) > 1 else 1 for n, p in enumerate(chances)]
    with expect.side_condition(0.25):
        expect.plausible(
            min(1, len(chances) * min(chances, default=1)) if chances else 1,
            "Repeated calls gave exactly the same result, or the same part of it, as they do when "
            "a seed is fixed inside the function. Each call should use new random numbers.",
        )


def _tally(readings: Sequence[Reading], part: int) -> Counter[bytes]:
    # Coarser than any precision that passes, so that a rounded value is not taken for another.
    return Counter((found[part].round(4) + 0.0).tobytes() for found in readings if found)


def _chance_of_no_change(repeats: Sequence[Reading], models: Sequence[Reading], part: int) -> float:
    """Bounds the chance that these, picked at random from all the calls, would all be equal."""
    if not all(repeats) or len({found[part].tobytes() for found in repeats if found}) > 1:
        return 1
    pooled = _tally([*repeats, *models], part)
    commonest, total = max(pooled.values()), pooled.total()
    return math.prod((commonest - n) / (total - n) for n in range(1, len(repeats)))
