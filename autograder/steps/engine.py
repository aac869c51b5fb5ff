"""Grades one submission: repaired, run confined, checked."""

import functools
import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.results import Result, TaskResult
from autograder.steps.check.examiner import Examiner
from autograder.steps.check.scoring import Scorer
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.explain.diagnosis import Diagnostician
from autograder.steps.explain.explainer import Explainer
from autograder.steps.repair.answers import code_digests, written_answers
from autograder.steps.repair.choosing import choose_notebook
from autograder.steps.repair.repair import Repaired
from autograder.steps.report.sanitise import sanitise
from autograder.steps.run.installed import installed
from autograder.steps.run.places import task_places
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.session import CellRun, Session

MAX_FAILED_CELLS_SHOWN = 10


@dataclass(frozen=True)
class Graded:
    result: Result
    notebook: bytes  # with its outputs, for the marker


def examiner_for(course: Course, lab: Lab, purpose: str = "") -> Examiner:
    """With a `purpose`, its inputs are unrelated to those that the marks come from."""

    def kept(name: str, make: Callable[[], bytes]) -> bytes:
        return course.store.kept(f"{lab.name}/{lab.tests_version}/{name}", make)

    return Examiner(f"{course.secret}/{lab.name}{purpose}", kept)


class Engine:
    """Serves one lab of one course, for any number of submissions."""

    def __init__(self, course: Course, lab: Lab, sandbox: Sandbox) -> None:
        self.lab = lab
        self.limits = sandbox.limits
        self._sandbox = sandbox
        self._kit = functools.cache(lambda edition: sandbox.stock(edition.kit_contents))
        self._examiner = examiner_for(course, lab)
        diagnostician = Diagnostician(lab, self._examiner, self.limits, sandbox.private_folder())
        self._scorer = Scorer(lab, self._examiner)
        fresh = examiner_for(course, lab, "/explaining")
        self._explainer = Explainer(lab, self._examiner, fresh, diagnostician, self.limits)
        settings = f"{self._examiner.seed('basis')} {self.limits} {installed()}".encode()
        self.basis = hashlib.sha256(settings).hexdigest()[:20]

    def session(self, repaired: Repaired) -> Session:
        kit, seed = self._kit(repaired.lab), self._examiner.seed("cells")
        places = task_places(self.lab, repaired.notebook)
        return Session(self._sandbox, kit, seed, places, repaired.files)

    def task_results(self, session: Session, code: Mapping[int, str]) -> Iterator[TaskResult]:
        """Each task in turn, once the cells have run."""
        scored = list(self._scorer.score(session, code))
        broken = {number: run.fault for number, run in session.runs.items() if run.fault}
        return iter(self._explainer.explain(scored, code, broken))

    def grade(self, student: str, found: HandedIn) -> Graded:
        repaired = choose_notebook(found, self.lab, self.limits)
        with self.session(repaired) as session:
            runs = session.run_cells(repaired.code)
            tasks = list(self.task_results(session, repaired.code))
        result = Result(
            student=student,
            lab=self.lab.name,
            title=repaired.lab.title,
            language=repaired.lab.language,
            tasks=tasks,
            written=written_answers(repaired),
            code_digests=code_digests(repaired.notebook, [task.function for task in tasks]),
            repairs=repaired.repairs,
            failed_cells=_failed_cells(runs, repaired)[:MAX_FAILED_CELLS_SHOWN],
        )
        for count, (number, run) in enumerate(runs.items(), 1):
            repaired.notebook.cells[number - 1].update(outputs=run.outputs, execution_count=count)
        sanitise(repaired.notebook, repaired.lab.released)
        return Graded(result, to_bytes(repaired.notebook))


def _failed_cells(runs: dict[int, CellRun], repaired: Repaired) -> list[str]:
    notes = []
    for number, run in runs.items():
        if run.fault and run.fault.kind != "unwritten":
            start = repaired.notebook.cells[number - 1].source.strip().partition("\n")[0][:60]
            note = f"Cell {number}, which starts “{start}”, did not finish. {run.fault}"
            where = run.fault.where
            notes.append(f"{note} (It stopped at {where})" if where else note)
    return notes
