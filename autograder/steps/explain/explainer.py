"""Turns a scored task into its result, with the reason for each lost mark."""

from dataclasses import replace

from autograder.course.lab import Lab
from autograder.course.results import TaskResult
from autograder.steps.check.examiner import Candidate, Examiner, Verdict
from autograder.steps.check.scoring import Scored
from autograder.steps.explain.diagnosis import Diagnostician
from autograder.steps.explain.evidence import task_result


class Explainer:
    """Serves a whole class, so that the known mistakes' behaviour is found once."""

    def __init__(self, lab: Lab, examiner: Examiner, diagnostician: Diagnostician) -> None:
        self._lab, self._examiner, self._diagnostician = lab, examiner, diagnostician

    def explain(self, scored: Scored) -> TaskResult:
        if scored.full:
            return task_result(self._lab, scored)
        mistake = self._diagnostician.diagnose(scored.task, scored.verdicts)
        verdicts = [self._simplified(verdict, scored.candidate) for verdict in scored.verdicts]
        return task_result(self._lab, replace(scored, verdicts=verdicts), mistake)

    def _simplified(self, verdict: Verdict, candidate: Candidate) -> Verdict:
        check, fault = verdict.check, verdict.fault
        if verdict.passed or verdict.skipped or check.examples is None:
            return verdict
        if fault and fault.kind != "error":
            return verdict
        stage = self._examiner.simplest_failure(check, candidate)
        return replace(verdict, stages=[stage]) if stage else verdict
