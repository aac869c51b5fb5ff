"""Turns one lab's records from format 1 into facts."""

import hashlib
import json
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import nbformat

from autograder.base.errors import CourseError
from autograder.base.notebooks import Notebook, grade_id
from autograder.course.folder import Course
from autograder.course.lab_folders import files_in
from autograder.course.outline import CHECK, Outline, Part
from autograder.course.people import Person, Submitter
from autograder.course.results import Result
from autograder.course.store.facts import (
    Download,
    Enrolment,
    GivenMark,
    Grading,
    Roster,
    Syllabus,
    Upload,
)
from autograder.course.store.ledger import Ledger
from autograder.course.store.nbgrader_tables import Row
from autograder.platforms.interface import plain_bundle
from autograder.steps.collect.handed_in import EXCHANGE_FILES, HandedIn, handed_in, is_notebook
from autograder.steps.collect.register import roster_for
from autograder.steps.collect.submitted import Placed, signature
from autograder.steps.collect.timestamps import stamped
from autograder.steps.marking.gradebook import Shown
from autograder.steps.repair.digests import code_digests, text_digest

BY = "format 1"


@dataclass
class OldRegister:
    submitters: dict[str, Submitter] = field(default_factory=dict)  # by student
    students: dict[str, str] = field(default_factory=dict)  # by PLATFORM/NAME or folder/NAME
    roster: list[Person] = field(default_factory=list)
    strays: dict[str, str] = field(default_factory=dict)


@dataclass
class OldProblem:
    cause: str
    files: str
    of_grader: bool = False
    basis: str = ""  # empty if the upload was never collected


@dataclass
class OldFingerprint:
    fingerprint: str  # LAB VERSION:SECRET AND LIMITS:FILES


def recorded_labs(state: Path) -> set[str]:
    folders = [*state.glob("results/*"), *state.glob("problems/*"), *state.glob("register/*.json")]
    return {path.stem for path in folders if not path.name.startswith(".")}


def add_records(course: Course, state: Path, ledger: Ledger) -> None:
    lab = ledger.lab
    register = _register(state / "register" / f"{lab}.json")
    if register.roster:
        ledger.add(Roster(register.roster, by=BY))
    for name, path in files_in(state / "examples" / lab).items():
        if path.suffix != ".lock":
            ledger.keep(path.read_bytes(), f"{lab}/{name}")
    rows, listed = ledger.nbgrader.read(), {person.id for person in roster_for(course, ledger)}
    recorded = [*state.glob(f"results/{lab}/*.json"), *state.glob(f"problems/{lab}/*.json")]
    students = sorted({*course.submitted_students(lab), *(path.stem for path in recorded), *rows})
    old = [OldStudent(course, state, ledger, register, student) for student in students]
    replaced = [student.replaced() for student in old]
    for turn in range(max(map(len, replaced), default=0)):
        uploads = [theirs[turn] for theirs in replaced if turn < len(theirs)]
        ledger.add(Download("replaced work, from format 1", uploads, by=BY))
    for by_hand in (False, True):
        if uploads := [student.upload for student in old if student.by_hand == by_hand]:
            strays = {} if by_hand else register.strays
            ledger.add(
                Download("submitted/, from format 1", uploads, by_hand, strays=strays, by=BY)
            )
    for student in old:
        ledger.add(Enrolment(student.upload.account, student.id, student.id in listed, by=BY))
        student.add_marks(rows.get(student.id, {}))
    if results := [(student.graded_at, student.result) for student in old if student.result]:
        ledger.add(Syllabus(_outline(max(results, key=lambda pair: pair[0])[1]), BY, by=BY))


class OldStudent:
    def __init__(
        self, course: Course, state: Path, ledger: Ledger, register: OldRegister, student: str
    ) -> None:
        self._course, self._state, self._ledger, self.id = course, state, ledger, student
        lab = ledger.lab
        self._folder = course.submitted(student, lab).parent
        self._found = handed_in(self._folder, course.settings.limits)
        keys = sorted(key for key, owner in register.students.items() if owner == student)
        files = {name: ledger.keep(content) for name, content in self._found.files.items()}
        submitter = register.submitters.get(student) or plain_bundle(student, {}).submitter
        account, default_id = _account(student, submitter, keys)
        time = stamped(course, student, lab)
        self.upload = Upload(account, default_id, submitter, files, self._found.refusals, time)
        if self._folder.exists():
            ledger.note_copy(
                student, Placed(self.upload, signature(files, self._found.refusals), time)
            )
        # Format 1 did not record which came last, and a file by email nearly always did.
        self.by_hand = not submitter.platform or any(key.startswith("folder/") for key in keys)
        self._notebook = _notebook(course.autograded(student, lab))
        self.graded_at, self._graded_files = 0.0, ""
        self.result: Result | None = None
        self._read_result(state / "results" / lab / f"{student}.json")

    def replaced(self) -> list[Upload]:
        shelf = self._state / "replaced" / self.id / self._ledger.lab
        uploads = []
        for version in sorted(shelf.glob("*"), key=lambda path: path.stat().st_mtime):
            files = {
                name: self._ledger.keep(p.read_bytes()) for name, p in files_in(version).items()
            }
            submitter = self.upload.submitter
            submitter = submitter if self.by_hand else replace(submitter, order=0)
            uploads.append(Upload(self.upload.account, self.upload.default_id, submitter, files))
        return uploads

    def add_marks(self, rows: dict[str, Row]) -> None:
        ledger, upload = self._ledger, self.upload
        current = self._graded_files == _old_digest(self._found) or not self._folder.exists()
        work = upload.work if current else f"earlier work of {upload.account}"
        number = 0
        if self.result:
            number = ledger.add(Grading(work, BY, BY, self.result, by=BY)).number
        if problem := self._problem():
            ledger.add(Grading(upload.work, BY, BY, None, problem.cause, problem.of_grader, by=BY))
        digests, given = self._digests(rows), {}
        for cell, row in rows.items():
            item = cell.removeprefix(CHECK)
            given[cell] = GivenMark(
                upload.account, item, digests.get(cell, ""), work, *row.by_person
            )
            if row.by_person != Row().by_person:
                ledger.add(msgspec.structs.replace(given[cell], by=BY))
        if given:
            ledger.note_copy(self.id, Shown(number, work, upload.time, given))

    def _digests(self, rows: dict[str, Row]) -> dict[str, str]:
        """Of the answers that the marker saw. With no result, the marker's notebook tells."""
        if self.result:
            found = {CHECK + name: digest for name, digest in self.result.code_digests.items()}
            return found | {answer.cell: answer.digest for answer in self.result.written}
        if self._notebook is None:
            return {}
        tasks = [cell.removeprefix(CHECK) for cell in rows if cell.startswith(CHECK)]
        found = {grade_id(cell): text_digest(cell.source) for cell in self._notebook.cells}
        return found | {CHECK + name: d for name, d in code_digests(self._notebook, tasks).items()}

    def _read_result(self, path: Path) -> None:
        try:
            result = msgspec.json.decode(path.read_bytes(), type=Result)
            fingerprint = msgspec.json.decode(path.read_bytes(), type=OldFingerprint).fingerprint
        except (FileNotFoundError, msgspec.DecodeError):
            return
        self.graded_at, self._graded_files = path.stat().st_mtime, fingerprint.rpartition(":")[2]
        cells = self._notebook.cells if self._notebook else []
        texts = {grade_id(cell): cell.source for cell in cells}
        # Format 1 knew an empty answer by its placeholder, which says nothing of what was marked.
        written = [
            replace(answer, text=texts.get(answer.cell, ""))
            if answer.state == "answered"
            else replace(answer, digest="")
            for answer in result.written
        ]
        tasks = [task.function for task in result.tasks]
        digests = code_digests(self._notebook, tasks) if self._notebook else {}
        self.result = replace(result, written=written, code_digests=digests)

    def _problem(self) -> OldProblem | None:
        path = self._state / "problems" / self._ledger.lab / f"{self.id}.json"
        try:
            problem = msgspec.json.decode(path.read_bytes(), type=OldProblem)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return problem if problem.files in ("", _old_digest(self._found)) else None


def _account(student: str, submitter: Submitter, keys: list[str]) -> tuple[str, str]:
    """Format 1's keys held the name as well as the platform's id."""
    named = [key.partition("/")[2] for key in keys if key.startswith(f"{submitter.platform}/")]
    if not submitter.platform:
        owner = submitter.name or student
        return f"folder/{owner}", owner
    default_id = submitter.aliases[0] if submitter.aliases else next(iter(named), student)
    return f"{submitter.platform}/{submitter.platform_id or submitter.name}", default_id


def _old_digest(found: HandedIn) -> str:
    names = sorted(found.files, key=lambda name: name.split("/"))
    names = list(filter(is_notebook, names)) or [n for n in names if n not in EXCHANGE_FILES]
    digest = hashlib.sha256(ascii((names, found.refusals)).encode())
    for name in names:
        digest.update(found.files[name])
    return digest.hexdigest()


def _register(path: Path) -> OldRegister:
    try:
        return msgspec.json.decode(path.read_bytes(), type=OldRegister)
    except FileNotFoundError:
        return OldRegister()
    except msgspec.DecodeError as error:
        raise CourseError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def _notebook(path: Path) -> Notebook | None:
    try:
        notebook = nbformat.from_dict(json.loads(path.read_bytes()))
        for cell in notebook.cells:
            cell.source = "".join(cell.source)
    except (FileNotFoundError, ValueError, AttributeError):
        return None
    return notebook


def _outline(result: Result) -> Outline:
    tasks = [Part(t.function, t.cell, t.title, t.max_points, False) for t in result.tasks]
    questions = [Part(a.cell, a.cell, a.title, a.max_points, True) for a in result.written]
    return Outline(result.lab, result.title, tasks + questions)
