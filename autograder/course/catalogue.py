"""Reads the catalogues: one for each lab, and one for the wording that all labs share."""

import functools
import io
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labkit.phrases import Phrasebook

ORIGINAL = "en"
LANGUAGES = (ORIGINAL, "zh")
COMMON = "common"
SITE = "site"  # the wording of the web pages
SHIPPED_CATALOGUES = Path(str(files("autograder") / "language"))


def catalogue_path(language: str, name: str, folder: Path = SHIPPED_CATALOGUES) -> Path:
    return folder / language / f"{name}.po"


def translator(language: str, lab: str, folder: Path = SHIPPED_CATALOGUES) -> "Phrasebook":
    """`folder` has the lab's own catalogues. The package adds the wording of its own code."""
    return _phrasebook(catalogue_versions(language, lab, folder))


def catalogue_versions(language: str, lab: str, folder: Path) -> tuple[tuple[Path, int], ...]:
    paths = [catalogue_path(language, COMMON)]
    paths += [catalogue_path(language, name, folder) for name in (COMMON, lab)]
    return tuple((path, path.stat().st_mtime_ns) for path in dict.fromkeys(paths) if path.exists())


@functools.cache
def _phrasebook(versions: tuple[tuple[Path, int], ...]) -> "Phrasebook":
    from labkit.phrases import Phrasebook  # labkit loads pandas, which course.toml does not need

    return Phrasebook({k: v for path, _ in versions for k, v in _read(path.read_bytes()).items()})


@functools.cache
def _read(content: bytes) -> dict[str, str]:
    """Only finished entries."""
    from babel.messages.pofile import read_po

    entries = read_po(io.BytesIO(content))
    return {str(e.id): str(e.string) for e in entries if e.id and e.string and not e.fuzzy}
