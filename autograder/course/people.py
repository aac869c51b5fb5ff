"""People, as a class list and a download each describe them."""

import unicodedata
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Person:
    """A row of a roster."""

    id: str
    name: str
    email: str
    aliases: tuple[str, ...]
    platform_ids: dict[str, str] = field(hash=False)
    submitted: str = ""  # the time, as the platform words it
    row: int = field(default=0, compare=False)
    family_name: str = ""  # where the roster says which name that is
    group: str = ""  # only from groups.csv, or a platform's sheet for one assignment
    due: str = ""  # their own due date and any extension of it, as the platform words them
    extended: str = ""
    draft: bool = False  # they uploaded, and did not press Submit

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id


@dataclass(frozen=True)
class Submitter:
    """What a download says about who handed something in."""

    name: str
    aliases: tuple[str, ...] = ()
    platform: str = ""
    platform_id: str = ""
    prefix: str = ""  # how the platform starts the names of their files
    flagged_late: bool = False
    order: int = 0  # larger for a later upload; 0 if the platform does not tell
    former_names: tuple[str, ...] = ()


def group_key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("_", " ").casefold().split())
