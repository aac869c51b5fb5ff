"""Finds a branch of the student's code that the wrong calls take, and the right ones do not."""

import ast
from collections.abc import Iterator
from itertools import groupby

from autograder.course.results import Phrase
from autograder.steps.explain.place.definitions import Definition
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import failed
from autograder.steps.explain.wording import say

MOST_BRANCHES = 12
ENOUGH_RIGHT = 3


def wrong_branch(subject: Subject, definitions: list[Definition]) -> Phrase | None:
    probes = [p for p in subject.probes if not failed(p.right) and not failed(p.yours)]
    wrong, right = [p for p in probes if not p.agrees], [p for p in probes if p.agrees]
    if not subject.exact or not wrong or len(right) < ENOUGH_RIGHT:
        return None
    for definition, node in list(_branches(definitions))[:MOST_BRANCHES]:
        if all(_reach(subject, definition, node, wrong)):
            reached = sum(_reach(subject, definition, node, right))
            if reached <= len(wrong) / 3 and len(right) - reached >= ENOUGH_RIGHT:
                return say(
                    "On the inputs tried, your function is wrong only when it runs `{0}`, on line "
                    "{1} of cell {2}. The mistake may be there, or in what leads there.",
                    definition.quoted(node),
                    definition.line_of(node),
                    definition.cell,
                )
    return None


def _branches(definitions: list[Definition]) -> Iterator[tuple[Definition, ast.stmt]]:
    """Innermost first, since those say most."""
    for definition in definitions:
        for node in reversed(definition.nodes):
            if isinstance(node, ast.If | ast.ExceptHandler):
                for first in [*node.body[:1], *getattr(node, "orelse", [])[:1]]:
                    if not definition.text(first).startswith("elif"):
                        yield definition, first


def _reach(
    subject: Subject, definition: Definition, node: ast.stmt, probes: list[Probe]
) -> Iterator[bool]:
    """A call reaches a statement if it fails once that statement raises."""
    change = definition.change([(*definition.span(node), "raise LookupError")])
    for _, group in groupby(probes, key=lambda probe: probe.batch.stand_ins):
        alike = list(group)
        batch = subject.batch(alike[0], [probe.arguments for probe in alike])
        yield from map(failed, subject.runner.screen(batch, [change]))
