"""One lab's students, as its facts now have them."""

from collections import defaultdict
from dataclasses import replace
from functools import cached_property
from itertools import chain, count

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.people import Person, group_key
from autograder.course.store.facts import Download, Enrolment, Groups, Roster
from autograder.course.store.ledger import Ledger
from autograder.platforms import platform_named
from autograder.platforms.roster import read_roster
from autograder.steps.collect.counting import Arrival, arrivals, counting, latest
from autograder.steps.collect.enrolment import MAX_ID_BYTES, Account, Enrolled, enrol, student_id
from autograder.steps.collect.matching import Matches, RosterIndex, unclaimed
from autograder.steps.collect.student import Student
from autograder.steps.collect.teams import Member, Team, Teams, shared_work
from autograder.steps.collect.worksheets import merged_rows

__all__ = ["Register", "Student", "roster_for"]


class Register:
    """Making one adds a fact for each account whose student is new or has changed."""

    def __init__(self, course: Course, ledger: Ledger) -> None:
        self._course, self.roster = course, roster_for(course, ledger)
        self.arrivals = arrivals(ledger)
        self.enrolments = ledger.all(Enrolment)
        self.groups = ledger.latest(Groups) or Groups([])
        self.worksheet = merged_rows(ledger, self.roster)
        self._live: defaultdict[str, list[Arrival]] = defaultdict(list)
        for arrival in self.arrivals:
            if not arrival.withdrawn:
                self._live[arrival.upload.account].append(arrival)
        self._unmasked = _unmask(self._live)
        accounts = [_account(key, theirs) for key, theirs in self._live.items()]
        self.teams = Teams(accounts, self.groups.people, self.worksheet, self.roster)
        accounts = [account for account in accounts if account.key not in self.teams.of_account]
        self.individuals = [account.submitter for account in accounts]
        earlier = {enrolment.account: enrolment for enrolment in self.enrolments}
        enrolled = enrol(accounts, earlier, self.roster, ledger.latest(Roster) is not None)
        enrolled.sort(key=lambda one: one.id)

        def note(account: Account, student: str, listed: bool) -> None:
            if account.key not in earlier or earlier[account.key].student != student:
                self.enrolments.append(ledger.add(Enrolment(account.key, student, listed)))

        for one in enrolled:
            for account in one.accounts:
                note(account, one.id, one.listed)
        self.matches = Matches()
        self._former_ids = {
            one.id: [name for account in one.accounts for name in account.default_ids]
            for one in enrolled
        }
        students = [self._alone(one) for one in self.teams.take(enrolled)]
        self._taken = {student.id.casefold() for student in students}
        for _, team in sorted(self.teams.teams.items()):
            if team.accounts or any(member.enrolled for member in team.members):
                students.append(self._together(team))
                for account in team.accounts:
                    note(account, students[-1].id, False)
        self.students = {s.id: s for s in sorted(students, key=lambda student: student.id)}
        self.matches.missing = unclaimed(self.roster, self.matches)

    def _arrivals_of(self, accounts: list[Account]) -> list[Arrival]:
        theirs = (arrival for account in accounts for arrival in self._live[account.key])
        return sorted(theirs, key=lambda arrival: arrival.download.number)

    def _keys(self, accounts: list[Account]) -> list[str]:
        return [key for a in accounts for key in (a.key, *self._unmasked.get(a.key, []))]

    def _alone(self, one: Enrolled) -> Student:
        self._note_match(one.id, one.person, one.doubts)
        theirs = self._arrivals_of(one.accounts)
        keys = self._keys(one.accounts)
        return Student(one.id, one.person, keys, counting(theirs), _source(theirs))

    def _together(self, team: Team) -> Student:
        name = self._free_id(team.title)
        own = {name: team.accounts} if team.accounts else {}
        own |= {m.enrolled.id: m.enrolled.accounts for m in team.members if m.enrolled}
        parties = {who: self._arrivals_of(accounts) for who, accounts in own.items()}
        whose, others, decided = shared_work(parties)
        counts, source = counting(parties[whose]), _source(parties[whose])
        if name in parties and not source.upload.submitter.platform:
            source = _source(parties[name])
        undecided = (
            f"{' and '.join([whose, *others])} handed in different work, and nothing shows which "
            "came last. Give the one that counts to `bayeslab grade` with --student"
        )
        group = Student(
            name,
            None,
            [key for accounts in own.values() for key in self._keys(accounts)],
            counts,
            source,
            known_as=replace(source.upload.submitter, name=team.title, aliases=(), platform_id=""),
            passed_over=tuple(others),
            undecided="" if decided else undecided,
        )
        return replace(group, members=tuple(self._member(m, group) for m in team.members))

    def _member(self, member: Member, group: Student) -> Student:
        one, person = member.enrolled, member.person
        name = self._free_id(one.id if one and person else (person or member.row).id)
        source, who = group.source, member.submitter
        if one:
            source = _source(self._arrivals_of(one.accounts))
            self._former_ids[name] = [one.id, *self._former_ids[one.id]]
            if not who.platform and (own := source.upload.submitter).platform:
                who = replace(own, name=who.name or own.name, aliases=(*who.aliases, *own.aliases))
        self._note_match(name, person, [])
        who = replace(who, flagged_late=group.submitter.flagged_late)
        keys = self._keys(one.accounts) if one else []
        return Student(name, person, keys, group.counting, source, group=group.id, known_as=who)

    def _free_id(self, name: str) -> str:
        wanted = student_id(name).encode()[:MAX_ID_BYTES].decode(errors="ignore")
        names = chain([wanted], (f"{wanted}-{number}" for number in count(2)))
        free = next(name for name in names if name.casefold() not in self._taken)
        self._taken.add(free.casefold())
        return free

    def _note_match(self, name: str, person: Person | None, doubts: list[Person]) -> None:
        if person:
            self.matches.people[name] = person
        elif doubts:
            self.matches.ambiguous[name] = doubts
        elif self.roster:
            self.matches.unmatched.append(name)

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
        whole = (d for d in reversed(self.downloads) if not d.by_hand and not d.on_site)
        return next((download.strays for download in whole), {})

    def live_arrivals(self, student: Student) -> list[Arrival]:
        return [arrival for key in student.accounts for arrival in self._live.get(key, [])]

    def worksheet_rows(self, student: Student) -> list[Person]:
        return [self.worksheet[pair] for pair in student.platform_ids if pair in self.worksheet]

    def find(self, who: str) -> str | None:
        """The student with this id, email address or name, or else their group."""
        if who in self.students:
            return who
        if found := self.find_member(who):
            return self.members[found].group or found
        return self._group_ids.get(group_key(who))

    @cached_property
    def _group_ids(self) -> dict[str, str]:
        return {group_key(s.id): s.id for s in self.students.values() if s.members}

    def find_member(self, who: str) -> str | None:
        if who in self.members:
            return who
        listed = self._listed.with_id(who)
        if listed:
            return next((s for s, person in self.matches.people.items() if person == listed), None)
        found = [person.id for person in self._known.candidates(who)]
        # A platform's sheet, given as this lab's roster, may lack the ids of the course's.
        if not found and (person := self._course_roster.with_id(who)):
            clues = (
                self._known.candidates(clue) for clue in (*person.aliases, person.name) if clue
            )
            found = [known.id for known in next(filter(None, clues), [])]
        if len(found) > 1:
            raise CourseError(f"{who!r} could be any of {', '.join(found)}. Use one of those ids.")
        return found[0] if found else None

    @cached_property
    def _course_roster(self) -> RosterIndex:
        path = self._course.roster
        return RosterIndex(read_roster(path) if path.exists() else [])

    @cached_property
    def _listed(self) -> RosterIndex:
        return RosterIndex(self.roster)

    @cached_property
    def _known(self) -> RosterIndex:
        people = []
        for student in self.members.values():
            who = student.identity
            aliases = (*who.aliases, *self._former_ids.get(student.id, []), who.platform_id)
            people.append(Person(student.id, who.name, "", tuple(filter(None, aliases)), {}))
        return RosterIndex(people)


def roster_for(course: Course, ledger: Ledger) -> list[Person]:
    if given := ledger.latest(Roster):
        return given.people
    return read_roster(course.roster) if course.roster.exists() else []


def _source(theirs: list[Arrival]) -> Arrival:
    from_platform = [a for a in theirs if a.upload.submitter.platform]
    downloaded = [a for a in from_platform if not a.download.by_hand]
    return counting(downloaded or from_platform or theirs)


def _unmask(live: dict[str, list[Arrival]]) -> dict[str, list[str]]:
    """Takes out each anonymous account whose file has since come under a name, and says whose.

    The marks that were given blind then count for that student.
    """
    named, hidden, unmasked = {}, {}, defaultdict(list)
    for key, theirs in live.items():
        for who in (arrival.upload.submitter for arrival in theirs):
            if platform_named(who.platform).is_anonymous(who):
                hidden[who.platform, who.order] = key
            elif who.order:
                named[who.platform, who.order] = key
    for file, key in hidden.items():
        if file in named and key in live:
            del live[key]
            unmasked[named[file]].append(key)
    return unmasked


def _account(key: str, theirs: list[Arrival]) -> Account:
    uploads = [latest(theirs).upload, *(arrival.upload for arrival in reversed(theirs))]
    names = list(dict.fromkeys(upload.submitter.name for upload in uploads))
    return Account(
        key,
        list(dict.fromkeys(upload.default_id for upload in uploads)),
        replace(uploads[0].submitter, former_names=tuple(names[1:])),
        frozenset(arrival.download.number for arrival in theirs),
    )
