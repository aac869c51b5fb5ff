"""Scores the tasks that are values, and the open case."""

import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.limits import KEPT_DEPTH
from autograder.base.notebooks import Notebook, grade_id
from autograder.base.wire import Packer, Unpacker, read_message
from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import Lab
from autograder.course.lab_folders import digest
from autograder.course.results import NOT_GIVEN, OTHER_DATA
from autograder.rule.open_case import EDITION, OpenCase
from autograder.rule.task import Task, Variant
from autograder.rule.values import Value, ValueTask, is_choice
from autograder.steps.check.examiner import Verdict
from autograder.steps.check.stated import Stated, stated
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.session import Session
from labkit.cases import NO_ID


@dataclass
class ScoredValue:
    stated: Stated
    verdicts: list[Verdict]
    value: Any = ...
    facts: Any = None  # the right value, or what the analysis of the case found
    held: str = ""
    followed_through: list[str] = field(default_factory=list)

    @property
    def share(self) -> float:
        earned = sum(verdict.check.weight for verdict in self.verdicts if verdict.passed)
        return earned / sum(verdict.check.weight for verdict in self.verdicts)


def judged(task: ValueTask, value: Any, facts: Any) -> list[Verdict]:
    return [Verdict(check, [task.judge(check, value, facts)]) for check in task.checks]


class ValueScorer:
    def __init__(self, lab: Lab, session: Callable[[Repaired], Session], cache: Path) -> None:
        self._lab, self._session, self._cache = lab, session, cache

    def read(self, session: Session, repaired: Repaired) -> list[Stated]:
        return [stated(task, session, repaired.code) for task in repaired.lab.values]

    def score(
        self, found: Sequence[Stated], repaired: Repaired, wrong: Collection[str]
    ) -> Iterator[ScoredValue]:
        """`wrong` names the functions that lost marks. This may run notebooks of its own."""
        wrong = list(wrong)
        for one in found:
            scored = self._scored(one)
            if scored.share < 1:
                scored = self._followed_through(scored, repaired, wrong)
            if scored.share < 1:
                scored.held = _held(one, repaired)
                wrong.append(one.task.function)
            yield scored

    def _scored(self, found: Stated) -> ScoredValue:
        task = found.task
        if isinstance(task, OpenCase):
            facts = task.analyse(task.cases.of(found.student)) if found.student else None
            why = "" if found.student or not found.values else NO_ID
        else:
            facts, why = self.right_value(task) if found.values else None, ""
        if why or not found.values:
            why = why or "Not run: there is no answer to run."
            return ScoredValue(
                found, [Verdict(check, [], why) for check in task.checks], ..., facts
            )
        tries = 1 if isinstance(task, OpenCase) or is_choice(facts) else 2
        scored = (
            ScoredValue(found, judged(task, v, facts), v, facts) for v in found.values[:tries]
        )
        return max(scored, key=lambda attempt: attempt.share)

    def _followed_through(
        self, scored: ScoredValue, repaired: Repaired, wrong: Collection[str]
    ) -> ScoredValue:
        """One mistake costs once: a computed value is tried again after right earlier answers."""
        found = scored.stated
        if found.typed or not (found.values or _was_stopped(found, repaired)):
            return scored
        models = {
            task.function: task
            for task in repaired.lab.all_tasks
            if task.function in wrong and _is_used(task.function, repaired.notebook)
        }
        # In an assignment, one cell may hold several answers, and this one must stay as it is.
        own = _home(self._lab, found.task)
        cells = {_home(self._lab, t): self._lab.model_answer(t) for t in models.values()}
        if not (cells := {cell: source for cell, source in cells.items() if cell != own}):
            return scored
        again = self._scored(self.run(found.task, with_cells(repaired, cells)))
        again.followed_through = list(models)
        return max(scored, again, key=lambda attempt: attempt.share)

    def run(self, task: ValueTask, repaired: Repaired) -> Stated:
        with self._session(repaired) as session:
            session.run_cells(repaired.code)
            return stated(task, session, repaired.code)

    def right_value(self, task: ValueTask) -> Any:
        assert isinstance(task, Value)
        return self.known_value(task, MODEL) if task.expected is None else task.expected

    def known_value(self, task: ValueTask, variant: Variant) -> Any:
        """What the lab's own notebook gives with this answer. It runs once for a whole class."""
        source = source_of(self._lab, task, variant)
        path = self._cache / digest([task.function.encode(), source.encode()])
        if not path.exists():
            lab = self._lab.notebook_with(task)
            model = Repaired(lab, lab.source)
            found = self.run(task, with_cells(model, {_home(lab, task): source}))
            if not found.values:
                cause = f"{found.fault} {found.fault.where}" if found.fault else ""
                raise CourseError(
                    f"{self._lab.name}: {variant.title} gives {task.function} no value. {cause}"
                )
            packer = Packer(KEPT_DEPTH)
            write_whole(path, packer.message({"value": packer.pack(found.values[0])}))
        tree, block = read_message(io.BytesIO(path.read_bytes()).read)
        return Unpacker(block, KEPT_DEPTH).unpack(tree["value"])


def with_cells(repaired: Repaired, sources: Mapping[str, str]) -> Repaired:
    notebook = type(repaired.notebook)(repaired.notebook)
    notebook.cells = [
        type(cell)(cell, source=sources.get(grade_id(cell), cell.source)) for cell in notebook.cells
    ]
    return replace(repaired, notebook=notebook)


def _home(lab: Lab, task: Task) -> str:
    return grade_id(lab.answer_cell(task))


def _was_stopped(found: Stated, repaired: Repaired) -> bool:
    """An attempt that an earlier answer may have broken, and not a stub left as it was."""
    name = _home(repaired.lab, found.task)
    stubs = (cell.source for cell in repaired.lab.released.cells if grade_id(cell) == name)
    return repaired.text_of(name).strip() != str(next(stubs)).strip()


def _is_used(name: str, notebook: Notebook) -> bool:
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    others = (cell.source for cell in cells if grade_id(cell) not in (name, f"check_{name}"))
    return any(re.search(rf"\b{re.escape(name)}\b", source) for source in others)


def _held(found: Stated, repaired: Repaired) -> str:
    """Why staff must decide, since the student may not be at fault."""
    task = found.task
    if task.function in repaired.not_given and not found.values:
        return NOT_GIVEN
    if isinstance(task, OpenCase) and found.values:
        theirs = _editions(repaired.notebook) - {task.edition}
        if any(theirs & _editions(handout) for _, handout in repaired.lab.handouts):
            return OTHER_DATA
    return "" if found.typed else found.lacking


def _editions(notebook: Notebook) -> set[str]:
    return {
        found for cell in notebook.cells for found in re.findall(rf"{EDITION}(\w+)", cell.source)
    }
