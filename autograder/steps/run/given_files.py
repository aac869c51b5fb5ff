"""Which files lie beside a running notebook: those that all processes share, and its own copies."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from autograder.base.joining import split
from autograder.base.limits import MB
from autograder.base.notebooks import to_bytes
from autograder.course.lab import Lab
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.cell_tests import with_hidden_tests

# Each process gets copies of the given files, which it may change, as far as that is quick.
COPIED_BYTES, COPIED_FILES = 5 * MB, 200


def linked_files(lab: Lab) -> dict[str, bytes]:
    """The given files that all processes share, and that none can change."""
    if not lab.is_assignment:
        return lab.kit_contents
    copied = _copied(lab)
    return {name: content for name, content in lab.kit_contents.items() if name not in copied}


def share_notebooks(parts: Sequence[Repaired]) -> None:
    """Puts the notebooks beside each other, if any may read or `%run` one."""
    if any("ipynb" in code for part in parts for code in with_hidden_tests(part).values()):
        books = (split(part.lab.name, part.notebook) for part in parts if not part.absent)
        files = {f"{name}.ipynb": to_bytes(book) for one in books for name, book in one.items()}
        for part in parts:
            part.files = part.files | files


def own_files(repaired: Repaired) -> dict[str, bytes]:
    """What a process gets copies of. As in nbgrader, a given file replaces the student's."""
    lab = repaired.lab
    if not lab.is_assignment:
        return repaired.files
    theirs = lab.folders.nbgrader.students_own(lab.name)
    kept = {name: content for name, content in repaired.files.items() if name in theirs}
    # A linked file is never replaced, but naming it makes its folder one that can be written in.
    linked = dict.fromkeys(_in_small_folders(lab), b"")
    given = {name: lab.kit_contents[name] for name in _copied(lab)}
    others = {name: file for name, file in repaired.files.items() if name not in lab.kit_contents}
    return others | linked | given | kept | repaired.left


def _in_small_folders(lab: Lab) -> list[str]:
    """Smallest first."""
    files = {name: file for name, file in lab.kit_contents.items() if "labkit/" not in name}
    sizes = Counter(PurePosixPath(name).parent for name in files)
    small = [name for name in files if sizes[PurePosixPath(name).parent] <= COPIED_FILES]
    return sorted(small, key=lambda name: len(files[name]))[:COPIED_FILES]


def _copied(lab: Lab) -> set[str]:
    copied = lab.kit_contents.keys() & lab.folders.nbgrader.students_own(lab.name)
    room = COPIED_BYTES
    for name in _in_small_folders(lab):
        room -= len(lab.kit_contents[name])
        if room >= 0:
            copied.add(name)
    return copied
