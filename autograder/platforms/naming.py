"""Tells whose each file is, from how Canvas, Moodle, Blackboard or a person has named it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import takewhile

from autograder.base.entries import Entry
from autograder.base.errors import SubmissionError
from autograder.base.limits import Limits
from autograder.platforms.matching import Submitter

MOODLE = re.compile(r"(?P<prefix>(?P<name>.*?)(_(?P<id>\d+))?_assignsubmission_)[a-z]+_?.*")
BLACKBOARD = re.compile(r"(?P<stem>.+?)_[^\W\d_]+_(?P<time>\d{4}(-\d\d){5})(?P<file>[_.].*)")
CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<early>LATE_)?(?P<anonymous>anon)_(?P<code>[A-Za-z0-9]{5})"
    r"|(?P<name>[^\sA-Z.\-]*?)(?P<late>_LATE|_late)?_(?P<id>\d+))"
    r"_(?:(?P<order>\d{1,18})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)


@dataclass
class Upload:
    """One submitter's files. `key` finds them again in a later download of this lab."""

    key: str
    default_id: str
    submitter: Submitter
    entries: list[Entry] = field(default_factory=list)
    time: datetime | None = None  # on the course's clock


def platform_of(entries: list[Entry]) -> str:
    """The platform whose names most of the files have, if any."""
    tops = {_top(entry) for entry in entries}
    for platform, pattern in (("moodle", MOODLE), ("blackboard", BLACKBOARD), ("canvas", CANVAS)):
        named = [e for e in entries if platform == "moodle" or len(e.parts) == 1]
        found = [m for top in set(map(_top, named)) if (m := pattern.fullmatch(top))]
        if found and 2 * len(found) >= len(tops) and (platform != "canvas" or _one_id_each(found)):
            return platform
    return ""


def _one_id_each(found: list[re.Match[str]]) -> bool:
    """Names such as ann_2030_01_lab.ipynb and bo_2030_01_lab.ipynb only look like Canvas's."""
    named = [m for m in found if m["id"]]
    return 2 * len({m["id"] for m in named}) > len({m["name"] for m in named}) or not named


def uploads_in(
    entries: list[Entry], platform: str, user_names: Collection[str], limits: Limits
) -> tuple[list[Upload], list[Entry]]:
    """Each submitter's files, and the files that are nobody's."""
    if platform == "blackboard":
        uploads = list(_blackboard(entries, user_names, limits))
    else:
        uploads = list({"canvas": _canvas, "moodle": _moodle, "": _plain}[platform](entries))
    pattern = {"canvas": CANVAS, "moodle": MOODLE, "blackboard": BLACKBOARD}.get(platform)
    return uploads, [e for e in entries if pattern and not pattern.fullmatch(_top(e))]


def _top(entry: Entry) -> str:
    return unicodedata.normalize("NFC", entry.parts[0])


def _grouped(
    entries: list[Entry], pattern: re.Pattern[str], *groups: str
) -> Iterator[list[tuple[re.Match[str], Entry]]]:
    found = defaultdict(list)
    for entry in entries:
        if parsed := pattern.fullmatch(_top(entry)):
            found[tuple(parsed[group] for group in groups)].append((parsed, entry))
    yield from found.values()


def _plain(entries: list[Entry]) -> Iterator[Upload]:
    owners = defaultdict(list)
    for entry in entries:
        owner = _top(entry)
        if len(entry.parts) == 1:
            owner = re.sub(r"(\.ipynb.*|\.[^.]*)$", "", owner, count=1, flags=re.IGNORECASE)
        owners[owner].append(entry)
    for owner, theirs in owners.items():
        yield plain_upload(owner, theirs)


def plain_upload(owner: str, entries: list[Entry]) -> Upload:
    return Upload(f"folder/{owner}", owner, Submitter(owner, (owner,)), entries)


def _moodle(entries: list[Entry]) -> Iterator[Upload]:
    for files in _grouped(entries, MOODLE, "name", "id"):
        first = files[0][0]
        name, number = first["name"], first["id"] or ""
        slash = "_/" if _top(files[0][1]).endswith("_") else "/"
        submitter = Submitter(name, (), "moodle", number, f"{first['prefix']}file{slash}")
        own = f"{name}_{number}".rstrip("_")
        yield Upload(f"moodle/{own}", own, submitter, [entry for _, entry in files])


def _canvas(entries: list[Entry]) -> Iterator[Upload]:
    for files in _grouped(entries, CANVAS, "name", "id", "code"):
        files.sort(key=lambda file: (".ipynb" in file[1].name.lower(), int(file[0]["order"] or 0)))
        # A file uploaded again replaces its namesake. Files with other names all stay in play.
        latest = {re.sub(r"(-\d+| ?\(\d+\))+(?=\.)", "", m["file"].lower()): e for m, e in files}
        last = files[-1][0]
        number = last["id"] or f"anon_{last['code']}"
        own = f"{last['name']}_{number}" if last["name"] else number
        late, order = bool(last["late"] or last["early"]), int(last["order"] or 0)
        submitter = Submitter(last["name"] or "", (), "canvas", number, last["prefix"], late, order)
        yield Upload(f"canvas/{own}", own, submitter, list(latest.values()))


def _blackboard(entries: list[Entry], known: Collection[str], limits: Limits) -> Iterator[Upload]:
    students = list(_grouped(entries, BLACKBOARD, "stem"))
    stems = [files[0][0]["stem"].split("_")[:-1] for files in students]
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*stems, strict=False))
    title = "_".join(words[0] for words in shared)
    for files in students:
        stem, time = files[0][0]["stem"], max(parsed["time"] for parsed, _ in files)
        attempt = [(parsed["file"], entry) for parsed, entry in files if parsed["time"] == time]
        receipts = [_receipt(entry, limits) for file, entry in attempt if file == ".txt"]
        name, user = receipts[0] if receipts else ("", "")
        if not stem.endswith(f"_{user}"):
            # The title and the user name may both hold underscores.
            endings = [stem[cut.end() :] for cut in re.finditer("_", stem)]
            listed = (ending for ending in endings if ending.casefold() in known)
            user = next(listed, stem.removeprefix(f"{title}_"))
        submitter = Submitter(name, (user,), "blackboard", stem, order=int(time.replace("-", "")))
        upload = Upload(f"blackboard/{stem}", user, submitter, [entry for _, entry in attempt])
        try:
            yield replace(upload, time=datetime.strptime(time, "%Y-%m-%d-%H-%M-%S"))
        except ValueError:
            yield upload


def _receipt(entry: Entry, limits: Limits) -> tuple[str, str]:
    try:
        text = entry.read(limits)[:1000].decode("utf-8-sig", "replace")
    except SubmissionError:
        return "", ""
    found = re.match(r"Name: (.*) \((.+)\)", text)
    return (found[1], found[2]) if found else ("", "")
