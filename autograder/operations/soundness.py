"""Refuses a lab whose model answers miss marks, or whose stubs earn any."""

import ast
from pathlib import Path

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.course.known_answers import source_of
from autograder.course.lab import Lab
from autograder.course.lab_folders import PACKAGE, digest, files_in
from autograder.course.results import Result
from autograder.course.shown_answers import SHOWS
from autograder.operations.rehearsal import grading_problems
from autograder.operations.sample_class import as_handed_in, model_notebook
from autograder.operations.sound_cells import judge_test_cells
from autograder.operations.sound_values import guessable
from autograder.rule import Value
from autograder.steps.engine import Engine, examiner_for
from autograder.steps.report.feedback import evidence_text
from autograder.steps.run.cell_run import CellRun
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.support import missing_feature

# The digest of each shipped lab when it last passed, so that `init` need not grade all of them.
PASSED = "labs/passed/{}.txt"


def has_passed(course: Course, lab: Lab) -> bool:
    """Whether the lab, as it now is, was shipped or has been released."""
    return passed_as_shipped(lab) or _note_of_passing(course, lab).exists()


def require_sound(course: Course, lab: Lab) -> None:
    if not has_passed(course, lab):
        write_whole(_note_of_passing(course, lab), "\n".join(_require_sound(course, lab)).encode())
    if (
        course.is_checkout
        and not lab.is_assignment
        and lab.tests_folder.is_relative_to(course.root / "autograder")
    ):
        record = course.root / "autograder" / PASSED.format(lab.name)
        write_whole(record, f"{_content(lab)}\n".encode())


def cautions_of(course: Course, lab: Lab) -> list[str]:
    """What `require_sound` found that is allowed, and yet may be a slip."""
    passed = _note_of_passing(course, lab)
    return passed.read_text(encoding="utf-8").splitlines() if passed.exists() else []


def _note_of_passing(course: Course, lab: Lab) -> Path:
    return course.cache / "sound" / lab.name / lab.version


def passed_as_shipped(lab: Lab) -> bool:
    record = PACKAGE / PASSED.format(lab.name)
    return record.exists() and not lab.is_assignment and _content(lab) in record.read_text().split()


def _content(lab: Lab) -> str:
    """The same in the package and in a course."""
    files = files_in(lab.tests_folder).items()
    tests = (path for name, path in files if "labkit/" not in name and name != SHOWS)
    return digest(path.read_bytes() for path in (lab.path, *lab.kit.values(), *tests))


def mistakes_to_mend(lab: Lab) -> list[str]:
    """Known mistakes that no longer fit the model answer. Grading goes on without them."""
    problems = []
    for task in lab.all_tasks:
        for mistake in task.mistakes:
            try:
                ast.parse(source_of(lab, task, mistake))
            except CourseError as error:
                problems.append(str(error))
            except (SyntaxError, StopIteration):
                problems.append(f"{task.function}, {mistake.title!r}: its edit is not valid Python")
    return problems


def _require_sound(course: Course, lab: Lab) -> list[str]:
    """Gives the cautions."""
    model, stubs, cell_runs, guesses = _graded(course, lab)
    problems, cautions = judge_test_cells(model, stubs, cell_runs)
    problems += [
        f"The model answer of {task.function} fails “{check.title}”:\n"
        + evidence_text(check.evidence)
        for task in model.tasks
        for check in task.checks
        if not check.passed and not task.test_cell
    ]
    problems += [
        f"The stub of {task.function} earns {task.points:g} of {task.max_points:g}. Is the answer "
        "between ### BEGIN SOLUTION and ### END SOLUTION, and does each check call it?"
        for task in stubs.tasks
        if task.points and not task.test_cell
    ]
    problems += guesses
    if not problems:
        problems = grading_problems(lab, examiner_for(course, lab), course.settings.limits)
    if problems:
        raise CourseError("\n".join([f"{lab.name} cannot be handed out.", *problems]))
    return cautions


def _graded(course: Course, lab: Lab) -> tuple[Result, Result, dict[str, CellRun], list[str]]:
    # The code is the instructor's own, so a system that cannot confine may still release.
    with Sandbox(course, confined=not missing_feature()) as sandbox:
        engine = Engine(course, lab, sandbox)
        works = [as_handed_in(lab, book) for book in (model_notebook(lab), lab.released)]
        try:
            model, stubs = (engine.grade("model", work).result for work in works)
            right = {task.function for task in model.tasks if task.full}
            guesses = [
                problem
                for task in lab.values
                if isinstance(task, Value) and task.is_random and task.function in right
                for problem in guessable(task, engine.values.right_value(task))
            ]
            return model, stubs, engine.tester.model_runs(engine.session, lab), guesses
        except SubmissionError as error:
            raise CourseError(f"{lab.name} could not be handed in: {error}") from error
        except (CourseError, OSError):
            raise
        except Exception as error:
            raise CourseError(
                f"{lab.name} cannot be handed out: its hidden tests raised {error!r}. "
                f"To see where, run: pytest {lab.tests_folder}"
            ) from error
