"""Confinement by user id, for root on a kernel without Landlock: who, and what must be shut."""

import errno
import pwd
import random
import socket
import stat
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from autograder.base.errors import CourseError
from autograder.course.lab_folders import SHIPPED
from autograder.steps.run import grants

# Below 65536, which is all that a rootless container has.
IDS = range(50_000, 60_000)
USUALLY_SHARED = (
    "/tmp",
    "/var/tmp",
    "/var/crash",
    "/var/lock",
    "/run/lock",
    "/dev/shm",
    "/dev/mqueue",
)


class SpareUser:
    """An id with no account, which no other student's process has until this is closed."""

    def __init__(self) -> None:
        # The kernel gives a socket's name to one process at a time, and takes it back on a kill.
        self._claim = socket.socket(socket.AF_UNIX)
        for self.id in random.SystemRandom().sample(IDS, min(len(IDS), 100)):
            with suppress(KeyError):
                pwd.getpwuid(self.id)
                continue
            try:
                self._claim.bind(f"\0bayeslab-user-{self.id}")
                return
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
        raise CourseError(f"No user id from {IDS[0]} to {IDS[-1]} is free for student code.")

    def close(self) -> None:
        self._claim.close()


def private_places(course: Path, others: Iterable[Path]) -> list[str]:
    """Whatever holds answers or students' work. A link leads out from under the course's mode."""
    linked = [path for path in course.iterdir() if path.is_symlink()]
    places = grants.existing([course, *linked, *others, SHIPPED, *grants.secret_packages()])
    return [
        str(place)
        for place in places
        if not any(other in places for other in place.parents)  # shut with the one above it
    ]


def shows_open_files() -> bool:
    """gVisor lets anyone reach a file that a process has open, past the folders above it."""
    return bool(Path("/proc/self/fd").stat().st_mode & stat.S_IXOTH)


def with_open_files(places: Iterable[str]) -> list[str]:
    """Those in which something is open to other users by its own mode."""

    def is_open(path: Path) -> bool:
        with suppress(FileNotFoundError):
            mode = path.lstat().st_mode
            return bool(mode & stat.S_IRWXO) and not stat.S_ISLNK(mode)
        return False

    return [p for p in places if is_open(Path(p)) or any(map(is_open, Path(p).rglob("*")))]


def shared_places(course: Path) -> list[str]:
    """Folders in which one student's process might leave a file for another's."""
    mounts = [mount.mountpoint for mount in psutil.disk_partitions(all=True)]
    places: list[str | Path] = [*USUALLY_SHARED, tempfile.gettempdir(), *mounts]
    places += [*Path("/").iterdir(), *course.resolve().parents, *grants.library_folders()]
    return [str(place) for place in grants.existing(places) if place.is_dir()]
