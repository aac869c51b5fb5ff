"""Edits made of pieces of the model answer. The student is never shown what they hold."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations

from autograder.steps.explain.place.definitions import (
    MODULES,
    Definition,
    assignments,
    names_in,
    root_is_module,
    tokens,
)
from autograder.steps.explain.place.edit import Edit, Hint, replacing
from autograder.steps.explain.place.expressions import call_text, called

HOLE = "__hole__"
LONGEST_PIECE = 30  # tokens
WIDEST_CHANGE = 12
LONGEST_STEP = 9
SLOT = re.compile(r"(\b__\w+)")
NAME = re.compile(r"(?<![\w.'\"])[^\W\d]\w*(?![\w'\"]|=[^=])")


class Ingredients:
    """The model answer's pieces, in terms of the student's names for its parameters."""

    def __init__(self, model: Definition, parameters: list[str]) -> None:
        self._model = model
        self._renamed = dict(zip(model.parameters, parameters, strict=False))
        stores = Counter(
            node.id
            for node in model.nodes
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        )
        self._values = {
            name: value
            for name, value in assignments(model.nodes)
            if stores[name] == 1 and name in model.variables and not _grows(value)
        }
        self.vocabulary = Counter(tokens(self._spelt(model.source.decode().partition("\n")[2])[0]))
        returned = [n.value for n in model.nodes if isinstance(n, ast.Return)][-1:]
        whole = {self._spelt(model.text(value))[-1] for value in returned if value}
        pieces = (text for node in model.expressions for text in self._spelt(model.text(node)))
        # With the whole result as a piece, any answer could be mended at its last line.
        self._pieces = [
            (text, Counter(tokens(text)))
            for text in dict.fromkeys(pieces)
            if len(tokens(text)) <= LONGEST_PIECE and text not in whole
        ]
        self._steps = list(dict.fromkeys(self._contexts()))
        self._outlines = {model.outline(node) for node in model.expressions}

    def has_as_written(self, edit: Edit) -> bool:
        """Whether the edit alters a number or an operation that the model has in just that form."""
        node = edit.places[0]
        if edit.hint not in (Hint.CONSTANT, Hint.OPERATOR, Hint.COMPARISON):
            return False
        node = edit.definition.parents[node] if isinstance(node, ast.Constant) else node
        return isinstance(node, ast.expr) and edit.definition.outline(node) in self._outlines

    def _spelt(self, code: str) -> list[str]:
        """The code as it is, and then with more and more of its variables written out."""

        def rename(name: re.Match[str]) -> str:
            is_own = name[0] in self._model.variables
            return f"__{name[0]}" if is_own else self._renamed.get(name[0], name[0])

        def write_out(name: re.Match[str]) -> str:
            value = self._values.get(name[0])
            return f"({self._model.text(value)})" if value else name[0]

        forms = [code]
        while len(forms) < 6 and (longer := NAME.sub(write_out, forms[-1])) != forms[-1]:
            forms.append(longer)
        return [NAME.sub(rename, form) for form in forms]

    def _contexts(self) -> Iterator[str]:
        """Each step that the model applies to something, with a hole for that something."""
        model = self._model
        for node in model.expressions:
            outer = model.parents[node]
            if isinstance(outer, ast.Attribute) and isinstance(model.parents[outer], ast.Call):
                outer = model.parents[outer]
            if isinstance(outer, ast.BinOp | ast.Call | ast.Subscript | ast.BoolOp | ast.IfExp):
                (start, end), (first, last) = model.span(outer), model.span(node)
                around = model.source[start:first] + HOLE.encode() + model.source[last:end]
                for form in self._spelt(around.decode()):
                    if len(tokens(form)) <= LONGEST_STEP + 1:
                        yield form

    def edits(self, definition: Definition) -> Iterator[Edit]:
        for node in definition.expressions:
            yield from self._replacements(definition, node)
            yield from self._missing_steps(definition, node)
            if isinstance(node, ast.Call):
                yield from self._calls(definition, node)
        yield from self._missing_statements(definition)

    def _replacements(self, definition: Definition, node: ast.expr) -> Iterator[Edit]:
        old = Counter(tokens(definition.text(node)))
        own = [name for name in definition.variables if name in old]
        body = len(tokens(definition.source.decode().partition("\n")[2]))
        if old.total() > max(6, 0.7 * body):
            return  # pointing at nearly all of an answer says nothing
        for piece, new in self._pieces:
            if abs(new.total() - old.total()) > WIDEST_CHANGE:
                continue
            # Every variable must stay in use, or the edit would only bypass a mistake above it.
            for text in _filled(piece, *own, every=True):
                counts = Counter(tokens(text)) if own else new
                change = ((old - counts) + (counts - old)).total()
                shared = sum(n for token, n in (old & counts).items() if token not in MODULES)
                is_fixed = not names_in(node) & {*definition.parameters, *own}
                if change <= WIDEST_CHANGE and (shared or is_fixed):
                    hint = Hint.CONSTANT if isinstance(node, ast.Constant) else Hint.FORMULA
                    hint = Hint.MISSING if not old - counts else hint
                    size = 1.5 + 0.12 * change + 0.04 * old.total()
                    yield replacing(definition, node, text, hint, size)

    def _missing_steps(self, definition: Definition, node: ast.expr) -> Iterator[Edit]:
        if isinstance(node, ast.Constant | ast.Tuple | ast.Dict | ast.Lambda):
            return
        held = f"({definition.text(node)})"
        for step in self._steps:
            if definition.is_test(node) and not {"and", "or"} & set(tokens(step)):
                continue
            size = 1.7 + 0.1 * len(tokens(step))
            for text in _filled(step, *definition.variables):
                yield replacing(
                    definition, node, text.replace(HOLE, held), Hint.MISSING, size, text
                )

    def _calls(self, definition: Definition, node: ast.Call) -> Iterator[Edit]:
        for theirs in self._model.expressions:
            if not isinstance(theirs, ast.Call):
                continue
            name = called(theirs)
            if name != called(node):
                text = call_text(definition, node, name)
                if root_is_module(theirs.func) or isinstance(theirs.func, ast.Name):
                    arguments = call_text(definition, node)[len(definition.text(node.func)) :]
                    text = self._spelt(self._model.text(theirs.func))[0] + arguments
                yield replacing(definition, node, text, Hint.FUNCTION, 1.7, f"call {name}")
            for extra in [*theirs.args[len(node.args) :][:1], *theirs.keywords]:
                if name == called(node) or isinstance(extra, ast.keyword):
                    for given in _filled(self._spelt(self._model.text(extra))[-1]):
                        text = call_text(definition, node, "", given)
                        size = 1.3 if name == called(node) else 2
                        yield replacing(definition, node, text, Hint.ARGUMENTS, size, given)
        if "." in definition.text(node.func):  # one draw where each entry needs its own
            shapes = [f"len({name})" for name in definition.parameters + definition.variables]
            is_draw = re.search(r"rng|random|rvs", definition.text(node.func))
            for shape in shapes if is_draw else ():
                text = call_text(definition, node, "", f"size={shape}")
                yield replacing(definition, node, text, Hint.ARGUMENTS, 1.6)
            for shape in self._shapes(definition) if is_draw and len(node.args) == 1 else ():
                text = f"{definition.text(node.func)}({shape})"
                yield replacing(definition, node, text, Hint.ARGUMENTS, 1.7)

    def _shapes(self, definition: Definition) -> Iterator[str]:
        names = definition.parameters
        yield from (f"{name}.shape" for name in names + definition.variables)
        lengths = [f"len({name})" for name in names] + [n for n in names if n.startswith("n")]
        yield from (f"({rows}, {columns})" for rows, columns in permutations(lengths, 2))

    def _missing_statements(self, definition: Definition) -> Iterator[Edit]:
        """A reset, an update or a last step that was forgotten."""
        short = [
            self._spelt(self._model.text(node))[0]
            for node in self._model.nodes
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr)
            and len(tokens(self._model.text(node))) <= LONGEST_STEP
        ]
        for node in definition.nodes:
            if not isinstance(node, ast.stmt) or definition.text(node).startswith("elif"):
                continue
            (start, end), gap = definition.span(node), "\n" + " " * node.col_offset
            for text in (t for code in short for t in _filled(code, *definition.variables)):
                if isinstance(node, ast.Return):
                    yield Edit(definition, (node,), ((start, start, text + gap),), Hint.BEFORE, 2.6)
                    continue
                yield Edit(definition, (node,), ((end, end, gap + text),), Hint.AFTER, 2.6)
                if isinstance(node, ast.If) and not node.orelse:
                    splice = end, end, f"{gap}else:{gap}    {text}"
                    yield Edit(definition, (node,), (splice,), Hint.OTHERWISE, 2.5)


@lru_cache(maxsize=2000)
def _filled(code: str, *names: str, every: bool = False) -> list[str]:
    """The code with the student's variables for the model's, in each way that there is."""
    parts = SLOT.split(code)
    slots = [name for name in dict.fromkeys(parts[1::2]) if name != HOLE]
    if len(slots) > (3 if every else 2) or (every and len(slots) < len(names)):
        return []
    ways = (dict(zip(slots, way, strict=True)) for way in permutations(names[:6], len(slots)))
    return ["".join(map(filling.get, parts, parts)) for filling in ways]


def _grows(value: ast.expr) -> bool:
    return ast.unparse(value) in ("[]", "{}", "set()")
