"""The one route into gradebook.db, and its format."""

import secrets
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.course.store.facts import Handout
from autograder.course.store.ledger import Ledger
from autograder.course.store.nbgrader_tables import create_nbgrader_tables

FORMAT = 3
WAIT_SECONDS = 120  # for another command, or the formgrader, to finish a write
SCHEMA = [
    "create table bayeslab_course (format integer not null, secret text not null)",
    "create table bayeslab_fact (number integer primary key, lab, kind, subject, body)",
    "create index bayeslab_fact_by_subject on bayeslab_fact (lab, kind, subject)",
    "create table bayeslab_content (key text primary key, content blob not null)",
    "create table bayeslab_copy (lab, kind, student, body, primary key (lab, kind, student))",
    *(
        f"create trigger {table}_no_{change} before {change} on {table} "
        "begin select raise(abort, 'facts are added, never changed'); end"
        for table in ("bayeslab_fact", "bayeslab_content")
        for change in ("update", "delete")
    ),
]
# It hops from each lab to the next along the index. `select distinct` would read every fact.
LABS = """
    with recursive labs (lab) as (
        select min(lab) from bayeslab_fact union all
        select (select min(lab) from bayeslab_fact f where f.lab > labs.lab)
        from labs where lab is not null
    )
    select lab from labs where exists (
        select 1 from bayeslab_fact f where f.lab = labs.lab and kind in ('Download', 'Adjustment')
    ) order by lab
"""
_open: ContextVar[tuple[Path, sqlite3.Connection] | None] = ContextVar("open", default=None)


def require_known_format(number: int, where: Path) -> None:
    if number > FORMAT:
        raise CourseError(
            f"{where} is in format {number}, from a newer bayeslab. This one reads up to format "
            f"{FORMAT}. Install the newer version: nothing was changed."
        )


@dataclass(frozen=True)
class Store:
    """No connection outlives a transaction, so a process that holds a store may fork."""

    path: Path

    def format(self) -> int | None:
        """None if there is no file, or it has only nbgrader's tables."""
        if not self.path.exists():
            return None
        with self._transaction() as database:
            return self._format(database)

    @contextmanager
    def creating(self, secret: str | None = None) -> Iterator[Callable[[str], Ledger]]:
        """Adds our tables, and whatever the block adds to any lab's ledger: all or nothing."""
        self.path.touch()
        self.path.chmod(0o600)  # it holds the secret
        with self._transaction(write=True) as database:
            create_nbgrader_tables(database)
            for statement in SCHEMA:
                database.execute(statement)
            row = FORMAT, secret or secrets.token_hex(32)
            database.execute("insert into bayeslab_course values (?, ?)", row)
            yield lambda lab: Ledger(database, lab, writable=True)

    def raise_format(self) -> None:
        """For a format that only adds facts and fields, which older versions must refuse."""
        with self._opened(write=True) as database:
            database.execute("update bayeslab_course set format = ?", (FORMAT,))

    def create(self, secret: str | None = None) -> None:
        with self.creating(secret):
            pass

    @contextmanager
    def ledger(self, lab: str, *, write: bool = False) -> Iterator[Ledger]:
        """What is read is of one moment, and all changes are stored or none."""
        with self._opened(write) as database:
            yield Ledger(database, lab, write)

    def secret(self) -> str:
        with self._opened() as database:
            return str(database.execute("select secret from bayeslab_course").fetchone()[0])

    def labs(self) -> list[str]:
        """Those for which anything was handed in or adjusted, even if they have left source/."""
        with self._opened() as database:
            return [lab for [lab] in database.execute(LABS)]

    def index(self, after: int) -> list[tuple[int, str, str, str]]:
        """The number, lab, kind and subject of each later fact, oldest first."""
        with self._opened() as database:
            query = "select number, lab, kind, subject from bayeslab_fact where number > ?"
            return database.execute(f"{query} order by number", (after,)).fetchall()

    def kept(self, key: str, make: Callable[[], bytes]) -> bytes:
        """Content that must stay the same from run to run, made when it is first wanted."""
        with self.ledger("") as ledger:
            content = ledger.content_if_kept(key)
        if content is not None:
            return content
        content = make()
        with self.ledger("", write=True) as ledger:
            return ledger.content(ledger.keep(content, key))  # a rival may have been first

    def extract(self, lab: str, path: Path) -> None:
        """A new store that grades this lab as this one does, and knows of no student."""
        with self._opened() as database, Store(path).creating(self.secret()) as ledger_of:
            ours, theirs = Ledger(database, lab, writable=False), ledger_of(lab)
            for handout in ours.all(Handout):
                theirs.keep(ours.content(theirs.add(handout).digest))
            query = "select key, content from bayeslab_content where key glob ?"
            for key, content in database.execute(query, (f"{lab}/*",)):
                theirs.keep(content, key)

    def copy_to(self, path: Path) -> None:
        with self._transaction() as database, closing(sqlite3.connect(path)) as copy:
            database.backup(copy)

    def missing(self) -> CourseError:
        return CourseError(
            f"{self.path} is missing, or is not this course's. It holds the secret, the "
            "submissions and the marks, and git does not carry it. Copy it here from whoever has "
            "it, or from a backup. To teach another class with these labs: "
            f"bayeslab init NEW --from {self.path.parent}"
        )

    def _format(self, database: sqlite3.Connection) -> int | None:
        query = "select 1 from sqlite_master where name = 'bayeslab_course'"
        if not database.execute(query).fetchone():
            return None
        [number] = database.execute("select format from bayeslab_course").fetchone()
        require_known_format(number, self.path)
        return int(number)

    @contextmanager
    def _opened(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        if not self.path.exists():
            raise self.missing()
        with self._transaction(write) as database:
            if self._format(database) is None:
                raise self.missing()
            yield database

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        # A second connection would wait for a rival writer, who would be waiting for the first.
        if (outer := _open.get()) and outer[0] == self.path and not write:
            yield outer[1]
            return
        try:
            with closing(sqlite3.connect(self.path, timeout=WAIT_SECONDS)) as database, database:
                database.execute("begin immediate" if write else "begin")
                token = _open.set((self.path, database))
                try:
                    yield database
                finally:
                    _open.reset(token)
        except sqlite3.DatabaseError as error:
            raise CourseError(f"{self.path.name} cannot be used: {error}") from error
