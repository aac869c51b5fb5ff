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
from autograder.rule.task import Task, Variant
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.explain.behaviour import Behaviour, behaviour_of
from autograder.steps.run.trusted import runner_for


class Diagnostician:
    """Runs each known mistake when it is first needed. Workers share the runs through `folder`."""

    def __init__(
        self, lab: Lab, examiner: Examiner, limits: Limits, folder: Path | None = None
    ) -> None:
        self._lab, self._examiner, self._limits, self._folder = lab, examiner, limits, folder
        self._known = functools.cache(self._shared_run)

    def diagnose(self, task: Task, verdicts: list[Verdict]) -> Variant | None:
        return next(iter(self.suspects(task, verdicts)), None)

    def suspects(self, task: Task, verdicts: list[Verdict]) -> list[Variant]:
        """The mistakes that fail the checks as this answer did, nearest first."""
        if any(verdict.fault and verdict.fault.kind != "error" for verdict in verdicts):
            return []
        answer, known = behaviour_of(verdicts), {}
        for mistake in task.mistakes:
            # Its edit may no longer fit the model answer. `release` says so to the author.
            with suppress(CourseError, SyntaxError):
                known[mistake] = self._known(task, mistake, "known")
        distances = {mistake: answer.distance(run, {}) for mistake, run in known.items()}
        if not any(map(math.isfinite, distances.values())):
            # A second run of a mistake shows whether it varies enough to explain the gap.
            for mistake, run in known.items():
                if answer.paired_scores(run):
                    noise = run.unusual_noise(self._known(task, mistake, "known again"))
                    distances[mistake] = answer.distance(run, noise)
        possible = [mistake for mistake in distances if math.isfinite(distances[mistake])]
        return sorted(possible, key=distances.__getitem__)

    def _shared_run(self, task: Task, mistake: Variant, streams: str) -> Behaviour:
        if self._folder is None:
            return self._run(task, mistake, streams)
        path = self._folder / f"{task.function} {task.mistakes.index(mistake)} {streams}"
        content = made_once(path, lambda: pickle.dumps(self._run(task, mistake, streams)))
        # Only graders can reach the folder, and it holds nothing that came from a student.
        behaviour: Behaviour = pickle.loads(content)
        return behaviour

    def _run(self, task: Task, mistake: Variant, streams: str) -> Behaviour:
        lab = self._lab.notebook_with(task)
        runner = runner_for(lab, source_of(lab, task, mistake), self._limits)
        return behaviour_of(self._examiner.examine(task, Candidate(runner, streams)))
