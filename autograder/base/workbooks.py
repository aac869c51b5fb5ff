"""Excel workbooks, as rows of text. openpyxl is slow to load, so import this only when needed."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from typing import Any

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.styles import Alignment
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from autograder.base.errors import CourseError
from autograder.base.limits import MB

MAX_UNPACKED_MB = 100
MAX_CELLS = 5_000_000  # of the rectangle around all that a tab holds
EXACT_DIGITS = 15  # Excel has rounded any longer number
MARK = re.compile(r"-?(0|[1-9]\d{0,3})(\.\d+)?")  # and not an id, which must stay text
WIDEST_COLUMN = 80  # characters


def tabs(name: str, content: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """Each visible tab's title and rows."""
    values, formulas = _load(name, content, data_only=True), _load(name, content)
    for tab in values.worksheets:
        if tab.sheet_state == "visible":
            yield tab.title, _rows(name, tab, formulas[tab.title])


def filled(name: str, content: bytes, title: str, cells: Mapping[tuple[int, int], str]) -> bytes:
    """The workbook with these cells changed. Rows count from 1, and columns from 0."""
    book = _load(name, content, rich_text=True)
    for (row, column), text in cells.items():
        cell = book[title].cell(row, column + 1)
        if not isinstance(cell, Cell):
            raise CourseError(f"{name}: {cell.coordinate} is merged with another cell. Unmerge it.")
        _set(cell, text)
    return _saved(book)


def new_workbook(rows: Iterable[Sequence[str]]) -> bytes:
    book = openpyxl.Workbook()
    tab, widths = book.worksheets[0], dict[int, int]()
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            cell = tab.cell(number, column)
            assert isinstance(cell, Cell)
            _set(cell, text)
            widths[column] = max(widths.get(column, 8), min(len(text), WIDEST_COLUMN))
            if len(text) > WIDEST_COLUMN or "\n" in text:
                cell.alignment = Alignment(wrap_text=True)
    for column, width in widths.items():
        tab.column_dimensions[get_column_letter(column)].width = width + 2
    tab.freeze_panes = "A2"
    return _saved(book)


def _load(name: str, content: bytes, **options: bool) -> openpyxl.Workbook:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(info.file_size for info in archive.infolist())
        if size <= MAX_UNPACKED_MB * MB:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions
                return openpyxl.load_workbook(io.BytesIO(content), **options)
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise CourseError(
            f"{name} is damaged, or is not an Excel workbook ({error}). "
            "In a spreadsheet, save it as .xlsx or “CSV UTF-8”."
        ) from error
    raise CourseError(f"{name} unpacks to more than {MAX_UNPACKED_MB} MB, the limit for a workbook")


def _rows(name: str, values: Worksheet, formulas: Worksheet) -> list[list[str]]:
    # iter_rows would make every cell up to the last formatted one, which may be a million rows on.
    texts = {
        place: _text(values.cell(*place), cell)
        for place, cell in formulas._cells.items()
        if cell.value is not None
    }
    height, width = (max((place[axis] for place in texts), default=0) for axis in (0, 1))
    if height * width > MAX_CELLS:
        raise CourseError(f"{name}: the tab {values.title} spans more than {MAX_CELLS:,} cells")
    rows = [[""] * width for _ in range(height)]
    for (row, column), text in texts.items():
        rows[row - 1][column - 1] = text
    for merged in values.merged_cells.ranges:  # such as a group's name, beside all its members
        if text := texts.get((merged.min_row, merged.min_col), ""):
            for line in rows[merged.min_row : merged.max_row]:
                line[merged.min_col - 1] = text
    return rows


def _text(cell: Any, typed: Any) -> str:
    value, style = cell.value, cell.number_format
    if value is None:
        # A formula that no spreadsheet has worked out must not pass for an empty cell.
        return "" if cell.data_type in ("s", "str") else str(typed.value)
    if isinstance(value, datetime):
        timed = value.time() != time(0) or "h" in style.lower()
        return f"{value:%Y-%m-%d %H:%M:%S}" if timed else f"{value:%Y-%m-%d}"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in style:
        return f"{100 * value:g}%"
    if abs(value) >= 10**EXACT_DIGITS:
        return f"{value:E}"
    return f"{value:.{EXACT_DIGITS}g}".zfill(len(style) if set(style) == {"0"} else 0)


def _set(cell: Cell, text: str) -> None:
    if MARK.fullmatch(text):
        cell.value = float(text)
    elif text:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("?", text)
        cell.data_type = "s"  # even if it starts as a formula does


def _saved(book: openpyxl.Workbook) -> bytes:
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()
