"""Reads course.toml."""

import dataclasses
import difflib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.errors import CourseError
from autograder.limits import Limits


@dataclass(frozen=True)
class Settings:
    limits: Limits = field(default_factory=Limits)


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path.name} is not valid TOML in UTF-8: {error}") from error
    _only_keys(table, ["limits"], "")
    return Settings(limits=_limits(table.get("limits", {})))


def _limits(table: Any) -> Limits:
    _only_keys(table, [limit.name for limit in dataclasses.fields(Limits)], "limits.")
    for key, value in table.items():
        if type(value) not in (int, float) or not 0 < value < 1e9:
            raise CourseError(f"course.toml: limits.{key} must be a positive number, not {value!r}")
    return Limits(**table)


def _only_keys(table: Any, known: Collection[str], prefix: str) -> None:
    if not isinstance(table, dict):
        raise CourseError(f"course.toml: {prefix[:-1]} must be a table, as in [{prefix[:-1]}]")
    for key in table:
        if key not in known:
            near = difflib.get_close_matches(key.lower(), known, n=1)
            hint = f"Did you mean {near[0]}?" if near else f"The keys are {', '.join(known)}."
            raise CourseError(f"course.toml: unknown key {prefix}{key}. {hint}")
