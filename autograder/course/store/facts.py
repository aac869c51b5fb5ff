"""The kinds of fact. Their names and fields are stored, so changing one is a new format."""

import hashlib
from datetime import datetime
from functools import cached_property
from typing import Literal

from msgspec import Struct, structs

from autograder.course.outline import Outline
from autograder.course.people import Person, Submitter
from autograder.course.results import Result

AdjustmentKind = Literal["add", "set", "excuse", "clear"]
Role = Literal["student", "marker", "instructor"]


class Fact(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The ledger fills in these three. A later fact has a larger number."""

    number: int = 0
    at: datetime | None = None
    by: str = ""

    @property
    def subject(self) -> str:
        """What to look it up by."""
        return ""


class Upload(Struct, frozen=True, omit_defaults=True, dict=True):
    """One submitter's files. The account stays the same when a platform renames its owner."""

    account: str
    default_id: str  # if no roster has them
    submitter: Submitter
    files: dict[str, str]  # each name, and the digest under which its content is kept
    refusals: list[str] = []
    time: datetime | None = None

    @cached_property
    def work(self) -> str:
        """The same whenever this account's files are."""
        text = ascii((self.account, sorted(self.files.items()), self.refusals))
        return hashlib.sha256(text.encode()).hexdigest()[:24]


class Download(Fact, frozen=True):
    """What was taken in at one time: a zip, a folder, files given by hand, or a site upload."""

    name: str
    uploads: list[Upload]
    by_hand: bool = False
    doubtful: bool = False  # none of it is a notebook of this lab
    strays: dict[str, str] = {}
    on_site: bool = False  # one student's own upload

    @property
    def subject(self) -> str:
        return self.uploads[0].account if self.on_site else ""


class Withdrawal(Fact, frozen=True):
    downloads: list[int]
    accounts: list[str] | None = None  # None for everyone's


class Roster(Fact, frozen=True):
    """A class list given for this lab, in place of roster.csv."""

    people: list[Person]


class Worksheet(Fact, frozen=True):
    """The platform's sheet for this one assignment, which has groups and due dates."""

    people: list[Person]


class Groups(Fact, frozen=True):
    """What groups.csv said of this lab when it was graded."""

    people: list[Person]
    names_lab: bool = False


class Enrolment(Fact, frozen=True):
    account: str
    student: str
    listed: bool = False  # whether the id came from a roster


class HandInTime(Fact, frozen=True):
    """From a worksheet or a timestamp.txt. It replaces the upload's own."""

    work: str
    time: datetime | None


class Handout(Fact, frozen=True):
    """A released notebook, which students may be working in long after the lab has changed."""

    language: str
    digest: str


class Syllabus(Fact, frozen=True):
    """What the lab asked for when it was graded. Totals follow this, and not the lab's files."""

    outline: Outline
    lab_version: str


class Grading(Fact, frozen=True):
    """A result, or the reason for none."""

    work: str
    lab_version: str
    basis: str  # all else that the result depends on
    result: Result | None = None
    cause: str = ""
    of_grader: bool = False

    @property
    def subject(self) -> str:
        return self.work


class Feedback(Fact, frozen=True):
    """What checks on other inputs made of an upload to the site. No mark comes from it."""

    download: int
    result: Result | None = None
    cause: str = ""
    of_grader: bool = False

    @property
    def subject(self) -> str:
        return str(self.download)


class Granted(Fact, frozen=True):
    """An extension, in place of their earlier one. With neither field, it takes that back."""

    person: str  # as the roster has them
    deadline: datetime | None = None
    days: float | None = None


class Publication(Fact, frozen=True):
    """Whether students see their marks on the site."""

    published: bool


class Appeal(Fact, frozen=True):
    person: Person
    item: str
    score: float | None  # what it then had
    reason: str

    @property
    def subject(self) -> str:
        return self.person.id


class Reply(Fact, frozen=True):
    appeal: int
    text: str

    @property
    def subject(self) -> str:
        return str(self.appeal)


class Adjustment(Fact, frozen=True):
    """Of one person's whole lab, handed in or not. It replaces their earlier ones."""

    person: Person  # all that was then known of them
    accounts: list[str]  # theirs in this lab, if any
    kind: AdjustmentKind
    points: float
    reason: str

    def applied(self, total: float | None) -> float | None:
        if self.kind == "add":
            return None if total is None else max(total + self.points, 0)
        return {"set": self.points, "excuse": None, "clear": total}[self.kind]


class ItemWorths(Fact, frozen=True):
    """Set at the desk, for one question's rubric items."""

    item: str
    in_source: dict[str, float]  # what the notebook then said
    worths: dict[str, float]

    @property
    def subject(self) -> str:
        return self.item


class Invitation(Fact, frozen=True):
    """A personal link to the site."""

    digest: str  # of its token, which is not stored
    person: str
    role: Role
    local: bool = False  # only for `bayeslab mark`

    @property
    def subject(self) -> str:
        return self.digest


class Revocation(Fact, frozen=True):
    """Ends all of a person's earlier links."""

    person: str

    @property
    def subject(self) -> str:
        return self.person


class GivenMark(Fact, frozen=True):
    """All that a person has said of one answer, as it now stands. It applies to no other."""

    account: str
    item: str
    answer: str  # its digest; if that is unknown, the mark belongs to `work`
    work: str
    score: float | None
    extra_credit: float = 0
    comment: str = ""
    credits: dict[str, float] = {}  # the share of each rubric item, if the score is made of those
    save: str = ""  # the desk's name for one saving, which may have marked identical answers too

    @property
    def subject(self) -> str:
        return self.account

    def rescored(self, score: float | None) -> "GivenMark":
        """Another score is no longer made of the same rubric items."""
        credits = self.credits if score == self.score else {}
        return structs.replace(self, score=score, credits=credits, save="")

    def is_for(self, answer: str, work: str) -> bool:
        return self.answer == answer if self.answer else self.work == work
