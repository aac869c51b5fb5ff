"""Measures the grader on a fresh set of blind answers. docs/calibration.md gives the method.

FOLDER holds a LAB.json for each lab, in the format of blind_answers.json.
"""

import argparse
import secrets
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rich import box
from rich.table import Table

from autograder.base.errors import CourseError
from autograder.base.notebooks import to_bytes
from autograder.base.progress import tracked
from autograder.base.workers import in_parallel
from autograder.course.blind_answers import BlindAnswer, read_blind_answers
from autograder.course.folder import Course
from autograder.course.lab import Lab, load_lab
from autograder.course.results import TaskResult
from autograder.frontends.cli.bars import progress_bars
from autograder.frontends.cli.shared import console
from autograder.operations.init import create_course
from autograder.operations.sample_class import filled_in
from autograder.steps.check.scoring import Scorer
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.report.feedback import evidence_text
from autograder.steps.run.sandbox import Sandbox

KINDS = ("fault", "mistake", "place", "pattern")


@dataclass(frozen=True)
class Outcome:
    lab: str
    answer: BlindAnswer
    result: TaskResult | None
    error: str = ""  # the grader's own, in place of a result

    @property
    def lost(self) -> bool:
        return self.result is not None and not self.result.full

    @property
    def problem(self) -> str:
        if self.result is None:
            return f"The grader failed ({self.error})"
        if self.answer.right and self.lost:
            held = f", and waits for staff: {self.result.held}" if self.result.held else ""
            return f"A right answer lost marks{held}"
        return "" if self.answer.right or self.lost else "A wrong answer kept full marks"

    @property
    def name(self) -> str:
        return f"{self.lab}: {self.answer.function}: {self.answer.label}"


class OneTaskEngine(Engine):
    """Runs the whole notebook as grading does, but scores only the task that was answered."""

    def __init__(self, course: Course, lab: Lab, sandbox: Sandbox) -> None:
        super().__init__(course, lab, sandbox)
        self._examiner.store_examples(lab.tasks)
        self._scorers = {
            task.function: Scorer(replace(lab, tasks=[task]), self._examiner) for task in lab.tasks
        }

    def outcome(self, answer: BlindAnswer) -> Outcome:
        self._scorer = self._scorers[answer.function]
        notebook = to_bytes(filled_in(self.lab, {answer.function: answer.source}))
        try:
            graded = self.grade("blind", HandedIn({self.lab.path.name: notebook}, []))
            # The lab's case is scored too.
            [result] = [task for task in graded.result.tasks if task.function == answer.function]
        except Exception as error:
            return Outcome(self.lab.name, answer, None, repr(error))
        return Outcome(self.lab.name, answer, result)


def with_secret(root: Path, chosen: str) -> Course:
    """The course's own secret is neither used nor changed."""

    class Fresh(Course):
        secret = chosen

    return Fresh(root)


def read_sets(course: Course, folder: Path) -> list[tuple[Lab, list[BlindAnswer]]]:
    """All of them first, so that a slip in the last file costs no waiting."""
    labs = {path: load_lab(course, path.stem) for path in sorted(folder.glob("*.json"))}
    if not labs:
        raise CourseError(f"{folder} holds no LAB.json")
    return [(lab, read_blind_answers(path, lab)) for path, lab in labs.items()]


def grade_set(engine: OneTaskEngine, answers: list[BlindAnswer], jobs: int) -> list[Outcome]:
    with (
        in_parallel(partial(OneTaskEngine.outcome, engine), answers, jobs) as finished,
        progress_bars(),
    ):
        outcomes = list(tracked(finished, "Grading", len(answers)))
    return sorted(outcomes, key=lambda outcome: answers.index(outcome.answer))


def row(outcomes: list[Outcome]) -> list[str]:
    """An answer that the grader failed on counts against it, whatever its label."""
    cells = []
    for right in (True, False):
        group = [outcome for outcome in outcomes if outcome.answer.right == right]
        cells.append(share(sum(bool(outcome.problem) for outcome in group), len(group)))
    lost = [outcome.result for outcome in outcomes if outcome.result and outcome.lost]
    explained = [result for result in lost if result.explanation]
    kinds = Counter(result.explanation.kind for result in lost if result.explanation)
    points = [sum(r.max_points - r.points for r in results) for results in (explained, lost)]
    cells += [share(len(explained), len(lost)), share(*points)]
    return cells + [f"{kinds[kind]}{percent(kinds[kind], len(lost))}" for kind in KINDS]


def share(count: float, total: float) -> str:
    return f"{count:.4g}/{total:.4g}{percent(count, total)}"


def percent(count: float, total: float) -> str:
    return f" ({count / total:.1%})" if total else ""


def summary(outcomes: list[Outcome]) -> Table:
    headings = "Right, lost marks", "Wrong, kept them", "Explained answers", "Explained points"
    table = Table("Lab", *headings, *KINDS, box=box.MARKDOWN)
    for lab in dict.fromkeys(outcome.lab for outcome in outcomes):
        table.add_row(lab.partition("_")[0], *row([o for o in outcomes if o.lab == lab]))
    table.add_row("All", *row(outcomes))
    return table


def entry(number: int, outcome: Outcome) -> str:
    answer, result = outcome.answer, outcome.result
    parts = [f"## {number}. {outcome.name} ({'right' if answer.right else 'wrong'})"]
    parts += [f"**{outcome.problem}**"] if outcome.problem else []
    parts.append(f"```python\n{answer.source.strip()}\n```")
    if result and outcome.lost:
        why = result.explanation
        parts.append(f"{result.points:g} of {result.max_points:g} points.")
        parts.append(f"**{why.kind}**: {why.text}" if why else "**Unexplained**")
        if example := result.example:
            shown = f"{example.code}\n# yours: {example.yours}\n# expected: {example.expected}"
            parts.append(f"```python\n{shown}\n```")
        if answer.right or not why:
            failed = (check for check in result.checks if not check.passed)
            parts += [f"```\n{c.title}\n{evidence_text(c.evidence)}\n```" for c in failed]
    return "\n\n".join(parts) + "\n\n"


def measure(course: Course, folder: Path, output: Path, jobs: int) -> list[Outcome]:
    sets, outcomes = read_sets(course, folder), []
    with Sandbox(course) as sandbox:
        for lab, answers in sets:
            outcomes += (found := grade_set(OneTaskEngine(course, lab, sandbox), answers, jobs))
            for outcome in (outcome for outcome in found if outcome.problem):
                print(f"{outcome.problem}: {outcome.name}", flush=True)
            notable = (outcome for outcome in outcomes if outcome.lost or outcome.problem)
            entries = (entry(number, outcome) for number, outcome in enumerate(notable, 1))
            output.write_text("".join(entries), encoding="utf-8")
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--course", type=Path, metavar="DIR", help="default: the shipped labs")
    parser.add_argument("--output", type=Path, help="default: FOLDER/explanations.md")
    parser.add_argument("--secret", default=secrets.token_hex(8), help="to repeat a run")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    output = options.output or options.folder / "explanations.md"
    output.touch()  # fail now, and not after the first lab
    print(f"Secret: {options.secret}", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        found = Course.around(options.course) if options.course else create_course(Path(scratch))
        course = with_secret(found.root, options.secret)
        outcomes = measure(course, options.folder, output, options.jobs)
    console().print(summary(outcomes))
    print(f"Each explanation is in {output}")


if __name__ == "__main__":
    try:
        main()
    except (CourseError, OSError) as error:
        sys.exit(f"Error: {error}")
