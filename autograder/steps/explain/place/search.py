"""Tries the likeliest edits first: many on one call, and the few that fit on the checks.

Edits hold pieces of the model answer, and student code can read the edits. So this runs last, and
no value is shown from the process afterwards: it only decides which fixed wording is used.
"""

import ast
import math
from collections.abc import Container, Iterable
from contextlib import suppress

from autograder.steps.check.examiner import Examiner
from autograder.steps.explain.budget import Spent
from autograder.steps.explain.place.definitions import Definition, names_in
from autograder.steps.explain.place.edit import Edit, Repair
from autograder.steps.explain.place.ranking import Ranking
from autograder.steps.explain.place.screening import LOOP_ROUNDS, Screen
from autograder.steps.explain.place.switching import switched_off
from autograder.steps.explain.probing import Subject

PER_EDIT_MADE = 2e-5
TO_CONFIRM = 3.0  # more seconds, granted to an edit that passes a check which had failed
TO_WEIGH = 0.6  # and to see what else an edit that passed could mean
CONFIRMATIONS = 3
RIVAL_MARGIN = 0.45  # of rank
FRESH_STAGES = 3
LIKELIEST = 1.0  # slips up to this rank are tried before any other edit is made
MOST_LIKELIEST = 40


def find_place(
    subject: Subject, definitions: list[Definition], model: Definition, fresh: Examiner
) -> Repair | None:
    if not definitions or not subject.culprit:
        return None
    ranking = Ranking(subject, definitions, model)
    with suppress(Spent):
        if subject.task.plots:
            found = next(filter(_Judge(subject, fresh).passes, ranking.everything()), None)
            return Repair(found) if found else None
        screen = Screen(subject, subject.culprit)
        judge = _Judge(subject, fresh, screen.matching)
        ranks = ranking.slips()
        likeliest = [edit for edit in ranks if ranks[edit] <= LIKELIEST][:MOST_LIKELIEST]
        found = next(filter(judge.passes, screen.matches(likeliest)), None)
        if found is None:
            ranks = ranking.everything()
            subject.runner.left -= PER_EDIT_MADE * len(ranks)
            found = next(filter(judge.passes, screen.run(list(ranks))), None)
        if found is None and subject.exact and (pairs := screen.pairs(list(ranks))):
            found = next(filter(judge.passes, screen.run(pairs)), None)
        if found:
            subject.runner.left = TO_WEIGH
            # Where the checks allow several results, one part may only bring it to the model's.
            repair = _weighed(next(filter(judge.passes, found.parts), found), screen, ranks)
            with suppress(Spent):
                if plainer := next(filter(judge.passes, _plainer(repair, ranks)), None):
                    return Repair(plainer, plainer in screen.matching)
            return repair
    return None


def _weighed(edit: Edit, screen: Screen, ranks: dict[Edit, float]) -> Repair:
    is_exact = edit in screen.matching
    limit = ranks.get(edit, -math.inf) + RIVAL_MARGIN
    near = [other for other in ranks if ranks[other] <= limit and _is_elsewhere(other, edit)]
    rivals = screen.also_matching(near) if is_exact and not edit.removes_a_fraction else []
    return Repair(edit, is_exact, tuple(rivals), tuple(switched_off(edit, screen)))


def _plainer(repair: Repair, edits: Iterable[Edit]) -> list[Edit]:
    """Mending a helper that the edit only avoids, or taking out what it only switched off."""
    used = names_in(repair.edit.places[0])
    inner = [e for e in repair.rivals if getattr(e.definition.tree, "name", "") in used]
    idle = {node for node in repair.switched_off if isinstance(node, ast.stmt)}
    found = [e for e in edits if e.only_removes and idle.issuperset(e.places)] if idle else []
    return [*inner, *found][:2]


def _is_elsewhere(other: Edit, edit: Edit) -> bool:
    if other.definition is not edit.definition:
        return True
    ours, theirs = ([*map(edit.definition.span, e.places)] for e in (edit, other))
    return all(a[1] <= b[0] or b[1] <= a[0] for a in ours for b in theirs)


class _Judge:
    def __init__(self, subject: Subject, fresh: Examiner, matching: Container[Edit] = ()) -> None:
        self._subject, self._fresh, self._matching = subject, fresh, matching
        self._failing = list(subject.failing)
        self._confirmations = CONFIRMATIONS

    def passes(self, edit: Edit) -> bool:
        """Every check, on the marking inputs and on fresh ones."""
        runner = self._subject.runner
        runner.edit = edit.change(100 * LOOP_ROUNDS)
        try:
            # One that gave the model's own values on fresh inputs has little left to prove.
            is_sure = edit in self._matching and (self._subject.exact or edit.only_removes)
            return self._mends() and self._is_confirmed(is_sure)
        finally:
            runner.edit = None

    def _mends(self) -> bool:
        subject = self._subject
        for check in self._failing:
            if subject.marking.stage(check, subject.candidate).rejects:
                self._failing.sort(key=lambda other: other is not check)
                return False
        return True

    def _is_confirmed(self, is_sure: bool) -> bool:
        subject, candidate = self._subject, self._subject.candidate
        left = subject.runner.left
        self._confirmations -= 1
        if self._confirmations >= 0:
            subject.runner.left += TO_CONFIRM
        try:
            # No retest where it had failed, or an edit that only weakens the mistake could pass.
            for check in self._failing:
                for number in range(FRESH_STAGES if check.examples is None and not is_sure else 1):
                    if self._fresh.stage(check, candidate, number).rejects:
                        return False
            return all(
                examiner.verdict(check, candidate).passed
                for examiner in ([subject.marking] if is_sure else [subject.marking, self._fresh])
                for check in subject.task.checks
                if check not in self._failing
            )
        finally:
            subject.runner.left = min(left, subject.runner.left)
