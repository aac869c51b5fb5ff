"""Measures the tasks that are values, by running the lab's notebook on other random numbers."""

import re
import traceback
from collections.abc import Iterator

import numpy as np
from scipy import special

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import Lab
from autograder.operations.calibration.cases import case_rows
from autograder.operations.calibration.rates import Row, ValueRates
from autograder.operations.calibration.trial import quietly, stage_reason
from autograder.rule import OpenCase, Value
from autograder.rule.stage import Stage
from autograder.rule.task import Variant
from autograder.steps.check.value_scoring import ValueScorer, with_cells
from autograder.steps.engine import Engine
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.support import missing_feature

RUNS, RUNS_IF_EXACT, QUICK_RUNS = 60, 3, 2
FIXED_SEED = re.compile(r"\b(default_rng\(|seed\(|RandomState\(|random_state *= *|seed *= *)\d+")
# Another student reaches the answer cell with each generator in another state.
MOVED_ON = """\
import numpy as _np, random as _random
_np.random.seed({0}), _random.seed({0})
for _g in [_g for _g in globals().values() if isinstance(_g, _np.random.Generator)]:
    _g.bit_generator.state = type(_g.bit_generator)({0}).state
"""


def value_rates(
    course: Course, lab: Lab, function: str | None, quick: bool, seed: int
) -> list[ValueRates]:
    rates = []
    for task in (task for task in lab.values if function in (None, task.function)):
        if isinstance(task, OpenCase):
            rows = _of_case(lab, task, quick, seed)
            rates.append(ValueRates(task.function, rows, len(task.cases.form)))
        elif isinstance(task, Value):
            with Sandbox(course, confined=not missing_feature()) as sandbox:
                runs = _Runs(lab, task, Engine(course, lab, sandbox).values, quick, seed)
                rates.append(ValueRates(task.function, list(runs.rows()), task.is_random))
    return rates


def _of_case(lab: Lab, case: OpenCase, quick: bool, seed: int) -> list[Row]:
    try:
        with quietly():
            return list(case_rows(case, quick, seed))
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = ([f for f in frames if f.filename.startswith(str(lab.tests_folder))] or frames)[-1]
        raise CourseError(
            f"The case cannot be calibrated: {last.filename}, line {last.lineno}: "
            f"{type(error).__name__}: {error}"
        ) from error


class _Runs:
    def __init__(self, lab: Lab, task: Value, scorer: ValueScorer, quick: bool, seed: int) -> None:
        self._lab, self._task, self._scorer, self._seed = lab, task, scorer, seed
        self._count = QUICK_RUNS if quick else RUNS if task.is_random else RUNS_IF_EXACT

    def rows(self) -> Iterator[Row]:
        for variant in (MODEL, *self._task.alternatives):
            stages = self._stages(variant, self._count)
            misses = [stage_reason(stage) for stage in stages if stage.rejects]
            passed = f"{len(stages) - len(misses)}/{len(stages)}"
            yield Row(f"Full marks: {variant.title}", passed, not misses, "".join(misses[:1]))
            if self._task.is_random and not misses:
                yield self._spread(variant, stages)
        for mistake in self._task.mistakes:
            stages = self._stages(mistake, min(self._count, 10))
            lost = sum(stage.rejects for stage in stages)
            yield Row(f"Loses marks: {mistake.title}", f"{lost}/{len(stages)}", lost == len(stages))

    def _spread(self, variant: Variant, stages: list[Stage]) -> Row:
        """The promise rests on the stated error, which must be no less than the real one."""
        both = np.sqrt(2) if self._task.expected is None else 1
        scaled = [
            np.concatenate([np.ravel(f.got * both / f.se) for f in s.findings if f.se is not None])
            for s in stages
        ]
        ratios, df = np.std(scaled, axis=0, ddof=1), len(stages) - 1
        most = np.sqrt(special.chdtri(df, 1e-3 / len(ratios)) / df)
        claim = f"Its sd, over the stated se: {variant.title}"
        return Row(claim, f"{ratios.max():.2f}", ratios.max() <= most, "State a larger se.")

    def _stages(self, variant: Variant, count: int) -> list[Stage]:
        task, lab, stages = self._task, self._lab, []
        right = self._scorer.right_value(task)
        for run in range(1000 * self._seed, 1000 * self._seed + count):
            source = FIXED_SEED.sub(rf"\g<0>{run + 1}", source_of(lab, task, variant))
            cells = {task.function: MOVED_ON.format(run) + source}
            found = self._scorer.run(task, with_cells(Repaired(lab, lab.source), cells))
            judged = (task.judge(task.checks[0], value, right) for value in found.values)
            stages.append(next(judged, Stage(stopped_by=found.fault)))
        return stages
