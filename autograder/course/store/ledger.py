"""One lab's facts, within one transaction."""

import getpass
import hashlib
import sqlite3
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from autograder.base.errors import CourseError
from autograder.course.store.facts import Fact, Grading
from autograder.course.store.nbgrader_tables import NbgraderTables

Kind = TypeVar("Kind", bound=Fact)
Record = TypeVar("Record")


def content_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Ledger:
    """One opened for reading takes new facts too, but only in memory.

    So a command that reads sees what a command that writes would record, and stores nothing.
    """

    def __init__(self, database: sqlite3.Connection, lab: str, writable: bool) -> None:
        self.lab, self.writable = lab, writable
        self.nbgrader = NbgraderTables(database, lab)
        self._database = database
        self._unsaved: defaultdict[type, list[Any]] = defaultdict(list)
        self._read: dict[int, Any] = {}  # by number: a command may go through the class twice
        query = "select coalesce(max(number), 0) from bayeslab_fact"
        self.last: int = database.execute(query).fetchone()[0]

    def all(self, kind: type[Kind], subject: str | None = None) -> list[Kind]:
        """Oldest first."""
        query = "select number, body from bayeslab_fact where lab = ? and kind = ?"
        values = [self.lab, kind.__name__]
        if subject is not None:
            query, values = f"{query} and subject = ?", [*values, subject]
        rows = sorted(self._database.execute(query, values))
        unsaved = [fact for fact in self._unsaved[kind] if subject in (None, fact.subject)]
        return [fact for row in rows if (fact := self._decoded(kind, *row))] + unsaved

    def latest(self, kind: type[Kind], subject: str = "") -> Kind | None:
        for fact in reversed(self._unsaved[kind]):
            if fact.subject == subject:
                return fact  # type: ignore[no-any-return]
        row = self._database.execute(
            "select number, body from bayeslab_fact where lab = ? and kind = ? and subject = ? "
            "order by number desc limit 1",
            (self.lab, kind.__name__, subject),
        ).fetchone()
        return self._decoded(kind, *row) if row else None

    def subjects(self, kind: type[Fact]) -> set[str]:
        """Of the stored facts, none of which is decoded."""
        query = "select subject from bayeslab_fact where lab = ? and kind = ?"
        return {subject for [subject] in self._database.execute(query, (self.lab, kind.__name__))}

    def numbered(self, kind: type[Kind], number: int) -> Kind | None:
        query = "select number, body from bayeslab_fact where number = ? and kind = ?"
        row = self._database.execute(query, (number, kind.__name__)).fetchone()
        return self._decoded(kind, *row) if row else None

    def since(self, number: int, any_lab: bool = False) -> list[tuple[str, str]]:
        """The kind and subject of each stored fact after this one."""
        # The plus keeps SQLite from going through all of the lab's facts by its index.
        query = "select kind, subject from bayeslab_fact where number > ? and (+lab = ? or ?)"
        return self._database.execute(query, (number, self.lab, any_lab)).fetchall()

    def add(self, fact: Kind) -> Kind:
        self.last += 1
        now = datetime.now(UTC).replace(microsecond=0)
        fact = replace(fact, number=self.last, at=now, by=fact.by or current_user())
        if self.writable:
            row = fact.number, self.lab, type(fact).__name__, fact.subject
            body = msgspec.json.encode(fact).decode()
            self._database.execute("insert into bayeslab_fact values (?, ?, ?, ?, ?)", (*row, body))
        else:
            self._unsaved[type(fact)].append(fact)
        return fact

    def keep(self, content: bytes, key: str | None = None) -> str:
        """Stores a file's content, by default under its digest. The first under a key stays."""
        key = key or content_digest(content)
        if self.writable:
            query = "insert or ignore into bayeslab_content values (?, ?)"
            self._database.execute(query, (key, content))
        return key

    def files(self, keys: Mapping[str, str]) -> dict[str, bytes]:
        """An upload's files, from the key of each."""
        return {name: self.content(key) for name, key in keys.items()}

    def content(self, key: str) -> bytes:
        if (content := self.content_if_kept(key)) is None:
            raise CourseError(f"gradebook.db has lost a file of {self.lab}. Restore a backup.")
        return content

    def content_if_kept(self, key: str) -> bytes | None:
        query = "select content from bayeslab_content where key = ?"
        row = self._database.execute(query, (key,)).fetchone()
        return row[0] if row else None

    def copies(self, kind: type[Record], student: str | None = None) -> dict[str, Record]:
        """What was last copied out for each student, by which to tell a person's changes."""
        query = "select student, body from bayeslab_copy where lab = ? and kind = ?"
        values = [self.lab, kind.__name__]
        if student is not None:
            query, values = f"{query} and student = ?", [*values, student]
        try:
            rows = self._database.execute(query, values)
            return {who: msgspec.json.decode(body, type=kind) for who, body in rows}
        except msgspec.DecodeError as error:
            raise _damaged(f"{kind.__name__} of {self.lab}", error) from error

    def copied_for(self, kind: type) -> set[str]:
        """The students who have such a copy, none of which is decoded."""
        query = "select student from bayeslab_copy where lab = ? and kind = ?"
        return {student for [student] in self._database.execute(query, (self.lab, kind.__name__))}

    def note_copy(self, student: str, record: object) -> None:
        if self.writable:
            row = self.lab, type(record).__name__, student, msgspec.json.encode(record).decode()
            self._database.execute("replace into bayeslab_copy values (?, ?, ?, ?)", row)

    def forget_copy(self, student: str, kind: type) -> None:
        query = "delete from bayeslab_copy where lab = ? and kind = ? and student = ?"
        self._database.execute(query, (self.lab, kind.__name__, student))

    def _decoded(self, kind: type[Kind], number: int, body: str) -> Kind | None:
        if number not in self._read:
            self._read[number] = _decoded(kind, number, body)
        return self._read[number]  # type: ignore[no-any-return]


def _decoded(kind: type[Kind], number: int, body: str) -> Kind | None:
    """A grading that cannot be read is done again. Nothing else can be made again, so it stops."""
    try:
        return msgspec.json.decode(body, type=kind)
    except msgspec.DecodeError as error:
        if kind is Grading:
            return None
        raise _damaged(f"{kind.__name__} {number}", error) from error


def _damaged(record: str, error: Exception) -> CourseError:
    return CourseError(f"gradebook.db is damaged at {record} ({error}). Restore it from a backup.")


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"
