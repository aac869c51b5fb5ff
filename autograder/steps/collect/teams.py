"""A lab's groups: who is in each, which uploads are its own, and which of them counts."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.base.sheets import heading
from autograder.course.people import Person, Submitter, group_key
from autograder.platforms import platform_named
from autograder.platforms.interface import may_hold_notebook
from autograder.steps.collect.counting import Arrival, counting
from autograder.steps.collect.enrolment import Account, Enrolled
from autograder.steps.collect.matching import RosterIndex
from autograder.steps.collect.worksheets import Rows, may_be_named


@dataclass
class Member:
    row: Person  # of groups.csv or the worksheet
    submitter: Submitter  # what that row says of them
    person: Person | None  # on the roster
    enrolled: Enrolled | None = None  # if they handed something in themselves


@dataclass
class Team:
    name: str
    members: list[Member] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)  # in the group's own name

    @property
    def title(self) -> str:
        return f"Group {self.name}" if self.name.isdecimal() else self.name


class Teams:
    """Those of the worksheet, if the download is by its groups, or else those of groups.csv."""

    def __init__(
        self, accounts: list[Account], listed: list[Person], worksheet: Rows, roster: list[Person]
    ) -> None:
        self.problems: list[str] = []
        self.of_account: dict[str, Team] = {}
        self._name([row for row in worksheet.values() if row.group])
        unlisted = {a.key: a.submitter for a in accounts if _may_be_a_team(a.submitter, worksheet)}
        self.from_platform = any(map(self._named, unlisted.values()))
        if self.from_platform and listed:
            self.problems.append("groups.csv is not used, since the worksheet gives the groups")
        if not self.from_platform:
            self._name([row for row in listed if row.group])
            if not roster:  # or else they would not even be listed as missing
                self.problems += [f"{row} has no group" for row in listed if not row.group]
        if not self._rows:
            return
        self._add_members(roster)
        people = RosterIndex(roster), RosterIndex(self._rows)
        for account in accounts:
            who = account.submitter
            if any(index.with_id(alias) for index in people for alias in who.aliases):
                continue
            team = self._named(who)
            if self.from_platform and team is None and account.key in unlisted:
                team = self.teams.setdefault(group_key(who.name), Team(who.name))
                self.problems.append(f"{who.name} has no members in the worksheet")
            if team:
                team.accounts.append(account)
                self.of_account[account.key] = team

    def _name(self, rows: list[Person]) -> None:
        self._rows = rows
        self.teams = {group_key(row.group): Team(row.group) for row in reversed(rows)}
        self._loosely: defaultdict[str, list[Team]] = defaultdict(list)
        for team in self.teams.values():
            for name in {heading(team.name), heading(team.title)} - {""}:
                self._loosely[name].append(team)

    def _named(self, submitter: Submitter) -> Team | None:
        """Platforms drop spaces and punctuation from a file's name."""
        for name in (submitter.name, platform_named(submitter.platform).group_name(submitter)):
            if team := self.teams.get(group_key(name)):
                return team
            if len(alike := self._loosely.get(heading(name), [])) == 1:
                return alike[0]
        return None

    def _add_members(self, roster: list[Person]) -> None:
        submitters = {str(n): self._submitter(row) for n, row in enumerate(self._rows)}
        matches = RosterIndex(roster).match(submitters)
        for (key, submitter), row in zip(submitters.items(), self._rows, strict=True):
            if doubts := matches.ambiguous.get(key):
                cause = "is listed twice" if len(doubts) == 1 else "has namesakes on the roster"
                self.problems.append(f"{row} {cause}, so is left out of {row.group}")
                continue
            person = matches.people.get(key)
            if roster and person is None:
                self.problems.append(f"{row} of {row.group} is not on the roster")
            if person and not submitter.platform:
                submitter = self._submitter(row, person)
            self.teams[group_key(row.group)].members.append(Member(row, submitter, person))

    def _submitter(self, row: Person, listed: Person | None = None) -> Submitter:
        ids = (listed or row).platform_ids.items()
        own_sheet = self.from_platform and listed is None
        usable = (pair for pair in ids if own_sheet or platform_named(pair[0]).lasting_ids)
        return Submitter(row.name, row.aliases or (row.id,), *next(usable, ("", "")))

    def take(self, enrolled: list[Enrolled]) -> list[Enrolled]:
        """Gives each member their own uploads, and returns those who work alone."""
        members = [member for team in self.teams.values() for member in team.members]
        by_person = {member.person: member for member in members if member.person}
        by_row = {member.row: member for member in members if not member.person}
        unlisted = {one.id: one.identity for one in enrolled if not one.person}
        matches = RosterIndex(list(by_row)).match(unlisted)
        self.problems += [f"{who} cannot be told from a namesake" for who in matches.ambiguous]
        alone = []
        for one in enrolled:
            row = matches.people.get(one.id)
            member = by_person.get(one.person) if one.person else row and by_row[row]
            if member and member.enrolled is None:
                member.enrolled = one
            else:
                alone.append(one)
        if any(not one.person for one in alone):
            self.problems += [
                f"nothing is by {team.title}, or by anyone known to be in it (--roster gives ids)"
                for team in self.teams.values()
                if not team.accounts and not any(member.enrolled for member in team.members)
            ]
        return alone


def _may_be_a_team(submitter: Submitter, worksheet: Rows) -> bool:
    if not platform_named(submitter.platform).sheet_per_lab:
        return False
    row = worksheet.get((submitter.platform, submitter.platform_id))
    return row is None or not heading(row.name) or not may_be_named(submitter, row)


def shared_work(parties: Mapping[str, list[Arrival]]) -> tuple[str, list[str], bool]:
    """Whose upload counts, who handed in other work, and whether that is known to be older.

    Of uploads with the same notebook, the first counts: a partner's copy makes nobody late.
    """
    current = {who: counting(theirs) for who, theirs in parties.items()}
    real = {who: a for who, a in current.items() if any(map(may_hold_notebook, a.upload.files))}
    current = real or current
    turns = _turns(current, parties)
    work = {who: notebooks_in(arrival) for who, arrival in current.items()}
    last = max(sorted(turns), key=turns.__getitem__)
    others = sorted(who for who in current if work[who] != work[last])
    first = min(sorted(current.keys() - others), key=turns.__getitem__)
    return first, others, all(turns[who] < turns[last] for who in others)


def _turns(current: dict[str, Arrival], parties: Mapping[str, list[Arrival]]) -> dict[str, float]:
    """By time, or else the platform's order, or else when each was first given to `grade`."""
    times = {who: arrival.time.timestamp() for who, arrival in current.items() if arrival.time}
    if len(times) == len(current):
        return times
    submitters = {who: arrival.upload.submitter for who, arrival in current.items()}
    if (
        all(s.order for s in submitters.values())
        and len({s.platform for s in submitters.values()}) == 1
    ):
        return {who: submitter.order for who, submitter in submitters.items()}
    return {
        who: now.download.number
        if now.download.by_hand
        else min(a.download.number for a in parties[who] if a.version == now.version)
        for who, now in current.items()
    }


def notebooks_in(arrival: Arrival) -> list[str]:
    return sorted(key for name, key in arrival.upload.files.items() if may_hold_notebook(name))
