"""Reads course.toml. A setting is one field here, whose type says what is allowed."""

import dataclasses
import difflib
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, time, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec
from msgspec import Meta

from autograder.base.dates import read_moment
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.course.catalogue import LANGUAGES, ORIGINAL

Number = Annotated[float, Meta(ge=0, le=100_000, description="a number from 0 to 100000")]
Names = Annotated[list[str], Meta(description='a list of names, as in ["one", "other"]')]
Language = Annotated[
    str, Meta(pattern=f"(?i)^({'|'.join(LANGUAGES)})$", description=" or ".join(LANGUAGES))
]
Count = Annotated[int, Meta(ge=0, description="a whole number, 0 or more")]
Attempt = Annotated[Literal["last", "best"], Meta(description='"last" or "best"')]
Missing = Annotated[Literal["empty", "zero"], Meta(description='"empty" or "zero"')]
YesOrNo = Annotated[bool, Meta(description="true or false")]
USUAL_PACKAGES = (
    "numpy", "scipy", "pandas", "matplotlib", "seaborn", "statsmodels", "sklearn", "tqdm"
)  # fmt: skip
END_OF_DAY = time(23, 59)
POSITIVE = Meta(gt=0, lt=10**9, description="a positive number")
Extension = datetime | Number  # a new deadline, or extra days
Opening = datetime | bool | None  # a time, or open or closed for now


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: Number = 0
    max_percent: Number = 100
    grace_minutes: Number = 0
    canvas_days: Number = 0


@dataclass(frozen=True)
class TermPolicy:
    drop_lowest: Count = 0
    slip_days: Number = 0
    slip_days_per_lab: Number | None = None
    attempt: Attempt = "last"
    missing: Missing = "empty"


@dataclass(frozen=True)
class SitePolicy:
    feedback_per_day: Count = 10
    feedback_waits: YesOrNo = False
    upload_mb: Annotated[float, Meta(gt=0, le=100, description="above 0, and at most 100")] = 20


@dataclass(frozen=True)
class LabSettings:
    opens: Opening = None
    deadline: datetime | None = None
    extensions: dict[str, Extension] = field(default_factory=dict)
    completion: Names = field(default_factory=list)
    drop: Names = field(default_factory=list)
    points: dict[str, Number] = field(default_factory=dict)
    weight: Number | None = None
    always_counts: YesOrNo = False
    feedback_per_day: Count | None = None
    feedback_waits: YesOrNo | None = None


@dataclass(frozen=True)
class Settings:
    language: Language = ORIGINAL
    time_zone: tzinfo = UTC
    max_extra_credit: Number | None = None
    packages: Names = field(default_factory=lambda: list(USUAL_PACKAGES))
    late: LatePolicy = field(default_factory=LatePolicy)
    term: TermPolicy = field(default_factory=TermPolicy)
    site: SitePolicy = field(default_factory=SitePolicy)
    extensions: dict[str, Number] = field(default_factory=dict)
    labs: dict[str, LabSettings] = field(default_factory=dict)
    limits: Limits = field(default_factory=Limits)


def read_settings(path: Path) -> Settings:
    if not path.exists():
        return Settings()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise CourseError(f"{path.name} is not valid TOML in UTF-8: {error}") from error
    zone = _zone(table["time_zone"]) if "time_zone" in table else None
    settings: Settings = _read(table, Settings, "", zone)
    return dataclasses.replace(settings, language=settings.language.lower())


def _read(value: Any, kind: Any, key: str, zone: tzinfo | None) -> Any:
    """Tables are walked here, since msgspec's errors leave out the keys of a dict."""
    if dataclasses.is_dataclass(kind) or get_origin(kind) is dict:
        return _table(value, kind, key, zone)
    if kind is tzinfo:
        return zone
    if kind == Opening:
        return value if isinstance(value, bool) else _moment(value, key, zone, time(0, 0))
    if datetime in get_args(kind):
        if kind != Extension or not isinstance(value, int | float):
            return _moment(value, key, zone)
        kind = Number
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        wanted = _description(kind)
        problem = f" must be {wanted}, not {value!r}" if wanted else f": {error}"
        raise CourseError(f"course.toml: {key}{problem}") from error


def _table(table: Any, kind: Any, key: str, zone: tzinfo | None) -> Any:
    if not isinstance(table, dict):
        raise CourseError(f"course.toml: {key} must be a table, as in [{key}]")
    prefix = f"{key}." if key else ""
    if get_origin(kind) is dict:
        kinds, kind = dict.fromkeys(table, get_args(kind)[1]), dict
    else:
        kinds = get_type_hints(kind, include_extras=True)
    for name in table:
        if name not in kinds:
            raise CourseError(f"course.toml: unknown key {prefix}{name}. {hint(name, kinds)}")
    if kind is Limits:  # students' processes load it too, so its own types are plain
        kinds = {name: Annotated[plain, POSITIVE] for name, plain in kinds.items()}
    return kind(**{name: _read(table[name], kinds[name], prefix + name, zone) for name in table})


def _description(kind: Any) -> str:
    if isinstance(kind, Meta):
        return kind.description or ""
    return "".join(map(_description, get_args(kind)))


def known_language(name: str, where: str) -> str:
    if name.lower() not in LANGUAGES:
        raise CourseError(f"{where} must be one of {', '.join(LANGUAGES)}, not {name!r}")
    return name.lower()


def _zone(name: Any) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, TypeError, OSError) as error:
        raise CourseError(
            f'course.toml: time_zone must be a name such as "Europe/Paris", not {name!r}'
        ) from error


def _moment(value: Any, key: str, zone: tzinfo | None, date_alone: time = END_OF_DAY) -> datetime:
    if zone is None:
        raise CourseError(f"course.toml: {key} needs a time_zone, at the top of the file")
    if moment := read_moment(str(value), zone, date_alone=date_alone):
        return moment.astimezone(zone)
    raise CourseError(f'course.toml: {key} must be like "2030-01-31 23:59", not {value!r}')


def hint(word: str, known: Collection[str]) -> str:
    near = difflib.get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {near[0]}?" if near else f"The choices are {', '.join(known)}."
