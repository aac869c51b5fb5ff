"""source/ to release/: what students get."""

import re
import shutil
from pathlib import Path
from urllib.parse import quote, unquote

import nbformat

from autograder.base.errors import CourseError
from autograder.base.files import write_folder, write_whole
from autograder.base.joining import split
from autograder.base.notebooks import Notebook, read_source
from autograder.base.start_cells import without_start
from autograder.course.edition import edition, translated_paragraphs
from autograder.course.folder import Course
from autograder.course.handouts import remember_handout
from autograder.course.lab import Lab, load_lab
from autograder.course.lab_folders import notebooks_in
from autograder.course.one_file import one_file
from autograder.course.outline import outline_of
from autograder.course.scheme import scheme_for
from autograder.course.stated_points import with_course_points
from autograder.course.store.facts import Handout, Syllabus
from autograder.course.whole_lab import own_labkit
from autograder.operations.lab_order import require_in_order
from autograder.operations.soundness import require_sound

OWN_WORK = ("source", "hidden_tests", "translations", "submitted", "autograded", "backups")
INDEX_ROW = re.compile(r"\| \[.*\]\(([^/()]+)/[^/()]+\.ipynb\) \|.*\n")
TABLE_RULE = re.compile(r"\|[-:| ]+\|\n")


def release_files(lab: Lab) -> dict[str, bytes]:
    """All that students get, unpacked. A plain assignment is handed out so."""
    return _as_files(lab.name, lab.released) | lab.kit_contents


def handed_out(course: Course, lab: Lab) -> dict[str, bytes]:
    if lab.is_assignment:
        return release_files(lab)
    notebook, too_large = one_file(lab, scheme_for(course, lab.outline), course.settings)
    return _as_files(lab.name, notebook) | too_large


def _as_files(lab: str, joined: Notebook) -> dict[str, bytes]:
    books = split(lab, joined).items()
    return {f"{name}.ipynb": (nbformat.writes(book) + "\n").encode() for name, book in books}


def release(
    course: Course, lab: Lab, language: str | None = None, into: Path | None = None
) -> Path:
    """Builds the release aside and swaps it in, so a failure leaves the old one."""
    target = _release_folder(course, into) / lab.name
    if target.exists() and not notebooks_in(target):
        raise CourseError(f"{target} is not a release, so it was not replaced")
    if own_labkit(course, lab.name):
        lab = load_lab(course, lab.name)
    translated = edition(lab, language or course.settings.language)
    translated = with_course_points(translated, scheme_for(course, lab.outline))
    require_in_order(course, lab.name)
    files = handed_out(course, translated)
    require_sound(course, lab)
    with course.store.ledger(lab.name, write=True) as ledger:
        remember_handout(ledger, translated.language, translated.released)
        if ledger.latest(Syllabus) is None:  # after that, grading keeps nbgrader's tables true
            ledger.nbgrader.describe(lab.released)
    write_folder(target, files)
    update_index(course, target.parent, translated.language)
    return target


def _release_folder(course: Course, into: Path | None) -> Path:
    folder = into or course.root / "release"
    if any(folder.resolve().is_relative_to(course.root / name) for name in OWN_WORK):
        raise CourseError(f"{into} holds the course's own work. Release to another folder.")
    return folder


def remove_old_releases(course: Course, language: str, into: Path | None = None) -> list[Path]:
    """Those that this course made, of labs that have since left source/."""
    removed = []
    for folder in _released(_release_folder(course, into)):
        with course.store.ledger(folder.name) as ledger:
            ours = ledger.latest(Handout) is not None
        if ours and folder.name not in course.lab_names():
            shutil.rmtree(folder)
            removed.append(folder)
    if removed:
        update_index(course, removed[0].parent, language)
    return removed


def update_index(course: Course, folder: Path, language: str) -> None:
    """source/README.md, with a row in its table for each lab that is there, and for no other."""
    original = course.index
    if not original.exists():
        return
    text = translated_paragraphs(original.read_text(encoding="utf-8"), language)
    present = {path.name: notebooks_in(path)[0] for path in _released(folder)}
    rows = {unquote(row[1]): row[0] for row in INDEX_ROW.finditer(text)}
    rows = {name: row for name, row in rows.items() if name in present}
    for name, path in present.items():
        if name not in rows:
            notebook = read_source(path)
            notebook.cells = [cell for cell in notebook.cells if without_start(cell.source).strip()]
            title = outline_of(name, notebook, assignment=path.stem != name).title
            title = re.sub(r"([\\|\[\]<])", r"\\\1", title)
            rows[name] = f"| [{title}]({quote(name)}/{quote(path.name)}) | |\n"
    table = "".join(rows.values())
    first = INDEX_ROW.search(text) or TABLE_RULE.search(text)
    if first:
        start = first.start() if first.re is INDEX_ROW else first.end()
        text = text[:start] + table + INDEX_ROW.sub("", text[start:])
    write_whole(folder / original.name, text.encode())


def _released(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if path.name[0] != "." and notebooks_in(path))
