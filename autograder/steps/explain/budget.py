"""Counts the work of explaining, in estimated seconds.

No clock is read, so an explanation is the same on a busy machine as on an idle one. A call's cost
comes from the lines and calls that Python runs in it, the size of its values, and its memory.
"""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autograder.base.calls import Batch, Runner, Trial
from autograder.base.faults import Fault
from autograder.base.limits import Limits
from autograder.rule.answer import COUNTING_CPU
from autograder.steps.explain.values import Arguments, bulk, is_stream, is_whole, size_of
from autograder.steps.run.model_calls import BLOCK

PER_BATCH = 1e-3
PER_CALL = 3e-5
PER_STEP = 1e-6
PER_NUMBER = 4e-8
PER_BLOCK = 1e-4  # of memory held at once
PER_EDIT = 2e-4  # to compile it
PER_PLOT = 0.01
PER_STAGE = 3e-3
PER_RESTART = 0.5
LEAST_CPU = 0.15  # that a call is allowed
SLOWDOWN = 40  # a call is stopped when it takes this many times its estimate
LEAST_MB, MB_PER_SECOND = 64, 1500  # that edited code is allowed, by its estimated cost
MOST_SLOW_CALLS = 5  # in one batch

Change = tuple[str, int, str] | None


class Spent(Exception):
    """The budget has run out."""


class Metered:
    """A runner of the student's code that charges for each call, with or without an edit."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._costs: dict[tuple[int, ...], float] = {}
        self.left = 0.0
        self.edit: Change = None

    def charge(self, seconds: float) -> None:
        if self.left <= 0:
            raise Spent
        self.left -= seconds

    def cost(self, batch: Batch) -> float:
        """Of one of its calls. Calls on arguments of like sizes are taken to cost alike."""
        return self._cost(batch, max(batch.calls[:: max(1, len(batch.calls) // 3)], key=size_of))

    def _cost(self, batch: Batch, call: Arguments) -> float:
        key = (len(batch.stand_ins), *map(_magnitude, call))
        if key not in self._costs:
            # Sending a generator moves it on, and the call itself must get the usual numbers.
            call = tuple(copy.deepcopy(item) if is_stream(item) else item for item in call)
            counting = Trial([None], COUNTING_CPU, screening=True, counting=True, weighing=True)
            [found] = self._call(replace(batch, calls=[call], plots=False, trial=counting))
            counts = found if isinstance(found, tuple) and all(map(is_whole, found)) else ()
            steps, numbers, held = (max(0, count) for count in (*counts, 0, 0, 0)[:3])
            work = PER_STEP * steps + PER_BLOCK * (held // BLOCK)
            self._costs[key] = PER_CALL + work + PER_NUMBER * (numbers + size_of(call))
            self.left -= 3 * self._costs[key]
        return self._costs[key] + PER_PLOT * batch.plots

    def start_stage(self, time_factor: float) -> None:
        self.charge(PER_STAGE)
        self._runner.start_stage(time_factor)

    def call(self, batch: Batch) -> list[Any]:
        cost = self.cost(batch)
        seconds = cost * len(batch.calls)
        if self.edit:
            # One huge count among small ones can outweigh them all.
            heaviest = self._cost(batch, max(batch.calls, key=lambda call: bulk(call)[1]))
            seconds = max(seconds, heaviest)
            # A check that counts steps must still get its count from the edited code.
            trial = batch.trial or Trial([], LEAST_CPU + SLOWDOWN * max(cost, heaviest))
            batch = replace(batch, trial=replace(trial, edits=[self.edit]), room_mb=_room(seconds))
        self.charge(PER_BATCH + seconds)
        return self._call(batch)

    def screen(self, batch: Batch, edits: Sequence[Change]) -> list[Any]:
        """Every call gets the same random numbers, and an error is a value."""
        cost = self.cost(batch)
        cpu = LEAST_CPU + SLOWDOWN * cost
        self.charge(PER_BATCH + cost * len(batch.calls) + PER_EDIT * len({*edits} - {None}))
        # An edit can hang inside LAPACK, where only the end of the process stops it.
        allowed = MOST_SLOW_CALLS * cpu + SLOWDOWN * cost * len(batch.calls)
        self._runner.start_stage(min(1, allowed / Limits().check_cpu_seconds))
        room = _room(cost * len(batch.calls)) if any(edits) else 0
        values = self._call(replace(batch, trial=Trial(edits, cpu, screening=True), room_mb=room))
        self.left -= cpu * sum(getattr(value, "type_name", "") == "TooSlow" for value in values)
        return values

    def _call(self, batch: Batch) -> list[Any]:
        try:
            return self._runner.call(batch)
        except Fault as fault:
            if fault.fatal:
                self.left -= PER_RESTART
            if "TooSlow" in fault.message:
                self.left -= LEAST_CPU
            raise


def _room(seconds: float) -> float:
    """An edit that squares a size then fails at once, and does not run for seconds in NumPy."""
    return LEAST_MB + MB_PER_SECOND * seconds


def _magnitude(argument: Any) -> int:
    return round(math.log(2 + (abs(argument) if is_whole(argument) else size_of(argument)), 4))
