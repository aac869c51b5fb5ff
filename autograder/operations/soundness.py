"""Refuses a lab whose model answers miss marks, or whose stubs earn any."""

import ast

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.known_answers import source_of
from autograder.course.lab import Lab
from autograder.course.lab_folders import PACKAGE, digest, files_in
from autograder.course.results import Result
from autograder.operations.sample_class import model_notebook
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.report.feedback import evidence_text
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.support import missing_feature

# The digest of each shipped lab when it last passed, so that `init` need not grade all of them.
PASSED = "labs/passed/{}.txt"


def require_sound(course: Course, lab: Lab) -> None:
    passed = course.cache / "sound" / lab.name / lab.version
    if not passed_as_shipped(lab) and not passed.exists():
        _require_sound(course, lab)
        write_whole(passed, b"")
    if course.is_checkout and lab.tests_folder.is_relative_to(course.root / "autograder"):
        record = course.root / "autograder" / PASSED.format(lab.name)
        write_whole(record, f"{_content(lab)}\n".encode())


def passed_as_shipped(lab: Lab) -> bool:
    record = PACKAGE / PASSED.format(lab.name)
    return record.exists() and _content(lab) in record.read_text().split()


def _content(lab: Lab) -> str:
    """The same in the package and in a course."""
    tests = (path for name, path in files_in(lab.tests_folder).items() if "labkit/" not in name)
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


def _require_sound(course: Course, lab: Lab) -> None:
    model, stubs = _graded(course, lab)
    problems = [
        f"The model answer of {task.function} fails “{check.title}”:\n"
        + evidence_text(check.evidence)
        for task in model.tasks
        for check in task.checks
        if not check.passed
    ]
    problems += [
        f"The stub of {task.function} earns {task.points:g} of {task.max_points:g}. Is the answer "
        "between ### BEGIN SOLUTION and ### END SOLUTION, and does each check call it?"
        for task in stubs.tasks
        if task.points
    ]
    if problems:
        raise CourseError("\n".join([f"{lab.name} cannot be handed out.", *problems]))


def _graded(course: Course, lab: Lab) -> list[Result]:
    # The code is the instructor's own, so a system that cannot confine may still release.
    with Sandbox(course, confined=not missing_feature()) as sandbox:
        engine = Engine(course, lab, sandbox)
        files = [{lab.path.name: to_bytes(book)} for book in (model_notebook(lab), lab.released)]
        try:
            return [engine.grade("model", HandedIn(file, [])).result for file in files]
        except (CourseError, OSError):
            raise
        except Exception as error:
            raise CourseError(
                f"{lab.name} cannot be handed out: its hidden tests raised {error!r}. "
                f"To see where, run: pytest {lab.tests_folder}"
            ) from error
