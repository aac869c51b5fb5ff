"""One lab's class, kept in memory by a server and brought up to date for each request."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.base.files import Stamp, stamp
from autograder.course.catalogue import LANGUAGES, translator
from autograder.course.folder import Course
from autograder.course.lab_folders import notebooks_in
from autograder.course.rubric import Rubric
from autograder.course.scheme import Item
from autograder.course.store.facts import Appeal, Feedback, GivenMark, Grading, Publication, Reply
from autograder.course.store.ledger import Ledger
from autograder.steps.marking.entries import Refused
from autograder.steps.marking.lab_class import LabClass, changing
from autograder.steps.marking.piles import Piles
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.worths import current_rubrics, follow_worths

# Each of these changes one student's standing at most.
LIGHT = {kind.__name__ for kind in (GivenMark, Grading, Feedback, Appeal, Reply, Publication)}


class LiveClass:
    """A new mark or grading costs one student's rereading. Anything else reloads the class."""

    group: LabClass

    def __init__(self, root: Path, lab: str) -> None:
        self.course, self.lab = Course(root), lab
        self._lock = threading.RLock()
        self._settings: Stamp = []  # empty when the class has to be loaded
        self._folders: Stamp = []
        self._database: Stamp = []  # empty once anyone else has written to it
        self._last_fact = 0

    @contextmanager
    def current(self, *, write: bool = False, thorough: bool = False) -> Iterator[Ledger]:
        """`thorough` also looks for what is no fact yet: in submitted/ and nbgrader's tables."""
        with self._lock:
            if self._database != stamp([self.course.gradebook]):
                self._database = []
            if thorough and (not self._database or self._folders != self._folders_now()):
                self._settings = []
            try:
                with self._followed(write) as ledger:
                    yield ledger
            except Refused:  # raised before anything is added
                raise
            except BaseException:  # what is in memory may not have been stored
                self._settings = []
                raise
            if write:
                self._last_fact = ledger.last
                self._database = self._database and stamp([self.course.gradebook])

    def reread(self, ledger: Ledger, student: str) -> Standing:
        standing = self.group.reread(ledger, student)
        for piles in self._piles.values():
            piles.follow(standing)
        return standing

    def piles(self, item: Item) -> Piles:
        if item.name not in self._piles:
            self._piles[item.name] = Piles(item, self.group.standings())
        return self._piles[item.name]

    def rubric(self, item: Item, language: str) -> Rubric:
        return self._rubrics[language].get(item.name) or Rubric(item.title)

    @contextmanager
    def _followed(self, write: bool) -> Iterator[Ledger]:
        while True:
            if self._settings != self._settings_now():
                self._load()
            with self.course.store.ledger(self.lab, write=write) as ledger:
                linked = bool(self.course.settings.term.slip_days)  # to the other labs
                news, last = set(ledger.since(self._last_fact, any_lab=linked)), ledger.last
                if all(kind in LIGHT for kind, _ in news):
                    for student in {s for _, subject in news for s in self._owners[subject]}:
                        self.reread(ledger, student)
                    self._last_fact = last
                    yield ledger
                    return
            self._settings = []

    def _load(self) -> None:
        self.course = course = Course(self.course.root)  # which reads course.toml again
        settings = self._settings_now()
        source = course.folders(self.lab).read() if course.has_lab(self.lab) else None
        catalogues = course.folders(self.lab).translations
        books = {language: translator(language, self.lab, catalogues) for language in LANGUAGES}
        with changing(course, self.lab) as change:
            if source:
                follow_worths(change.ledger, source)
            self._rubrics = {
                name: current_rubrics(change.ledger, source, book.translations) if source else {}
                for name, book in books.items()
            }
        self.group, self._last_fact = change.after, change.ledger.last
        self._piles: dict[str, Piles] = {}
        self._owners: defaultdict[str, set[str]] = defaultdict(set)  # of each account and upload
        for arrival in self.group.register.arrivals:
            if student := self.group.register.by_account.get(arrival.upload.account):
                for subject in (arrival.upload.account, arrival.upload.work):
                    self._owners[subject].add(student.id)
        self._settings, self._folders = settings, self._folders_now()
        self._database = stamp([course.gradebook])

    def _settings_now(self) -> Stamp:
        course = self.course
        notebooks = notebooks_in(course.source(self.lab).parent)
        return stamp([course.root / "course.toml", course.roster, *notebooks])

    def _folders_now(self) -> Stamp:
        return stamp(sorted((self.course.root / "submitted").glob(f"*/{self.lab}/*")))
