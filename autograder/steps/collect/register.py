"""One lab's students, as its facts now have them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.people import Person, Submitter
from autograder.course.store.facts import Download, Enrolment, Roster
from autograder.course.store.ledger import Ledger
from autograder.platforms.roster import read_roster
from autograder.steps.collect.counting import Arrival, arrivals, counting, latest
from autograder.steps.collect.enrolment import Account, Enrolled, enrol
from autograder.steps.collect.matching import Matches, RosterIndex, unclaimed


@dataclass(frozen=True)
class Student:
    id: str
    person: Person | None
    accounts: list[str]
    counting: Arrival
    source: Arrival  # their latest on the platform, even if a file that came by email counts
    members: tuple["Student", ...] = ()  # if this is a group
    group: str = ""  # if this is a member of one

    @property
    def submitter(self) -> Submitter:
        return self.source.upload.submitter

    @property
    def name(self) -> str:
        return self.person.name if self.person and self.person.name else self.submitter.name

    @property
    def identity(self) -> Submitter:
        """All that the downloads and the roster say of them."""
        more = self.person.aliases if self.person else ()
        aliases = (self.id, *self.submitter.aliases, *more)
        return replace(self.submitter, name=self.name, aliases=aliases)


class Register:
    """Making one adds a fact for each account whose student is new or has changed."""

    def __init__(self, course: Course, ledger: Ledger) -> None:
        self.roster = roster_for(course, ledger)
        self.arrivals = arrivals(ledger)
        self.enrolments = ledger.all(Enrolment)
        live: defaultdict[str, list[Arrival]] = defaultdict(list)
        for arrival in self.arrivals:
            if not arrival.withdrawn:
                live[arrival.upload.account].append(arrival)
        earlier = {enrolment.account: enrolment for enrolment in self.enrolments}
        accounts = [_account(key, live[key]) for key in live]
        enrolled = enrol(accounts, earlier, self.roster, ledger.latest(Roster) is not None)
        self.students: dict[str, Student] = {}
        self.matches = Matches()
        self._former_ids: dict[str, list[str]] = {}
        for one in sorted(enrolled, key=lambda one: one.id):
            for account in one.accounts:
                if account.key not in earlier or earlier[account.key].student != one.id:
                    self.enrolments.append(ledger.add(Enrolment(account.key, one.id, one.listed)))
            self._add(one, [arrival for account in one.accounts for arrival in live[account.key]])
        self.matches.missing = unclaimed(self.roster, self.matches)

    def _add(self, one: Enrolled, theirs: list[Arrival]) -> None:
        theirs.sort(key=lambda arrival: arrival.download.number)
        from_platform = [a for a in theirs if a.upload.submitter.platform]
        downloaded = [a for a in from_platform if not a.download.by_hand]
        source = counting(downloaded or from_platform or theirs)
        keys = [account.key for account in one.accounts]
        self.students[one.id] = Student(one.id, one.person, keys, counting(theirs), source)
        self._former_ids[one.id] = [name for a in one.accounts for name in a.default_ids]
        if one.person:
            self.matches.people[one.id] = one.person
        elif one.doubts:
            self.matches.ambiguous[one.id] = one.doubts
        elif self.roster:
            self.matches.unmatched.append(one.id)

    @cached_property
    def by_account(self) -> dict[str, Student]:
        return {key: student for student in self.students.values() for key in student.accounts}

    @cached_property
    def members(self) -> dict[str, Student]:
        """Each person, whether they worked alone or in a group."""
        return {one.id: one for s in self.students.values() for one in s.members or [s]}

    @cached_property
    def downloads(self) -> list[Download]:
        """Those of which anything is still in use."""
        live = (arrival.download for arrival in self.arrivals if not arrival.withdrawn)
        return list({download.number: download for download in live}.values())

    @property
    def strays(self) -> dict[str, str]:
        """The files of the last download that are nobody's, and why."""
        return next((d.strays for d in reversed(self.downloads) if not d.by_hand), {})

    def find(self, who: str) -> str | None:
        """The student with this id, email address or name, or else their group."""
        if who in self.students:
            return who
        found = self.find_member(who)
        return found and (self.members[found].group or found)

    def find_member(self, who: str) -> str | None:
        if who in self.members:
            return who
        listed = self._listed.with_id(who)
        if listed:
            return next((s for s, person in self.matches.people.items() if person == listed), None)
        found = [person.id for person in self._known.candidates(who)]
        if len(found) > 1:
            raise CourseError(f"{who!r} could be any of {', '.join(found)}. Use one of those ids.")
        return found[0] if found else None

    @cached_property
    def _listed(self) -> RosterIndex:
        return RosterIndex(self.roster)

    @cached_property
    def _known(self) -> RosterIndex:
        people = []
        for student in self.students.values():
            who = student.identity
            aliases = (*who.aliases, *self._former_ids[student.id], who.platform_id)
            people.append(Person(student.id, who.name, "", tuple(filter(None, aliases)), {}))
        return RosterIndex(people)


def roster_for(course: Course, ledger: Ledger) -> list[Person]:
    if given := ledger.latest(Roster):
        return given.people
    return read_roster(course.roster) if course.roster.exists() else []


def _account(key: str, theirs: list[Arrival]) -> Account:
    uploads = [latest(theirs).upload, *(arrival.upload for arrival in reversed(theirs))]
    names = list(dict.fromkeys(upload.submitter.name for upload in uploads))
    return Account(
        key,
        list(dict.fromkeys(upload.default_id for upload in uploads)),
        replace(uploads[0].submitter, former_names=tuple(names[1:])),
        frozenset(arrival.download.number for arrival in theirs),
    )
