"""Keeps the feedback pages up with the marks, and packs them for the platform."""

import io
import zipfile

from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.steps.collect.handed_in import EXCHANGE_FILES
from autograder.steps.marking.standing import LabClass, Standing
from autograder.steps.report.feedback import feedback_page


def page_of(standing: Standing) -> bytes:
    assert standing.result
    return feedback_page(standing.result, standing.marks, standing).encode()


def store_page(course: Course, standing: Standing, lab: str) -> None:
    """With the files by which nbgrader's exchange finds the submission that a page is for."""
    student = standing.student
    files = {course.feedback(student, lab): page_of(standing)}
    for name in EXCHANGE_FILES:
        original = course.submitted(student, lab).with_name(name)
        if original.is_file() and not original.is_symlink():
            for place in (course.autograded, course.feedback):
                files[place(student, lab).with_name(name)] = original.read_bytes()
    for path, content in files.items():
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content)


def refresh_pages(group: LabClass) -> list[Standing]:
    """Marks are read under the lock, so that an older page never replaces a newer."""
    with group.course.lock("pages"):
        standings = group.standings()
        for standing in standings:
            if standing.state == "graded":
                store_page(group.course, standing, group.lab.name)
    return standings


def feedback_zip(group: LabClass, standings: list[Standing]) -> bytes:
    """Canvas and Moodle find each student by the start of the name that they gave the upload."""
    content, lab = io.BytesIO(), group.lab.name
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in (standing.student for standing in standings if standing.state == "graded"):
            prefix = group.submitters[student].prefix or f"{student}/"
            page = group.course.feedback(student, lab).read_bytes()
            archive.writestr(f"{prefix}{lab}_feedback.html", page)
    return content.getvalue()
