"""Parses code written for a later Python as far as this one can, so that its cause can be told.

An f-string that only Python 3.12 reads becomes one that raises when it is reached, so the rest of
its cell still runs.
"""

import ast
import re
import sys
from typing import NoReturn

from autograder.base.parsing import parse_cell
from autograder.steps.run.inside import causes
from autograder.steps.run.inside.environment import LackingError

OPENING = re.compile(r"""#.*|(?:\b([rRbBuUfF]{1,2}))?('''|\"\"\"|'|")""")
# Statements that a later Python reads, by the line that this one stops at.
STATEMENTS = {
    (3, 12): re.compile(r"\s*(type \w+(\[.*\])? *=|def \w+\[.+\]\(|class \w+\[.+\][(:])"),
    (3, 14): re.compile(r"\s*except [\w.]+(, *[\w.]+)+ *:"),
}


def needs_python(version: str) -> NoReturn:
    raise LackingError(f"This syntax is from Python {version}", causes.PYTHON.format(version))


def parse(source: str, filename: str) -> ast.Module:
    """Raises LackingError for a newer statement, and SyntaxError if no Python would read it."""
    try:
        return parse_cell(source, filename)
    except SyntaxError as error:
        for version, statement in STATEMENTS.items():
            if sys.version_info < version and statement.match(error.text or ""):
                needs_python(".".join(map(str, version)))
        try:
            return parse_cell(_without_new_fstrings(source), filename)
        except (SyntaxError, RecursionError):
            raise error from None


def _without_new_fstrings(source: str) -> str:
    parts, done = [], 0
    while opening := OPENING.search(source, done):
        end = _string_end(source, opening)
        text = source[opening.start() : end]
        if "f" in (opening[1] or "").lower() and not _parses(text):
            text = 'f"""{__needs_python__("3.12")}' + "\n" * text.count("\n") + '"""'
        parts += [source[done : opening.start()], text]
        done = end
    return "".join(parts) + source[done:]


def _parses(text: str) -> bool:
    try:
        ast.parse(text)
    except SyntaxError:
        return False
    return True


def _string_end(source: str, opening: re.Match[str]) -> int:
    """Where a string or a comment ends, by the rules of Python 3.12."""
    at, quote = opening.end(), opening[2]
    if not quote:
        return at
    has_fields = "f" in (opening[1] or "").lower()
    while not source.startswith(quote, at):
        if at >= len(source) or (source[at] == "\n" and len(quote) == 1):
            raise SyntaxError("a string is left open")
        if source[at] == "\\":
            at += 1 if has_fields and source.startswith(("{", "}"), at + 1) else 2
        elif has_fields and source.startswith(("{{", "}}"), at):
            at += 2
        elif has_fields and source[at] == "{":
            at = _field_end(source, at + 1)
        elif has_fields and source[at] == "}":
            raise SyntaxError("a brace closes nothing")
        else:
            at += 1
    return at + len(quote)


def _field_end(source: str, start: int) -> int:
    at, depth = start, 0
    while at < len(source) and (depth or source[at] not in ":}"):
        if opening := OPENING.match(source, at):
            at = _string_end(source, opening)
        else:
            depth += (source[at] in "([{") - (source[at] in ")]}")
            at += 1
    expression = re.sub(r"=?\s*(![rsa])?\s*$", "", source[start:at])
    if not expression.strip():
        raise SyntaxError("a field is empty")
    ast.parse(f"({_without_new_fstrings(expression)}\n)")
    while at < len(source) and source[at] != "}":  # the format, which may have fields of its own
        at = _field_end(source, at + 1) if source[at] == "{" else at + 1
    return at + 1
