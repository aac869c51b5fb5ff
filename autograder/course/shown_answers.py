"""Which other labs' answers a lab shows, by shows.txt beside its hidden tests."""

from autograder.base.errors import CourseError
from autograder.course.folder import Course, find_name
from autograder.course.lab_folders import shipped_folders, shipped_labs

SHOWS = "shows.txt"


def labs_shown_by(course: Course, lab: str) -> list[str]:
    """Of those that the course has. A shipped lab that lacks the file has the package's."""
    paths = course.folders(lab).tests / SHOWS, shipped_folders(lab).tests / SHOWS
    path = next((path for path in paths if path.is_file()), None)
    if path is None:
        return []
    lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    names = [name for line in lines if (name := line.partition("#")[0].strip())]
    held = course.lab_names()
    former = course.store.labs() if course.gradebook.exists() else []
    known = sorted({*held, *shipped_labs(), *former})
    try:
        found = {find_name(name, known) for name in names}
    except CourseError as error:
        raise CourseError(f"{path}: {error}") from error
    return [name for name in held if name in found and name != lab]
