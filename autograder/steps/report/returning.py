"""Keeps the feedback pages up with the marks, and packs them for the platform."""

import io
import zipfile

from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.platforms import platform_named
from autograder.steps.collect.handed_in import EXCHANGE_FILES
from autograder.steps.marking.lab_class import LabClass, read_class
from autograder.steps.marking.standing import Standing
from autograder.steps.report.feedback import feedback_page


def page_of(course: Course, standing: Standing) -> bytes:
    assert standing.result
    catalogues = course.folders(standing.result.lab).translations
    return feedback_page(standing.result, standing.marks, standing, catalogues).encode()


def store_page(course: Course, standing: Standing, lab: str) -> None:
    """With the files by which nbgrader's exchange finds the submission that a page is for."""
    student = standing.student
    files = {course.feedback(student, lab): page_of(course, standing)}
    for name in EXCHANGE_FILES:
        original = course.submitted(student, lab).with_name(name)
        if original.is_file() and not original.is_symlink():
            for place in (course.autograded, course.feedback):
                files[place(student, lab).with_name(name)] = original.read_bytes()
    for path, content in files.items():
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content)


def refresh_pages(course: Course, lab: str) -> LabClass:
    """Marks are read under the lock, so that an older page never replaces a newer."""
    with course.lock("pages"):
        group = read_class(course, lab)
        for standing in group.standings():
            if standing.state == "graded":
                store_page(course, standing, lab)
        if course.settings.term.slip_days:  # what this lab spends changes the penalties of others
            for other in group.term.labs.values():
                for standing in other.moved_by_slip_days() if other is not group else []:
                    store_page(course, standing, other.lab.name)
    return group


def feedback_zip(group: LabClass) -> bytes:
    content, lab = io.BytesIO(), group.lab.name
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for standing in group.standings():
            if standing.state == "graded":
                student, submitter = standing.student, standing.who.submitter
                name = platform_named(submitter.platform).feedback_name(student, submitter, lab)
                archive.writestr(name, group.course.feedback(student, lab).read_bytes())
    return content.getvalue()
