"""Grades one submission: repaired, run confined, checked."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from autograder.base.faults import Fault
from autograder.base.files import made_once
from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.results import Result, TaskResult
from autograder.steps.check.cell_tests import CellTester
from autograder.steps.check.examiner import Examiner
from autograder.steps.check.scoring import Scored, Scorer
from autograder.steps.check.value_scoring import ValueScorer
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.explain.diagnosis import Diagnostician
from autograder.steps.explain.explainer import Explainer
from autograder.steps.explain.value_results import value_result
from autograder.steps.notebook_by_notebook import AssignmentGrader
from autograder.steps.repair.answers import written_answers
from autograder.steps.repair.choosing import choose_notebook, choose_notebooks
from autograder.steps.repair.digests import code_digests
from autograder.steps.repair.repair import Repaired
from autograder.steps.report.markers_copy import failed_cells, markers_copy
from autograder.steps.run.cell_tests import tests_among
from autograder.steps.run.given_files import linked_files, own_files
from autograder.steps.run.installed import installed
from autograder.steps.run.places import task_places
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.session import Session
from autograder.steps.run.showing import showing_cells

ABSENT = re.compile(r"(Name|Attribute|Key|Import|OS|\w+NotFound)Error")


@dataclass(frozen=True)
class Graded:
    result: Result
    notebook: bytes  # for the marker


def examiner_for(
    course: Course, lab: Lab, purpose: str = "", practice: Path | None = None
) -> Examiner:
    """With a `purpose`, its inputs are unrelated to those that the marks come from.

    So they are with `practice`: a private folder whose name decides them, and which keeps them.
    """

    def kept(name: str, make: Callable[[], bytes]) -> bytes:
        if practice:
            return made_once(practice / name, make)
        key = f"{lab.name}/{lab.tests_version}/{name}"
        return lab.store.kept(key, make) if lab.store else make()

    purpose += f"/practice/{practice.name}" if practice else ""
    return Examiner(f"{course.secret}/{lab.name}{purpose}", kept)


class Engine:
    """Serves one lab of one course, for any number of submissions."""

    def __init__(
        self, course: Course, lab: Lab, sandbox: Sandbox, practice: Path | None = None
    ) -> None:
        self.lab = lab
        self.limits = sandbox.limits
        self._sandbox = sandbox
        self.tester = CellTester()
        self._examiner = examiner_for(course, lab, practice=practice)
        shared = practice or sandbox.private_folder()
        diagnostician = Diagnostician(lab, self._examiner, self.limits, shared)
        self._scorer = Scorer(lab, self._examiner)
        fresh = examiner_for(course, lab, "/explaining", practice)
        self._explainer = Explainer(lab, self._examiner, fresh, diagnostician, self.limits)
        settings = f"{self._examiner.seed('basis')} {self.limits} {installed()}".encode()
        self.basis = hashlib.sha256(settings).hexdigest()[:20]
        known_values = course.cache / "values" / lab.name / f"{lab.version}-{self.basis}"
        self.values = ValueScorer(lab, self.session, known_values)

    def session(self, repaired: Repaired, code: Mapping[int, str] | None = None) -> Session:
        """`code` is what will be run in it, if that has more than the notebook: hidden tests."""
        kit, seed = self._kit(repaired.lab.whole or repaired.lab), self._examiner.seed("cells")
        places = {} if code else task_places(repaired.lab, repaired.notebook)
        tests = tests_among(repaired, code or repaired.code)
        return Session(self._sandbox, kit, seed, places, own_files(repaired), tests)

    def _kit(self, edition: Lab) -> Path:
        return self._sandbox.stock(linked_files(edition))

    def warm_up(self) -> None:
        """Does once, before any fork, what each submission would otherwise wait for."""
        self.lab.handouts  # noqa: B018
        self._kit(self.lab)

    def task_results(self, session: Session, repaired: Repaired) -> Iterator[TaskResult]:
        """Each task in turn, once the cells have run. It closes the session."""
        scored = list(self._scorer.score(session, repaired.code, repaired.lab.tasks))
        return iter(self._explained(scored, session, repaired))

    def grade(self, student: str, found: HandedIn, whole: bool = False) -> Graded:
        """Unless it is to be `whole`, the marker's copy may be left for `drawn` to make."""
        if self.lab.is_assignment:
            grader = AssignmentGrader(self.lab, self.tester, self.session, self.task_results)
            result, copy = grader.grade(student, choose_notebooks(found, self.lab, self.limits))
            return Graded(result, to_bytes(copy))
        repaired = choose_notebook(found, self.lab, self.limits)
        showing = set() if whole else showing_cells(repaired.lab, repaired.notebook)
        return self._grade(student, repaired, showing)

    def drawn(self, found: HandedIn) -> bytes:
        """The marker's copy, with every output."""
        if self.lab.is_assignment:
            return self.grade("", found).notebook
        repaired = choose_notebook(found, self.lab, self.limits)
        with self.session(repaired) as session:
            return markers_copy(repaired, session.run_cells(repaired.code))

    def _grade(self, student: str, repaired: Repaired, showing: set[int]) -> Graded:
        with self.session(repaired) as session:
            runs = session.run_cells(repaired.code, showing)
            # A cell that was left out may supply something in a way that its names do not show.
            in_doubt = bool(showing) and _any_absent(run.fault for run in runs.values())
            scored = [] if in_doubt else list(self._scorer.score(session, repaired.code))
            if in_doubt or (showing and _any_absent(v.fault for s in scored for v in s.verdicts)):
                session.close()
                return self._grade(student, repaired, set())
            tasks = self._explained(scored, session, repaired)
        result = Result(
            student=student,
            lab=self.lab.name,
            title=repaired.lab.title,
            language=repaired.lab.language,
            tasks=tasks,
            written=written_answers(repaired),
            code_digests=code_digests(repaired.notebook, [task.function for task in tasks]),
            repairs=repaired.repairs,
            failed_cells=failed_cells(runs, repaired),
        )
        return Graded(result, markers_copy(repaired, None if showing else runs))

    def _explained(
        self, scored: list[Scored], session: Session, repaired: Repaired
    ) -> list[TaskResult]:
        code, stated = repaired.code, self.values.read(session, repaired)
        broken = {number: run.fault for number, run in session.runs.items() if run.fault}
        results = self._explainer.explain(scored, code, broken)
        session.close()  # a value may need another
        wrong = [result.function for result in results if not result.full]
        for value in self.values.score(stated, repaired, wrong):
            results.append(value_result(self.lab, value, self.values, code, broken))
        order = [task.function for task in self.lab.all_tasks]
        return sorted(results, key=lambda result: order.index(result.function))


def _any_absent(faults: Iterable[Fault | None]) -> bool:
    return any(fault and fault.kind == "error" and ABSENT.match(fault.message) for fault in faults)
