"""Names the known mistake that a failing answer behaves as, on the same hidden inputs."""

import functools
import math
import pickle
from contextlib import suppress
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import made_once
from autograder.base.limits import Limits
from autograder.course.known_answers import source_of
from autograder.course.lab import Lab
from autograder.rule.task import Check, Task, Variant
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.explain.behaviour import Behaviour, Statistic, behaviour_of
from autograder.steps.run.trusted import runner_for


class Diagnostician:
    """Runs each known mistake when it is first needed. Workers share the runs through `folder`."""

    def __init__(
        self, lab: Lab, examiner: Examiner, limits: Limits, folder: Path | None = None
    ) -> None:
        self._lab, self._examiner, self._limits, self._folder = lab, examiner, limits, folder
        self._runs = functools.cache(self._shared_run)

    def diagnose(self, task: Task, verdicts: list[Verdict]) -> Variant | None:
        return next(iter(self.suspects(task, verdicts)), None)

    def suspects(self, task: Task, verdicts: list[Verdict]) -> list[Variant]:
        """The mistakes that fail the checks as this answer did, nearest first."""
        if any(verdict.fault and verdict.fault.kind != "error" for verdict in verdicts):
            return []
        # One stage of one check rules most mistakes out, and spares running them on the rest.
        telling = min(verdicts, key=lambda v: (v.check.extra, v.passed, v.check.stochastic))
        first = behaviour_of([Verdict(telling.check, telling.stages[:1])])
        answer = behaviour_of(verdicts)
        for noisy in (False, True):
            distances = {}
            for mistake in task.mistakes:
                # Its edit may no longer fit the model answer. `release` says so to the author.
                with suppress(CourseError, SyntaxError):
                    if first.may_be(*self._known(task, mistake, telling.check, first, noisy)):
                        known = self._known(task, mistake, None, answer, noisy)
                        distances[mistake] = answer.distance(*known)
            if possible := [mistake for mistake in distances if math.isfinite(distances[mistake])]:
                return sorted(possible, key=distances.__getitem__)
        return []

    def _known(
        self, task: Task, mistake: Variant, only: Check | None, answer: Behaviour, noisy: bool
    ) -> tuple[Behaviour, dict[Statistic, float]]:
        """A second run of a mistake shows whether it is `noisy` enough to explain a gap."""
        run = self._runs(task, mistake, only, "known")
        if noisy and (pairs := answer.paired_scores(run)):
            noise = run.unusual_noise(self._runs(task, mistake, only, "known again"))
            if noise and only:  # one stage cannot rule out a mistake that is so noisy
                return run, dict.fromkeys(pairs, math.inf)
            return run, answer.with_a_stray(run, noise) if noise or only else noise
        return run, {}

    def _shared_run(
        self, task: Task, mistake: Variant, only: Check | None, streams: str
    ) -> Behaviour:
        run = functools.partial(self._run, task, mistake, only, streams)
        if self._folder is None:
            return run()
        name = f"{task.function} {task.mistakes.index(mistake)} {only and only.name} {streams}"
        content = made_once(self._folder / name, lambda: pickle.dumps(run()))
        # Only graders can reach the folder, and it holds nothing that came from a student.
        behaviour: Behaviour = pickle.loads(content)
        return behaviour

    def _run(self, task: Task, mistake: Variant, only: Check | None, streams: str) -> Behaviour:
        """On the first stage of `only` one check, or on them all."""
        lab = self._lab.notebook_with(task)
        known = Candidate(runner_for(lab, source_of(lab, task, mistake), self._limits), streams)
        if only:
            return behaviour_of([Verdict(only, [self._examiner.stage(only, known)])])
        return behaviour_of(self._examiner.examine(task, known))
