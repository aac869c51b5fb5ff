"""Who is who: which accounts are one student, and under what id."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from autograder.course.people import Person, Submitter
from autograder.course.store.facts import Enrolment
from autograder.steps.collect.matching import Matches, RosterIndex

MAX_ID_BYTES = 120  # inside nbgrader's column and any file system's limit, with room for a suffix
UNSAFE_IN_ID = re.compile(r"""[\x00-\x1f\x7f/\\<>:"'&|?*\[\]\ud800-\udfff]|^\.""")


@dataclass(frozen=True)
class Account:
    key: str
    default_ids: list[str]  # under each name that it has had, the present one first
    submitter: Submitter
    downloads: frozenset[int]

    def is_apart_from(self, other: "Account") -> bool:
        """Two accounts on one platform, or in one download, are two people whatever their names."""
        ours, theirs = self.submitter, other.submitter
        if ours.platform and ours.platform == theirs.platform:
            return not ours.platform_id or ours.platform_id != theirs.platform_id
        return not ours.platform and not theirs.platform and bool(self.downloads & other.downloads)


@dataclass
class Enrolled:
    id: str
    listed: bool
    person: Person | None
    accounts: list[Account] = field(default_factory=list)
    doubts: list[Person] = field(default_factory=list)  # whom the roster leaves them to be

    @property
    def identity(self) -> Submitter:
        submitter = self.accounts[0].submitter
        return replace(submitter, aliases=(self.id, *submitter.aliases))


def student_id(name: str) -> str:
    """A name that is safe as a folder, in nbgrader's patterns and in the formgrader's pages."""
    return UNSAFE_IN_ID.sub("_", unicodedata.normalize("NFC", name).strip())


def enrol(
    accounts: list[Account], earlier: Mapping[str, Enrolment], roster: list[Person], is_given: bool
) -> list[Enrolled]:
    """A student keeps their id, unless the roster now shows it to be wrong.

    `is_given` says that the roster came with a download. If it is the platform's own sheet and has
    none of the ids in use, it is another list of the same people, and no correction.
    """
    index = RosterIndex(roster)
    matches = _matches(accounts, index)
    claims = defaultdict(list)
    for account in accounts:
        if person := matches.people.get(account.key):
            claims[person].append(account)
    other_ids = is_given and not any(index.with_id(e.student) for e in earlier.values() if e.listed)
    kept = {
        account.key: enrolment
        for account in accounts
        if (enrolment := earlier.get(account.key))
        and _still_right(account, enrolment, index, matches, claims, other_ids)
    }

    def turn(account: Account) -> tuple[bool, int]:
        """Old ids come first. Then a name that needs no change has the first right to itself."""
        if account.key in kept:
            return False, kept[account.key].number
        return True, student_id(account.default_ids[0]) != account.default_ids[0]

    students: dict[str, Enrolled] = {}  # by id, in lower case
    known_as: dict[object, Enrolled] = {}
    for account in sorted(accounts, key=turn):
        enrolment, person = kept.get(account.key), matches.people.get(account.key)
        doubts = matches.ambiguous.get(account.key, [])
        if enrolment and not person and not doubts:
            person = index.with_id(enrolment.student)
        clues = list(_clues(account, enrolment, person))
        same = (known_as[clue] for clue in clues if clue in known_as)
        student = next((s for s in same if _may_join(account, person, s)), None)
        if student is None:
            if person in known_as:
                person, doubts = None, [person] if person else []
            student = _new(account, enrolment, person, students)
            student.doubts = doubts
        student.accounts.append(account)
        if person and known_as.setdefault(person, student) is student:
            student.person = person
        for clue in [student.id.casefold(), *clues]:
            known_as.setdefault(clue, student)
    return list(students.values())


def _matches(accounts: list[Account], index: RosterIndex) -> Matches:
    """Accounts compete for a person only with those that cannot be the same student."""
    rivals: defaultdict[object, dict[str, Submitter]] = defaultdict(dict)
    for account in accounts:
        rivals[account.submitter.platform or min(account.downloads)][account.key] = (
            account.submitter
        )
    together = Matches()
    for submitters in rivals.values():
        matches = index.match(submitters)
        together.people |= matches.people
        together.ambiguous |= matches.ambiguous
    return together


def _still_right(
    account: Account,
    enrolment: Enrolment,
    index: RosterIndex,
    matches: Matches,
    claims: Mapping[Person, list[Account]],
    other_ids: bool,
) -> bool:
    person, owner = matches.people.get(account.key), index.with_id(enrolment.student)
    if person:
        corrected = enrolment.listed and owner is None and not (other_ids and person.platform_ids)
        return owner in (None, person) and not corrected
    if owner is None or not enrolment.listed:
        return True
    platform, platform_id = account.submitter.platform, account.submitter.platform_id
    other_account = owner.platform_ids.get(platform, platform_id) != platform_id
    taken = any(account.is_apart_from(rival) for rival in claims.get(owner, []))
    namesakes = len(matches.ambiguous.get(account.key, [])) > 1
    return not (taken or namesakes or other_account)


def _clues(
    account: Account, enrolment: Enrolment | None, person: Person | None
) -> Iterator[object]:
    """What may show that an account belongs with another."""
    if person:
        yield person
    if enrolment:
        yield enrolment.student.casefold()
    if account.submitter.platform_id:
        yield account.submitter.platform, account.submitter.platform_id
    yield from (name.casefold() for name in account.default_ids)


def _may_join(account: Account, person: Person | None, student: Enrolled) -> bool:
    other_person = person and student.person and person != student.person
    return not other_person and not any(map(account.is_apart_from, student.accounts))


def _new(
    account: Account,
    enrolment: Enrolment | None,
    person: Person | None,
    students: dict[str, Enrolled],
) -> Enrolled:
    if enrolment:
        wanted, listed = enrolment.student, enrolment.listed
    else:
        wanted, listed = student_id(person.id if person else account.default_ids[0]), bool(person)
    name, number = wanted, 1
    while name.casefold() in students:
        number += 1
        name = f"{wanted}-{number}"
    students[name.casefold()] = Enrolled(name, listed and name == wanted, None)
    return students[name.casefold()]
