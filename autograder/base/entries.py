"""Lists the files of a folder or a zip in one way, refusing what is unsafe to unpack."""

import os
import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.limits import MB, Limits


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    load: Callable[[], bytes]
    is_link: bool = False

    @property
    def name(self) -> str:
        return self.parts[-1]

    def read(self, limits: Limits) -> bytes:
        path = "/".join(self.parts)
        if self.is_link:
            raise SubmissionError(f"{path} is a link or a device, not a file")
        if ".." in self.parts or not self.parts[0]:
            raise SubmissionError(f"the path {path} leads outside the archive")
        if len(self.parts) > limits.folder_depth:
            raise SubmissionError(
                f"{path} is more than {limits.folder_depth} folders deep (limits.folder_depth)"
            )
        if self.size > limits.file_mb * MB:
            raise SubmissionError(
                f"{path} is {self.size / MB:.3g} MB, over the limit of {limits.file_mb:g} MB "
                "(limits.file_mb)"
            )
        try:
            return self.load()
        except (OSError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise SubmissionError(f"{path} cannot be read: {error}") from error


def is_clutter(part: str) -> bool:
    hidden = part.startswith(".") and part != ".."
    return hidden or part in ("__MACOSX", "__pycache__", "labkit", "Thumbs.db", "desktop.ini")


def file_entry(path: Path, parts: tuple[str, ...]) -> Entry:
    status = path.lstat()
    return Entry(parts, status.st_size, path.read_bytes, not stat.S_ISREG(status.st_mode))


def folder_entries(root: Path, limits: Limits) -> list[Entry]:
    entries = []
    for folder, subfolders, names in os.walk(root):
        above = Path(folder).relative_to(root).parts
        too_deep = len(above) >= limits.folder_depth
        ends = [name for name in subfolders if too_deep or Path(folder, name).is_symlink()]
        subfolders[:] = [name for name in subfolders if not is_clutter(name) and name not in ends]
        for name in names + ends:
            path = Path(folder, name)
            if too_deep:
                entries.append(Entry((*above, name), 0, bytes))
            elif not is_clutter(name):
                entries.append(file_entry(path, (*above, name)))
    return sorted(entries, key=lambda entry: entry.parts)


def open_zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    """Chaoxing, like Windows in Chinese, names a zip's files in GBK and does not say so."""
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(file, metadata_encoding="gbk")
    # Western names can pass for GBK too, but only as its rare characters.
    letters = re.findall(r"[^\x00-\x7f]", "".join(archive.namelist()))
    if 2 * sum(bool(letter.encode("gb2312", "ignore")) for letter in letters) < len(letters):
        archive.close()
        raise UnicodeError("the names are in neither UTF-8 nor GBK")
    return archive


@contextmanager
def zip_entries(path: Path, limits: Limits) -> Iterator[list[Entry]]:
    try:
        archive = open_zip(path)
    except zipfile.BadZipFile as error:
        raise CourseError(f"{path.name} is not a whole zip file: {error}") from error
    except UnicodeError as error:
        raise CourseError(
            f"The file names in {path.name} are not in UTF-8 or GBK. Unpack it, and give that."
        ) from error
    with archive:
        entries = files_in_zip(archive)
        total = sum(entry.size for entry in entries if entry.size <= limits.file_mb * MB)
        if total > limits.archive_mb * MB:
            raise CourseError(
                f"{path.name} unpacks to {total / MB:.4g} MB, over the limit of "
                f"{limits.archive_mb:g} MB (limits.archive_mb)"
            )
        yield sorted(entries, key=lambda entry: entry.parts)


def files_in_zip(archive: zipfile.ZipFile) -> list[Entry]:
    entries = [zip_entry(archive, info) for info in archive.infolist() if not info.is_dir()]
    return [entry for entry in entries if not any(map(is_clutter, entry.parts))]


def zip_entry(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Entry:
    parts = tuple(part for part in info.filename.replace("\\", "/").split("/") if part != ".")
    is_link = stat.S_ISLNK(info.external_attr >> 16)
    return Entry(parts, info.file_size, partial(_unzip, archive, info), is_link)


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise RuntimeError("it is packed by a method other than deflate")
    with archive.open(info) as member:
        return member.read(info.file_size + 1)  # a bare read() would inflate past a false size
