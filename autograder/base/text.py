"""Text from outside, made fit to store and to compare."""

import unicodedata


def clean_text(text: str) -> str:
    """JSON can carry lone surrogates, which no file or database accepts."""
    return text.encode(errors="replace").decode()


def caseless(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
