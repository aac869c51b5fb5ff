"""Puts similar answers side by side, so that a marker judges them alike. It gives no marks."""

import re
from collections.abc import Mapping
from typing import TypeVar

Key = TypeVar("Key")
WORD = re.compile(r"(?=([\u4e00-\u9fff]{2}))|([a-z]{3,})")  # Chinese has no spaces: take pairs
MAX_CHARACTERS = 3000


def in_order_of_likeness(texts: Mapping[Key, str]) -> list[Key]:
    """Splits the answers between two unlike ones, and each side again: n log n comparisons."""
    words = {
        key: frozenset(a or b for a, b in WORD.findall(text[:MAX_CHARACTERS].lower()))
        for key, text in texts.items()
    }

    def alike(one: Key, other: Key) -> float:
        shared = len(words[one] & words[other])
        return shared / (len(words[one]) + len(words[other]) - shared or 1)

    def ordered(keys: list[Key]) -> list[Key]:
        if len(keys) < 3:
            return keys
        far = min(keys, key=lambda key: alike(key, keys[0]))
        near = min(keys, key=lambda key: alike(key, far))
        leaning = {key: alike(key, far) - alike(key, near) for key in keys}
        keys = sorted(keys, key=leaning.__getitem__)
        margin = max(1, len(keys) // 8)  # so that the depth stays logarithmic
        cuts = range(margin, len(keys) - margin + 1)
        cut = max(cuts, key=lambda at: leaning[keys[at]] - leaning[keys[at - 1]])
        return ordered(keys[:cut]) + ordered(keys[cut:])

    return ordered(list(texts))
