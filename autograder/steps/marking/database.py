"""Opens nbgrader's gradebook, creating it whole if need be."""

import logging
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

from nbgrader.api import Gradebook

from autograder.course.folder import Course

# Without these, each total in the formgrader scans every grade in the course.
INDEXES = (
    ("grade", "notebook_id"),
    ("comment", "notebook_id"),
    ("submitted_notebook", "assignment_id"),
)


def open_gradebook(course: Course) -> Any:
    # nbgrader logs a traceback for each database error, and then raises it as well.
    logging.getLogger("tornado.application").addFilter(_not_a_rollback)
    with course.lock("gradebook"):
        if not course.gradebook.exists():
            _create(course)
    # The formgrader may hold the file for a moment, so wait rather than fail.
    return Gradebook(f"sqlite:///{course.gradebook}?timeout=120")


def _not_a_rollback(record: logging.LogRecord) -> bool:
    return not record.getMessage().startswith("Rolling back session")


def _create(course: Course) -> None:
    # nbgrader runs `alembic` by name, which fails unless the virtual environment is active.
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    with tempfile.TemporaryDirectory(dir=course.state) as folder, patch.dict(os.environ, PATH=path):
        draft = Path(folder, "gradebook.db")
        Gradebook(f"sqlite:///{draft}").close()
        with closing(sqlite3.connect(draft)) as database:
            for table, column in INDEXES:
                database.execute(f"create index {table}_by_{column} on {table} ({column})")
        draft.replace(course.gradebook)
