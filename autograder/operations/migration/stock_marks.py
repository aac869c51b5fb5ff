"""Turns what stock nbgrader holds of one assignment into facts: uploads, results and marks."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.joining import qualified
from autograder.course.folder import Course
from autograder.course.lab_folders import notebooks_in
from autograder.course.outline import Outline, Part
from autograder.course.people import Person
from autograder.course.results import (
    BY_NBGRADER,
    CheckResult,
    Evidence,
    Result,
    TaskResult,
    WrittenAnswer,
)
from autograder.course.store.facts import Adjustment, GivenMark, Grading, HandInTime, Syllabus
from autograder.course.store.ledger import Ledger
from autograder.course.store.nbgrader_course import Submission
from autograder.course.store.nbgrader_tables import Row
from autograder.steps.collect.submitted import Placed, notice_submitted
from autograder.steps.explain.cell_tests import RUNS
from autograder.steps.marking.gradebook import Shown
from autograder.steps.repair.digests import text_digest
from autograder.steps.repair.reading import read_cells

BY = BY_NBGRADER


def add_marks(course: Course, ledger: Ledger, submissions: list[Submission]) -> float:
    """Gives the most extra credit that is beyond its item's own points, which must be allowed."""
    notice_submitted(course, ledger)
    if not submissions:
        return 0
    outline = _outline(course, ledger)
    ledger.add(Syllabus(outline, BY, by=BY))
    rows, placed, extras = ledger.nbgrader.read(), ledger.copies(Placed), [(0.0, 0.0)]
    for submission in submissions:
        student = submission.student
        theirs = {p.cell: rows.get(student, {}).get(p.cell) or Row() for p in outline.parts}
        person = Person(student, student, "", (student,), {})
        if student not in placed:
            total = max(sum(map(_score, theirs.values())) - submission.penalty, 0)
            reason = "The total from nbgrader. The files were no longer in submitted/."
            ledger.add(Adjustment(person, [], "set", total, reason, by=BY))
            continue
        marks = _add_student(course, ledger, outline, submission, placed[student], theirs)
        extras += [(marks[p.cell].extra_credit, p.max_points) for p in outline.parts]
        if submission.penalty:
            accounts, reason = [placed[student].upload.account], "The late penalty from nbgrader."
            ledger.add(Adjustment(person, accounts, "add", -submission.penalty, reason, by=BY))
    beyond = any(extra > most for extra, most in extras)
    return max(extra for extra, _ in extras) if beyond else 0


def _score(row: Row) -> float:
    return ((row.automatic or 0) if row.manual is None else row.manual) + row.extra_credit


def _outline(course: Course, ledger: Ledger) -> Outline:
    """As nbgrader totalled it, whatever has happened to source/ since."""
    titles = {}
    with suppress(CourseError):
        titles = {part.cell: part.title for part in course.folders(ledger.lab).outline().parts}
    parts = [
        Part(cell.name, cell.name, titles.get(cell.name, cell.name), cell.points, cell.by_hand)
        for cell in ledger.nbgrader.cells()
    ]
    return Outline(ledger.lab, ledger.lab, sorted(parts, key=lambda part: part.written))


def _add_student(
    course: Course,
    ledger: Ledger,
    outline: Outline,
    submission: Submission,
    placed: Placed,
    rows: dict[str, Row],
) -> dict[str, GivenMark]:
    student, upload = submission.student, placed.upload
    handed = _texts(course, course.submitted(student, ledger.lab).parent)
    marked = _texts(course, course.autograded(student, ledger.lab).parent) or handed
    written = {part.cell for part in outline.parts if part.written}
    # Work may have been collected again since it was graded.
    if placed.time and submission.time:
        current = placed.time == submission.time
    else:
        current = all(
            handed[cell] == marked[cell] for cell in handed.keys() & marked.keys() & written
        )
    work = upload.work if current else f"earlier work of {upload.account}"
    if current and submission.time and not placed.time:
        ledger.add(HandInTime(work, submission.time, by=BY))
    result = _result(student, outline, rows, marked)
    grading = ledger.add(Grading(work, BY, BY, result, by=BY))
    shown, marks = {}, {}
    for part in outline.parts:
        row, text = rows[part.cell], "" if current else marked.get(part.cell, "")
        answer = text_digest(text) if text and part.written else ""
        mark = shown[part.cell] = GivenMark(upload.account, part.name, answer, work, *row.by_person)
        if (over := (row.manual or 0) - part.max_points) > 0:
            mark = structs.replace(
                mark, score=part.max_points, extra_credit=row.extra_credit + over
            )
        marks[part.cell] = mark
        if row.by_person != Row().by_person:
            ledger.add(structs.replace(mark, by=BY))
    ledger.note_copy(student, Shown(grading.number, work, submission.time, shown))
    return marks


def _texts(course: Course, folder: Path) -> dict[str, str]:
    """Of the labelled cells, each under both of the names that it may have."""
    texts: dict[str, str] = {}
    for path in notebooks_in(folder):
        with suppress(SubmissionError, OSError):
            for cell in read_cells(path.read_bytes(), course.settings.limits):
                texts.setdefault(cell.grade_id, cell.source)
                texts[qualified(path.stem, cell.grade_id, [cell.grade_id])] = cell.source
    return texts


def _result(student: str, outline: Outline, rows: dict[str, Row], texts: dict[str, str]) -> Result:
    result = Result(student, outline.name, outline.title, [], [], [], [])
    for part in outline.parts:
        points, most = rows[part.cell].automatic, part.max_points
        if part.written:
            answer = WrittenAnswer(part.cell, part.title, most, "blank", "")
            if points is None:
                answer = replace(answer, state="answered", text=texts.get(part.cell, ""))
            result.written.append(answer)
        else:
            check = CheckResult(str(RUNS), points == most, points or 0, most, Evidence())
            task = TaskResult(part.name, part.title, part.cell, points or 0, most, [check])
            result.tasks.append(replace(task, test_cell=True))
    return result
