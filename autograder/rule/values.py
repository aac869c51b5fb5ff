"""Tasks whose answer is a value that the notebook states: a number, array, table or choice."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.base.wire import Opaque
from autograder.rule import expect, read
from autograder.rule.expected import Near, compare
from autograder.rule.stage import Malformed, Stage, current_stage
from autograder.rule.task import Check, Task, Variant
from labkit.forms import Choice, Number, Several, plain

COARSEST_PLACE = 40  # standard errors: the last digit that is real has a unit of 4 to 40 of them


class ValueTask(Task):
    """`function` names the variable, and its answer cell. A check takes the value and the facts."""

    @property
    def stubs(self) -> dict[str, str]:
        """By cell, what students get in place of the model's solution."""
        return {self.function: f"{self.function} = ...  # your answer"}

    def problems(self, value: Any) -> list[str]:
        """With the form of a value. These tell nothing of the right answer."""
        return [f"`{self.function}` is not filled in yet."] if self.is_blank(value) else []

    def is_blank(self, value: Any) -> bool:
        return value is ... or value is None

    def judge(self, check: Check, value: Any, facts: Any) -> Stage:
        token = current_stage.set(stage := Stage())
        try:
            with np.errstate(all="ignore"):
                check.body(value, facts)
        except AssertionError as stop:
            stage.stopped_by = stop
        finally:
            current_stage.reset(token)
        return stage


@dataclass(eq=False, kw_only=True)
class Value(ValueTask):
    """`expected` is by default what the model answer gives. See docs/values.md for the rest."""

    expected: Any = None
    se: Any = 0
    within: Any = 0
    decimals: int | None = None
    options: Sequence[str | int] = ()
    ordered: bool = False

    def __post_init__(self) -> None:
        def test(got: Any, right: Any) -> None:
            for problem in self.problems(got):
                raise Malformed(problem)
            if self.options and isinstance(right, list | tuple | Set) and not self.ordered:
                got, right = (Several(*self.options).read(self.function, v) for v in (got, right))
            elif self.options and not isinstance(right, list | tuple):
                got = Choice(*self.options).read(self.function, got)
            self._compare(f"`{self.function}`", got, right, self.se, self.within)

        test.__name__ = f"test_{self.function}"
        test.__doc__ = "It is right, within Monte Carlo error" if self.is_random else "It is right"
        self.test = self._add(test, test, 1)

    @property
    def is_random(self) -> bool:
        return bool(np.any(self.se if not isinstance(self.se, Mapping) else len(self.se)))

    def also(self, title: str, edits: Mapping[str, str]) -> None:
        """Another correct answer, as edits to the model's."""
        self.alternatives.append(Variant(title, edits))

    def problems(self, value: Any) -> list[str]:
        if self.options and not self.is_blank(value):
            several = isinstance(value, list | tuple | Set | np.ndarray | pd.Series)
            try:
                (Several if several else Choice)(*self.options).read(self.function, value)
            except AssertionError as unfit:
                return [str(unfit)]
        return super().problems(value)

    def _compare(self, label: str, got: Any, right: Any, se: Any, within: Any) -> None:
        if isinstance(right, Opaque):
            raise ValueError(f"{label} holds {read.kind_of(right)}, which is not plain data")
        if isinstance(got, pd.Series | pd.DataFrame) and not all(map(_has_labels, got.axes)):
            raise Malformed("The rows do not have the right labels.")
        if isinstance(right, pd.DataFrame) and isinstance(got, pd.Series):
            table = _labelled_by(got.index, right, 1)
            if table.shape[1] == 1:
                [key] = table
                right, se, within = table[key], _at(se, key), _at(within, key)
        elif isinstance(right, pd.Series) and isinstance(got, pd.DataFrame):
            table = _labelled_by(right.index, got, 1)
            got = table.iloc[:, 0] if table.shape[1] == 1 else got
        elif isinstance(right, pd.DataFrame) and isinstance(got, pd.DataFrame):
            table = _labelled_by(right.index, got, right.shape[1])
            got = table if set(table) == set(right) else got
        if isinstance(right, pd.DataFrame | Mapping):
            keys: list[Any] = list(right)
            if isinstance(right, pd.DataFrame) and isinstance(got, pd.DataFrame):
                got = self._in_order_of(right, _with_index_as_columns(got, keys))
                parts = read.fields(got, keys, label)
            else:
                parts = read.entries(got, keys, label)
            for key, part in zip(keys, parts, strict=True):
                self._compare(f"{label}[{key!r}]", part, right[key], _at(se, key), _at(within, key))
        elif isinstance(right, pd.Series):
            got = pd.Series(got) if isinstance(got, dict) else got
            self._compare(label, self._in_order_of(right, got), right.tolist(), se, within)
        elif isinstance(right, str):
            got = read.like(got, right, label)
            compare(label, right if plain(got) == plain(right) else got, right)
        elif isinstance(right, Set):
            spelt = {plain(item): item for item in right}
            items = [got] if isinstance(got, str) else got
            if not isinstance(items, list | tuple | Set | np.ndarray | pd.Series):
                raise Malformed(f"{label} should be a set, but it is {read.kind_of(got)}.")
            compare(label, {spelt.get(plain(item), str(item)) for item in items}, right)
        elif read.numeric_kind(right):
            self._numbers(label, got, np.asarray(right), se, within)
        elif right is None:
            read.like(got, None, label)
        else:
            for place, item in enumerate(read.parts(got, len(right), label)):
                self._compare(f"{label}[{place}]", item, right[place], se, within)

    def _numbers(self, label: str, got: Any, right: Any, se: Any, within: Any) -> None:
        if not right.shape and isinstance(got, str):
            got = Number().read(label.replace("`", ""), got)
        gaps = np.isnan(right)
        if gaps.any() and read.numeric_kind(got) and np.shape(got) == right.shape:
            same = np.array_equal(np.isnan(np.asarray(got, float)), gaps)
            expect.that(same, f"{label} does not have NaN in the right places.")
            got = np.where(gaps, 0, got)
        right = np.where(gaps, 0, right)
        if not (np.any(se) or np.any(within) or self.decimals is not None):
            expect.same(label, got, right)
            return
        found = read.array(got, right.shape, label)
        # The model answer's own value has a Monte Carlo error too, and may be rounded.
        sides = [found] if self.expected is not None or not np.any(se) else [found, right]
        rounding = sum(self._half_unit(side, se) for side in sides)
        compare(label, found, Near(right, np.sqrt(len(sides)) * np.asarray(se), within + rounding))

    def _half_unit(self, values: Any, se: Any) -> Any:
        """Of the last digit that each value gives, as far as the task allows rounding."""
        if self.decimals is not None:
            return 0.5 * 10.0**-self.decimals
        coarsest = 10 ** np.floor(np.log10(COARSEST_PLACE * np.asarray(se, float)))
        half = np.zeros(())
        for unit in (coarsest / 100, coarsest / 10, coarsest):
            half = np.where(np.abs(values / unit - np.round(values / unit)) < 1e-6, unit / 2, half)
        return half

    def _in_order_of(self, right: Any, got: Any) -> Any:
        """Rows that have labels are matched by them, unless the order is part of the task."""
        labelled = isinstance(got, pd.Series | pd.DataFrame) and got.index.is_unique
        if not labelled:
            return got
        if list(right.index) == list(range(len(right))):
            # Groups may be called 0, 1 and 2. Then both sides have a name for them.
            named = right.index.name is not None and got.index.name is not None
            if not named or set(got.index) != set(right.index):
                return got
        if len(got) == len(right) and set(got.index) == set(right.index):
            in_order = list(got.index) == list(right.index)
            expect.that(in_order or not self.ordered, "The rows are not in the order asked for.")
            return got.loc[right.index]
        numbered = list(got.index) == list(range(len(got)))
        expect.that(numbered, "The rows do not have the right labels.")
        return got


def _with_index_as_columns(table: pd.DataFrame, names: list[Any]) -> pd.DataFrame:
    """`groupby` leaves in the index what the model answer may have as its first column."""
    if names and names[0] not in table and set(names[1:]) == set(table):
        return table.rename_axis(names[0]).reset_index()
    return table


def _labelled_by(labels: pd.Index, table: pd.DataFrame, width: int) -> pd.DataFrame:
    """Undoes `reset_index`, if the table has these labels in columns, and `width` others."""
    count, columns = labels.nlevels, list(table)
    if len(columns) != count + width or not table.columns.is_unique or not _has_labels(labels):
        return table
    for names in (list(labels.names), columns[:count], columns[-count:]):
        if len(set(names) & set(columns)) == count:
            found = table.set_index(names)
            if _has_labels(found.index) and set(found.index) == set(labels):
                return found
    return table


def _has_labels(axis: Any) -> bool:
    return all(map(pd.api.types.is_hashable, axis))


def _at(tolerance: Any, key: Any) -> Any:
    return tolerance.get(key, 0) if isinstance(tolerance, Mapping | pd.DataFrame) else tolerance


def is_choice(value: Any) -> bool:
    """Whether a second try would much improve the odds of a guess."""
    return isinstance(value, str | bool | int | Set)
