"""Plain Python values: choices, strings, lists, tuples and dicts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from autograder.rule.domain.kind import Draw, Extra, Kind, Length, Style
from autograder.rule.domain.numeric import Numbers

LETTERS = "abcdeinostzABEZ"
CHARACTERS = LETTERS + "   \t\n\r\f019.,!'-$\"_#\\"
SEPARATORS = " ", "  ", ", ", ". ", "\n", "\t", "\r\n", "\f", '" "', " $", "_ "
LONG_WORD = 70  # letters


def one_of(*values: Any) -> Kind:
    """One of these values. Each gets a case."""
    return OneOf(values)


def text(length: Length | None = None, alphabet: str = CHARACTERS) -> Kind:
    """A string of this length. Without one, a word of one to six of the alphabet's letters."""
    return Text(length, alphabet)


def sentence(
    length: Length, separators: Sequence[str] = SEPARATORS, alphabet: str = LETTERS
) -> Kind:
    """This many words, some of them repeated. The first separator is the usual one."""
    return Sentence(Lists(text(None, alphabet), length), tuple(separators))


def lists(item: Kind, length: Length | None = None) -> Kind:
    """A list of this length. Without one, each list has its own, from 0 to 4."""
    return Lists(item, length)


def tuples(*items: Kind) -> Kind:
    return Tuples(items)


def dicts(key: Kind, value: Kind, length: Length | None = None) -> Kind:
    """A dict with up to this many entries: fewer if the keys run out."""
    return Dicts(key, value, length)


def record(**fields: Kind) -> Kind:
    """A dict with just these keys, such as a prior."""
    return Record(fields)


@dataclass(frozen=True)
class OneOf(Kind):
    values: tuple[Any, ...]

    @property
    def specials(self) -> int:
        return len(self.values)

    def draw(self, how: Draw) -> Any:
        turn = how.turn if how.style is Style.SPECIAL else how.rng.integers(len(self.values))
        return self.values[turn % len(self.values)]


@dataclass(frozen=True)
class Text(Kind):
    length: Length | None
    alphabet: str

    @property
    def specials(self) -> int:
        return 0 if self.length is None else len(self._marks)

    @property
    def _marks(self) -> list[str]:
        """The alphabet's white space and signs, a digit, a capital, and its last beyond ASCII."""
        sorts = str.isdigit, str.isupper
        firsts = [found[0] for sort in sorts if (found := list(filter(sort, self.alphabet)))]
        signs = [c for c in self.alphabet if not c.isalnum()]
        beyond = sorted(c for c in self.alphabet if not c.isascii())[-1:]
        return list(dict.fromkeys([*signs, *firsts, *beyond]))

    @property
    def extras(self) -> Mapping[Extra, int]:
        return {} if self.length is None else {Extra.REPEATS: 1, Extra.NEIGHBOURS: 1}

    def draw(self, how: Draw) -> Any:
        letters = sorted(self.alphabet)
        known = [x for x in how.earlier if isinstance(x, str) and x and set(x) <= set(letters)]
        if self.length is None and known:
            return known[how.rng.integers(len(known))]
        if self.length is None:
            letters = [letter for letter in letters if letter.isalpha()] or letters
            count = int(how.rng.integers(1, 7))
        else:
            count = how.length(self.length)
        style = Style.PLAIN if how.style in (Style.SMALL, Style.EQUAL) else how.style
        places = Numbers(0, len(letters) - 1, whole=True)
        picks = places.several(replace(how, style=style, notes=set()), count)
        chosen = [letters[pick] for pick in picks]
        if how.extra is Extra.REPEATS and self.length is not None:
            chosen = _repeated(chosen)
        if how.extra is Extra.NEIGHBOURS:
            runs = (c + c + c.swapcase() for c in dict.fromkeys(self.alphabet))
            chosen = [*(c for c in "".join(runs) if c in letters), *chosen][:count]
        if how.style is Style.SPECIAL and self.specials and chosen:
            # At both ends, and twice running in the middle.
            for place in (0, -1, count // 2, count // 2 - 1)[: max(1, count - 2)]:
                chosen[place] = self._marks[how.turn % self.specials]
        return "".join(chosen)


@dataclass(frozen=True)
class Lists(Kind):
    item: Kind
    length: Length | None

    @property
    def specials(self) -> int:
        return self.item.specials

    @property
    def extras(self) -> Mapping[Extra, int]:
        if isinstance(self.item, Text) and self.item.length is None:
            return {Extra.REPEATS: 1}
        return self.item.extras if isinstance(self.item, Tuples) else {}

    def draw(self, how: Draw) -> Any:
        count = int(how.rng.integers(5)) if self.length is None else how.length(self.length)
        if isinstance(self.item, Numbers) and not self.item.shape:
            return replace(self.item, shape=(count,)).draw(how).tolist()
        if isinstance(self.item, Tuples | Record):
            return self._rows(self.item, count, how)
        # A style that suits one number is given to every other item.
        plain = how if how.style is Style.WHOLE else replace(how, style=Style.PLAIN)
        items = [self.item.draw(plain if place % 2 else how) for place in range(count)]
        if how.extra is Extra.REPEATS:
            items = _repeated(items)
            how.rng.shuffle(items)
        if how.style is Style.CONSTANT:
            return items[:1] * count
        if how.style is Style.TIES:
            return [items[place // 2] for place in how.rng.permutation(count)]
        if how.style in (Style.ASCENDING, Style.DESCENDING) and isinstance(self.item, Text):
            items.sort(reverse=how.style is Style.DESCENDING)
        if how.style is Style.EQUAL and count > 1 and isinstance(self.item, Text):
            variant = items[0].swapcase()
            items[-1] = variant if set(variant) <= set(self.item.alphabet) else items[0]
        return items

    def _rows(self, row: "Tuples | Record", count: int, how: Draw) -> list[Any]:
        """Column by column, so that rows can tie in one field and differ in another."""
        kinds = row.items if isinstance(row, Tuples) else row.fields.values()
        columns = (Lists(kind, count).draw(_field(how, i)) for i, kind in enumerate(kinds))
        rows = zip(*columns, strict=True)
        if isinstance(row, Tuples):
            return list(rows)
        return [dict(zip(row.fields, values, strict=True)) for values in rows]


@dataclass(frozen=True)
class Sentence(Kind):
    words: Lists
    separators: tuple[str, ...]

    @property
    def specials(self) -> int:
        return len(self.separators)

    @property
    def extras(self) -> Mapping[Extra, int]:
        return {Extra.REPEATS: 1, Extra.LONG_WORDS: 2}

    def draw(self, how: Draw) -> Any:
        words = self.words.draw(how)
        if how.extra is Extra.LONG_WORDS and words:
            stem = (words[0] * LONG_WORD)[:LONG_WORD]  # they differ only after it
            words = [stem + word for word in words]
        if how.style is Style.SPECIAL:
            separator = self.separators[how.turn % self.specials]
            return separator.join(["", *words, ""] if separator.isspace() else [*words, ""])
        if len(words) > 3 and how.style is not Style.EQUAL and how.extra is not Extra.REPEATS:
            words[-1] = words[1]
        return self.separators[0].join(words)


@dataclass(frozen=True)
class Tuples(Kind):
    items: tuple[Kind, ...]

    @property
    def specials(self) -> int:
        return max((item.specials for item in self.items), default=0)

    @property
    def extras(self) -> Mapping[Extra, int]:
        has_numbers = any(isinstance(item, Numbers) for item in self.items)
        return {Extra.ZERO_FIELD: len(self.items)} if has_numbers else {}

    def draw(self, how: Draw) -> Any:
        return tuple(item.draw(_field(how, place)) for place, item in enumerate(self.items))


@dataclass(frozen=True)
class Record(Kind):
    fields: Mapping[str, Kind]

    @property
    def specials(self) -> int:
        return max((kind.specials for kind in self.fields.values()), default=0)

    def draw(self, how: Draw) -> Any:
        return {name: kind.draw(how) for name, kind in self.fields.items()}


@dataclass(frozen=True)
class Dicts(Kind):
    key: Kind
    value: Kind
    length: Length | None

    @property
    def specials(self) -> int:
        return self.value.specials

    def draw(self, how: Draw) -> Any:
        values = Lists(self.value, self.length).draw(how)
        plain = replace(how, style=Style.PLAIN, notes=set())
        keys = dict.fromkeys(self.key.draw(plain) for _ in range(3 * len(values)))
        return dict(zip(keys, values, strict=False))


def _field(how: Draw, place: int) -> Draw:
    zero = how.extra is Extra.ZERO_FIELD and how.turn == place
    return replace(how, style=Style.ZERO) if zero else how


def _repeated(items: list[Any]) -> list[Any]:
    """As many items, in runs: 10 of one, 9 of another, and all the rest of a third."""
    kinds = list(dict.fromkeys(items))
    runs = kinds[:1] * 10 + kinds[1:2] * 9 + kinds[-1:] * len(items)
    return runs[: len(items)]
