"""Reads the catalogues: one for each lab, and one for the wording that all labs share."""

import functools
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labkit.phrases import Phrasebook

ORIGINAL = "en"
LANGUAGES = (ORIGINAL, "zh")
COMMON = "common"


def catalogue_path(language: str, name: str) -> Path:
    return Path(str(files("autograder") / "language" / language / f"{name}.po"))


@functools.cache
def translations(language: str, name: str) -> dict[str, str]:
    """Only finished entries. A lab of the instructor's own has none."""
    path = catalogue_path(language, name)
    if not path.exists():
        return {}
    from babel.messages.pofile import read_po

    with path.open("rb") as file:
        entries = read_po(file)
    return {str(e.id): str(e.string) for e in entries if e.id and e.string and not e.fuzzy}


@functools.cache
def translator(language: str, lab: str) -> "Phrasebook":
    from labkit.phrases import Phrasebook  # labkit loads pandas, which course.toml does not need

    return Phrasebook(translations(language, COMMON) | translations(language, lab))
