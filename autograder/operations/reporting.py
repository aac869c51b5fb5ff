"""Tells how things stand, and sends marks and feedback out. Nothing here adds a fact."""

from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.sheets import as_named, is_workbook
from autograder.course.folder import Course
from autograder.platforms import PLATFORMS
from autograder.steps.marking.lab_class import LabClass, read_classes, reading
from autograder.steps.report.export import marks_as_json, marks_as_sheet
from autograder.steps.report.history import download_lines, student_lines
from autograder.steps.report.platform_sheet import Filled, fill_sheet
from autograder.steps.report.returning import feedback_zip, refresh_pages

OWN_FORMATS = {"csv": marks_as_sheet, "json": marks_as_json}


def classes(course: Course, names: list[str] | None) -> list[LabClass]:
    """By default, the labs for which anything has been handed in."""
    if names:
        return read_classes(course, list(dict.fromkeys(map(course.find_known_lab, names))))
    groups = read_classes(course, course.labs_in_use())
    return [group for group in groups if group.register.students or group.adjustments.of_others]


def export(
    course: Course,
    names: list[str] | None,
    to: str,
    template: Path | None,
    column: str | None,
    output: Path | None,
) -> tuple[Path, list[Filled]]:
    to, platforms = to.lower(), {p.name: p for p in PLATFORMS if p.sheet}
    if to not in OWN_FORMATS and to not in platforms:
        raise CourseError(f"--to must be one of {', '.join([*OWN_FORMATS, *platforms])}")
    if to in platforms and template is None:
        raise CourseError(f"--to {to} needs --template, with {platforms[to].sheet}.")
    if to in OWN_FORMATS and template is not None:
        raise CourseError(f"--template is for --to {' or '.join(platforms)}, and not --to {to}.")
    if not (groups := classes(course, names)):
        raise CourseError("Nothing has been handed in yet, so there are no marks to export.")
    if template is None:
        content, name = OWN_FORMATS[to](groups), f"marks.{to}"
        content = as_named(output, content) if output and to == "csv" else content
        people = [(group, group.member_standings()) for group in groups]
        filled = [Filled(group, each, sum(s.complete for s in each)) for group, each in people]
    else:
        sheet, filled = fill_sheet(platforms[to], groups, template, column)
        name = f"{to}.xlsx" if sheet.workbook else f"{to}.csv"
        content = sheet.to_bytes(as_workbook=is_workbook(output or Path(name)))
    if len(filled) == 1:
        name = f"{filled[0].group.lab.name}-{name}"
    return write_export(course, output or course.export(name), content), filled


def return_feedback(course: Course, lab: str, output: Path | None) -> tuple[Path, LabClass]:
    group = refresh_pages(course, lab)
    path = output or course.export(f"{lab}-feedback.zip")
    return write_export(course, path, feedback_zip(group)), group


def history(course: Course, lab: str, student: str | None) -> list[str]:
    with reading(course, lab) as ledger:
        group = LabClass(course, ledger)
        lines = student_lines(group, ledger, student) if student else download_lines(group, ledger)
        return list(lines)


def write_export(course: Course, path: Path, content: bytes) -> Path:
    if path.resolve() == course.gradebook:
        raise CourseError(f"{path} holds the course's marks. Choose another --output.")
    with course.lock("exports"):
        write_whole(path, content)
    return path
