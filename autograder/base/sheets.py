"""Spreadsheets as CSV: reading what people save, and writing text that stays text."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.limits import MB

MAX_SHEET_MB = 50
HEADER_WITHIN = 20  # rows, not counting empty ones
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def heading(text: str) -> str:
    """A column's name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", text.casefold())


@dataclass
class Sheet:
    name: str
    rows: list[list[str]]
    header_row: int
    separator: str
    newline: str
    encoding: str

    @property
    def header(self) -> list[str]:
        return self.rows[self.header_row]

    def column(self, *names: str) -> int | None:
        """The first of these columns that the sheet has."""
        headings = [heading(cell) for cell in self.header]
        for name in map(heading, names):
            if headings.count(name) > 1:
                raise CourseError(f"{self.name} has two columns headed {name!r}. Keep one.")
            if name in headings:
                return headings.index(name)
        return None

    def body(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header that has anything in it, with its number in a spreadsheet."""
        for number, row in enumerate(self.rows[self.header_row + 1 :], self.header_row + 2):
            if any(cell.strip() for cell in row[len(self.header) :]):
                raise CourseError(f"{self.name}, row {number} has more cells than the header")
            if any(cell.strip() for cell in row) and row != self.header:
                yield number, row

    def to_bytes(self) -> bytes:
        return _written(self.rows, self.separator, self.newline).encode(self.encoding)


def cell_of(row: Sequence[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], expected: str) -> Sheet:
    """The separator is the one that gives a header. `expected` describes that header."""
    content = _content(path)
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{path.name} is not CSV in UTF-8. In a spreadsheet, save it as “CSV UTF-8”."
        ) from error
    csv.field_size_limit(MAX_SHEET_MB * MB)
    found, damage = [], ""
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        try:
            rows = list(reader)
        except csv.Error as error:
            damage = damage or f" It may be cut short or damaged (line {reader.line_num}: {error})."
            continue
        top = [i for i, row in enumerate(rows) if any(row)][:HEADER_WITHIN]
        headers = (i for i in top if is_header(set(map(heading, rows[i]))))
        found += [(len(rows[i]), -i, separator, rows) for i in headers]
    if not found:
        raise CourseError(f"{path.name} has no header row with {expected}.{damage}")
    _, position, separator, rows = max(found, key=lambda reading: reading[:2])
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    return Sheet(
        path.name, rows, -position, separator, "\r\n" if "\r\n" in text else "\n", encoding
    )


def _content(path: Path) -> bytes:
    if not path.is_file():
        raise CourseError(f"{path} is not a file")
    if path.stat().st_size > MAX_SHEET_MB * MB:
        raise CourseError(f"{path.name} is over the limit of {MAX_SHEET_MB} MB for a sheet")
    return path.read_bytes()


def number_in(text: str) -> float | None:
    """A mark, with a decimal point or comma. Marks never reach a thousands separator."""
    pattern = r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]{1,2})?"
    plain = re.fullmatch(pattern, unicodedata.normalize("NFKC", text).strip())
    return float(plain[0].replace(",", ".")) if plain else None


def shown(points: float | None) -> str:
    return "" if points is None else f"{round(points, 2):g}"


def as_text(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{text}" if FORMULA.match(text) else text


def from_text(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text[1:]) else text


def new_sheet(rows: Iterable[Sequence[str]]) -> bytes:
    """The byte-order mark makes Excel read names as UTF-8."""
    safe = ([as_text(cell) for cell in row] for row in rows)
    return _written(safe, ",", "\r\n").encode("utf-8-sig", "replace")


def _written(rows: Iterable[Sequence[str]], separator: str, newline: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()
