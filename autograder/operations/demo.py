"""A new course folder with a synthetic class waiting in submitted/."""

from pathlib import Path

from autograder.base.files import unused_path, write_whole
from autograder.base.sheets import new_sheet
from autograder.course.folder import Course, find_name
from autograder.course.lab import load_lab
from autograder.course.lab_folders import shipped_labs
from autograder.operations.access import invite_staff, invite_students
from autograder.operations.init import create_course
from autograder.operations.release import release
from autograder.operations.sample_class import sample_class

URL = "http://127.0.0.1:8000"
NEWCOMER = "sample-newcomer"  # who has handed in nothing yet


def create_demo(folder: Path | None, lab_prefix: str) -> tuple[Course, str]:
    name = find_name(lab_prefix, shipped_labs())
    course = create_course(folder or unused_path(Path("demo")))
    lab = load_lab(course, name)
    release(course, lab)
    for student, content in sample_class(lab).items():
        write_whole(course.submitted(student, name), content)
    return course, name


def open_demo_site(course: Course, lab: str) -> dict[str, str]:
    """Opens the lab to its class, and gives a link for each role."""
    names = [*course.submitted_students(lab), NEWCOMER]
    write_whole(course.roster, new_sheet([["id", "name"], *([name, name] for name in names)]))
    settings = course.root / "course.toml"
    write_whole(settings, settings.read_bytes() + f'\n[labs."{lab}"]\nopens = true\n'.encode())
    students = {row[0]: row[3] for row in invite_students(course, URL)}
    marker, instructor = invite_staff(course, URL, ["Sample Marker"], ["Sample Instructor"])
    return {"a student": students[NEWCOMER], "a marker": marker[3], "the instructor": instructor[3]}
