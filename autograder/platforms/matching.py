"""Pairs submitters with the people on a class list, and leaves a doubtful pair unmade."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from autograder.platforms.roster import Person


@dataclass(frozen=True)
class Submitter:
    """What a download says about who handed something in."""

    name: str
    aliases: tuple[str, ...] = ()
    platform: str = ""
    platform_id: str = ""
    prefix: str = ""  # how the platform starts the names of their files
    flagged_late: bool = False
    order: int = 0  # larger for a later upload


@dataclass
class Matches:
    people: dict[str, Person] = field(default_factory=dict)
    missing: list[Person] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    ambiguous: dict[str, list[Person]] = field(default_factory=dict)


def match(roster: list[Person], submitters: Mapping[str, Submitter], ids_of: str = "") -> Matches:
    """By the platform's id, then any other id, then name. `ids_of` trusts only its own ids."""
    if not roster:
        return Matches()
    index: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for position, person in enumerate(roster):
        for key in set(_keys(person)):
            index[key].append(position)
    # Moodle's ids change with the assignment, so another one's worksheet is a list of names.
    by_id = {s.platform for s in submitters.values() if (s.platform, s.platform_id) in index}
    by_id |= {ids_of} | {kind for kind, _ in index if kind == "canvas"}
    matches, claims, doubted = Matches(), defaultdict[int, list[str]](list), set[int]()
    for who, submitter in submitters.items():
        found = _candidates(
            index, submitter, bool(submitter.platform) and submitter.platform in by_id
        )
        if len(found) == 1:
            claims[found[0]].append(who)
        elif found:
            matches.ambiguous[who] = [roster[position] for position in found]
            doubted.update(found)
        else:
            matches.unmatched.append(who)
    for position, rivals in claims.items():
        person = roster[position]
        sure = [who for who in rivals if _has_id(person, submitters[who])] or rivals
        for who in rivals:
            if sure == [who]:
                matches.people[who] = person
            else:
                matches.ambiguous[who] = [person]
    matches.missing = [p for i, p in enumerate(roster) if i not in claims and i not in doubted]
    return matches


def _has_id(person: Person, submitter: Submitter) -> bool:
    return person.platform_ids.get(submitter.platform) == submitter.platform_id


def _candidates(
    index: Mapping[tuple[str, str], list[int]], submitter: Submitter, by_id: bool
) -> list[int]:
    tiers: Iterable[list[tuple[str, str]]] = (
        [("id", _folded(alias)) for alias in submitter.aliases],
        [("number", alias.lstrip("0")) for alias in submitter.aliases if alias.isdigit()],
        [("name", "".join(_words(submitter.name)))],
    )
    for keys in [[(submitter.platform, submitter.platform_id)]] if by_id else tiers:
        if found := {position for key in keys for position in index.get(key, [])}:
            return sorted(found)
    return []


def _keys(person: Person) -> Iterator[tuple[str, str]]:
    yield from person.platform_ids.items()
    for alias in (person.id, *person.aliases):
        yield "id", _folded(alias)
        if alias.isdigit():  # a spreadsheet drops leading zeros
            yield "number", alias.lstrip("0")
    words = _words(person.name)[:12]
    for start in range(len(words)):  # the family name may come first or last
        yield "name", "".join(words[start:] + words[:start])


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", _folded(name))
