"""Reads a submitted file into plain cells, trusting nothing about it."""

import itertools
import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

import nbformat

from autograder.base.errors import SubmissionError
from autograder.base.limits import MB, Limits
from autograder.base.start_cells import without_start
from autograder.base.text import clean_text

OTHER_FORMATS = {b"%PDF": "a PDF", b"PK\x03\x04": "a zip or Word file", b"<": "a web page"}
MAX_CODE_CHARACTERS = MB
IMAGES = ("image/png", "image/jpeg", "image/gif")
MAX_ATTACHMENTS = 20


@dataclass(frozen=True)
class HandedCell:
    cell_type: str
    source: str
    grade_id: str = ""
    cell_id: str = ""


def read_cells(content: bytes, limits: Limits) -> list[HandedCell]:
    cells = _cell_list(_json(content))
    if len(cells) > limits.cells:
        raise SubmissionError(
            f"it has {len(cells)} cells, over the limit of {limits.cells} (limits.cells)"
        )
    found = (_cell(number, cell) for number, cell in enumerate(cells, 1))
    return [cell for cell in found if cell]


def _json(content: bytes) -> Any:
    if not content.strip():
        raise SubmissionError("the file is empty")
    for start, kind in OTHER_FORMATS.items():
        if content.startswith(start):
            raise SubmissionError(f"the file is {kind}, not a notebook")
    try:
        return json.loads(content)
    except ValueError as error:
        problem = "cut short or damaged" if b'"cells"' in content else "not a notebook"
        raise SubmissionError(f"the file is {problem} ({error})") from error
    except RecursionError as error:
        raise SubmissionError("the file is nested too deeply to be a notebook") from error


def _cell_list(notebook: Any) -> list[Any]:
    if isinstance(notebook, dict) and "worksheets" in notebook:
        try:
            notebook = nbformat.reads(json.dumps(notebook), as_version=4)
        except Exception as error:
            raise SubmissionError("it is in an old notebook format, and damaged") from error
    match notebook:
        case {"cells": list(cells)}:
            return cells
    raise SubmissionError("the file is JSON, but not a notebook: it has no cells")


def _cell(number: int, cell: Any) -> HandedCell | None:
    """None for those that `release` adds. The grader has the lab's files, and its terms."""
    match cell:
        case {"cell_type": str(kind), "source": str(source)}:
            pass
        case {"cell_type": str(kind), "source": list(lines)} if all(type(x) is str for x in lines):
            source = "".join(lines)
        case _:
            raise SubmissionError(f"cell {number} is damaged: it has no type or no text")
    if (own := without_start(source)) != source:
        if not own.strip():
            return None
        source = own
    if kind == "code" and len(source) > MAX_CODE_CHARACTERS:
        raise SubmissionError(f"cell {number} holds more than a million characters of code")
    return HandedCell(
        "code" if kind == "code" else "markdown",
        clean_text(_with_images(source, cell.get("attachments"))).replace("\r\n", "\n"),
        _text_at(cell, "metadata", "nbgrader", "grade_id"),
        _text_at(cell, "id") or _text_at(cell, "metadata", "id"),  # the second is Colab's place
    )


def _with_images(source: str, attachments: Any) -> str:
    """A picture pasted into a written answer is stored beside it, and the marker must see it."""
    if isinstance(attachments, dict):
        for name, mime in itertools.product([*attachments][:MAX_ATTACHMENTS], IMAGES):
            if data := "".join(_text_at(attachments, name, mime).split()):
                # Editors write the name as it is, or with its spaces or all else escaped.
                spellings = (name, name.replace(" ", "%20"), quote(name, errors="replace"))
                named = "|".join(map(re.escape, spellings))
                if found := re.search(rf"""attachment:(?:{named})(?=[\s)"'>])""", source):
                    picture = f"data:{mime};base64,{data}"
                    source = source[: found.start()] + picture + source[found.end() :]
    return source


def _text_at(value: Any, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
