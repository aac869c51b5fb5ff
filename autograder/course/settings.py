"""Reads course.toml."""

import dataclasses
import difflib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from autograder.base.dates import read_moment
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.course.catalogue import LANGUAGES, ORIGINAL

Extension = datetime | float  # a new deadline, or extra days


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0
    canvas_days: float = 0


@dataclass(frozen=True)
class LabSettings:
    deadline: datetime | None = None
    extensions: dict[str, Extension] = field(default_factory=dict)
    completion: list[str] = field(default_factory=list)
    drop: list[str] = field(default_factory=list)
    points: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Settings:
    language: str = ORIGINAL
    time_zone: tzinfo = UTC
    late: LatePolicy = field(default_factory=LatePolicy)
    extensions: dict[str, Extension] = field(default_factory=dict)
    labs: dict[str, LabSettings] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path.name} is not valid TOML in UTF-8: {error}") from error
    _fields_of(Settings, table, "")
    zone = _zone(table["time_zone"]) if "time_zone" in table else None
    late = _fields_of(LatePolicy, table.get("late", {}), "late.")
    labs = _table(table.get("labs", {}), "labs.")
    return Settings(
        language=known_language(table.get("language", ORIGINAL), "course.toml: language"),
        time_zone=zone or UTC,
        late=LatePolicy(**_numbers(late, "late.")),
        extensions=dict(_numbers(table.get("extensions", {}), "extensions.")),
        labs={name: _lab(lab, f"labs.{name}.", zone) for name, lab in labs.items()},
        limits=_limits(table.get("limits", {})),
    )


def _lab(table: Any, prefix: str, zone: tzinfo | None) -> LabSettings:
    _fields_of(LabSettings, table, prefix)
    deadline, where = table.get("deadline"), f"{prefix}extensions."
    extensions: dict[str, Extension] = {
        who: _number(value, where + who)
        if isinstance(value, int | float)
        else _moment(value, where + who, zone)
        for who, value in _table(table.get("extensions", {}), where).items()
    }
    return LabSettings(
        deadline=None if deadline is None else _moment(deadline, f"{prefix}deadline", zone),
        extensions=extensions,
        completion=_names(table.get("completion", []), f"{prefix}completion"),
        drop=_names(table.get("drop", []), f"{prefix}drop"),
        points=_numbers(table.get("points", {}), f"{prefix}points."),
    )


def known_language(name: Any, where: str) -> str:
    if str(name).lower() not in LANGUAGES:
        raise CourseError(f"{where} must be one of {', '.join(LANGUAGES)}, not {name!r}")
    return str(name).lower()


def _zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError) as error:
        raise CourseError(
            f'course.toml: time_zone must be a name such as "Europe/Paris", not {name!r}'
        ) from error


def _moment(value: Any, key: str, zone: tzinfo | None) -> datetime:
    """A date alone means the end of that day."""
    if zone is None:
        raise CourseError(f"course.toml: {key} needs a time_zone, at the top of the file")
    if moment := read_moment(str(value), zone, date_alone=time(23, 59)):
        return moment.astimezone(zone)
    raise CourseError(f'course.toml: {key} must be like "2030-01-31 23:59", not {value!r}')


def _limits(table: Any) -> Limits:
    for key, value in _fields_of(Limits, table, "limits.").items():
        if type(value) not in (int, float) or not 0 < value < 1e9:
            raise CourseError(f"course.toml: limits.{key} must be a positive number, not {value!r}")
    return Limits(**table)


def _number(value: Any, key: str) -> float:
    if type(value) not in (int, float) or not 0 <= value <= 100_000:
        raise CourseError(f"course.toml: {key} must be a number from 0 to 100000, not {value!r}")
    return float(value)


def _numbers(table: Any, prefix: str) -> dict[str, float]:
    return {key: _number(value, prefix + key) for key, value in _table(table, prefix).items()}


def _names(value: Any, key: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise CourseError(f'course.toml: {key} must be a list of names, as in ["one", "other"]')
    return value


def _table(table: Any, prefix: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise CourseError(f"course.toml: {prefix[:-1]} must be a table, as in [{prefix[:-1]}]")
    return table


def _fields_of(kind: Any, table: Any, prefix: str) -> dict[str, Any]:
    known = [entry.name for entry in dataclasses.fields(kind)]
    for key in _table(table, prefix):
        if key not in known:
            raise CourseError(f"course.toml: unknown key {prefix}{key}. {hint(key, known)}")
    return dict(table)


def hint(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {near[0]}?" if near else f"The choices are {', '.join(known)}."
