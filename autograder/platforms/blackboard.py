"""Blackboard: `Title_user_attempt_TIME_file`, with a receipt beside each attempt."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import takewhile

from autograder.base.entries import Entry
from autograder.base.errors import SubmissionError
from autograder.base.limits import Limits
from autograder.course.people import Submitter
from autograder.platforms.interface import Bundle, Known, Platform


class Blackboard(Platform):
    name = "blackboard"
    file_name = re.compile(r"(?P<stem>.+?)_[^\W\d_]+_(?P<time>\d{4}(-\d\d){5})(?P<file>[_.].*)")

    def read_download(self, entries: list[Entry], known: Known, limits: Limits) -> Iterator[Bundle]:
        groups = self.grouped(entries, "stem")
        stems = [group[0][0]["stem"].split("_")[:-1] for group in groups]
        shared = takewhile(lambda words: len(set(words)) == 1, zip(*stems, strict=False))
        title = "_".join(words[0] for words in shared)
        for group in groups:
            stem, time = group[0][0]["stem"], max(parsed["time"] for parsed, _ in group)
            attempt = {parsed["file"]: entry for parsed, entry in group if parsed["time"] == time}
            name, user = _receipt(attempt.get(".txt"), limits)
            if not stem.endswith(f"_{user}"):
                # The title and the user name may both hold underscores.
                endings = [stem[cut.end() :] for cut in re.finditer("_", stem)]
                listed = (ending for ending in endings if ending.casefold() in known.user_names)
                user = next(listed, stem.removeprefix(f"{title}_"))
            order = int(time.replace("-", ""))
            submitter = Submitter(name, (user,), self.name, user.casefold(), order=order)
            files = {file[1:]: entry for file, entry in attempt.items() if file != ".txt"}
            yield Bundle(f"blackboard/{stem}", user, submitter, files, _moment(time))


def _moment(time: str) -> datetime | None:
    try:
        return datetime.strptime(time, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None


def _receipt(entry: Entry | None, limits: Limits) -> tuple[str, str]:
    try:
        text = entry.read(limits)[:1000].decode("utf-8-sig", "replace") if entry else ""
    except SubmissionError:
        return "", ""
    found = re.match(r"Name: (.*) \((.+)\)", text)
    return (found[1], found[2]) if found else ("", "")
