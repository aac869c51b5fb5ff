"""Turns scored tasks into their results, with the reason for each lost mark.

All marks are fixed before any of this runs, so nothing that it does to the student's process, and
no failure of its own, can change one.
"""

import functools
import logging
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

import numpy as np

from autograder.base.calls import Runner
from autograder.base.errors import CourseError
from autograder.base.faults import Fault
from autograder.base.limits import Limits
from autograder.course.known_answers import MODEL, parameter_names, source_of
from autograder.course.lab import Lab
from autograder.course.results import Example, Explanation, Phrase, TaskResult
from autograder.rule.task import Task, Variant
from autograder.steps.check.examiner import Examiner
from autograder.steps.check.scoring import Scored
from autograder.steps.explain.budget import Spent
from autograder.steps.explain.diagnosis import Diagnostician
from autograder.steps.explain.examples.example import example_for, untried_example
from autograder.steps.explain.faults import fault_explanation
from autograder.steps.explain.likeness import is_written_alike, really_is
from autograder.steps.explain.patterns.search import broad_pattern, sharp_pattern
from autograder.steps.explain.place.claims import claim
from autograder.steps.explain.place.definitions import Code, Definition, names_in
from autograder.steps.explain.place.pointing import pointer
from autograder.steps.explain.place.search import find_place
from autograder.steps.explain.probing import Subject
from autograder.steps.explain.remembering import Remembering
from autograder.steps.explain.task_results import task_result
from autograder.steps.explain.wording import say
from autograder.steps.run.trusted import runner_for

# Estimated seconds for each step, for one answer. See budget.py.
TO_SURVEY = 1.5
TO_CONFIRM_A_MISTAKE = 1.0
TO_FIND_AN_EXAMPLE = 0.4
TO_FIND_A_PATTERN = 0.3
TO_FIND_A_PLACE = 1.0
NUMBER = re.compile(r"(?<!\w)\d[\d.,]*(e[-+]?\d+)?")
LOG = logging.getLogger(__name__)


@dataclass
class Study:
    """What has been found out about one answer that lost marks."""

    subject: Subject
    definitions: list[Definition] = field(default_factory=list)
    fault: Explanation | None = None
    mistake: Variant | None = None
    is_written_so: bool = False  # the code is like the mistake's, and not only its results
    pattern: Phrase | None = None
    symptom: Phrase | None = None  # a pattern that a place would make needless
    place: Explanation | None = None
    example: Example | None = None

    @property
    def explanation(self) -> Explanation | None:
        advice = (Phrase(self.mistake.advice),) if self.mistake else ()
        if self.fault:
            return replace(self.fault, details=self.fault.details + advice)
        if self.mistake:
            title = Phrase(self.mistake.title)
            if not self.is_written_so:
                title = say("Your function gives the same results as this mistake: {0}", title)
            return Explanation("mistake", title, advice, self.mistake.title)
        if self.place:
            effect = (self.pattern,) if self.pattern else ()
            return replace(self.place, details=self.place.details + effect)
        if pattern := self.pattern or self.symptom:
            return Explanation("pattern", pattern, (), NUMBER.sub("…", str(pattern)))
        return None


class Explainer:
    """Serves a whole class. `fresh` examines under another secret than the marks'."""

    def __init__(
        self,
        lab: Lab,
        examiner: Examiner,
        fresh: Examiner,
        diagnostician: Diagnostician,
        limits: Limits,
    ) -> None:
        self._lab, self._examiner, self._fresh = lab, examiner, fresh
        self._diagnostician, self._limits = diagnostician, limits
        self._runner = functools.cache(self._known_answer)
        self._rights = functools.cache(self._right_answers)
        self._model = functools.cache(self._model_definition)
        self._given = functools.cache(self._given_functions)

    def explain(
        self, tasks: Sequence[Scored], cells: Mapping[int, str], broken: Mapping[int, Fault]
    ) -> list[TaskResult]:
        """`broken` has the fault of each cell that did not finish."""
        code, studies = Code(cells), {}
        for scored in tasks:
            if not scored.full and not scored.held:
                with _attempt():
                    task = scored.task
                    names = parameter_names(self._lab, task)
                    subject = Subject(scored, names, self._rights(task), self._examiner)
                    studies[task] = Study(subject)
                    self._observe(studies[task], code, broken)
        # Last, since the process may then hold pieces of the model answers.
        for study in studies.values():
            if not study.fault and not study.mistake:
                with _attempt(study.subject, TO_FIND_A_PLACE):
                    self._locate(study)
                if not study.place and not study.pattern:
                    with _attempt(study.subject, 2 * TO_FIND_A_PATTERN):
                        study.symptom = broad_pattern(study.subject, study.definitions)
        return [self._result(scored, studies.get(scored.task)) for scored in tasks]

    def _result(self, scored: Scored, study: Study | None) -> TaskResult:
        if study is None:
            return task_result(self._lab, scored)
        result = task_result(self._lab, scored, study.mistake)
        return replace(result, explanation=study.explanation, example=study.example)

    def _observe(self, study: Study, code: Code, broken: Mapping[int, Fault]) -> None:
        subject, task = study.subject, study.subject.task
        with _attempt():
            study.definitions = code.definitions(task.function, self._given(task))
        faults = [verdict.fault for verdict in subject.scored.verdicts if verdict.fault]
        if faults:
            study.fault = fault_explanation(faults[0], code, study.definitions, broken)
        if any(fault.kind not in ("error", "value") for fault in faults):
            with _attempt(subject, TO_FIND_AN_EXAMPLE):
                study.example = untried_example(subject)
            return
        with _attempt(subject, TO_SURVEY):
            subject.survey(self._fresh)
        with _attempt(subject, TO_CONFIRM_A_MISTAKE):
            suspects = self._diagnostician.suspects(task, subject.scored.verdicts)[:3]
            confirmed = (m for m in suspects if really_is(subject, self._runner(task, m)))
            study.mistake = next(confirmed, None)
            if study.mistake:
                listed = Code({0: source_of(self._lab, task, study.mistake)})
                written = listed.definitions(task.function)[0]
                study.is_written_so = is_written_alike(
                    study.definitions, written, self._model(task)
                )
        with _attempt(subject, TO_FIND_AN_EXAMPLE):
            study.example = example_for(subject)
        if not study.fault and not study.mistake:
            with _attempt(subject, TO_FIND_A_PATTERN):
                study.pattern = sharp_pattern(subject, *self._reading(study, code))

    def _locate(self, study: Study) -> None:
        task = study.subject.task
        model = self._model(task)
        repair = find_place(study.subject, study.definitions, model, self._fresh)
        if repair and (edit := claim(repair, model)):
            study.place = pointer(edit, task.function)

    def _reading(self, study: Study, code: Code) -> tuple[list[int], list[str]]:
        """The arguments that an answer never names, and the notebook's data that it does."""
        if not study.definitions:
            return [], []
        own = study.definitions[0]
        named = names_in(own.tree)
        outside = (named & code.data_names) - {*own.parameters, *own.variables}
        constants = outside - names_in(self._model(study.subject.task).tree)
        return [i for i, name in enumerate(own.parameters) if name not in named], sorted(constants)

    def _model_definition(self, task: Task) -> Definition:
        return Code({0: self._lab.model_answer(task)}).definitions(task.function)[0]

    def _given_functions(self, task: Task) -> set[str]:
        """Functions that are not this answer's to get wrong: the lab's own, and other tasks."""
        answers = Code(dict(enumerate(map(self._lab.model_answer, self._lab.tasks))))
        helpers = {getattr(statement, "name", "") for _, statement in answers.statements}
        defined = {getattr(node, "name", "") for cell in self._lab.code for node in cell.body}
        return (defined - helpers) | {t.function for t in self._lab.tasks if t is not task}

    def _known_answer(self, task: Task, variant: Variant) -> Runner:
        lab = self._lab.notebook_with(task)
        return Remembering(runner_for(lab, source_of(lab, task, variant), self._limits))

    def _right_answers(self, task: Task) -> list[Runner]:
        runners = []
        for variant in (MODEL, *task.alternatives):
            with _attempt():
                runners.append(self._runner(task, variant))
        return runners


@contextmanager
def _attempt(subject: Subject | None = None, seconds: float = 0) -> Iterator[None]:
    """A step that fails, or runs out of budget, only leaves its part unsaid."""
    if subject:
        subject.runner.left = seconds
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            yield
    except (Spent, Fault, CourseError):
        pass
    except Exception:
        LOG.info("A step of an explanation failed", exc_info=True)
