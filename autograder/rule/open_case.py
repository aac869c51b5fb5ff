"""A lab's open case: each student has data of their own, and reports findings as values."""

import hashlib
import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.random import Generator

from autograder.rule.expected import Expected, compare
from autograder.rule.task import Test, title_of
from autograder.rule.values import ValueTask
from labkit.cases import FINDINGS, Cases

ID_CELL, WORK_CELL = "case_id", "case_work"
EDITION = "# Cases of edition "
BLANK_ID = 'STUDENT_ID = ""  # type your student id between the quotes'

Method = TypeVar("Method", bound=Callable[[Any, Generator], Mapping[str, Any]])
OfFacts = TypeVar("OfFacts", bound=Callable[[Any], Any])
Entry = Callable[[Generator], Mapping[str, Any] | None]


class Findings:
    """What a student reported. Asking for an entry that has the wrong form ends the check."""

    def __init__(self, cases: Cases[Any], stated: Any) -> None:
        self._cases, self._stated = cases, stated

    def __getitem__(self, name: str) -> Any:
        return self._cases.read(self._stated, name)


@dataclass(frozen=True, eq=False)
class Route:
    """A way from a case to findings."""

    title: str
    method: Callable[[Any, Generator], Mapping[str, Any]]
    sampler: bool = False
    advice: str = ""

    def findings(self, given: Any, student: str) -> dict[str, Any]:
        seed = hashlib.sha256(f"{self.title}/{student}".encode(errors="replace")).digest()
        return dict(self.method(given, np.random.Generator(np.random.PCG64(int.from_bytes(seed)))))


class OpenCase(ValueTask):
    """`analyse` works out the facts of one student's case, from its data alone."""

    def __init__(
        self, title: str, cases: Cases[Any], analyse: Callable[[Any], Any], *, sampler: bool = False
    ) -> None:
        super().__init__(FINDINGS, title)
        self.cases, self.analyse, self.sampler = cases, analyse, sampler
        self.sound_routes: list[Route] = []
        self.wrong_routes: list[Route] = []
        self.is_clear_cut: Callable[[Any], Any] = lambda facts: True
        self.tell: Callable[[Any], list[str]] = lambda facts: []
        self.bank_entries: tuple[int, Entry] | None = None

    def check(self, weight: float = 1) -> Callable[[Callable[[Any, Findings], Expected]], Test]:
        """Decorates a function that gives the findings expected. They earn all or nothing."""

        def decorate(expected_of: Callable[[Any, Findings], Expected]) -> Test:
            def body(stated: Any, facts: Any) -> None:
                found = Findings(self.cases, stated)
                for name, expected in expected_of(facts, found).items():
                    compare(f"`{name}`", found[name], expected)

            return self._add(expected_of, body, weight)

        return decorate

    def clear_cut(self, holds: OfFacts) -> OfFacts:
        """What must be true of every student's facts, for the case to be fair."""
        self.is_clear_cut = holds
        return holds

    def story(self, tell: OfFacts) -> OfFacts:
        """Sentences for the feedback: what the data showed, and how one could have seen it."""
        self.tell = tell
        return tell

    def sound(self, *, sampler: bool = False) -> Callable[[Method], Method]:
        return self._adding(self.sound_routes, sampler, "")

    def wrong(self, advice: str = "", *, sampler: bool = False) -> Callable[[Method], Method]:
        """With `advice`, feedback names this route when a student's findings match it."""
        return self._adding(self.wrong_routes, sampler, advice)

    def bank(self, size: int) -> Callable[[Entry], Entry]:
        """Decorates a function that makes one entry of the bank, or None to reject it."""

        def decorate(entry: Entry) -> Entry:
            self.bank_entries = size, entry
            return entry

        return decorate

    def _adding(
        self, routes: list[Route], sampler: bool, advice: str
    ) -> Callable[[Method], Method]:
        def decorate(method: Method) -> Method:
            routes.append(Route(title_of(method), method, sampler, advice))
            return method

        return decorate

    @property
    def stubs(self) -> dict[str, str]:
        entries = "".join(f'    "{name}": ...,\n' for name in self.cases.form)
        return {
            ID_CELL: f"{EDITION}{self.edition}\n{BLANK_ID}",
            WORK_CELL: "# Your work. Add as many cells as you like.",
            FINDINGS: f"{FINDINGS} = {{\n{entries}}}",
        }

    def problems(self, value: Any) -> list[str]:
        return self.cases.problems(value)

    def is_blank(self, value: Any) -> bool:
        entries = value.values() if isinstance(value, dict) else [value]
        return all(entry is ... or entry is None for entry in entries)

    @cached_property
    def edition(self) -> str:
        """Changes when an id comes to give other data, so that an older handout can be told."""
        digest = hashlib.sha256()
        for student in ("probe1", "probe2", "probe3"):
            digest.update(" ".join(_contents(self.cases.of(student))).encode())
        return digest.hexdigest()[:6]


def _contents(value: Any, depth: int = 0) -> Iterator[str]:
    """A case's data, too coarsely for one platform's rounding to differ from another's."""
    if isinstance(value, pd.DataFrame):
        value = {name: column.to_numpy() for name, column in value.items()}
    if isinstance(value, np.ndarray | pd.Series | np.generic):
        numeric = value.dtype.kind in "biuf"
        flat = np.ravel(value)
        value = float(np.nansum(flat * np.sqrt(1 + np.arange(flat.size)))) if numeric else [*flat]
        value = list(map(str, value)) if isinstance(value, list) else value
    if isinstance(value, str | int | float):
        yield value if isinstance(value, str) else f"{round(value, 9) + 0:.6g}"
    elif depth < 8 and not inspect.ismodule(value) and not inspect.isclass(value):
        if inspect.isfunction(value):  # a sampler holds its settings in a closure
            value = [cell.cell_contents for cell in value.__closure__ or ()]
        items = value.items() if isinstance(value, Mapping) else value
        if not isinstance(value, Mapping | list | tuple):
            own = type(value).__module__.startswith("labkit")
            items = getattr(value, "__dict__", {}).values() if own else ()
        for item in items:
            yield from _contents(item, depth + 1)
