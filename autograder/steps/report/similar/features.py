"""Breaks prose and code into small features that survive renaming, reordering and rewording."""

import ast
import builtins
import re
import unicodedata
import warnings
from collections.abc import Iterator
from typing import Any

from autograder.base.parsing import parse_cell

Feature = tuple[int, int, int]  # a hash, and where it starts and ends: characters, or lines of code

HAN = "\u3400-\u9fff"
# A Chinese character, a word or a number; or else the end of a sentence.
TOKEN = re.compile(rf"([{HAN}])|([^\W_{HAN}]+(?:\.\d+)?)|[.!?](?=\s)|[\u3002\uff01\uff1f]|\n\s*\n")
REMARK = re.compile(r'#(.*)|"""((?s:.*?))"""')
BUILTINS = frozenset(dir(builtins))
NAMES = {"name", "arg", "asname"}
IGNORED = {"ctx", "kind", "type_comment", "annotation", "returns"}
UNORDERED = {"body", "orelse", "keywords"}
MIN_NODES = 3


def prose_features(text: str) -> Iterator[Feature]:
    """Runs of two and three words, or of three Chinese characters, within a sentence."""
    first = second = ""
    first_at = second_at = 0
    for token in TOKEN.finditer(text):
        if token.lastindex is None:
            first = second = ""
            continue
        word, (start, end) = token[0].casefold(), token.span()
        if not word.isascii():
            word = unicodedata.normalize("NFKC", word)
        if first:
            yield hash((first, second, word)), first_at, end
        if second and token.lastindex == 2:
            yield hash((second, word)), second_at, end
        first, first_at, second, second_at = second, second_at, word, start


def remarks(code: str) -> str:
    """Comments and docstrings."""
    found = ((match[1] or match[2] or "").strip() for match in REMARK.finditer(code))
    return "\n\n".join(filter(None, found))


def code_features(code: str) -> list[Feature]:
    """Each expression and statement, whatever its variables are called."""
    found: list[Feature] = []
    try:
        with warnings.catch_warnings(action="ignore"):
            for statement in parse_cell(code).body:
                _shape(statement, found)
    except Exception:  # code that does not parse can be copied too
        lines = enumerate(code.split("\n"), 1)
        return [(key, n, n) for n, line in lines for key, _, _ in prose_features(line)]
    return found


def _shape(node: Any, found: list[Feature]) -> tuple[int, int]:
    """A hash of the tree, and its size."""
    kind = type(node)
    if kind is ast.Name:
        return hash(node.id if node.id in BUILTINS else "a name"), 1
    if kind is ast.Constant:
        return hash(repr(node.value)), 1
    if kind is ast.Expr and isinstance(node.value, ast.Constant):
        return 0, 0  # a docstring
    parts: list[object] = []
    size = int(hasattr(node, "lineno"))
    for field in node._fields:
        value = getattr(node, field, None)
        if not value or field in IGNORED or (field in NAMES and kind is not ast.keyword):
            continue
        if isinstance(value, str | int):
            parts.append(value)
            continue
        keys = []
        for child in value if isinstance(value, list) else [value]:
            key, nodes = _shape(child, found) if isinstance(child, ast.AST) else (0, 0)
            keys += [key] if key else []
            size += nodes
        parts.append(hash(tuple(sorted(keys) if field in UNORDERED else keys)))
    if kind is ast.BinOp and isinstance(node.op, ast.Add | ast.Mult):
        parts.sort()
    key = hash((kind.__name__, *parts))
    if size >= MIN_NODES and isinstance(node, ast.expr | ast.stmt):
        block = isinstance(node, ast.stmt) and hasattr(node, "body")
        found.append((key, node.lineno, node.lineno if block else node.end_lineno or node.lineno))
    return key, size
