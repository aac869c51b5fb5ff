"""Moves a course over from stock nbgrader, in place.

The store's tables appear in one transaction, and each other step can be done again, so a kill
leaves a course that the next command moves over.
"""

import csv
import io
import json
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.joining import join
from autograder.base.notebooks import read_source
from autograder.course.assignments import with_cell_ids
from autograder.course.catalogue import ORIGINAL
from autograder.course.folder import Course
from autograder.course.handouts import remember_handout
from autograder.course.lab_folders import SHIPPED, files_in, notebooks_in
from autograder.course.nbgrader_settings import CONFIG, NbgraderSettings, nbgrader_settings
from autograder.course.store.ledger import Ledger
from autograder.course.store.nbgrader_course import StockCourse
from autograder.operations.migration.backup import back_up
from autograder.operations.migration.stock_marks import add_marks

HOOKS = b"autograder.nbgrader_plugin"
FOLDERS = ("source", "release", "submitted", "autograded", "feedback")
LAYOUT = {f"{name}_directory": name for name in FOLDERS}
LAYOUT["directory_structure"] = "{nbgrader_step}/{student_id}/{assignment_id}"
NBGRADERS_TIMEOUT = 30  # seconds for a cell


def is_stock(course: Course) -> bool:
    return not course.is_checkout and HOOKS not in (course.root / CONFIG).read_bytes()


def move_over(course: Course) -> str:
    """Gives what to tell the user."""
    settings = nbgrader_settings(course.root)
    _require_usual_layout(course, settings)
    with course.lock("grade"):
        backup = _back_up(course)
        with course.store.creating() as ledger_of:
            stock = ledger_of("").nbgrader.stock_course()
            labs = sorted({*stock.deadlines, *course.lab_names()})
            extra = 0.0
            for lab in labs:
                _remember_release(course, ledger_of(lab))
                theirs = [one for one in stock.submissions if one.lab == lab]
                extra = max(extra, add_marks(course, ledger_of(lab), theirs))
            written = [*_write_roster(course, stock), *_write_settings(course, stock, extra)]
    told = [
        f"This nbgrader course is now a bayeslab course too. Assignments: {len(labs)}. "
        f"Submissions that nbgrader had graded, with their marks: {len(stock.submissions)}.",
        *written,
        f"{CONFIG} has gained the lines by which nbgrader's own commands use this grader.",
        f"All that may now change is kept as it was in {backup}.",
    ]
    if settings.get("AssignLatePenalties", "plugin_class", None):
        told.append("Your late-penalty plugin is not used: state the rule in course.toml.")
    return "\n".join(told)


def connect_nbgrader(course: Course) -> None:
    """The lines go last, so that they have the last word."""
    path = course.root / CONFIG
    write_whole(path, path.read_bytes().rstrip() + b"\n\n" + (SHIPPED / CONFIG).read_bytes())


def _require_usual_layout(course: Course, settings: NbgraderSettings) -> None:
    unusual = [
        f"c.CourseDirectory.{name} is {value!r}, not {usual!r}"
        for name, usual in LAYOUT.items()
        if (value := settings.get("CourseDirectory", name, usual)).rstrip("/") != usual
    ]
    url = str(settings.get("CourseDirectory", "db_url", ""))
    if url and (course.root / url.removeprefix("sqlite:///")).resolve() != course.gradebook:
        unusual.append(f"c.CourseDirectory.db_url is not {course.gradebook}")
    if unusual:
        raise CourseError(
            f"This nbgrader course cannot be moved over, since {', and '.join(unusual)}. Put "
            f"things in nbgrader's usual places and take those lines out of {CONFIG}. "
            "Nothing was changed."
        )


def _back_up(course: Course) -> Path:
    """submitted/ goes into the store, and source/ is never written to."""
    files: dict[str, Path] = {}
    # The last two also have a copy of the data for each student.
    for folder, ending in (("release", ""), ("autograded", ".ipynb"), ("feedback", ".html")):
        found = files_in(course.root / folder).items()
        files |= {f"{folder}/{name}": path for name, path in found if name.endswith(ending)}
    return back_up(course, files, "nbgrader.zip")


def _remember_release(course: Course, ledger: Ledger) -> None:
    """Students are working in it, even if source/ has changed since."""
    with suppress(CourseError):
        paths = notebooks_in(course.root / "release" / ledger.lab)
        if books := {path.stem: with_cell_ids(read_source(path), path.stem) for path in paths}:
            remember_handout(ledger, ORIGINAL, join(ledger.lab, books))


def _write_roster(course: Course, stock: StockCourse) -> list[str]:
    if course.roster.exists() or not any(any(details) for _, *details in stock.students):
        return []
    text = io.StringIO()
    csv.writer(text).writerows([["id", "first name", "last name", "email", "lms_user_id"]])
    csv.writer(text).writerows(stock.students)
    write_whole(course.roster, text.getvalue().encode("utf-8-sig"))
    return [f"{course.roster.name} has its {len(stock.students)} students."]


def _write_settings(course: Course, stock: StockCourse, extra_credit: float) -> list[str]:
    path, settings = course.root / "course.toml", nbgrader_settings(course.root)
    if path.exists():
        return ["course.toml was there already, so nbgrader's due dates were not put in it."]
    timeouts = (settings.get(name, "timeout", None) for name in ("Execute", "ExecutePreprocessor"))
    seconds = max(next(filter(None, timeouts), 0), NBGRADERS_TIMEOUT)
    lines = ["# docs/course-settings.md explains every key.", 'time_zone = "UTC"']
    lines += [f"max_extra_credit = {extra_credit:g}"] if extra_credit else []
    if settings.get("LateSubmissionPlugin", "penalty_method", "") == "zero":
        lines += ["", "[late]", "percent_per_day = 100"]
    lines += ["", "[limits]", f"cell_cpu_seconds = {seconds}", f"idle_seconds = {seconds}"]
    lines.append(f"notebook_cpu_seconds = {8 * seconds}")
    in_use = {*course.lab_names(), *(one.lab for one in stock.submissions)}
    for lab, deadline in stock.deadlines.items():
        if deadline and lab in in_use:
            lines += ["", f"[labs.{_quoted(lab)}]", f"deadline = {_moment(deadline)}"]
            for one in stock.submissions:
                if one.lab == lab and one.extension:
                    until = _moment(deadline + one.extension)
                    lines.append(f"extensions.{_quoted(one.student)} = {until}")
    write_whole(path, "\n".join([*lines, ""]).encode())
    return ["course.toml has its due dates, extensions and time limit."]


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _moment(moment: datetime) -> str:
    """With its zone, so that it stays the same moment when time_zone is changed."""
    return _quoted(moment.isoformat(" ", "seconds"))
