"""Keeps the catalogues in step with the source, and checks what a translation may not change.

`python -m autograder.language.upkeep` updates every catalogue of the checkout, or of a course.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from autograder.course.catalogue import (
    COMMON,
    LANGUAGES,
    ORIGINAL,
    SHIPPED_CATALOGUES,
    SITE,
    catalogue_path,
)
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.language.extraction import common_messages, lab_messages, site_messages

# Tried in this order, so a number inside a formula counts as part of the formula.
FIXED_PARTS = re.compile(
    r"""
      \$\$.+?\$\$ | \$[^$]+\$          # formulas
    | ```.+?``` | `[^`]+`              # code
    | \{\w+\} | %\(\w+\)s              # slots
    | ===[A-Z ]+=== | ^\#+(?=\ )       # nbgrader's markers, and headings
    | [A-Za-z]\w*_\w+                  # names
    | \d+(?:[.,]\d+)*                  # numbers
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.ASCII,
)
HEADER = "# Model-written translation of bayeslab. MIT licence."


def changed_parts(original: str, translation: str) -> list[str]:
    """The formulas, code, names, numbers and slots that only one of the two has."""
    before, after = (Counter(FIXED_PARTS.findall(text)) for text in (original, translation))
    return sorted((before - after) + (after - before))


def read_catalogue(path: Path) -> Catalog:
    return read_po(io.BytesIO(path.read_bytes() if path.exists() else b""))


def problems(catalogue: Catalog, messages: list[str]) -> Iterator[str]:
    for text in messages:
        entry = catalogue.get(text)
        if entry is None or not entry.string:
            yield f"missing: {text[:70]!r}"
        elif entry.fuzzy:
            yield f"stale: {text[:70]!r}"
        elif changed := changed_parts(text, str(entry.string)):
            yield f"changes {changed}: {text[:70]!r}"
    for unused in {entry.id for entry in catalogue if entry.id} - set(messages):
        yield f"stale, no longer in the source: {unused[:70]!r}"


def update(path: Path, messages: list[str]) -> None:
    """Reworded text keeps its old translation, marked fuzzy until someone has revised it."""
    template = Catalog()
    for text in messages:
        template.add(text)
    catalogue = read_catalogue(path)
    catalogue.update(template, update_creation_date=False)
    write_catalogue(path, catalogue)


def write_catalogue(path: Path, catalogue: Catalog) -> None:
    for entry in catalogue:
        entry.flags &= {"fuzzy"}  # Babel guesses at format strings from any % or brace
    catalogue.locale, catalogue.header_comment, catalogue.fuzzy = path.parent.name, HEADER, False
    catalogue.project, catalogue.version = "bayeslab", path.stem
    catalogue.last_translator = catalogue.language_team = catalogue.msgid_bugs_address = "none"
    with path.open("wb") as file:
        write_po(file, catalogue, width=100, ignore_obsolete=True)


def all_messages(course: Course) -> Iterator[tuple[str, list[str]]]:
    yield COMMON, common_messages()
    yield SITE, site_messages()
    for name in course.lab_names():
        yield name, lab_messages(load_lab(course, name))


def _catalogues(course: Course) -> Iterator[tuple[str, Path, list[str]]]:
    """In a course, each lab has its own folder of them, and the package's are left alone."""
    if course.is_checkout:
        yield from ((name, SHIPPED_CATALOGUES, texts) for name, texts in all_messages(course))
    else:
        for lab in (load_lab(course, name) for name in course.lab_names()):
            yield lab.name, lab.folders.translations, lab_messages(lab)


if __name__ == "__main__":
    for name, folder, texts in _catalogues(Course.around(Path.cwd())):
        for language in set(LANGUAGES) - {ORIGINAL}:
            path = catalogue_path(language, name, folder)
            path.parent.mkdir(parents=True, exist_ok=True)
            update(path, texts)
            for problem in problems(read_catalogue(path), texts):
                print(f"{language}/{name}.po: {problem}")
