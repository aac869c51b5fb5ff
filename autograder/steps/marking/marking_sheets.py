"""Marking by question: one question's answers go out as a sheet, and marks come back from it."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.sheets import cell_of, from_text, new_sheet, number_in, read_sheet, shown
from autograder.course.edition import edition
from autograder.course.scheme import Item
from autograder.steps.marking.gradebook import Mark, mark_book
from autograder.steps.marking.standing import LabClass, Standing

HEADER = ["Key", "Answer", "Mark", "Out of", "Comment"]
MAX_ANSWER = 30_000  # characters: a spreadsheet's cell holds little more
LOST = "[Not found in its place. Look through the notebook with `bayeslab mark`.]"


@dataclass
class Imported:
    stored: int = 0
    unmarked: int = 0
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Row:
    where: str
    key: list[str]  # whose answer to what, that answer, and its mark when the sheet was made
    score: float | None
    comment: str


def _digest(*values: object, length: int = 6) -> str:
    """Starts with a letter, so that no spreadsheet takes it for a number."""
    return "k" + hashlib.sha256(ascii(values).encode()).hexdigest()[:length]


def _place(group: LabClass, student: str, item: Item) -> str:
    return _digest(group.lab.name, student, item.name, length=12)


def _answer(standing: Standing, item: Item) -> tuple[str, str]:
    assert standing.result
    answer = next(answer for answer in standing.result.written if answer.cell == item.cell)
    return answer.state, _digest(answer.digest)


def _state(score: float | None, comment: str) -> str:
    return _digest(shown(score), comment.split())


def _by_person(mark: Mark) -> float | None:
    return mark.score - mark.extra_credit if mark.by_person and mark.score is not None else None


def question_sheets(group: LabClass, item: Item, parts: int, marked_too: bool) -> list[bytes]:
    """Rows carry a key in place of a name, so marking is blind."""
    rows = []
    for standing in group.standings():
        if standing.state == "graded" and (marked_too or standing.score(item) is None):
            mark, (state, answer) = standing.marks[item.cell], _answer(standing, item)
            score, place = _by_person(mark), _place(group, standing.student, item)
            text = LOST if state == "lost" else _text(group, standing.student, item)
            key = f"{place}-{answer}-{_state(score, mark.comment)}"
            text = "" if state == "blank" else text
            rows.append([key, text, shown(score), shown(item.max_points), mark.comment])
    if not rows:
        raise CourseError(f"No answer to {item.name} waits for a mark. --all includes marked ones.")
    rows.sort()
    lab = edition(group.lab, group.course.settings.language)
    guide = [["Question", lab.question(item.name)], ["Rubric", lab.rubric(item.name)]]
    return [new_sheet([HEADER, *guide, *rows[n::parts]]) for n in range(min(parts, len(rows)))]


def _text(group: LabClass, student: str, item: Item) -> str:
    notebook = json.loads(group.course.autograded(student, group.lab.name).read_bytes())
    for cell in notebook["cells"]:
        if cell["metadata"].get("nbgrader", {}).get("grade_id") == item.cell:
            text = "".join(cell["source"])
            more = " [Cut short: read the rest with `bayeslab mark`.]" * (len(text) > MAX_ANSWER)
            return text[:MAX_ANSWER] + more
    return LOST


def import_sheets(group: LabClass, paths: list[Path], overwrite: bool) -> Imported:
    """One bad row stores nothing. A row that events have overtaken is skipped, and listed."""
    rows = [row for path in paths for row in _rows(path)]
    items = [item for item in group.scheme.items if item.written]
    places = {_place(group, s.student, i): (s, i) for s in group.standings() for i in items}
    imported = Imported()
    with mark_book(group.course, group.lab.name, write=True) as book:
        marks = book.read()
        for row in _agreed(rows, imported):
            if row.key[0] not in places:
                raise CourseError(f"{row.where}: the key is of no answer in {group.lab.name}")
            standing, item = places[row.key[0]]
            if row.score is not None and row.score > item.max_points:
                raise CourseError(f"{row.where}: {row.score:g} is more than {item.max_points:g}")
            who = f"{row.where} ({standing.student})"
            if standing.state != "graded" or _answer(standing, item)[1] != row.key[1]:
                imported.skipped.append(f"{who}: resubmitted since the sheet was made")
                continue
            mark = marks[standing.student][item.cell]
            score = _by_person(mark) if row.score is None else row.score
            comment = row.comment or mark.comment
            now = _state(_by_person(mark), mark.comment)
            if now not in (row.key[2], _state(score, comment)) and not overwrite:
                since = f"marked since the sheet was made (now {shown(mark.score) or 'no mark'})"
                imported.skipped.append(f"{who}: {since}. --overwrite takes the sheet's.")
                continue
            book.set_mark(standing.student, item.cell, score)
            book.set_comment(standing.student, item.name, comment)
            imported.stored += 1
    return imported


def _agreed(rows: list[Row], imported: Imported) -> list[Row]:
    """The rows that a marker has changed. Two markers may not differ on one answer."""
    changed: dict[str, Row] = {}
    for row in rows:
        if _state(row.score, row.comment) != row.key[2] and (row.score is not None or row.comment):
            first = changed.setdefault(row.key[0], row)
            if (first.score, first.comment) != (row.score, row.comment):
                raise CourseError(f"{first.where} and {row.where} mark one answer differently")
    marked = {row.key[0] for row in rows if row.score is not None}
    imported.unmarked = len({row.key[0] for row in rows} - marked)
    return list(changed.values())


def _rows(path: Path) -> Iterator[Row]:
    needed = {"key", "mark", "comment"}
    sheet = read_sheet(path, needed.__le__, "Key, Mark and Comment, as `bayeslab sheet` makes")
    columns = [sheet.column(name) for name in ("Key", "Mark", "Comment")]
    for number, row in sheet.body():
        key, mark, comment = (cell_of(row, column) for column in columns)
        where, parts = f"{sheet.name}, row {number}", key.lower().split("-")
        if len(parts) != 3 and not (mark or comment):
            continue  # the question, the rubric or a marker's own note
        if len(parts) != 3:
            raise CourseError(f"{where} has a mark or a comment, but not an answer's key")
        if mark and number_in(mark) is None:
            raise CourseError(f"{where}: the mark {mark!r} is not a number from 0 up")
        yield Row(where, parts, number_in(mark), from_text(comment))
