"""Makes every edit of an answer, and puts the likeliest first."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from autograder.steps.explain.place.definitions import MODULES, Definition, tokens
from autograder.steps.explain.place.edit import Edit, Hint
from autograder.steps.explain.place.expressions import NUMERIC_STEPS, PLAIN_STEPS, expression_edits
from autograder.steps.explain.place.ingredients import Ingredients
from autograder.steps.explain.place.statements import statement_edits
from autograder.steps.explain.probing import Subject

MOST_EDITS = 8000


def ranked_edits(subject: Subject, definitions: list[Definition], model: Definition) -> list[Edit]:
    """Small edits first, and of those the ones that bring the code nearer to the model's."""
    values = [value for probe in subject.probes[:3] for value in probe.arguments]
    is_plain = not any(hasattr(value, "shape") or hasattr(value, "normal") for value in values)
    has_items = any(isinstance(value, str | list | tuple | dict | set) for value in values)
    steps = PLAIN_STEPS if is_plain and has_items else NUMERIC_STEPS
    ingredients = Ingredients(model, definitions[0].parameters)
    edits: list[Edit] = []
    for definition in definitions:
        found = [*expression_edits(definition, steps), *statement_edits(definition)]
        found += ingredients.edits(definition)
        edits += [*found, *_everywhere(found)]
        if len(edits) > MOST_EDITS:
            break
    has = Counter(t for d in definitions for t in tokens(d.source.decode().partition("\n")[2]))
    moot = {name for d in definitions for name in d.variables} | MODULES | {"numpy", "__import__"}
    wants = ingredients.vocabulary

    def rank(edit: Edit) -> float:
        change = Counter[str]()
        for start, end, text in edit.splices:
            change.update(tokens(text))
            change.subtract(tokens(edit.definition.source[start:end].decode()))
        gain = sum(
            abs(has[token] - wants[token]) - abs(has[token] + count - wants[token])
            for token, count in change.items()
            if count and token not in moot
        )
        # A change to what the model also has can only make up for a mistake elsewhere.
        return edit.size - 0.25 * max(-2, min(gain, 3)) + 0.7 * ingredients.has_as_written(edit)

    return sorted(edits, key=lambda edit: (rank(edit), _earliness(edit)))[:MOST_EDITS]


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
            yield replace(group[0], places=places, splices=tuple(splices), size=group[0].size + 0.6)
