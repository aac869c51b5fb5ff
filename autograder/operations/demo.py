"""A new course folder with a synthetic class waiting in submitted/."""

import itertools
from pathlib import Path

from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.operations.init import create_course, shipped_course
from autograder.operations.release import release
from autograder.operations.sample_class import sample_class


def create_demo(folder: Path | None, lab_prefix: str) -> tuple[Course, str]:
    name = Course(shipped_course()).find_lab(lab_prefix)
    unused = (Path("demo" if n == 1 else f"demo-{n}") for n in itertools.count(1))
    course = create_course(folder or next(path for path in unused if not path.exists()))
    lab = load_lab(course, name)
    release(course, lab)
    for student, content in sample_class(lab).items():
        write_whole(course.submitted(student, name), content)
    return course, name
