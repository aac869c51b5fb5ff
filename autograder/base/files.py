"""Writing files so that a kill or a full disk leaves no half of one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock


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
