"""Grades a class: collected, graded side by side, recorded one by one."""

import traceback
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.engine import Engine, Graded
from autograder.errors import CourseError, SubmissionError
from autograder.results import Result
from autograder.step1_collect.collect import collect
from autograder.step1_collect.handed_in import HandedIn, handed_in
from autograder.step3_run.sandbox import Sandbox
from autograder.step5_record.recorder import Recorder
from autograder.workers import Progress, in_parallel, no_progress


@dataclass
class ClassOutcome:
    results: list[Result] = field(default_factory=list)
    unchanged: int = 0
    waiting: int = 0  # written answers
    refused: list[tuple[str, str]] = field(default_factory=list)
    grader_faults: list[tuple[str, str]] = field(default_factory=list)


@dataclass(frozen=True)
class Failure:
    student: str
    cause: str
    of_grader: bool = False


def grade_class(
    course: Course,
    sandbox: Sandbox,
    lab_name: str,
    path: Path | None = None,
    *,
    jobs: int = 1,
    force: bool = False,
    progress: Progress = no_progress,
) -> ClassOutcome:
    lab = load_lab(course, lab_name)
    lab.released  # noqa: B018 (made once, before the workers fork)
    with course.lock("grade"), Recorder(course, lab) as recorder:
        collected = collect(course, lab.name, path)
        if not collected.students and not collected.refused:
            where = path or f"submitted/STUDENT/{lab.name}/"
            raise CourseError(f"There is no submission of {lab.name} in {where}")
        outcome = ClassOutcome(refused=collected.refused)
        engine = Engine(course, lab, sandbox)
        pending = []
        for student in collected.students:
            done = None if force else recorder.finished(student)
            if done and _is_current(done, course, engine):
                outcome.results.append(done)
                outcome.unchanged += 1
            else:
                pending.append(student)
        with in_parallel(partial(_attempt, course, engine), pending, jobs) as finished:
            for attempt in progress(finished, len(pending)):
                if isinstance(attempt, Failure):
                    listed = outcome.grader_faults if attempt.of_grader else outcome.refused
                    listed.append((attempt.student, attempt.cause))
                else:
                    recorder.record(attempt.result, attempt.notebook)
                    outcome.results.append(attempt.result)
        for result in outcome.results:
            marks = recorder.marks.of(result.student).values()
            outcome.waiting += sum(mark.score is None for mark in marks)
    return outcome


def files_of(course: Course, engine: Engine, student: str) -> HandedIn:
    return handed_in(course.submitted(student, engine.lab.name).parent, engine.limits)


def _is_current(result: Result, course: Course, engine: Engine) -> bool:
    try:
        return result.fingerprint == engine.fingerprint(files_of(course, engine, result.student))
    except SubmissionError:
        return False


def _attempt(course: Course, engine: Engine, student: str) -> Graded | Failure:
    try:
        return engine.grade(student, files_of(course, engine, student))
    except SubmissionError as error:
        return Failure(student, str(error))
    except (CourseError, OSError):
        raise  # the same for everyone, such as a full disk
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{error!r} at {Path(place.filename).name}, line {place.lineno}"
        return Failure(student, cause, of_grader=True)
