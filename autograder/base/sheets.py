"""Spreadsheets, as CSV or workbooks: reading what people save, and writing text that stays text."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.limits import MB

MAX_SHEET_MB = 50
HEADER_WITHIN = 20  # rows, not counting empty ones
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
# What people put below a table, before figures: "Total", "Average mark", "共 30 人".
SUMMARY = re.compile(
    r"((grand|sub|class|overall)?(totals?|sum|average|avg|mean|median|count|maximum|minimum)"
    r"(of)?(students?|marks?|grades?|points|scores?)?"
    r"|合计|总计|小计|总分|总?人数|平均[分值]?|最[高低]分|共计?)\d*(students?|人|名)?"
    r"|(grand|sub|class)?total(outof|numberof|for|enrolled)\w*|(合计|总计)\w*"
)


def heading(text: str) -> str:
    """A column's name without its case, spacing or punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


@dataclass
class Sheet:
    name: str
    rows: list[list[str]]
    header_row: int
    separator: str = ","
    newline: str = "\r\n"
    encoding: str = "utf-8-sig"
    workbook: bytes = b""  # the file, if it is one
    tab: str = ""
    changes: dict[tuple[int, int], str] = field(default_factory=dict)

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
        """Each row of the table, with its number in a spreadsheet."""
        for number, row in enumerate(self.rows[self.header_row + 1 :], self.header_row + 2):
            if any(cell.strip() for cell in row[len(self.header) :]):
                raise CourseError(f"{self.name}, row {number} has more cells than the header")
            if any(map(heading, row)) and row != self.header and not _sums_up(row):
                yield number, row

    def put(self, number: int, column: int, text: str) -> None:
        row = self.rows[number - 1]
        row += [""] * (column + 1 - len(row))
        row[column] = self.changes[number, column] = text

    def add_column(self, title: str) -> int:
        column = len(self.header)
        for row in filter(None, self.rows[self.header_row :]):
            row += [""] * (column + 1 - len(row))
        self.put(self.header_row + 1, column, title)
        return column

    def to_bytes(self, as_workbook: bool = False) -> bytes:
        if not as_workbook:
            return _written(self.rows, self.separator, self.newline).encode(self.encoding)
        from autograder.base import workbooks

        if self.workbook:
            return workbooks.filled(self.name, self.workbook, self.tab, self.changes)
        return workbooks.new_workbook(self.rows)


def _sums_up(row: Sequence[str]) -> bool:
    """A student may be called Sum or Mean, but then has another name, or an id."""
    cells = [cell.strip() for cell in row if cell.strip() and not cell.startswith("=")]
    words = [heading(cell) for cell in cells if re.search(r"[^\W\d_]", cell)]
    if any(re.fullmatch(r"\d{6,}", cell) for cell in cells) and words in (["sum"], ["mean"]):
        return False
    return bool(words) and bool(SUMMARY.fullmatch("".join(dict.fromkeys(words))))


def cell_of(row: Sequence[str], column: int | None) -> str:
    return row[column].strip() if column is not None and column < len(row) else ""


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def read_sheet(path: Path, is_header: Callable[[set[str]], bool], expected: str) -> Sheet:
    """The tab or the separator is the one that gives a header. `expected` describes that header."""
    content = _content(path)
    read = _from_workbook if content.startswith(b"PK\x03\x04") else _from_csv
    return read(path.name, content, is_header, expected)


def _header_row(rows: list[list[str]], is_header: Callable[[set[str]], bool]) -> int | None:
    """The fullest, since a title such as "Name, Statistics 101" can look like one."""
    top = [i for i, row in enumerate(rows) if any(row)][:HEADER_WITHIN]
    headers = [i for i in top if is_header(set(map(heading, rows[i])))]
    return max(headers, key=lambda i: sum(map(bool, rows[i])), default=None)


def _from_workbook(
    name: str, content: bytes, is_header: Callable[[set[str]], bool], expected: str
) -> Sheet:
    from autograder.base.workbooks import tabs

    found = [
        Sheet(name, rows, position, workbook=content, tab=tab)
        for tab, rows in tabs(name, content)
        if (position := _header_row(rows, is_header)) is not None
    ]
    found = [sheet for sheet in found if any(sheet.body())] or found[:1]
    if not found:
        raise CourseError(f"{name} has no header row with {expected}.")
    if len(found) > 1:
        titles = ", ".join(sheet.tab for sheet in found)
        raise CourseError(
            f"{name} has several tabs that fit: {titles}. Join them, or hide all but one."
        )
    return found[0]


def _from_csv(
    name: str, content: bytes, is_header: Callable[[set[str]], bool], expected: str
) -> Sheet:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{name} is not CSV in UTF-8. In a spreadsheet, save it as “CSV UTF-8” or .xlsx, "
            "with no password."
        ) from error
    csv.field_size_limit(MAX_SHEET_MB * MB)
    encoding = "utf-8-sig" if content.startswith(codecs.BOM_UTF8) else "utf-8"
    newline = "\r\n" if "\r\n" in text else "\n"
    found, damage = [], ""
    for separator in ",;\t":
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True)
        try:
            rows = list(reader)
        except csv.Error as error:
            damage = damage or f" It may be cut short or damaged (line {reader.line_num}: {error})."
            continue
        if (position := _header_row(rows, is_header)) is not None:
            found.append(Sheet(name, rows, position, separator, newline, encoding))
    if not found:
        raise CourseError(f"{name} has no header row with {expected}.{damage}")
    return max(found, key=lambda sheet: (len(sheet.header), -sheet.header_row))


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


def as_named(path: Path, sheet: bytes) -> bytes:
    """What `new_sheet` made, as a workbook if it is to be saved under such a name."""
    if not is_workbook(path):
        return sheet
    from autograder.base.workbooks import new_workbook

    rows = csv.reader(io.StringIO(sheet.decode("utf-8-sig"), newline=""))
    return new_workbook([from_text(cell) for cell in row] for row in rows)


def _written(rows: Iterable[Sequence[str]], separator: str, newline: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=newline).writerows(rows)
    return text.getvalue()
