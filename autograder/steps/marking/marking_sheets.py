"""Marking by question: one question's answers go out as a sheet, and marks come back from it."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.base.errors import CourseError
from autograder.base.markup import without_pictures
from autograder.base.sheets import (
    cell_of,
    from_text,
    heading,
    new_sheet,
    number_in,
    read_sheet,
    shown,
)
from autograder.course.results import WrittenAnswer
from autograder.course.scheme import Item
from autograder.course.store.facts import GivenMark
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing

if TYPE_CHECKING:
    from autograder.course.lab import Lab

HEADER = ["Key", "Answer", "Mark", "Out of", "Comment"]
MAX_ANSWER = 30_000  # characters: a spreadsheet's cell holds little more
MAX_ROWS_NAMED = 12
LOST = "[Not found in its place. Look through the notebook with `bayeslab mark`.]"


@dataclass
class Imported:
    marks: list[GivenMark] = field(default_factory=list)
    unmarked: int = 0
    skipped: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SheetRow:
    sheet: str
    number: int
    place: str  # whose answer to what
    answer: str  # which text that was
    state: str  # its mark and comment when the sheet was made
    text: str | None
    score: float | None
    comment: str

    @property
    def where(self) -> str:
        return f"{self.sheet}, row {self.number}"


def _key(*values: object, length: int = 6) -> str:
    """Starts with a letter, so that no spreadsheet takes it for a number."""
    return "k" + hashlib.sha256(ascii(values).encode()).hexdigest()[:length]


def _place(group: LabClass, owner: str, item: Item) -> str:
    return _key(group.lab.name, owner, item.name, length=12)


def _state(score: float | None, comment: str) -> str:
    return _key(shown(score), comment.split())


def _answer(standing: Standing, item: Item) -> WrittenAnswer:
    assert standing.result
    return next(answer for answer in standing.result.written if answer.cell == item.cell)


def _text(answer: WrittenAnswer) -> str:
    text = without_pictures(answer.text, "[A picture: see it with `bayeslab mark`.]")
    if answer.state == "lost":
        text = f"{LOST}\n\n{text}".strip()
    if len(text) > MAX_ANSWER:
        return f"{text[:MAX_ANSWER]} [Cut short: read the rest with `bayeslab mark`.]"
    return text


def question_sheets(
    group: LabClass, lab: "Lab", item: Item, parts: int, marked_too: bool
) -> list[bytes]:
    """Rows carry a key in place of a name, so marking is blind."""
    rows = []
    for standing in group.standings():
        if standing.state == "graded" and (marked_too or standing.score(item) is None):
            given, answer = standing.markings[item.cell].given, _answer(standing, item)
            place = _place(group, standing.who.counting.upload.account, item)
            key = f"{place}-{_key(answer.digest)}-{_state(given.score, given.comment)}"
            most = shown(item.max_points)
            rows.append([key, _text(answer), shown(given.score), most, given.comment])
    if not rows:
        raise CourseError(f"No answer to {item.name} waits for a mark. --all includes marked ones.")
    rows.sort()
    guide = [["Question", lab.question(item.name)], ["Rubric", lab.rubric(item.name)]]
    return [new_sheet([HEADER, *guide, *rows[n::parts]]) for n in range(min(parts, len(rows)))]


def read_sheets(group: LabClass, paths: list[Path], overwrite: bool) -> Imported:
    """One bad row stores nothing. A row that events have overtaken is skipped, and listed."""
    rows, places = [row for path in paths for row in _rows(path)], _places(group)
    _refuse_shuffled(rows, places)
    marked = {row.place for row in rows if row.score is not None}
    imported = Imported(unmarked=len({row.place for row in rows} - marked))
    for row in _changed(rows):
        if row.place not in places:
            raise CourseError(f"{row.where}: the key is of no answer in {group.lab.name}")
        standing, item = places[row.place]
        if row.score is not None and row.score > item.max_points:
            raise CourseError(f"{row.where}: {row.score:g} is more than {item.max_points:g}")
        if standing is None:
            imported.skipped.append(f"{row.where}: the upload has since been withdrawn")
            continue
        who = f"{row.where} ({standing.student})"
        if not _is_current(row, standing, item):
            imported.skipped.append(f"{who}: resubmitted or reassigned since it was made")
            continue
        marking = standing.markings[item.cell]
        given = marking.given
        score = given.score if row.score is None else row.score
        comment = row.comment or given.comment
        now = _state(given.score, given.comment)
        if now not in (row.state, _state(score, comment)) and not overwrite:
            since = f"marked since the sheet was made (now {shown(given.score) or 'no mark'})"
            imported.skipped.append(f"{who}: {since}. --overwrite takes the sheet's.")
            continue
        imported.marks.append(marking.changed_to(score, comment, by=f"the sheet {row.sheet}"))
    return imported


Places = dict[str, tuple[Standing | None, Item]]


def _places(group: LabClass) -> Places:
    """A sheet from format 1 goes by the id that a student first had, and a later one by account."""
    first_ids = {e.student: e.account for e in reversed(group.register.enrolments)}
    owners = first_ids | {e.account: e.account for e in group.register.enrolments}
    places: Places = {}
    for owner, account in owners.items():
        student = group.register.by_account.get(account)
        for item in group.scheme.items:
            if item.written:
                standing = group.standing(student.id) if student else None
                places[_place(group, owner, item)] = standing, item
    return places


def _is_current(row: SheetRow, standing: Standing, item: Item) -> bool:
    return standing.state == "graded" and _key(_answer(standing, item).digest) == row.answer


def _refuse_shuffled(rows: list[SheetRow], places: Places) -> None:
    """Sorting some columns and not others puts one student's mark beside another's key."""
    own_texts = {}
    for row in rows:
        standing, item = places.get(row.place, (None, None))
        if standing and item and row.text is not None and _is_current(row, standing, item):
            own_texts[row] = heading(_text(_answer(standing, item)))
    # A marker may annotate an answer, and a spreadsheet may rewrite one that looks like a number.
    texts = set(own_texts.values())
    wrong = [
        row
        for row, own in own_texts.items()
        if (text := heading(row.text or "")) != own and (text in texts or not _alike(own, text))
    ]
    if wrong:
        sheet = wrong[0].sheet
        numbers = [str(row.number) for row in wrong if row.sheet == sheet]
        more = " and more" if len(numbers) > MAX_ROWS_NAMED else ""
        raise CourseError(
            f"{sheet}, row{'s' if len(numbers) > 1 else ''} {', '.join(numbers[:MAX_ROWS_NAMED])}"
            f"{more}: the Answer is not the one that its Key is of. Was the sheet sorted without "
            "its Key column? Nothing was stored. Undo that, or copy the marks to a new sheet."
        )


def _alike(own: str, text: str) -> bool:
    if not text or len(own) < 12 or own[:200] in text:
        return True
    return SequenceMatcher(None, own[:500], text[:500], autojunk=False).ratio() > 0.6


def _changed(rows: list[SheetRow]) -> list[SheetRow]:
    """The rows that a marker has changed. Two markers may not differ on one answer."""
    changed: dict[tuple[str, str], SheetRow] = {}
    for row in rows:
        if _state(row.score, row.comment) != row.state and (row.score is not None or row.comment):
            first = changed.setdefault((row.place, row.answer), row)
            if (first.score, first.comment) != (row.score, row.comment):
                raise CourseError(f"{first.where} and {row.where} mark one answer differently")
    return list(changed.values())


def _rows(path: Path) -> Iterator[SheetRow]:
    expected = "Key, Mark and Comment, as `bayeslab sheet` makes"
    sheet = read_sheet(path, lambda headings: {"key", "mark", "comment"} <= headings, expected)
    columns = [sheet.column(name) for name in ("Key", "Mark", "Comment")]
    answers = sheet.column("Answer")
    for number, row in sheet.body():
        key, mark, comment = (cell_of(row, column) for column in columns)
        where, parts = f"{sheet.name}, row {number}", key.lower().split("-")
        if len(parts) != 3 and not (mark or comment):
            continue  # the question, the rubric or a marker's own note
        if len(parts) != 3:
            raise CourseError(
                f"{where} has a mark or a comment, but not an answer's key. Was the sheet sorted "
                "without its Key column?"
            )
        if mark and number_in(mark) is None:
            raise CourseError(f"{where}: the mark {mark!r} is not a number from 0 up")
        place, answer, state = parts
        text = None if answers is None else cell_of(row, answers)
        score, comment = number_in(mark), from_text(comment)
        yield SheetRow(sheet.name, number, place, answer, state, text, score, comment)
