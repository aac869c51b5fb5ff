"""Which answer each marker has open, so that no two are handed the same one.

It is a cache: it outlives a restart, and losing it loses no mark, as a save checks for itself.
"""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

from autograder.course.folder import Course

SECONDS = 180  # an open page renews its claim well within this
TABLE = "create table if not exists claim (question, marker, pile, until, unique(question, marker))"


@dataclass(frozen=True)
class Claims:
    """One marker's view of one question's claims."""

    database: sqlite3.Connection
    question: str
    marker: str

    def own(self) -> str | None:
        query = "select pile from claim where question = ? and marker = ? and until > ?"
        row = self.database.execute(query, (self.question, self.marker, time.time())).fetchone()
        return row[0] if row else None

    def of_others(self) -> dict[str, str]:
        """Each pile, and who has it."""
        query = "select pile, marker from claim where question = ? and marker != ? and until > ?"
        return dict(self.database.execute(query, (self.question, self.marker, time.time())))

    def take(self, pile: str | None) -> None:
        row = self.question, self.marker, pile, time.time() + SECONDS if pile else 0
        self.database.execute("replace into claim values (?, ?, ?, ?)", row)


@contextmanager
def claiming(course: Course, lab: str, question: str, marker: str) -> Iterator[Claims]:
    with closing(sqlite3.connect(course.cache / "claims.db", timeout=30)) as database, database:
        database.execute("pragma synchronous = off")
        database.execute("begin immediate")
        database.execute(TABLE)
        yield Claims(database, f"{lab}/{question}", marker)
