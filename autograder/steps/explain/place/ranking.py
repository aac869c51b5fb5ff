"""Makes every edit of an answer, and puts the likeliest first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from autograder.steps.explain.place.definitions import MODULES, Definition, tokens
from autograder.steps.explain.place.edit import Edit, Hint
from autograder.steps.explain.place.expressions import NUMERIC_STEPS, PLAIN_STEPS, expression_edits
from autograder.steps.explain.place.ingredients import Ingredients
from autograder.steps.explain.place.statements import statement_edits
from autograder.steps.explain.probing import Subject

MOST_EDITS = 8000


class Ranking:
    """Small edits first, and of those the ones that bring the code nearer to the model's."""

    def __init__(self, subject: Subject, definitions: list[Definition], model: Definition) -> None:
        values = [value for probe in subject.probes[:3] for value in probe.arguments]
        is_plain = not any(hasattr(value, "shape") or hasattr(value, "normal") for value in values)
        has_items = any(isinstance(value, str | list | tuple | dict | set) for value in values)
        self._steps = PLAIN_STEPS if is_plain and has_items else NUMERIC_STEPS
        self._definitions = definitions
        self._ingredients = Ingredients(model, definitions[0].parameters)
        bodies = (definition.source.decode().partition("\n")[2] for definition in definitions)
        self._has = Counter(token for body in bodies for token in tokens(body))
        variables = {name for definition in definitions for name in definition.variables}
        self._moot = variables | MODULES | {"numpy", "__import__"}

    def slips(self) -> dict[Edit, float]:
        """The few that add no step and no piece of the model, which are cheap to make."""
        return self._ranked(lambda d: [*expression_edits(d, ()), *statement_edits(d)])

    def everything(self) -> dict[Edit, float]:
        steps, pieces = self._steps, self._ingredients.edits
        return self._ranked(
            lambda d: [*expression_edits(d, steps), *statement_edits(d), *pieces(d)]
        )

    def _ranked(self, edits_of: Callable[[Definition], list[Edit]]) -> dict[Edit, float]:
        edits: list[Edit] = []
        for found in map(edits_of, self._definitions):
            edits += [*found, *_everywhere(found)]
            if len(edits) > MOST_EDITS:
                break
        ranks = {edit: self._rank(edit) for edit in edits}
        edits.sort(key=lambda edit: (ranks[edit], _earliness(edit)))
        return {edit: ranks[edit] for edit in edits[:MOST_EDITS]}

    def _rank(self, edit: Edit) -> float:
        has, wants = self._has, self._ingredients.vocabulary
        gain = sum(
            abs(has[token] - wants[token]) - abs(has[token] + count - wants[token])
            for token, count in edit.token_counts().items()
            if count and token not in self._moot
        )
        # A change to what the model also has can only make up for a mistake elsewhere.
        is_the_models = self._ingredients.has_as_written(edit)
        return edit.size - 0.25 * max(-2, min(gain, 3)) + 0.7 * is_the_models


def _earliness(edit: Edit) -> int:
    """A factor can be supplied anywhere upstream. It is missing where the value is used."""
    is_factor = edit.hint is Hint.MISSING and bool({"*", "/"} & set(tokens(edit.move)))
    return -getattr(edit.places[0], "lineno", 0) if is_factor else 0


def _everywhere(edits: list[Edit]) -> Iterator[Edit]:
    """One slip is often repeated, as when both results are rounded."""
    alike = defaultdict(list)
    for edit in edits:
        if edit.move and edit.size <= 1.6:
            alike[edit.move].append(edit)
    for group in alike.values():
        group = list({edit.splices[0][:2]: edit for edit in group}.values())
        splices = sorted(splice for edit in group for splice in edit.splices)
        if 1 < len(group) <= 4 and all(a[1] <= b[0] for a, b in pairwise(splices)):
            places = tuple(place for edit in group for place in edit.places)
            size, parts = group[0].size + 0.6, tuple(group)
            yield replace(group[0], places=places, splices=tuple(splices), size=size, parts=parts)
