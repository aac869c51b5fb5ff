"""Remembers which students' folders were found in order, so that they need not be read again."""

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import msgspec

from autograder.base.entries import is_clutter
from autograder.base.files import write_whole
from autograder.course.folder import Course

TICK_NS = 2 * 10**9  # of the coarsest clock that a file system has
# Its name, size, inode, time of writing, and time of any change, which no program can set back.
FileStamp = tuple[str, int, int, int, int]


def folder_stamp(course: Course, *parts: str) -> list[FileStamp] | None:
    """Differs once any file under it has changed. None where that cannot be told, as with links."""
    folder = os.sep.join([str(course.root), *parts])  # noqa: PTH118 (Path takes five times as long)
    if os.path.islink(folder) or os.path.islink(folder.rpartition(os.sep)[0]):  # noqa: PTH114
        return None
    try:
        return _stamps(folder, "", course.settings.limits.folder_depth)
    except OSError:
        return None


def _stamps(folder: str, above: str, depth: int) -> list[FileStamp]:
    found = []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                of = entry.stat()
                times = of.st_mtime_ns, of.st_ctime_ns
                found.append((above + entry.name, of.st_size, of.st_ino, *times))
            elif is_clutter(entry.name):
                continue
            elif entry.is_dir(follow_symlinks=False) and depth > 1:
                found += _stamps(entry.path, f"{above}{entry.name}/", depth - 1)
            else:
                raise OSError(f"{entry.path} is a link, a device or too deep")
    return sorted(found)


def has_settled(stamps: list[FileStamp]) -> bool:
    """A second change within one tick of the file system's clock would leave the same stamp."""
    return all(changed < time.time_ns() - TICK_NS for *_, changed in stamps)


class Verified:
    """For each student, a digest of the state in which their folder was last found in order."""

    def __init__(self, digests: dict[str, str], basis: object) -> None:
        self.digests, self._basis = digests, _digest(basis)

    def holds(self, student: str, state: object) -> bool:
        return self.digests.get(student) == _digest((self._basis, state))

    def note(self, student: str, state: object) -> None:
        self.digests[student] = _digest((self._basis, state))


def _digest(state: object) -> str:
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:20]


@contextmanager
def verified(course: Course, kind: str, lab: str, basis: object) -> Iterator[Verified]:
    """`basis` has what all students' states share. If the note is lost, so is only time."""
    path, before = course.cache / "verified" / kind / f"{lab}.json", {}
    with suppress(OSError, ValueError):
        before = msgspec.json.decode(path.read_bytes(), type=dict[str, str])
    yield (found := Verified(dict(before), basis))
    if found.digests != before:
        with suppress(OSError, ValueError), course.lock("verified").acquire(timeout=0):
            write_whole(path, msgspec.json.encode(found.digests))
