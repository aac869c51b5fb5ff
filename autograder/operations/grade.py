"""Grades a class: collected, graded side by side, recorded one by one."""

import traceback
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.sheets import shown
from autograder.base.workers import Progress, in_parallel, no_progress
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.results import Result, stored_result
from autograder.course.scheme import scheme_for
from autograder.steps.collect.collect import collect
from autograder.steps.collect.handed_in import HandedIn, handed_in
from autograder.steps.collect.problems import Problem, note_problem, problems_of
from autograder.steps.engine import Engine, Graded
from autograder.steps.marking.gradebook import explaining_errors
from autograder.steps.marking.standing import LabClass, Standing
from autograder.steps.report.class_report import write_report
from autograder.steps.report.returning import refresh_pages
from autograder.steps.report.status import Note, roster_notes
from autograder.steps.run.sandbox import Sandbox


@dataclass
class ClassOutcome:
    results: list[Result] = field(default_factory=list)
    unchanged: int = 0
    waiting: int = 0  # written answers
    refused: list[tuple[str, str]] = field(default_factory=list)
    grader_faults: list[tuple[str, str]] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    platform: str = ""
    report: Path | None = None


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
    roster: Path | None = None,
    student: str | None = None,
) -> ClassOutcome:
    lab = load_lab(course, lab_name)
    scheme_for(course, lab)  # a slip in course.toml is told before the work, not after
    with course.lock("grade"):
        collected = collect(course, lab.name, path, roster, student)
        if not collected.students and not collected.refused:
            where = path or f"submitted/{student or 'STUDENT'}/{lab.name}/"
            raise CourseError(f"There is no submission of {lab.name} in {where}")
        outcome = ClassOutcome(refused=collected.refused, platform=collected.platform)
        engine, group = Engine(course, lab, sandbox), LabClass(course, lab)
        before = {standing.student: standing for standing in group.standings()}
        pending, problems = [], problems_of(course, lab.name)
        for who in collected.students:
            done = None if force else before[who].result
            if done and done.is_by(engine.basis) and course.autograded(who, lab.name).exists():
                outcome.results.append(done)
            elif not force and _refused_by(engine, before[who], problems.get(who)):
                outcome.refused.append((who, before[who].cause))
            else:
                pending.append(who)
        outcome.unchanged = len(outcome.results)
        earlier = {who: stored_result(course.result(who, lab.name)) for who in pending}
        if pending:
            _grade_pending(course, engine, pending, jobs, progress, outcome)
        group = LabClass(course, lab)
        standings = refresh_pages(group)
    for standing in standings:
        if old := earlier.get(standing.student):
            outcome.moved += _moves(old, standing)
    theirs = set(collected.students)
    outcome.waiting = sum(len(s.waiting) for s in standings if s.student in theirs)
    outcome.notes = [*roster_notes(group), *group.cautions(standings)]
    outcome.report = write_report(group, standings)
    return outcome


def _refused_by(engine: Engine, standing: Standing, problem: Problem | None) -> bool:
    """These very files, so that another try would end the same way."""
    same = problem is not None and problem.basis == engine.basis and not problem.of_grader
    return same and standing.state == "failed"


def _grade_pending(
    course: Course,
    engine: Engine,
    students: list[str],
    jobs: int,
    progress: Progress,
    outcome: ClassOutcome,
) -> None:
    # Only now, since nbgrader takes longer to import than an unchanged class takes to check.
    from autograder.steps.marking.recorder import Recorder

    lab = engine.lab
    lab.released  # noqa: B018 (made once, before the workers fork)
    with (
        explaining_errors(course),
        Recorder(course, lab) as recorder,
        in_parallel(partial(_attempt, course, engine), students, jobs) as finished,
    ):
        for attempt in progress(finished, len(students)):
            if isinstance(attempt, Failure):
                listed = outcome.grader_faults if attempt.of_grader else outcome.refused
                listed.append((attempt.student, attempt.cause))
                note_problem(
                    course,
                    attempt.student,
                    lab.name,
                    attempt.cause,
                    attempt.of_grader,
                    engine.basis,
                )
            else:
                recorder.record(attempt.result, attempt.notebook)
                outcome.results.append(attempt.result)


def _moves(old: Result, now: Standing) -> Iterator[str]:
    if now.result is None:
        return
    points = {task.function: task.points for task in old.tasks}
    for task in now.result.tasks:
        if points.get(task.function) != task.points:
            was, mark = shown(points.get(task.function)) or "new", now.marks[task.cell]
            kept = f" (the override of {shown(mark.score)} stands)" * mark.by_person
            yield f"{now.student}, {task.function}: {was} → {shown(task.points)}{kept}"
    digests = {answer.cell: answer.digest for answer in old.written}
    for answer in now.result.written:
        if digests.get(answer.cell, answer.digest) != answer.digest:
            mark = now.marks[answer.cell]
            state = "needs marking" if mark.score is None else f"now has {shown(mark.score)}"
            yield f"{now.student}, {answer.cell}: the answer changed, and {state}"


def files_of(course: Course, engine: Engine, student: str) -> HandedIn:
    return handed_in(course.submitted(student, engine.lab.name).parent, engine.limits)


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
