"""Downloads of the tiny lab, and ways to look at a course's records from outside."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

from courses import open_gradebook
from week import LAB, write_zip


def old_course(format_number, folder):
    """Unpacks the course that was kept in this format."""
    kept = Path(__file__).parents[1] / f"records/formats/format{format_number}.tar.xz"
    with tarfile.open(kept) as archive:
        archive.extractall(folder, filter="data")
    return folder / "course"


def canvas_zip(tiny, name, *uploads):
    """Each upload is the start of a file's name, and then what `tiny.notebook` takes."""
    files = {f"{start}_lab.ipynb": tiny.notebook(*answers) for start, *answers in uploads}
    return write_zip(tiny.root / name, files)


def moodle_zip(tiny, name, *uploads):
    files = {
        f"{start}_assignsubmission_file/lab.ipynb": tiny.notebook(*answers)
        for start, *answers in uploads
    }
    return write_zip(tiny.root / name, files)


def emailed(tiny, *answers):
    (path := tiny.root / "emailed.ipynb").write_bytes(tiny.notebook(*answers))
    return path


def column(tiny, name="Total"):
    return {student: row[name] for student, row in tiny.exported().items()}


def in_the_formgrader(course, student, cell, comment=None, lab=LAB, **grade):
    with open_gradebook(course) as gradebook:
        row = gradebook.find_grade(cell, lab, lab, student)
        for name, value in grade.items():
            setattr(row, name, value)
        if comment is not None:
            answer = cell.removeprefix("check_")
            gradebook.find_comment(answer, lab, lab, student).manual_comment = comment
        gradebook.db.commit()


def nbgrader_totals(course):
    with open_gradebook(course) as gradebook:
        return {s.student_id: s.score for s in gradebook.assignment_submissions(LAB)}


def everything_stored(course):
    """The whole database, and every file in submitted/."""
    with closing(sqlite3.connect(course.gradebook)) as database:
        rows = list(database.iterdump())
    paths = (course.root / "submitted").rglob("*")
    return rows, {path: path.read_bytes() for path in paths if path.is_file()}
