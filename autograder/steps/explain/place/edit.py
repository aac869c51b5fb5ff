"""One small change to a definition, and the sort of mistake that it would mend."""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from autograder.steps.explain.place.definitions import Definition, Splice, tokens
from autograder.steps.explain.wording import say

FRACTION = re.compile(r"0\.\d*[1-9]\d*|[\d.]+e-\d+")


class Hint(Enum):
    """What the student is told of an edit. None of them says what to write."""

    OPERATOR = say("Check the operation.")
    COMPARISON = say("Check the comparison: which way it points, and what happens on a tie.")
    LOGIC = say("Check when this condition holds.")
    CONSTANT = say("Check this fixed value.")
    FIXED = say("This is fixed, where it should depend on the arguments.")
    VARIABLE = say("Check that this is the quantity that you mean.")
    OFF_BY_ONE = say("It is off by one.")
    RANGE = say("Check which entries this takes.")
    FUNCTION = say("Check that this function does what the task asks for.")
    ARGUMENTS = say("Check the arguments of this call, and their defaults.")
    NEEDLESS = say("Taking something out there is enough.")
    MISSING = say("A step is missing here.")
    BEFORE = say("A step is missing just before it.")
    AFTER = say("A step is missing just after it.")
    OTHERWISE = say("Something should also happen when this condition does not hold.")
    FORMULA = say("Compare it with the task, term by term.")
    INSIDE_OUT = say("Check which step should be applied first.")
    NESTING = say("Check its indentation: when, and how often, should it run?")
    ORDER = say("Check the order of the steps: which values are up to date when it runs?")
    UPDATE = say("Check what this keeps from one round to the next.")
    FLOW = say("Check what should run after this.")
    TOGETHER = say("The mistake is in one of these, or in how they work together.")


@dataclass(frozen=True, eq=False)
class Edit:
    definition: Definition
    places: tuple[ast.AST, ...]  # what the student is pointed at
    splices: tuple[Splice, ...]
    hint: Hint
    size: float  # 1 for a slip of one token
    move: str = ""  # alike for the same change in another place
    second: "Edit | None" = None  # another mistake, whose splices are among these
    origin: ast.AST | None = None  # where the edited value was made, which may be the real mistake
    parts: "tuple[Edit, ...]" = ()  # the single edits that it is made of, if several

    @cached_property
    def tokens_changed(self) -> Counter[str]:
        """How many more of each token the code has after it."""
        return Counter(self.token_counts())

    def token_counts(self) -> dict[str, int]:
        """The same as a plain dict, which is quicker for thousands of edits."""
        change: dict[str, int] = {}
        for start, end, text in self.splices:
            for step, code in ((1, text), (-1, self.definition.source[start:end].decode())):
                for token in tokens(code):
                    change[token] = change.get(token, 0) + step
        return change

    @property
    def only_removes(self) -> bool:
        if self.parts:
            return all(part.only_removes for part in self.parts)
        change = self.tokens_changed
        return self.hint is Hint.NEEDLESS or (bool(-change) and not +change)

    @property
    def removes_a_fraction(self) -> bool:
        """Such as an epsilon or a threshold, which no other edit is as likely to explain."""
        return self.only_removes and any(map(FRACTION.fullmatch, -self.tokens_changed))

    @property
    def every_place(self) -> tuple[ast.AST, ...]:
        return self.places + (self.second.places if self.second else ())

    def change(self, rounds: int = 0) -> tuple[str, int, str]:
        return self.definition.change(self.splices, rounds)


@dataclass(frozen=True)
class Repair:
    """An edit that passes every check, and what bears on whether it shows the mistake."""

    edit: Edit
    is_exact: bool = True  # it gives the model's own values, and not only ones that pass
    rivals: tuple[Edit, ...] = ()  # about as likely, and they give those values too
    switched_off: tuple[ast.AST, ...] = ()


def replacing(
    definition: Definition, node: ast.AST, text: str, hint: Hint, size: float = 1, move: str = ""
) -> Edit:
    bare = not isinstance(node, ast.expr) or isinstance(node, ast.Slice)
    splice = (*definition.span(node), text if bare else f"({text})")
    move = move or f"{definition.text(node)} to {text}"
    return Edit(definition, (node,), (splice,), hint, size, move)
