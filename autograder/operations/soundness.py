"""Refuses to release a lab whose model answers miss marks, or whose stubs earn any."""

from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.results import Result
from autograder.operations.init import shipped_course


def require_sound(course: Course, lab: Lab) -> None:
    passed = course.state / "sound" / lab.name / lab.version
    if _as_shipped(course, lab) or passed.exists():
        return
    from autograder.steps.report.feedback import evidence_text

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
        raise CourseError("\n".join([f"{lab.name} was not released.", *problems]))
    write_whole(passed, b"")


def _as_shipped(course: Course, lab: Lab) -> bool:
    """The project's own tests hold the shipped labs to the same rule."""
    shipped = Course(shipped_course()).source(lab.name).parent
    return not course.own_tests(lab.name).exists() and _files(lab.path.parent) == _files(shipped)


def _files(folder: Path) -> dict[Path, bytes]:
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    shown = (p for p in paths if not any(part.startswith((".", "__")) for part in p.parts))
    return {path: (folder / path).read_bytes() for path in shown}


def _graded(course: Course, lab: Lab) -> list[Result]:
    from autograder.steps.run.sandbox import Sandbox
    from autograder.steps.run.support import missing_feature

    # The code is the instructor's own, so a system that cannot confine may still release.
    with Sandbox(course, confined=not missing_feature()) as sandbox:
        from autograder.operations.sample_class import filled_in
        from autograder.steps.collect.handed_in import HandedIn
        from autograder.steps.engine import Engine

        engine = Engine(course, lab, sandbox)
        files = [{lab.path.name: to_bytes(book)} for book in (filled_in(lab), lab.released)]
        try:
            return [engine.grade("model", HandedIn(file, [])).result for file in files]
        except (CourseError, OSError):
            raise
        except Exception as error:
            raise CourseError(
                f"{lab.name} was not released: its hidden tests raised {error!r}. "
                f"To see where, run: pytest {lab.tests_folder}"
            ) from error
