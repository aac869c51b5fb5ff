"""Gives each student a case of their own, and checks the form of what they report."""

import functools
import hashlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from labkit.forms import Form, Unfit, plain
from labkit.phrases import translate
from labkit.stops import Waiting

Item = TypeVar("Item")
Size = int | tuple[int, ...]

ID, FINDINGS = "STUDENT_ID", "findings"
NO_ID = "Type your student id between the quotes of `STUDENT_ID`, and run that cell."


class Stream:
    """Random numbers that a key decides, whatever the version of NumPy, whose own may change."""

    def __init__(self, key: str) -> None:
        self._key, self._calls = key, 0

    def uniform(self, low: ArrayLike = 0, high: ArrayLike = 1, size: Size = ()) -> Any:
        shape = np.broadcast_shapes(np.shape(low), np.shape(high), size)
        self._calls += 1
        source = hashlib.shake_256(f"{self._calls}/{self._key}".encode(errors="replace"))
        bits = np.frombuffer(source.digest(8 * int(np.prod(shape))), "<u8") >> np.uint64(12)
        return np.add(low, np.subtract(high, low) * ((bits + 0.5) / 2**52).reshape(shape))

    def normal(self, mean: ArrayLike = 0, sd: ArrayLike = 1, size: Size = ()) -> Any:
        shares = self.uniform(size=np.broadcast_shapes(np.shape(mean), np.shape(sd), size))
        return np.add(mean, np.multiply(sd, special.ndtri(shares)))

    def gamma(self, shape: Any, size: Size = ()) -> Any:
        """With scale 1."""
        shares = self.uniform(size=np.broadcast_shapes(np.shape(shape), size))
        return special.gammaincinv(shape, shares)

    def integers(self, low: int, high: int, size: Size = ()) -> Any:
        """From `low` to `high - 1`."""
        values = low + np.floor(self.uniform(0, high - low, size)).astype(np.int64)
        return values if np.ndim(values) else int(values)

    def permutation(self, count: int) -> NDArray[np.intp]:
        return np.argsort(self.uniform(size=count), kind="stable")

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        items = list(items)
        return [items[place] for place in self.permutation(len(items))]

    def choice(self, items: Sequence[Item]) -> Item:
        place: int = self.integers(0, len(items))
        return items[place]


class Bank(Sequence[dict[str, Any]]):
    """Data sets without labels, in the .npz file that is named as the module beside it."""

    def __init__(self, module_file: str) -> None:
        self._path = Path(module_file).with_suffix(".npz")

    @functools.cached_property
    def _arrays(self) -> dict[str, Any]:
        with np.load(self._path) as stored:
            return dict(stored)

    def __len__(self) -> int:
        return len(next(iter(self._arrays.values())))

    def __getitem__(self, place: Any) -> Any:
        return {name: values[place].copy() for name, values in self._arrays.items()}


class _NoCase:
    """Stands for the case until there is an id, so that Run All goes on."""

    def _wait(self, *_: object) -> Any:
        raise Waiting(translate("… This cell will run once you have typed your `STUDENT_ID`."))

    __getitem__ = __iter__ = __len__ = __call__ = _wait

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # IPython looks for ways to show it
            raise AttributeError(name)
        return self._wait()

    def __repr__(self) -> str:
        return translate(NO_ID)


class Cases(Generic[Item]):
    """`my_case(id)` is that student's case. The keywords give the form of each finding."""

    def __init__(self, lab: str, make: Callable[[Stream], Item], /, **form: Form) -> None:
        self._lab, self.make, self.form = lab, make, form
        self._given = ""

    @staticmethod
    def key(student: object) -> str:
        """The same however the id is typed, and empty if there is none."""
        if not isinstance(student, str | int | float | np.number):
            return ""
        key = plain(student)
        return key.lstrip("0") or key[:1] if key.isdecimal() else key

    def of(self, student: object) -> Item:
        return self.make(Stream(f"{self._lab}/{self.key(student)}"))

    def __call__(self, student: object) -> Item:
        self._given = self.key(student)
        if not self._given:
            print("…", translate(NO_ID))
            return _NoCase()  # type: ignore[return-value]
        print(translate(f"This is the case of {student}. Keep that id: it decides your data."))
        return self.of(student)

    def read(self, findings: Any, name: str) -> Any:
        if not hasattr(findings, "keys"):
            raise Unfit("`findings` should be a dict, as in the cell that you were given.")
        if name not in findings:
            raise Unfit(f"`findings` has no entry {name!r}.")
        if findings[name] is ... or findings[name] is None:
            raise Unfit(f"`{name}` is not filled in yet.")
        return self.form[name].read(name, findings[name])

    def problems(self, findings: Any) -> list[str]:
        problems = []
        for name in self.form:
            try:
                self.read(findings, name)
            except Unfit as unfit:
                problems.append(str(unfit))
        return list(dict.fromkeys(problems))

    def check(self) -> None:
        """Says whether the findings have the right form. It cannot tell whether they are right."""
        if (mode := os.environ.get("NBGRADER_EXECUTION")) == "autograde":
            raise RuntimeError("The form of findings earns no marks. Use `bayeslab grade`.")
        status, problems = self.status(sys._getframe(1).f_globals)
        if problems and mode == "validate":
            raise Unfit(" ".join(problems))
        print(status, *(f"  {translate(problem)}" for problem in problems), sep="\n")

    def status(self, notebook: Mapping[str, Any]) -> tuple[str, list[str]]:
        """A line for the student, and what is still to put right."""
        key, findings = self.key(notebook.get(ID)), notebook.get(FINDINGS, {})
        problems = self.problems(findings)
        if not key:
            problems = [NO_ID]
        elif key != self._given:
            problems = ["Your data are from another id than `STUDENT_ID`. Run its cell again."]
        if not key or (isinstance(findings, dict) and all(v is ... for v in findings.values())):
            return translate("… Your case is not done yet."), problems
        if problems:
            return translate("✗ Your findings need another look."), problems
        sound = "✓ Your findings have the right form. Only marking tells whether they are right."
        return translate(sound), []
