"""A domain, and the plan of cases that covers it. The secret decides the values, not the plan."""

import functools
import inspect
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from autograder.rule.domain.features import Feature, features_of, leaves
from autograder.rule.domain.kind import Draw, Extra, Kind, Style

ATTEMPTS = 60
FEW = 5  # entries along an axis, in the cases that vary the values
SEVERAL, MANY = 7, 300  # and in the extra cases: the second is more than a byte can count
MOST_ENTRIES = 50_000  # in a case whose sizes are all large
# These also go to one argument at a time: whole-numbered means with fractional sds, say.
ONE_AT_A_TIME = Style.WHOLE, Style.ZERO, Style.CONSTANT, Style.LOW, Style.HIGH, Style.EQUAL


class Case(tuple[Any, ...]):
    """The arguments of one call. `case.mu` is an argument or a size, by its name."""

    _named: Mapping[str, Any]
    _noted: frozenset[Feature]
    usual: bool = False  # plain values of a moderate size

    def __new__(
        cls,
        arguments: Iterable[Any],
        named: Mapping[str, Any] | None = None,
        noted: Iterable[Feature] = (),
    ) -> "Case":
        case = super().__new__(cls, arguments)
        case._named, case._noted = named or {}, frozenset(noted)
        return case

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["_named"][name]
        except KeyError:
            raise AttributeError(name) from None

    def with_arguments(self, arguments: Iterable[Any]) -> "Case":
        return Case(arguments, self._named, self._noted)

    @functools.cached_property
    def features(self) -> frozenset[Feature]:
        return features_of(self) | self._noted


@dataclass(frozen=True)
class Size:
    least: int
    most: int

    def near(self, length: int) -> int:
        return min(max(length, self.least), self.most)


def size(least: int, most: int) -> Size:
    """A length that shapes can name. It is not passed. Put `most` beyond the notebook's."""
    return Size(least, most)


def generator(rng: Generator) -> Generator:
    """The argument that is a random generator."""
    return rng


@dataclass(frozen=True)
class Recipe:
    sizes: Mapping[str, int]
    styles: Mapping[str, Style] = field(default_factory=dict)
    turn: int = 0
    usual: bool = False
    extras: Mapping[str, Extra] = field(default_factory=dict)


class Domain:
    """Each keyword is a `size` or, in the function's order, an argument.

    An argument is a kind, a constant, or a function of earlier names and `rng` that returns a
    kind or a value. A name that starts with an underscore is drawn but not passed. `where` is a
    function of any names that says whether a case is allowed. `including` adds cases as they
    are, such as the notebook's own.
    """

    def __init__(
        self,
        *,
        where: Callable[..., Any] | None = None,
        including: Iterable[tuple[Any, ...]] = (),
        **parts: Any,
    ) -> None:
        self._sizes = {name: part for name, part in parts.items() if isinstance(part, Size)}
        self._parts = {name: part for name, part in parts.items() if name not in self._sizes}
        self._passed = [name for name in self._parts if not name.startswith("_")]
        self._where, self._including = where, list(including)
        # A class shares its secret, so one set of cases serves every student.
        self._cases = functools.lru_cache(maxsize=8)(self._make_cases)

    def cases(self, rng: Generator) -> tuple[Case, ...]:
        """Some dozens of cases, smallest first. They are shared: do not change them."""
        return self._cases(int(rng.integers(2**63)))

    def _make_cases(self, seed: int) -> tuple[Case, ...]:
        rng = np.random.Generator(np.random.PCG64(seed))
        specials: dict[str, int] = {}
        extras: dict[str, Mapping[Extra, int]] = {}
        plan = itertools.chain(self._plan(specials), self._extra_plan(extras))
        drawn = [self._case(recipe, rng, specials, extras) for recipe in plan]
        cases = [case for case in drawn if case is not None]
        if 2 * len(cases) < len(drawn):
            raise ValueError("`where` refuses most cases: derive one argument from another")
        for given in self._including:
            cases.append(Case(given, dict(zip(self._passed, given, strict=True))))
        return tuple(sorted(cases, key=_bulk))

    def _plan(self, specials: Mapping[str, int]) -> Iterator[Recipe]:
        """`specials` fills as the earlier recipes are drawn, since a function may give a kind."""

        def unequal(start: int, step: int = 1) -> dict[str, int]:
            lengths: dict[str, int] = {}
            for name in list(self._sizes)[::step]:
                span = self._sizes[name]
                length = max(start, span.least)
                while length in lengths.values():
                    length += 1
                lengths[name] = span.near(length)
            return lengths

        few = unequal(FEW)
        for sizes in (few, unequal(2), unequal(3, -1), unequal(FEW + 1, -1), unequal(24)):
            yield Recipe(sizes, usual=True)
        if self._sizes:
            yield from map(Recipe, self._extreme_sizes(few, unequal(2)))
        varied = [name for name in self._parts if name in specials]
        for number, style in enumerate(Style):
            if style not in (Style.PLAIN, Style.SPECIAL):
                yield Recipe(unequal(FEW - 1 + number % 2), dict.fromkeys(varied, style))
        for style in (Style.TIES, Style.WHOLE):
            yield Recipe(unequal(12, -1), dict.fromkeys(varied, style))
        for name in varied:
            for style in ONE_AT_A_TIME if len(varied) > 1 else ():
                yield Recipe(few, {name: style})
            for turn in range(specials[name]):
                yield Recipe(few, {name: Style.SPECIAL}, turn)
        yield Recipe(unequal(11), dict.fromkeys(varied, Style.CONSTANT))  # a run of two digits

    def _extra_plan(self, extras: Mapping[str, Mapping[Extra, int]]) -> Iterator[Recipe]:
        several = {name: span.near(SEVERAL) for name, span in self._sizes.items()}
        longest = [several | {name: span.near(MANY)} for name, span in self._sizes.items()]
        for name, wanted in list(extras.items()):
            for extra, turns in wanted.items():
                for sizes in longest if extra in (Extra.REPEATS, Extra.NEIGHBOURS) else [several]:
                    yield from (Recipe(sizes, turn=t, extras={name: extra}) for t in range(turns))

    def _extreme_sizes(
        self, few: dict[str, int], fewer: dict[str, int]
    ) -> Iterator[dict[str, int]]:
        spans = self._sizes
        found = [{name: span.near(n) for name, span in spans.items()} for n in (0, 1, 3)]
        for name, span in spans.items():
            found += [few | {name: span.near(n)} for n in (0, 1)]
            found.append(fewer | {name: span.most})
        each = int(MOST_ENTRIES ** (1 / len(spans)) / 10)
        found.append({name: span.near(each + i) for i, (name, span) in enumerate(spans.items())})
        yield from (sizes for i, sizes in enumerate(found) if sizes not in found[:i])

    def _case(
        self,
        recipe: Recipe,
        rng: Generator,
        specials: dict[str, int],
        extras: dict[str, Mapping[Extra, int]],
    ) -> Case | None:
        for _ in range(ATTEMPTS):
            named: dict[str, Any] = dict(recipe.sizes)
            noted: list[Feature] = []
            for name, part in self._parts.items():
                value = _by_name(part, {"rng": rng} | named) if callable(part) else part
                if isinstance(value, Kind):
                    specials[name] = max(value.specials, specials.get(name, 0))
                    extras.setdefault(name, value.extras)
                    how = self._how(recipe, name, named, rng)
                    value = value.draw(how)
                    if name in self._passed:
                        noted += [Feature(note, self._passed.index(name)) for note in how.notes]
                named[name] = value
            if self._where is None or _by_name(self._where, named):
                case = Case([named[name] for name in self._passed], named, noted)
                case.usual = recipe.usual
                return case
        return None

    def _how(self, recipe: Recipe, name: str, named: Mapping[str, Any], rng: Generator) -> Draw:
        style = recipe.styles.get(name, Style.PLAIN)
        before = [named[n] for n in self._parts if n in named] if style is Style.EQUAL else []
        extra = recipe.extras.get(name)
        return Draw(rng, style, recipe.sizes, recipe.turn, leaves(before), extra=extra)


def _by_name(function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    return function(**{name: values[name] for name in _parameters(function)})


@functools.lru_cache(maxsize=1000)
def _parameters(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [parameter.name for parameter in parameters if parameter.default is parameter.empty]


def _bulk(value: Any) -> int:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return sum(map(_bulk, value))
    return len(value) if isinstance(value, str) else int(getattr(value, "size", 1))
