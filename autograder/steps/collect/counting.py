"""Which of a student's uploads counts. Giving a download again, or out of turn, cannot undo it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from autograder.course.store.facts import Download, HandInTime, Upload, Withdrawal
from autograder.course.store.ledger import Ledger
from autograder.steps.collect.handed_in import is_notebook


@dataclass(frozen=True)
class Arrival:
    """An upload, each time that it was given."""

    download: Download
    upload: Upload
    time: datetime | None
    withdrawn: bool

    @property
    def version(self) -> object:
        """The same for one upload by the student, whichever download brings it."""
        upload = self.upload
        if self.download.on_site:
            return "site", self.download.number
        notebooks = sorted(digest for name, digest in upload.files.items() if is_notebook(name))
        return upload.submitter.order or notebooks or upload.work


def arrivals(ledger: Ledger) -> list[Arrival]:
    """In the order in which they came."""
    withdrawals = defaultdict(list)
    for withdrawal in ledger.all(Withdrawal):
        for number in withdrawal.downloads:
            withdrawals[number].append(withdrawal.accounts)
    times = {fact.work: fact.time for fact in ledger.all(HandInTime)}
    return [
        Arrival(
            download,
            upload,
            times.get(upload.work, upload.time) if times else upload.time,
            any(whose is None or upload.account in whose for whose in withdrawals[download.number]),
        )
        for download in ledger.all(Download)
        for upload in download.uploads
    ]


def counting(theirs: list[Arrival]) -> Arrival:
    """Each source has a current upload, and of those the one that was news most recently counts.

    A file that staff supply is news each time. One in a download is news only the first time.
    Between the site and a download that has times, the later upload counts.
    """
    theirs = [arrival for arrival in theirs if not arrival.download.doubtful] or theirs
    theirs = _by_the_site_s_clock(theirs)
    sources = defaultdict(list)
    candidates = []
    for arrival in theirs:
        if arrival.download.by_hand:
            candidates.append((arrival.download.number, arrival))
        else:
            sources[arrival.download.on_site, arrival.upload.submitter.platform].append(arrival)
    for source in sources.values():
        current = latest(source)
        first_seen = next(a.download.number for a in source if a.version == current.version)
        candidates.append((first_seen, current))
    return max(reversed(candidates), key=lambda candidate: candidate[0])[1]


def _by_the_site_s_clock(theirs: list[Arrival]) -> list[Arrival]:
    """Without the site's uploads, or else without the timed ones of downloads, if both came."""
    timed = [(a.time, a) for a in theirs if a.time and not a.download.by_hand]
    if len({arrival.download.on_site for _, arrival in timed}) < 2:
        return theirs
    on_site = max(timed, key=lambda pair: pair[0])[1].download.on_site
    earlier = {id(arrival) for _, arrival in timed if arrival.download.on_site != on_site}
    return [arrival for arrival in theirs if id(arrival) not in earlier]


def latest(source: list[Arrival]) -> Arrival:
    """By the platform's order, or else by time, or else the one that was given last."""
    last = max(reversed(source), key=lambda arrival: arrival.upload.submitter.order)
    if last.upload.submitter.order or last.time is None:
        return last
    timed = [(arrival.time, arrival) for arrival in reversed(source) if arrival.time]
    return max(timed, key=lambda pair: pair[0])[1]
