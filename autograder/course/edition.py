"""A lab in another language: the same code and tests, with other prose."""

import copy
import dataclasses
import functools
import json
from collections.abc import Iterable

from autograder.base.notebooks import Cell, Notebook
from autograder.course.catalogue import COMMON, LANGUAGES, ORIGINAL, translator
from autograder.course.lab import Lab
from autograder.course.literals import wordings
from labkit.phrases import PHRASES_FILE


def prose_cells(notebook: Notebook) -> list[Cell]:
    return [cell for cell in notebook.cells if cell.cell_type == "markdown"]


def self_check_wordings(lab: Lab) -> list[str]:
    modules = (name for name in lab.kit if name.endswith(".py"))
    return [text for name in modules if "plot" not in name for text in wordings(lab.kit[name])]


@functools.cache
def edition(lab: Lab, language: str) -> Lab:
    """A cell with no translation, such as one that the instructor has edited, stays as it is."""
    if language == ORIGINAL:
        return lab
    known = lab.translator(language).translations
    source = copy.deepcopy(lab.source)
    for cell in prose_cells(source):
        cell.source = known.get(cell.source, cell.source)
    # Only the self-checks' wording goes to students: the catalogue also holds the rubrics.
    phrases = {text: known[text] for text in self_check_wordings(lab) if text in known}
    content = json.dumps(phrases, ensure_ascii=False, indent=0).encode()
    return dataclasses.replace(
        lab,
        source=source,
        language=language,
        answer_stub=known.get(lab.answer_stub, lab.answer_stub),
        generated={f"labkit/{PHRASES_FILE.name}": content} if phrases else {},
    )


def paragraphs(text: str) -> list[str]:
    return text.strip().split("\n\n")


def translated_paragraphs(text: str, language: str) -> str:
    known = translator(language, COMMON).translations
    return "\n\n".join(known.get(paragraph, paragraph) for paragraph in paragraphs(text)) + "\n"


def untranslated_cells(lab: Lab, language: str) -> int:
    known = lab.translator(language).translations
    return sum(language != ORIGINAL and c.source not in known for c in prose_cells(lab.source))


def edition_of(texts: Iterable[str], lab: Lab) -> Lab:
    """The edition that a notebook was made from, judged by the prose that it still has."""
    handed = {text.strip() for text in texts}

    def shared(language: str) -> int:
        return sum(c.source.strip() in handed for c in prose_cells(edition(lab, language).source))

    if 2 * shared(ORIGINAL) > len(prose_cells(lab.source)):
        return lab  # without loading a catalogue
    return edition(lab, max(LANGUAGES, key=shared))
