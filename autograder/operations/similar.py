"""Compares a class's work, and writes the page for staff. It runs no code and adds no fact."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.progress import tracked
from autograder.base.workers import in_parallel
from autograder.course.folder import Course
from autograder.course.lab import Lab, load_lab
from autograder.operations.grade import files_of
from autograder.operations.reporting import write_export
from autograder.steps.collect.handed_in import printable
from autograder.steps.collect.register import Student
from autograder.steps.marking.lab_class import LabClass, read_class
from autograder.steps.repair.choosing import choose_notebook
from autograder.steps.report.shared_cases import shared_cases
from autograder.steps.report.similar.findings import Findings, Work, find_alike
from autograder.steps.report.similar.page import similar_page
from autograder.steps.report.similar.work import passages


def similar(
    course: Course, name: str, most_pairs: int, output: Path | None, jobs: int = 1
) -> tuple[Path, Findings, dict[str, str]]:
    """Gives the page, what it shows, and why any submission was left out."""
    lab = load_lab(course, name)
    group = read_class(course, lab.name)
    lab.handouts, lab.released  # noqa: B018 (read once, before the workers fork)
    with in_parallel(partial(_read, lab, group), list(group.students), jobs) as finished:
        pairs = tracked(finished, "Reading the notebooks", len(group.students))
        read = dict(sorted(pairs, key=lambda pair: pair[0]))
    works = [work for work in read.values() if isinstance(work, Work)]
    unread = {student: cause for student, cause in read.items() if isinstance(cause, str)}
    if not works:
        raise CourseError(f"{lab.name} has no readable submission. Start with `bayeslab grade`.")
    findings = find_alike(lab, works, most_pairs)
    findings = replace(findings, shared_cases=shared_cases(group.standings()))
    names = {student.id: _named(student) for student in group.students.values()}
    page = similar_page(lab, findings, names, unread).encode(errors="replace")
    path = output or course.export(f"{lab.name}-similar.html")
    return write_export(course, path, page), findings, unread


def _read(lab: Lab, group: LabClass, student: str) -> tuple[str, Work | str]:
    course, counting = group.course, group.students[student].counting
    try:
        files = files_of(course, lab.name, counting.upload)
        repaired = choose_notebook(files, lab, course.settings.limits)
    except CourseError:
        return student, f"not taken in yet: run `bayeslab grade {lab.name}`"
    except SubmissionError as error:
        return student, printable(str(error))
    return student, Work.of(student, passages(repaired.notebook, lab))


def _named(student: Student) -> str:
    if student.members:
        return f"{student.id} ({', '.join(member.id for member in student.members)})"
    return student.id if student.name in student.id else f"{student.name} ({student.id})"
