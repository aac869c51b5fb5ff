"""A new course folder with a synthetic class waiting in submitted/."""

from pathlib import Path

from autograder.base.files import unused_path, write_whole
from autograder.course.folder import Course, find_name
from autograder.course.lab import load_lab
from autograder.course.lab_folders import shipped_labs
from autograder.operations.init import create_course
from autograder.operations.release import release
from autograder.operations.sample_class import sample_class


def create_demo(folder: Path | None, lab_prefix: str) -> tuple[Course, str]:
    name = find_name(lab_prefix, shipped_labs())
    course = create_course(folder or unused_path(Path("demo")))
    lab = load_lab(course, name)
    release(course, lab)
    for student, content in sample_class(lab).items():
        write_whole(course.submitted(student, name), content)
    return course, name
