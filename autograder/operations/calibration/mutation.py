"""Runs the mutants of a task's model answer through its checks."""

from collections import Counter
from dataclasses import dataclass, field, replace

from autograder.base.errors import CourseError
from autograder.operations.calibration.mutants import mutants
from autograder.operations.calibration.slips import Observer
from autograder.operations.calibration.trial import Trials, candidate_for, first_clear_failure
from autograder.rule.task import Check, Task
from autograder.steps.check.examiner import Candidate, Examiner

REQUIRED_SHARE = 0.98
CLOSER_LOOK = 600  # calls on each input, for a mutant that `behaves_as_model` let pass


@dataclass(frozen=True)
class Mutation:
    function: str
    caught: int
    equivalent: list[str]  # declared to be correct still, and given full marks
    survivors: list[str]
    wrongly_failed: list[str]  # declared to be correct, yet lost marks
    never_negative: list[str]  # parts of the result, for which clipping at 0 could not be tried
    alike: list[str] = field(default_factory=list)  # too near the model answer to tell apart
    advice: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        kept = [f"A mutant kept full marks: {self.function}: {name}" for name in self.survivors]
        return (
            kept
            + self.advice
            + [
                f"A mutant declared equivalent lost marks: {self.function}: {name}"
                for name in self.wrongly_failed
            ]
        )


def mutate(trials: Trials) -> Mutation:
    lab, task, observer = trials.lab, trials.task, _observed(trials)
    sources = mutants(lab.model_answer(task))
    candidates = {name: candidate_for(lab, source) for name, source in sources.items()}
    candidates |= {name: trials.model(slip) for name, slip in observer.slips.items()}
    if stale := task.harmless.keys() - candidates.keys():
        raise CourseError(f"{task.function} has no such mutant: {', '.join(sorted(stale))}")
    passed = _with_full_marks(task, candidates, Examiner(f"mutation {trials.seed}/{lab.name}"))
    wrongly_failed = [name for name in task.harmless if name not in passed]
    undeclared = {name: candidates[name] for name in passed if name not in task.harmless}
    alike, advice = _closer_look(trials, undeclared, observer.never_varied)
    return Mutation(
        task.function,
        caught=len(candidates) - len(passed) - len(wrongly_failed),
        equivalent=[name for name in passed if name in task.harmless],
        survivors=[name for name in undeclared if name not in alike],
        wrongly_failed=wrongly_failed,
        never_negative=observer.never_negative,
        alike=alike,
        advice=advice,
    )


def _closer_look(
    trials: Trials, passed: dict[str, Candidate], never_varied: set[str]
) -> tuple[list[str], list[str]]:
    """Where the model's distribution defines what is right, a mutant that shares it is right."""
    task, advice = trials.task, []
    if any(check.behaving for check in task.checks) and passed.keys() & never_varied:
        advice.append(f"To catch an argument held constant, vary it in {task.function}'s inputs.")
    closer = [
        replace(check, body=check.behaving.with_calls(CLOSER_LOOK).check)
        for check in task.checks
        if check.behaving and check.stochastic
    ]
    examiner = Examiner(f"mutation {trials.seed}/{trials.lab.name}")
    doubtful = [name for name in passed if name not in never_varied] if closer else []
    alike = [name for name in doubtful if not first_clear_failure(examiner, closer, passed[name])]
    if len(alike) < len(doubtful):
        advice.append(f"For {task.function}, behaves_as_model(calls={CLOSER_LOOK}) catches more.")
    return alike, advice


def _observed(trials: Trials) -> Observer:
    """On a secret of its own, so that a constant is one that a student could have come by.

    That secret is fixed, so that the mutants' names do not change with the seed.
    """
    observer, examiner = Observer(), Examiner(f"observation/{trials.lab.name}")
    candidate = trials.model(observer)
    for check in trials.task.checks:
        examiner.stage(check, candidate)
    return observer


def _with_full_marks(task: Task, candidates: dict[str, Candidate], examiner: Examiner) -> list[str]:
    passed, catches = [], Counter[Check]()
    for name, candidate in candidates.items():
        # Any order gives the same verdict. This one gives it soonest.
        checks = sorted(task.checks, key=lambda check: (check.stochastic, -catches[check]))
        if failure := first_clear_failure(examiner, checks, candidate):
            catches[failure.check] += 1
        else:
            passed.append(name)
    return passed
