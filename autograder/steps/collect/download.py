"""Opens what `grade` is given, and splits it by submitter."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from autograder.base.entries import Entry, file_entry, folder_entries, is_clutter, zip_entries
from autograder.base.errors import CourseError, SubmissionError
from autograder.course.folder import Course
from autograder.course.store.facts import Upload
from autograder.course.store.ledger import Ledger
from autograder.platforms import NO_PLATFORM, platform_of
from autograder.platforms.interface import Bundle, Known
from autograder.steps.collect.enrolment import MAX_ID_BYTES, student_id
from autograder.steps.collect.handed_in import (
    EXCHANGE_FILES,
    TIMESTAMP,
    is_notebook,
    printable,
    read_files,
)
from autograder.steps.collect.timestamps import parse_stamp

MAX_NAME_BYTES = 255  # of a file or a folder, on any file system


@dataclass(frozen=True)
class Opened:
    name: str
    platform: str
    bundles: list[Bundle]
    strays: dict[str, str]
    by_hand: bool


@contextmanager
def opened(
    course: Course, lab: str, path: Path, known: Known, owner: Bundle | None
) -> Iterator[Opened]:
    """With `owner`, all that is at `path` is that one student's."""
    if not path.exists():
        raise CourseError(f"{path} does not exist")
    path = path.resolve()
    one_file = path.is_file() and path.suffix.lower() != ".zip"
    with _entries(course, lab, path) as entries:
        usable, strays = _usable(entries, set(course.lab_names()) - {lab})
        platform = NO_PLATFORM if owner else platform_of(usable)
        if owner:
            bundles = [replace(owner, files={"/".join(entry.parts): entry for entry in usable})]
        else:
            bundles = list(platform.read_download(usable, known, course.settings.limits))
        why = f"unmatched: {platform.name.title()} does not name files so, and its owner is unknown"
        strays |= {"/".join(entry.parts): why for entry in platform.strays(usable)}
        for bundle in list(bundles):
            if not 0 < len(student_id(bundle.default_id).encode()) <= MAX_ID_BYTES:
                strays[bundle.default_id] = f"the name is empty, or over {MAX_ID_BYTES} bytes long"
                bundles.remove(bundle)
        strays = {printable(what): why for what, why in strays.items()}
        by_hand = bool(owner) or (one_file and not platform.name)
        yield Opened(printable(path.name), platform.name, bundles, strays, by_hand)


def stored_upload(course: Course, ledger: Ledger, bundle: Bundle) -> Upload:
    entries = dict(bundle.files)
    if bundle.submitter.platform:  # there, a file of such a name would be the student's own claim
        entries = {name: e for name, e in entries.items() if e.name not in EXCHANGE_FILES}
    found = read_files(entries, course.settings.limits)
    names = _placed_names(list(found.files), ledger.lab, course.folders(ledger.lab).is_assignment)
    files = {name: ledger.keep(found.files[given]) for given, name in names.items()}
    time = _time_of(course, replace(bundle, files=entries))
    return Upload(bundle.account, bundle.default_id, bundle.submitter, files, found.refusals, time)


def _placed_names(paths: list[str], lab: str, keep_names: bool) -> dict[str, str]:
    """The notebook gets the name that nbgrader looks for, and what was beside it stays so."""
    notebooks = sorted(filter(is_notebook, paths), key=lambda path: path.count("/"))
    names = {path: f"{lab} ({n}).ipynb" for n, path in enumerate(notebooks, 1)}
    if not keep_names:
        names |= dict.fromkeys(notebooks[:1], f"{lab}.ipynb")
    for given in notebooks if keep_names else ():  # they say which of several notebooks each is
        own = PurePosixPath(given).name
        if _is_plain_name(own) and own.casefold() not in map(str.casefold, names.values()):
            names[given] = own
    home = PurePosixPath(notebooks[0]).parent if notebooks else PurePosixPath()
    folders = {up for path in paths for up in PurePosixPath(path).parents}
    for path in map(PurePosixPath, paths):
        name = path.relative_to(home) if path.is_relative_to(home) else path
        fits = all(map(_is_plain_name, name.parts))
        taken = {TIMESTAMP, *names.values()}
        clashes = path in folders or any(str(place) in taken for place in (name, *name.parents))
        if str(path) not in names and fits and name.parts and not clashes:
            names[str(path)] = str(name)
    return {path: name for path, name in names.items() if path in paths}


def _is_plain_name(part: str) -> bool:
    return part.strip("./") != "" and not is_clutter(part) and len(part.encode()) <= MAX_NAME_BYTES


def _time_of(course: Course, bundle: Bundle) -> datetime | None:
    if bundle.time:
        return bundle.time.replace(tzinfo=course.settings.time_zone)
    stamps = [entry for entry in bundle.files.values() if entry.name == TIMESTAMP]
    try:
        return parse_stamp(stamps[0].read(course.settings.limits)) if stamps else None
    except SubmissionError:
        return None


def _usable(entries: list[Entry], other_labs: set[str]) -> tuple[list[Entry], dict[str, str]]:
    usable, strays = [], {}
    for entry in entries:
        if not entry.parts[0] or ".." in entry.parts:
            strays["/".join(entry.parts)] = "the path leads outside the archive"
        elif printable(entry.parts[0]) != entry.parts[0]:
            strays["/".join(entry.parts)] = "its name is not in UTF-8"
        elif not other_labs & set(entry.parts[:-1]):
            usable.append(entry)
    return usable, strays


@contextmanager
def _entries(course: Course, lab: str, path: Path) -> Iterator[list[Entry]]:
    limits = course.settings.limits
    names = [lab, *(notebook.stem for notebook in course.folders(lab).notebooks)]
    if path.is_dir():
        yield folder_entries(path, limits)
    elif path.suffix.lower() == ".zip":
        with zip_entries(path, limits) as entries:
            yield _unwrapped(entries, names)
    elif _named_for_lab(path.name, names):
        owner = next((up.name for up in path.parents if up.name != lab), "")
        yield [file_entry(path, (owner or "student", path.name))]
    else:
        yield [file_entry(path, (path.name,))]


def _named_for_lab(name: str, own: list[str]) -> bool:
    """`own` has the lab's name, and those of its notebooks."""
    return any(f"{name.lower()}.".startswith(f"{one.lower()}.") for one in own)


def _unwrapped(entries: list[Entry], own: list[str]) -> list[Entry]:
    """Zipping a folder of students puts that folder around them all."""
    tops = {entry.parts[0] for entry in entries}
    inner = {entry.parts[1] for entry in entries if len(entry.parts) > 1}
    if len(tops) > 1 or tops & {"", ".."} or len(inner) < 2:
        return entries
    if platform_of(entries).name or any(_named_for_lab(name, own) for name in inner):
        return entries  # the one folder is a student's
    return [replace(entry, parts=entry.parts[1:] or entry.parts) for entry in entries]
