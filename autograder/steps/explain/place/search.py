"""Tries the likeliest edits first: many on one call, and the few that fit on the checks.

Edits hold pieces of the model answer, and student code can read the edits. So this runs last, and
nothing is taken from the process afterwards but whether an edit passed.
"""

from contextlib import suppress

from autograder.steps.check.examiner import Examiner
from autograder.steps.explain.budget import Spent
from autograder.steps.explain.place.definitions import Definition
from autograder.steps.explain.place.edit import Edit
from autograder.steps.explain.place.ranking import ranked_edits
from autograder.steps.explain.place.screening import LOOP_ROUNDS, Screen
from autograder.steps.explain.probing import Subject

PER_EDIT_MADE = 2e-5
TO_CONFIRM = 3.0  # more seconds, granted to an edit that passes a check which had failed
CONFIRMATIONS = 3
FRESH_STAGES = 3


def find_place(
    subject: Subject, definitions: list[Definition], model: Definition, fresh: Examiner
) -> Edit | None:
    if not definitions or not subject.culprit:
        return None
    edits = ranked_edits(subject, definitions, model)
    subject.runner.left -= PER_EDIT_MADE * len(edits)
    judge = _Judge(subject, fresh)
    with suppress(Spent):
        if subject.task.plots:
            return next(filter(judge.passes, edits), None)
        screen = Screen(subject, subject.culprit)
        found = next(filter(judge.passes, screen.run(edits)), None)
        if found is None and subject.exact and (pairs := screen.pairs(edits)):
            found = next(filter(judge.passes, screen.run(pairs)), None)
        return found
    return None


class _Judge:
    def __init__(self, subject: Subject, fresh: Examiner) -> None:
        self._subject, self._fresh = subject, fresh
        self._failing = list(subject.failing)
        self._confirmations = CONFIRMATIONS

    def passes(self, edit: Edit) -> bool:
        """Every check, on the marking inputs and on fresh ones."""
        runner = self._subject.runner
        runner.edit = edit.change(100 * LOOP_ROUNDS)
        try:
            return self._mends() and self._is_confirmed()
        finally:
            runner.edit = None

    def _mends(self) -> bool:
        subject = self._subject
        for check in self._failing:
            if subject.marking.stage(check, subject.candidate).rejects:
                self._failing.sort(key=lambda other: other is not check)
                return False
        return True

    def _is_confirmed(self) -> bool:
        subject, candidate = self._subject, self._subject.candidate
        left = subject.runner.left
        self._confirmations -= 1
        if self._confirmations >= 0:
            subject.runner.left += TO_CONFIRM
        try:
            # No retest where it had failed, or an edit that only weakens the mistake could pass.
            for check in self._failing:
                for number in range(FRESH_STAGES if check.examples is None else 1):
                    if self._fresh.stage(check, candidate, number).rejects:
                        return False
            return all(
                examiner.verdict(check, candidate).passed
                for examiner in (subject.marking, self._fresh)
                for check in subject.task.checks
                if check not in self._failing
            )
        finally:
            subject.runner.left = min(left, subject.runner.left)
