"""Gives a course from format 1 whole labs, and a memory of what it has handed out."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import nbformat

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.notebooks import Cell, grade_id, points, read_source
from autograder.course.folder import Course
from autograder.course.handouts import remember_handout
from autograder.course.lab_folders import digest, files_in, shipped_folders, shipped_labs
from autograder.course.store.ledger import Ledger
from autograder.course.whole_lab import Files, add_lab, files_held, own_labkit, whole_lab, zipped

# For each lab that shipped with format 1, the digest of each of its files and cells.
DIGESTS = Path(__file__).with_name("format1_digests.json")
INDEX_DIGEST = "7f0c569e654b360531c4"
UNKNOWN = "What shipped here has been edited, and is not known."
OWN_FOLDERS = ("source", "exports")  # which may hold a lab's notebook that was never handed out


def own_lab(course: Course, lab: str) -> None:
    """It gets the labkit that its students have, and the package's tests unless it has its own."""
    released = files_in(course.root / "release" / lab / "labkit")
    released.pop("phrases.json", None)  # made for each release
    kit = {f"source/{lab}/labkit/{name}": path.read_bytes() for name, path in released.items()}
    if lab in shipped_labs() and lab in (shipped := json.loads(DIGESTS.read_bytes())):
        theirs = whole_lab(shipped_folders(lab))
        if not course.as_shipped(lab).exists():
            base = _as_it_shipped(files_held(course, lab), kit, theirs, shipped[lab])
            write_whole(course.as_shipped(lab), zipped(base))
        add_lab(course, lab, theirs)
    for name, content in kit.items():
        if not (course.root / name).exists():
            write_whole(course.root / name, content)
    with suppress(CourseError, SyntaxError):  # a lab that will not load still has its marks
        own_labkit(course, lab)


def own_index(course: Course) -> None:
    if course.index.exists() and digest([text := course.index.read_bytes()]) == INDEX_DIGEST:
        write_whole(course.index_as_shipped, text)


def _as_it_shipped(ours: Files, kit: Files, theirs: Files, digests: dict[str, str]) -> Files:
    """Pieced together from whichever of the course and the package has left each part unchanged."""
    held = {name.partition("/")[0] for name in ours}
    base = {name: content for name, content in theirs.items() if name.partition("/")[0] not in held}
    base |= {name: content for name, content in kit.items() if name not in ours}
    for name, expected in digests.items():
        versions = [files[name] for files in (ours, theirs) if name in files]
        if "#" in name or name.partition("/")[0] not in held:
            continue
        if same := [content for content in versions if digest([content]) == expected]:
            base[name] = same[0]
        elif name.endswith(".ipynb"):
            base[name] = _notebook_as_it_shipped(name, versions, digests)
        else:
            base[name] = UNKNOWN.encode()
    return base


def _notebook_as_it_shipped(name: str, versions: list[bytes], digests: dict[str, str]) -> bytes:
    known: dict[str, Cell] = {}
    for content in versions:
        with suppress(ValueError):
            cells = nbformat.reads(content.decode(), as_version=4).cells
            known |= {cell_digest(cell): cell for cell in cells}
    notebook = nbformat.v4.new_notebook()
    for key, expected in digests.items():
        if key.startswith(f"{name}#"):
            unknown = nbformat.v4.new_raw_cell(UNKNOWN, id=key.partition("#")[2])
            notebook.cells.append(known.get(expected, unknown))
    return str(nbformat.writes(notebook)).encode()


def cell_digest(cell: Cell) -> str:
    return digest([f"{grade_id(cell)} {points(cell)} {cell.source.rstrip()}".encode()])


def remember_releases(course: Course, ledger_of: Callable[[str], Ledger]) -> None:
    """In release/, and in any folder beside it that was made for a second language."""
    for path in sorted(course.root.glob("*/*/*.ipynb")):
        lab, home = path.stem, path.parent.parent.name
        if path.parent.name == lab and home not in OWN_FOLDERS and not home.startswith("."):
            with suppress(CourseError):
                notebook = read_source(path)
                if all("BEGIN SOLUTION" not in cell.source for cell in notebook.cells) and (
                    home.startswith("release") or path.with_name("labkit").is_dir()
                ):
                    language = (
                        "zh" if path.with_name("labkit").joinpath("phrases.json").exists() else "en"
                    )
                    remember_handout(ledger_of(lab), language, notebook)
