"""Puts a finished message into the reader's language, by the wording that it was made from."""

import functools
import json
import re
from collections.abc import Mapping
from pathlib import Path

SLOT = re.compile(r"\{\w+\}")
PHRASES_FILE = Path(__file__).with_name("phrases.json")  # only a translated release has one
MAX_NESTING = 4


class Phrasebook:
    """Maps wordings such as "{0} should be about {1}." to translations with the same slots.

    Whatever filled a slot is translated in its turn. Unknown text is left as it is.
    """

    def __init__(self, translations: Mapping[str, str]) -> None:
        self.translations = translations
        with_slots = [wording for wording in translations if _is_pattern(wording)]
        with_slots.sort(key=lambda wording: -len(SLOT.sub("", wording)))  # most specific first
        self._patterns = [(wording, SLOT.split(wording)) for wording in with_slots]

    def __call__(self, text: str, depth: int = 0) -> str:
        if text in self.translations:
            return self.translations[text]
        for wording, fixed in self._patterns if depth < MAX_NESTING else ():
            if (fillings := _fillings(text, fixed)) is not None:
                translated = (self(filling, depth + 1) for filling in fillings)
                slots = dict(zip(SLOT.findall(wording), translated, strict=True))
                return SLOT.sub(lambda slot: slots[slot[0]], self.translations[wording])  # noqa: B023
        return text


def _is_pattern(wording: str) -> bool:
    """One as slight as "{0} to {1}" would match sentences that were never made from it."""
    return bool(SLOT.search(wording)) and len(SLOT.sub("", wording)) > len(" to ")


def _fillings(text: str, fixed: list[str]) -> list[str] | None:
    """What stands between the fixed parts of a wording, if the text has them all in order."""
    first, *middle, last = fixed
    if not (text.startswith(first) and text[len(first) :].endswith(last)):
        return None
    rest, found = text[len(first) : len(text) - len(last)], []
    for part in middle:
        if (end := _end_of_filling(rest, part)) < 0:
            return None
        found.append(rest[:end])
        rest = rest[end + len(part) :]
    return [*found, rest]


def _end_of_filling(text: str, following: str) -> int:
    """Outside brackets if it can be: the ". " in "[1. 2. ... 9.]" ends no sentence."""
    first = end = text.find(following)
    while end >= 0 and sum(map(text[:end].count, "([")) > sum(map(text[:end].count, ")]")):
        end = text.find(following, end + 1)
    return first if end < 0 else end


@functools.cache
def _phrasebook() -> Phrasebook:
    return Phrasebook(json.loads(PHRASES_FILE.read_bytes()) if PHRASES_FILE.exists() else {})


def translate(text: str) -> str:
    return _phrasebook()(text)
