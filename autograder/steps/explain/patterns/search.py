"""Looks for patterns, the most telling first."""

from collections.abc import Iterator
from contextlib import suppress

from autograder.course.results import Phrase
from autograder.steps.explain.budget import Spent
from autograder.steps.explain.patterns import arguments, findings
from autograder.steps.explain.patterns.branches import wrong_branch
from autograder.steps.explain.patterns.combining import combining
from autograder.steps.explain.patterns.conditions import condition
from autograder.steps.explain.patterns.items import arrangement
from autograder.steps.explain.patterns.relations import Pair, at_one_end, relation
from autograder.steps.explain.place.definitions import Definition
from autograder.steps.explain.probing import Subject
from autograder.steps.explain.values import Arguments, failed, part, part_names, same
from autograder.steps.explain.wording import say


def sharp_pattern(subject: Subject, unread: list[int], constants: list[str]) -> Phrase | None:
    """One that is worth telling even when the place of the mistake is known."""
    found = arguments.remembers(subject)
    return found or arguments.ignored_argument(subject, unread, constants) or _related(subject)


def broad_pattern(subject: Subject, definitions: list[Definition]) -> Phrase | None:
    """One that may only reflect the inputs tried, and so is sought only where no place is."""
    found = _related_in_a_check(subject)
    with suppress(Spent):
        if subject.wrong and not subject.task.plots:
            found = found or arguments.as_if_given(subject) or condition(subject)
        found = found or wrong_branch(subject, definitions)
    ends = (at_one_end(what, pairs) for what, pairs in _results(subject))
    found = found or next(filter(None, ends), None)
    found = found or findings.statement(subject) or findings.distribution(subject)
    return found or _wrong_part(subject) or combining(subject)


def _related(subject: Subject) -> Phrase | None:
    """With the same random numbers, a random answer can also follow exactly from the model's."""
    for what, pairs in _results(subject):
        if found := relation(what, pairs) or (subject.exact and arrangement(what, pairs)):
            return found
    return None


def _related_in_a_check(subject: Subject) -> Phrase | None:
    if subject.culprit and any(map(callable, subject.culprit.arguments)):
        return None  # a check's own toy function can make any mistake look like an offset
    return next(filter(None, (relation(what, pairs) for what, pairs in _compared(subject))), None)


def _named(subject: Subject, call: Arguments) -> dict[str, object]:
    return dict(zip(subject.names, call, strict=False))


def _results(subject: Subject) -> Iterator[tuple[Phrase, list[Pair]]]:
    probes = [p for p in subject.probes if not failed(p.right) and not failed(p.yours)]
    if not subject.wrong or subject.task.plots or not probes:
        return
    pairs = [
        Pair(p.right if p.agrees else p.yours, p.right, _named(subject, p.arguments))
        for p in probes
    ]
    names = _wrong_parts(subject)
    if len(names) in (0, len(part_names(probes[0].right))):
        yield say("Your result"), pairs
    for name in names:
        parts = [Pair(part(p.yours, name), part(p.right, name), p.arguments) for p in pairs]
        yield _part(name), parts


def _compared(subject: Subject) -> Iterator[tuple[Phrase, list[Pair]]]:
    """The exact comparisons that the checks made, by their labels."""
    pairs: dict[str, list[Pair]] = {}
    stages = [s for v in subject.scored.verdicts for s in v.stages] + [*subject.fresh.values()]
    for f in (finding for stage in stages for finding in stage.findings):
        if f.se is None and not f.statement:
            given = _named(subject, f.call.arguments if f.call and f.call.count == 1 else ())
            pairs.setdefault(f.label, []).append(
                Pair(f.expected if f.ok else f.got, f.expected, given)
            )
    for label, found in pairs.items():
        if "[" not in label or not subject.exact:  # else it is one item of a plain result
            yield say("“{0}”", Phrase(label)), found


def _part(name: object) -> Phrase:
    return say("Item `[{0}]` of your result", repr(name))


def _wrong_parts(subject: Subject) -> list[object]:
    """Of a result that always has the same parts."""
    probes = [probe for probe in subject.probes if not failed(probe.right)]
    names = part_names(probes[0].right)
    if len(names) < 2 or any(part_names(probe.right) != names for probe in probes):
        return []

    def is_right(name: object) -> bool:
        return all(
            same(part(p.yours, name), part(p.right, name), subject.tolerance) for p in probes
        )

    return [name for name in names if not is_right(name)]


def _wrong_part(subject: Subject) -> Phrase | None:
    if subject.exact and subject.wrong and len(names := _wrong_parts(subject)) == 1:
        return say("{0} is the only one that is wrong: the rest is right.", _part(names[0]))
    return None
