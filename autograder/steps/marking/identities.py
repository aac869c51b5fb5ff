"""Who is one person across labs, whatever id or account each lab gave them.

Each roster, and each lab's submitters, is a list of different people. Entries of different lists
are joined by the surest clue that they share, and a clue that fits two people joins nobody.
"""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from autograder.base.text import caseless
from autograder.course.people import Person
from autograder.course.store.facts import Adjustment
from autograder.platforms import platform_named
from autograder.steps.collect.register import Register, Student

Clue = tuple[str, ...]  # its kind, then its value
SURE = ("row", "account", "platform", "id", "number")  # the surest first
BY_NAME = ("spelling", "name")


@dataclass(eq=False)
class Individual:
    """One person, with all that the labs know of them."""

    clues: set[Clue]
    lists: set[str] = field(default_factory=set)
    rows: list[Person] = field(default_factory=list)  # of rosters
    work: dict[str, Student] = field(default_factory=dict)  # by lab
    adjustments: dict[str, Adjustment] = field(default_factory=dict)  # by lab, the latest

    @property
    def person(self) -> Person:
        """Under the first roster's id, or else the first lab's."""
        known = [*self.rows, *map(_as_person, self.work.values())]
        known += [adjustment.person for adjustment in self.adjustments.values()]
        name = next((one.name for one in known if " " in one.name), known[0].name)
        email = next((one.email for one in known if one.email), "")
        aliases = tuple(dict.fromkeys(alias for one in known for alias in one.aliases))
        ids = {clue[1]: clue[2] for clue in sorted(self.clues) if clue[0] == "platform"}
        return Person(known[0].id, self.rows[0].name if self.rows else name, email, aliases, ids)

    def may_be(self, other: "Individual") -> bool:
        """Nothing shows them to be two people."""
        return not self.lists & other.lists and not _other_accounts(self.clues, other.clues)


class Identities:
    def __init__(self, registers: dict[str, Register], course_roster: list[Person]) -> None:
        rosters = [course_roster]
        for register in registers.values():
            rosters += [] if register.roster in rosters else [register.roster]
        self._shared_names: set[Clue] = set()
        self.people: list[Individual] = []
        for number, roster in enumerate(rosters):
            rows = (Individual(set(_row_clues(row)), rows=[row]) for row in roster)
            self._add_list(f"roster {number}", list(rows))
        for lab, register in registers.items():
            students = register.members.values()
            self._add_list(lab, [Individual(set(_clues(lab, s)), work={lab: s}) for s in students])
        for kind in (*SURE, *BY_NAME):
            self._join(kind)
        self._holders: defaultdict[Clue, list[Individual]] = defaultdict(list)
        for one in self.people:
            self._index(one)

    def attach(self, lab: str, adjustment: Adjustment) -> None:
        """An adjustment finds its person, and never shows two to be one."""
        if (one := self.subject_of(lab, adjustment)) is None:
            self.people.append(one := Individual(_adjustment_clues(lab, adjustment)))
            self._index(one)
        if lab not in one.adjustments or one.adjustments[lab].number < adjustment.number:
            one.adjustments[lab] = adjustment

    def subject_of(self, lab: str, adjustment: Adjustment) -> Individual | None:
        clues = _adjustment_clues(lab, adjustment)
        # Once their own upload is withdrawn, a name could pass to a namesake.
        for kind in SURE if adjustment.accounts else (*SURE, *BY_NAME):
            found = {one for clue in clues if clue[0] == kind for one in self._holders[clue]}
            if kind != "account":
                found = {one for one in found if not _other_accounts(one.clues, clues)}
            if len(found) == 1:
                return found.pop()
        return None

    def _index(self, one: Individual) -> None:
        for clue in one.clues:
            self._holders[clue].append(one)

    def _add_list(self, name: str, entries: list[Individual]) -> None:
        counts = Counter(clue for entry in entries for clue in entry.clues)
        shared = {clue for clue, count in counts.items() if count > 1}
        self._shared_names |= {clue for clue in shared if clue[0] in BY_NAME}
        for entry in entries:
            entry.lists.add(name)
            entry.clues -= shared
        self.people += entries

    def _join(self, kind: str) -> None:
        holders = defaultdict(list)
        for one in self.people:
            for clue in sorted(clue for clue in one.clues if clue[0] == kind):
                holders[clue].append(one)
        became: dict[Individual, Individual] = {}
        for clue, entries in holders.items():
            first, *others = found = list(dict.fromkeys(_now(one, became) for one in entries))
            if not others or clue in self._shared_names or not _can_be_one(found, kind):
                continue
            for other in others:
                first.clues |= other.clues
                first.lists |= other.lists
                first.rows += other.rows
                first.work |= other.work
                became[other] = first
        self.people = [one for one in self.people if one not in became]


def _now(one: Individual, became: dict[Individual, Individual]) -> Individual:
    while one in became:
        one = became[one]
    return one


def _can_be_one(entries: list[Individual], kind: str) -> bool:
    lists = [name for entry in entries for name in entry.lists]
    if len(lists) > len(set(lists)):
        return False
    if kind not in ("number", *BY_NAME):
        return True
    return not any(_other_accounts(a.clues, b.clues) for a in entries for b in entries)


def _other_accounts(ours: set[Clue], theirs: set[Clue]) -> bool:
    """Both have an account on some platform whose ids last, and not the same one."""
    one, other = ({clue for clue in clues if clue[0] == "platform"} for clues in (ours, theirs))
    return not one & other and bool({clue[1] for clue in one} & {clue[1] for clue in other})


def _as_person(student: Student) -> Person:
    who = student.submitter
    lasting = who.platform_id and platform_named(who.platform).lasting_ids
    aliases = (student.id, *who.aliases) if lasting else who.aliases
    ids = {who.platform: who.platform_id} if lasting else {}
    return Person(student.id, who.name, "", aliases, ids)


def _clues(lab: str, student: Student) -> Iterator[Clue]:
    yield from _account_clues(lab, student.accounts)
    if student.person:
        yield from _row_clues(student.person)
    yield from _person_clues(_as_person(student), student.submitter.platform)


def _adjustment_clues(lab: str, adjustment: Adjustment) -> set[Clue]:
    return {*_row_clues(adjustment.person), *_account_clues(lab, adjustment.accounts)}


def _account_clues(lab: str, accounts: Iterable[str]) -> Iterator[Clue]:
    return (("account", lab, account) for account in accounts)


def _row_clues(row: Person) -> Iterator[Clue]:
    yield "row", row.id, row.name, row.email
    yield from _person_clues(row, "")


def _person_clues(person: Person, platform: str) -> Iterator[Clue]:
    for name, number in person.platform_ids.items():
        if platform_named(name).lasting_ids:
            yield "platform", name, number
    for alias in person.aliases:
        yield "id", caseless(alias)
        if alias.isdigit():  # a spreadsheet drops leading zeros
            yield "number", alias.lstrip("0")
    yield from _name_clues(person.name, platform)


@functools.lru_cache(maxsize=2**14)  # each lab has much the same names
def _name_clues(name: str, platform: str) -> tuple[Clue, ...]:
    """One platform always spells a name alike. Another may put the family name first."""
    words = re.findall(r"[^\W_]+", caseless(name))[:12]
    turns = [("name", "".join(words[start:] + words[:start])) for start in range(len(words))]
    return (("spelling", platform, " ".join(words)), *turns) if words else ()
