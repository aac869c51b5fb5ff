"""Writing files so that a kill or a full disk leaves no half of one."""

import itertools
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

Stamp = list[tuple[int, int] | None]


@contextmanager
def writing_whole(path: Path, content: bytes) -> Iterator[None]:
    """Write a draft, and put it in place in one step if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")  # a rerun overwrites one that a kill has left
    try:
        draft.write_bytes(content)
        yield
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Replace a file so that a kill or a full disk leaves the old one intact."""
    with writing_whole(path, content):
        pass


def made_once(path: Path, make: Callable[[], bytes]) -> bytes:
    """The file's content, which the first of any number of processes to need it makes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            write_whole(path, make())
    return path.read_bytes()


def write_folder(target: Path, files: Mapping[str, bytes]) -> None:
    """Replace a folder, so that it is the old one, absent or the new one, and never a mixture."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as aside:
        new = Path(aside, "new")
        new.mkdir()
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        if target.exists():
            target.rename(Path(aside, "old"))
        new.rename(target)


def stamp(paths: list[Path]) -> Stamp:
    """Differs once any of them has changed."""
    found = (path.stat() if path.exists() else None for path in paths)
    return [status and (status.st_mtime_ns, status.st_size) for status in found]


def unused_path(path: Path) -> Path:
    """This path, or the first of NAME-2, NAME-3 and so on that is free."""
    others = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(free for free in itertools.chain([path], others) if not free.exists())


def remove_if_empty(folder: Path) -> None:
    if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
        folder.rmdir()


def remove_folder(folder: Path) -> None:
    """With the folder above it, if that leaves it empty."""
    if folder.is_dir() and not folder.is_symlink():
        shutil.rmtree(folder)
        remove_if_empty(folder.parent)
