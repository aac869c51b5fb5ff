"""A lab as the files that a course owns: notebook, labkit, hidden tests and translations."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_folder, write_whole
from autograder.course.catalogue import COMMON, LANGUAGES, catalogue_path
from autograder.course.folder import Course
from autograder.course.kit import labkit_files, notebook_code, parsed
from autograder.course.lab_folders import LabFolders, files_in

Files = dict[str, bytes]  # by their path in a course
HOMES = ("source", "hidden_tests", "translations")


def whole_lab(folders: LabFolders) -> Files:
    """Wherever its parts are now, with all of labkit that it uses."""
    lab = folders.name
    code = [] if folders.is_assignment else notebook_code(folders.read())
    for_students = labkit_files(folders, code)
    for_tests = labkit_files(folders, map(parsed, sorted(folders.tests.glob("*.py"))))
    tests = {name: path for name, path in for_tests.items() if name not in for_students}
    catalogues = (
        catalogue_path(language, name, folders.translations)
        for language in LANGUAGES
        for name in (lab, COMMON)
    )
    parts = (
        for_students | files_in(folders.source),
        tests | files_in(folders.tests),
        {f"{path.parent.name}/{path.name}": path for path in catalogues if path.is_file()},
    )
    return {
        f"{home}/{lab}/{name}": path.read_bytes()
        for home, paths in zip(HOMES, parts, strict=True)
        for name, path in sorted(paths.items())
    }


def files_held(course: Course, lab: str) -> Files:
    """Just what the course has, whether or not it loads."""
    return {
        f"{home}/{lab}/{name}": path.read_bytes()
        for home in HOMES
        for name, path in files_in(course.root / home / lab).items()
    }


def add_lab(course: Course, lab: str, files: Mapping[str, bytes]) -> None:
    """Adds the folders that the course lacks. source/ makes it a lab, so that comes last."""
    for home in reversed(HOMES):
        prefix, folder = f"{home}/{lab}/", course.root / home / lab
        inside = {
            name.removeprefix(prefix): files[name] for name in files if name.startswith(prefix)
        }
        if inside and not files_in(folder):
            write_folder(folder, inside)


def restore_deleted(course: Course, lab: str) -> None:
    """Deleting a lab's hidden tests or its translations goes back to those that shipped."""
    if course.as_shipped(lab).exists() and not all((course.root / h / lab).exists() for h in HOMES):
        add_lab(course, lab, unzipped(course.as_shipped(lab)))


def own_labkit(course: Course, lab: str) -> bool:
    """Copies in any module of the package's labkit that the lab has come to import."""
    if course.is_checkout:
        return False
    files = whole_lab(course.folders(lab))
    lacking = [name for name in files if not (course.root / name).exists()]
    for name in lacking:
        write_whole(course.root / name, files[name])
    return bool(lacking)


def zipped(files: Mapping[str, bytes]) -> bytes:
    """The same bytes for the same files, so that git sees no change."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name in sorted(files):
            archive.writestr(zipfile.ZipInfo(name), files[name], zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unzipped(path: Path) -> Files:
    try:
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist() if ".." not in name}
    except zipfile.BadZipFile as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from git.") from error
