"""Remembers who each of a lab's submitters is, so that a later download finds them again."""

import re
import unicodedata
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.course.folder import Course
from autograder.platforms.matching import Submitter, match
from autograder.platforms.naming import Upload
from autograder.platforms.roster import Person, read_roster

UNSAFE_IN_ID = re.compile(r"""[\x00-\x1f\x7f/\\<>:"'&|?*\[\]\ud800-\udfff]|^\.""")


@dataclass
class Register:
    submitters: dict[str, Submitter] = field(default_factory=dict)  # by student
    students: dict[str, str] = field(default_factory=dict)  # by upload key
    roster: list[Person] = field(default_factory=list)  # the last one given for this lab
    strays: dict[str, str] = field(default_factory=dict)  # files that are nobody's, and why

    def submitter(self, student: str) -> Submitter:
        """nbgrader's exchange gives only an id."""
        known = self.submitters.get(student) or Submitter(student)
        return replace(known, aliases=(student, *known.aliases))

    def enrol(self, uploads: list[Upload], existing: list[str], roster: list[Person]) -> None:
        """Gives each upload a student id, which it shares only with that same person's work."""
        existing = sorted({*existing, *self.submitters})
        earlier = match(roster, {student: self.submitter(student) for student in existing})
        holders = {person: student for student, person in earlier.people.items()}
        people = match(roster, {upload.key: upload.submitter for upload in uploads}).people
        taken = {student.casefold() for student in existing}
        claimed = {self.students[u.key] for u in uploads if u.key in self.students}
        # A name that needs no change has the first right to itself.
        for upload in sorted(uploads, key=lambda u: student_id(u.default_id) != u.default_id):
            if upload.key in self.students:
                continue
            person = people.get(upload.key)
            holder = holders.get(person) if person else None
            if not upload.submitter.platform and upload.default_id in existing:
                holder = upload.default_id
            if holder and holder not in claimed and self._may_be(holder, upload.submitter):
                student = holder
            else:
                wanted = person.id if person and not holder else upload.default_id
                student = _unused(student_id(wanted), taken)
            self.students[upload.key] = student
            claimed.add(student)
            taken.add(student.casefold())

    def _may_be(self, student: str, new: Submitter) -> bool:
        """Two accounts on one platform are two people, whatever their names."""
        old = self.submitter(student)
        return old.platform != new.platform or old.platform_id == new.platform_id


def student_id(name: str) -> str:
    """A name that is safe as a folder, in nbgrader's patterns and in the formgrader's pages."""
    return UNSAFE_IN_ID.sub("_", unicodedata.normalize("NFC", name).strip())


def _unused(wanted: str, taken: set[str]) -> str:
    student, number = wanted, 1
    while student.casefold() in taken:
        number += 1
        student = f"{wanted}-{number}"
    return student


def _path(course: Course, lab: str) -> Path:
    return course.state / "register" / f"{lab}.json"


def load_register(course: Course, lab: str) -> Register:
    try:
        return msgspec.json.decode(_path(course, lab).read_bytes(), type=Register)
    except FileNotFoundError:
        return Register()
    except msgspec.DecodeError as error:
        raise CourseError(f"{_path(course, lab)} is damaged: {error}") from error


def save_register(course: Course, lab: str, register: Register) -> None:
    write_whole(_path(course, lab), msgspec.json.encode(register))


def roster_for(course: Course, register: Register) -> list[Person]:
    standing = course.root / "roster.csv"
    return register.roster or (read_roster(standing) if standing.exists() else [])
