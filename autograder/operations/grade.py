"""Grades a class: collected, graded side by side, recorded one by one."""

import traceback
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.progress import tracked
from autograder.base.workers import in_parallel
from autograder.course.folder import Course
from autograder.course.handouts import remember_handout
from autograder.course.lab import Lab, load_lab
from autograder.course.results import Result
from autograder.course.scheme import scheme_for
from autograder.course.store.facts import Grading, Syllabus, Upload
from autograder.course.store.ledger import Ledger
from autograder.operations.figures import draw_class
from autograder.steps.collect.collect import Collected, collect
from autograder.steps.collect.handed_in import HandedIn, printable
from autograder.steps.engine import Engine
from autograder.steps.marking.gradebook import Shown
from autograder.steps.marking.lab_class import LabClass, changing
from autograder.steps.marking.recorder import record
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.worths import follow_worths
from autograder.steps.repair.recognising import recognise
from autograder.steps.report.class_report import write_report
from autograder.steps.report.moves import all_moves
from autograder.steps.report.returning import refresh_pages
from autograder.steps.report.status import Note, cautions, roster_notes
from autograder.steps.run.sandbox import Sandbox


@dataclass
class ClassOutcome:
    title: str = ""  # in English, whatever language a student worked in
    results: list[Result] = field(default_factory=list)
    unchanged: int = 0
    waiting: int = 0  # written answers
    refused: list[tuple[str, str]] = field(default_factory=list)
    grader_faults: list[tuple[str, str]] = field(default_factory=list)
    # By student, the code total with the marks that a person gave, where that differs.
    overridden: dict[str, float] = field(default_factory=dict)
    settled: set[tuple[str, str]] = field(default_factory=set)  # student and cell, marked by hand
    moved: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    platform: str = ""
    report: Path | None = None


@dataclass(frozen=True)
class Attempt:
    student: str
    grading: Grading
    notebook: bytes | None = None


def grade_class(
    course: Course,
    sandbox: Sandbox,
    lab_name: str,
    path: Path | None = None,
    *,
    jobs: int = 1,
    force: bool = False,
    roster: Path | None = None,
    student: str | None = None,
    figures: bool = False,
) -> ClassOutcome:
    """With `figures`, no marker's copy is left to be drawn when it is opened."""
    lab = load_lab(course, lab_name)
    scheme_for(course, lab.outline)  # a slip in course.toml is told before the work, not after
    with course.lock("grade"):
        with changing(course, lab.name) as change:
            before = change.ledger.copies(Shown)
            recognised = partial(recognise, course, lab)
            collected = collect(course, change.ledger, path, roster, student, recognised)
            if not collected.students and not collected.strays:
                where = path or f"submitted/{student or 'STUDENT'}/{lab.name}/"
                raise CourseError(f"There is no submission of {lab.name} in {where}")
            follow_lab(change.ledger, lab)
        engine, group = Engine(course, lab, sandbox), change.after
        standings = [group.standing(name) for name in collected.students]
        pending = [s.student for s in standings if force or not _is_done(course, engine, s)]
        _grade_pending(engine, group, pending, jobs, figures)
        if course.settings.term.attempt == "best":
            pending += _grade_other_attempts(engine, course, collected.students, jobs)
        group = refresh_pages(course, lab.name, None if pending else group)
        if figures:
            draw_class(engine, group, jobs)
    outcome = _outcome(group, collected, set(pending))
    outcome.moved = [*collected.regrouped, *all_moves(group, before)]
    outcome.report = write_report(group, group.standings())
    return outcome


def follow_lab(ledger: Ledger, lab: Lab) -> None:
    """From now on, totals and nbgrader's tables go by the lab as it is."""
    last = ledger.latest(Syllabus)
    if last is None or (last.outline, last.lab_version) != (lab.outline, lab.version):
        ledger.add(Syllabus(lab.outline, lab.version))
        ledger.nbgrader.describe(lab.released)
        remember_handout(ledger, lab.language, lab.released)
        follow_worths(ledger, lab.source)


def _is_done(course: Course, engine: Engine, standing: Standing) -> bool:
    """Another try would end the same way, and the marker has their notebook."""
    grading, lab = standing.grading, engine.lab
    if grading is None or (grading.lab_version, grading.basis) != (lab.version, engine.basis):
        return False
    if grading.result is None:
        return not grading.of_grader
    return course.autograded(standing.student, lab.name).exists()


def _grade_pending(
    engine: Engine,
    group: LabClass,
    students: list[str],
    jobs: int,
    whole: bool = False,
) -> None:
    if not students:
        return
    with group.course.store.ledger(engine.lab.name, write=True) as ledger:
        ledger.nbgrader.describe(engine.lab.released)  # nbgrader's own commands can remove it
    engine.warm_up()
    with in_parallel(partial(attempt, engine, group, whole=whole), students, jobs) as finished:
        for done in tracked(finished, "Grading", len(students)):
            record(group, done.student, done.grading, done.notebook)


def _grade_other_attempts(
    engine: Engine, course: Course, students: list[str], jobs: int
) -> list[str]:
    """Each result may leave another attempt as the one that could be best."""
    tried: dict[tuple[str, str], None] = {}
    while True:
        with changing(course, engine.lab.name) as change:
            pass
        standings = [change.after.standing(name) for name in students]
        undone = [s for s in standings if not _is_done(course, engine, s)]
        # One with a result is graded again only to bring back its notebook for markers.
        tries = [(s.student, f"{s.who.counting.upload.work} {s.state}") for s in undone]
        if not (tries := [one for one in tries if one not in tried]):
            return [student for student, _ in tried]
        tried |= dict.fromkeys(tries)
        _grade_pending(engine, change.after, [student for student, _ in tries], jobs)


def files_of(course: Course, lab: str, upload: Upload) -> HandedIn:
    with course.store.ledger(lab) as ledger:
        return HandedIn(ledger.files(upload.files), list(upload.refusals))


def attempt(engine: Engine, group: LabClass, student: str, whole: bool = False) -> Attempt:
    upload = group.students[student].counting.upload
    return grade_upload(engine, group.course, student, upload, whole)


def grade_upload(
    engine: Engine, course: Course, student: str, upload: Upload, whole: bool = False
) -> Attempt:
    grading = partial(Grading, upload.work, engine.lab.version, engine.basis)
    try:
        graded = engine.grade(student, files_of(course, engine.lab.name, upload), whole)
    except SubmissionError as error:
        return Attempt(student, grading(cause=printable(str(error))))
    except (CourseError, OSError):
        raise  # the same for everyone, such as a full disk
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = f"{error!r} at {Path(place.filename).name}, line {place.lineno}"
        return Attempt(student, grading(cause=printable(cause), of_grader=True))
    return Attempt(student, grading(graded.result), graded.notebook)


def _outcome(group: LabClass, collected: Collected, regraded: set[str]) -> ClassOutcome:
    refused = list(collected.strays.items())
    outcome = ClassOutcome(group.lab.title, refused=refused, platform=collected.platform)
    for standing in (group.standing(s) for s in collected.students if s in group.students):
        if standing.result:
            outcome.results.append(standing.result)
            marks = ((task, standing.marks.get(task.cell)) for task in standing.result.tasks)
            if change := sum(m.score - t.points for t, m in marks if m and m.score is not None):
                outcome.overridden[standing.result.student] = standing.result.points + change
            by_hand = (cell for cell, mark in standing.marks.items() if mark.by_person)
            outcome.settled |= {(standing.result.student, cell) for cell in by_hand}
            outcome.unchanged += standing.student not in regraded
            outcome.waiting += sum(item.written for item in standing.waiting)
        elif standing.who.undecided:
            outcome.refused.append((standing.student, standing.cause))
        elif (grading := standing.grading) and grading.cause:
            listed = outcome.grader_faults if grading.of_grader else outcome.refused
            listed.append((standing.student, grading.cause))
    passed_over = (
        f"Not used, as later work of theirs counts (`bayeslab history {group.lab.name} STUDENT`)",
        collected.passed_over,
    )
    doubtful = f"Holds no notebook of {group.lab.name}, so it replaces nobody's work"
    outcome.notes = [passed_over, (doubtful, collected.doubtful), *roster_notes(group)]
    outcome.notes += cautions(group, group.standings())
    return outcome
