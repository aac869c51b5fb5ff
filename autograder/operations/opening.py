"""Opens a course for any front end: migrated if it is old, and refused if a part is missing."""

from collections.abc import Callable
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.course.folder import PRIVATE, Course
from autograder.course.store.database import FORMAT, require_known_format


def open_course(folder: Path, tell: Callable[[str], None] = lambda news: None) -> Course:
    course = Course.around(folder)
    sealed = _sealed_format(course)
    if course.store.format() == FORMAT == sealed:
        return course
    from autograder.operations.migration import format1, stock  # it loads all of the grader

    with course.lock("opening"):
        if course.store.format() is None:
            if format1.is_format1(course):
                tell(format1.migrate(course))
            elif sealed:
                raise course.store.missing()
            elif stock.is_stock(course):
                tell(stock.move_over(course))
            else:
                format1.require_nothing_missing(course)
                course.store.create()
        elif course.store.format() != FORMAT:
            course.store.raise_format()  # from format 2, all of which format 3 reads as it is
        if not sealed and stock.is_stock(course):
            stock.connect_nbgrader(course)
        format1.clear_away(course)
        seal(course)
    return Course(course.root)  # whose settings may be new


def adopt(folder: Path, tell: Callable[[str], None]) -> Course:
    """Stock nbgrader needs no config file, and it is by that file that a course is known."""
    if not (folder / "source").is_dir():
        raise CourseError(f"{folder.resolve()} has no source/, so it is not an nbgrader course.")
    if (folder / "bayeslab.format").exists():
        tell(f"{folder.resolve()} is a bayeslab course already.")
    elif not (folder / "nbgrader_config.py").exists():
        write_whole(folder / "nbgrader_config.py", b"c = get_config()\n")
    return open_course(folder, tell)


def seal(course: Course) -> None:
    """The last step of making or migrating a course."""
    ignored = course.root / ".gitignore"
    text = ignored.read_bytes() if ignored.exists() else b""
    if lacking := [line.encode() for line in PRIVATE if line.encode() not in text.splitlines()]:
        write_whole(ignored, b"\n".join([*text.splitlines(), *lacking, b""]))
    write_whole(course.format_file, f"{FORMAT}\n".encode())


def _sealed_format(course: Course) -> int | None:
    if not course.format_file.exists():
        return None
    text = course.format_file.read_bytes().strip()
    if not text.isdigit():
        raise CourseError(f"{course.format_file} must hold a number. Restore it from git.")
    require_known_format(int(text), course.root)
    return int(text)
