"""Pairs submitters with the people on a class list, and leaves a doubtful pair unmade."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from autograder.base.text import caseless
from autograder.course.people import Person, Submitter
from autograder.platforms import platform_named

Key = tuple[str, str]  # a kind of id or name, and its value


@dataclass
class Matches:
    people: dict[str, Person] = field(default_factory=dict)
    missing: list[Person] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: dict[str, list[Person]] = field(default_factory=dict)


class RosterIndex:
    def __init__(self, roster: list[Person]) -> None:
        self._roster, self._positions = roster, _positions(tuple(roster))
        platforms = {name for person in roster for name in person.platform_ids}
        self._lasting = {name for name in platforms if platform_named(name).lasting_ids}

    def with_id(self, name: str) -> Person | None:
        found = self._first(_id_tiers((name,)))
        return self._roster[found[0]] if len(found) == 1 else None

    def candidates(self, name: str) -> list[Person]:
        """Those whom an id, an email address or a full name may mean."""
        return [self._roster[i] for i in self._first(_tiers(Submitter(name, (name,))))]

    def match(self, submitters: Mapping[str, Submitter], ids_of: str = "") -> Matches:
        """By the platform's id, then any other id, then name. `ids_of` trusts only its own ids."""
        if not self._roster:
            return Matches()
        # Where ids change with the assignment, another one's sheet is a list of names.
        own_ids = {(s.platform, s.platform_id) for s in submitters.values()}
        by_id = {platform for platform, _ in own_ids & self._positions.keys()}
        by_id = (by_id | self._lasting | {ids_of}) - {""}
        matches, claims = Matches(), defaultdict[int, list[str]](list)
        for who, submitter in submitters.items():
            own_id = [[(submitter.platform, submitter.platform_id)]]
            found = self._first(own_id if submitter.platform in by_id else _tiers(submitter))
            if platform_named(submitter.platform).numbers_students:
                found = [i for i in found if not _has_other_number(self._roster[i], submitter)]
            if len(found) == 1:
                claims[found[0]].append(who)
            elif found:
                matches.ambiguous[who] = [self._roster[position] for position in found]
            else:
                matches.unmatched.append(who)
        for position, rivals in claims.items():
            person = self._roster[position]
            sure = [who for who in rivals if _is_surely(person, submitters[who])] or rivals
            accounts = {submitters[who].platform_id or who for who in sure}
            for who in rivals:
                if who in sure and len(accounts) == 1:
                    matches.people[who] = person
                else:
                    matches.ambiguous[who] = [person]
        return matches

    def _first(self, tiers: list[list[Key]]) -> list[int]:
        for keys in tiers:
            if found := {position for key in keys for position in self._positions.get(key, [])}:
                return sorted(found)
        return []


@functools.lru_cache(maxsize=8)  # most labs of a course have one roster
def _positions(roster: tuple[Person, ...]) -> Mapping[Key, list[int]]:
    positions = defaultdict(list)
    for position, person in enumerate(roster):
        for key in set(_keys(person)):
            positions[key].append(position)
    return dict(positions)


def match(roster: list[Person], submitters: Mapping[str, Submitter], ids_of: str = "") -> Matches:
    """For a platform's sheet, where a namesake with another student number is someone else."""
    matches = RosterIndex(roster).match(submitters, ids_of)
    for who, person in list(matches.people.items()):
        if not _is_surely(person, submitters[who]) and _numbers_differ(person, submitters[who]):
            del matches.people[who]
            matches.unmatched.append(who)
    matches.missing = unclaimed(roster, matches)
    return matches


def unclaimed(roster: list[Person], matches: Matches) -> list[Person]:
    doubted = (person for people in matches.ambiguous.values() for person in people)
    claimed = {*matches.people.values(), *doubted}
    return [person for person in roster if person not in claimed]


def contradicts(submitter: Submitter, person: Person) -> bool:
    """Whether an account that was matched by a platform's id has another name than the person."""
    by_id = submitter.platform in person.platform_ids and submitter.name and person.name
    return bool(by_id) and not RosterIndex([person]).candidates(submitter.name)


def _is_surely(person: Person, submitter: Submitter) -> bool:
    if person.platform_ids.get(submitter.platform) == submitter.platform_id:
        return True
    return bool(set(map(caseless, submitter.aliases)) & set(map(caseless, person.aliases)))


def _has_other_number(person: Person, submitter: Submitter) -> bool:
    """Namesakes are common, and the one who handed in may be missing from the list."""
    aliases = (caseless(alias).replace(".", "") for alias in person.aliases)
    numbers = {alias.lstrip("0") for alias in aliases if re.search(r"\d{5}", alias)}
    own = caseless(submitter.platform_id).lstrip("0")
    return own not in numbers and any(len(number) == len(own) for number in numbers)


def _numbers_differ(person: Person, submitter: Submitter) -> bool:
    """Both have an id of one pattern, such as 2021005 or S1004, and they have none in common."""

    def numbers(aliases: tuple[str, ...]) -> set[str]:
        plain = (caseless(alias).replace(".", "").lstrip("0") for alias in aliases)
        return {alias for alias in plain if re.fullmatch(r"[a-z]*\d{4,}", alias)}

    ours, theirs = numbers(submitter.aliases), numbers(person.aliases)
    patterns = [{re.sub(r"\d", "0", number) for number in side} for side in (ours, theirs)]
    return not ours & theirs and bool(patterns[0] & patterns[1])


def _id_tiers(aliases: tuple[str, ...]) -> list[list[Key]]:
    """A spreadsheet drops a number's leading zeros, and may set off its thousands."""
    numbers = (alias for alias in aliases if re.fullmatch(r"\d+|\d{1,3}(\.\d{3})+", alias))
    return [
        [("id", caseless(alias)) for alias in aliases],
        [("number", number.replace(".", "").lstrip("0")) for number in numbers],
    ]


def _tiers(submitter: Submitter) -> list[list[Key]]:
    """Li Wei is Wei Li only on a roster that has no Li Wei."""
    order = "sorted name" if platform_named(submitter.platform).sorts_names else "name"
    names = ["".join(_words(name)) for name in (submitter.name, *submitter.former_names)]
    by_name = [[(kind, name)] for name in names for kind in (order, "turned name")]
    only_an_id = not submitter.platform and submitter.name in ("", *submitter.aliases)
    lasting = [("lasting id", alias) for alias in submitter.aliases if only_an_id]
    return [*_id_tiers(submitter.aliases), *by_name, lasting]


def _keys(person: Person) -> Iterator[Key]:
    for platform, number in person.platform_ids.items():
        yield platform, number
        if platform_named(platform).lasting_ids:
            yield "lasting id", number
    for tier in _id_tiers((person.id, *person.aliases)):
        yield from tier
    words, family = _words(person.name)[:12], _words(person.family_name)
    turns = [words[start:] + words[:start] for start in range(len(words))]
    for turn in turns:
        yield "turned name", "".join(turn)
        if family and turn[: len(family)] == family:
            yield "sorted name", "".join(turn)
    given_first = turns[len(family) % len(turns)] if "," in person.name and turns else words
    if given_first:
        yield "name", "".join(given_first)


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", caseless(name))
