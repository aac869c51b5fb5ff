"""What the checks themselves established, where that says more than that numbers differ."""

import re
from collections.abc import Iterator

import numpy as np

from autograder.course.results import Phrase
from autograder.rule.stage import Call, Finding, Malformed, Stage
from autograder.steps.explain.probing import Probe, Subject
from autograder.steps.explain.values import part_names
from autograder.steps.explain.wording import say

GROSS = 15  # standard errors
SHAPES = ("Share of", "The largest of")  # how the rule labels its tests of shape
VARIATION = "Variation over calls"
RESTATEMENT = re.compile(
    r"^assert|[Ee]xpected|should (give|return)|should be .*, not ['\"{N]|wrong"
)


def _stages_of(subject: Subject) -> Iterator[list[Stage]]:
    """For each failed check, its marking stages and then its fresh one."""
    for verdict in subject.scored.verdicts:
        if verdict.stages and not verdict.passed:
            fresh = subject.fresh.get(verdict.check)
            yield verdict.stages + ([fresh] if fresh else [])


def _steady_misses(subject: Subject) -> Iterator[list[Finding]]:
    """A random comparison that missed in at least two stages and most of them: not by chance."""
    for check, stages in zip(subject.failing, _stages_of(subject), strict=True):
        # Comparisons with the model answer go from plain to fine, and one miss brings on the rest.
        most = 1 if check.behaving else None
        missed = [
            {f.label: f for f in reversed(s.misses[:most]) if f.se is not None} for s in stages
        ]
        for label in reversed({label: None for misses in missed for label in misses}):
            found = [misses[label] for misses in missed if label in misses]
            if len(found) >= max(2, len(stages) - 1):
                yield found


def statement(subject: Subject) -> Phrase | None:
    """A fact that a check's author worded, or a result of the wrong form."""
    facts = []
    # What a check says of a plain list, text or dict is only how it differs from the right one.
    outlines = {tuple(part_names(probe.right)) for probe in subject.probes}
    is_record = len(outlines) == 1 and outlines != {()}
    is_plain = subject.exact and not is_record and any(map(_is_plain, subject.wrong))
    for stage, *_ in _stages_of(subject):
        facts += [(f.label, f.call) for f in stage.misses if f.statement and f.se is None]
        stop = stage.stopped_by
        if isinstance(stop, AssertionError) and not (is_plain and isinstance(stop, Malformed)):
            facts.append((str(stop).partition("\n")[0], stage.call))
    facts += [(m[0].label, None) for m in _steady_misses(subject) if _is_sound(m[0])]
    for text, call in facts:
        if text and not (subject.exact and subject.wrong and _only_restates(text, call)):
            return Phrase(text)
    return None


def _is_plain(probe: Probe) -> bool:
    return type(probe.yours) is type(probe.right) and isinstance(
        probe.right, list | str | set | dict
    )


def _is_sound(finding: Finding) -> bool:
    """Values that are far off centre or scale also fail tests of their finer structure."""
    if finding.label.startswith(SHAPES):
        return False  # it names a statistic, and no cause
    first = [f for f in finding.stage.findings if f.se is not None and not f.statement][:2]
    return finding.statement and not any(np.any(f.excess > GROSS * np.asarray(f.se)) for f in first)


def _only_restates(text: str, call: Call | None) -> bool:
    """A check of a plain value can do no more than say that it is not the right one."""
    is_quoted = call and isinstance(call.value, str | list | dict) and repr(call.value) in text
    return bool(is_quoted or RESTATEMENT.search(text))


def _is_spread(finding: Finding) -> bool:
    return finding.bounds.__qualname__.startswith("spread.") or finding.label.startswith(VARIATION)


def _worst(misses: list[Finding]) -> list[tuple[float, float]]:
    """In each stage, the value that missed by most, and what was expected of it."""
    worst = [(f, int(np.argmax(f.excess / f.se))) for f in misses if f.se is not None]
    return [(float(f.got.flat[i]), float(f.expected.flat[i])) for f, i in worst]


def _direction(misses: list[Finding]) -> int:
    """1 or -1 if everything that missed did so on that side, and otherwise 0."""
    signs = {s for f in misses for s in np.sign(f.got - f.expected)[f.excess > 0].ravel().tolist()}
    return int(signs.pop()) if len(signs) == 1 else 0


def distribution(subject: Subject) -> Phrase | None:
    steady = [misses for misses in _steady_misses(subject) if not misses[0].statement]
    # Values that are wrong in another way upset a spread or a correlation too.
    others = [m[0].label for m in steady if not _is_spread(m[0])]
    is_upset = any(not label.startswith((*SHAPES, "Correlation")) for label in others)
    describers = [_rest] if is_upset else [_spread, _link, _rest]
    found = (describe(misses) for describe in describers for misses in steady)
    return next(filter(None, found), None)


def _spread(misses: list[Finding]) -> Phrase | None:
    label, side = Phrase(misses[0].label), _direction(misses)
    if not _is_spread(misses[0]) or not side:
        return None
    ratio = float(np.median([got / expected for got, expected in _worst(misses)]))
    shown = f"{float(f'{ratio:.3g}'):g}"
    if ratio < 1e-6:
        return say("Nothing varies where something should: “{0}” is zero.", label)
    if side > 0:
        return say("Too wide a spread: “{0}” is about {1} times what it should be.", label, shown)
    return say("Too narrow a spread: “{0}” is about {1} times what it should be.", label, shown)


def _link(misses: list[Finding]) -> Phrase | None:
    finding = misses[0]
    if not finding.label.startswith("Correlation") or finding.expected.any():
        return None
    shown = f"{_worst(misses)[0][0]:.2g}"
    return say("What should be unrelated is not: “{0}” is {1}.", Phrase(finding.label), shown)


def _rest(misses: list[Finding]) -> Phrase | None:
    """The centre or the shape, where the same values passed the test of their spread."""
    finding = misses[0]
    label = Phrase(finding.label)
    kin = [f for m in misses for f in m.stage.findings if f.call is m.call and f is not m]
    spreads, means = list(filter(_is_spread, kin)), [f for f in kin if f.label.startswith("Mean")]
    if not spreads or not all(f.ok for f in spreads):
        return None
    if finding.label.startswith("Mean") and (side := _direction(misses)):
        if side > 0:
            return say("The centre is too high, in “{0}”.", label)
        return say("The centre is too low, in “{0}”.", label)
    is_shape = finding.label.startswith(SHAPES)
    if is_shape and means and all(f.ok for f in means):
        return say(
            "The centre and the spread pass their tests, but the shape of the distribution does "
            "not: see “{0}”.",
            label,
        )
    return None
