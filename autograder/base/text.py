"""Text from outside, made safe to store."""


def clean_text(text: str) -> str:
    """JSON can carry lone surrogates, which no file or database accepts."""
    return text.encode(errors="replace").decode()
