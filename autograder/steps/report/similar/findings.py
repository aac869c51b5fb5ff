"""The pairs in a class that are most alike, and the work that is like the model answers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.course.lab import Lab
from autograder.steps.report.similar.scoring import (
    WORTH_READING,
    Comparison,
    Match,
    alike_pairs,
    model_throughout,
)
from autograder.steps.report.similar.work import Keys, Passages, Place, given_keys, model_passages


@dataclass(frozen=True)
class Work:
    student: str
    passages: Passages
    keys: dict[Place, Keys]

    @classmethod
    def of(cls, student: str, passages: Passages) -> "Work":
        return cls(student, passages, {place: place.keys(text) for place, text in passages.items()})


@dataclass(frozen=True)
class Likeness:
    one: str
    other: str  # empty for the model answers
    sides: list[tuple[Match, str, str]]  # with the two passages, the strongest first
    score: float


@dataclass(frozen=True)
class Findings:
    compared: int
    pairs: list[Likeness]
    more_pairs: int
    like_model: list[Likeness]
    shared_cases: dict[str, list[str]] = field(default_factory=dict)  # students, by the id typed


def find_alike(lab: Lab, works: list[Work], most_pairs: int) -> Findings:
    given, models = given_keys(lab), [Work.of("", found) for found in model_passages(lab)]
    comparisons = [
        Comparison(place, [w.keys[place] for w in works], given, [m.keys[place] for m in models])
        for place in models[0].passages
    ]
    pairs, scores = alike_pairs(comparisons, len(works))
    shown = [
        _likeness(works[one], ((c.match(one, other), works[other]) for c in comparisons), score)
        for (one, other), score in zip(pairs[:most_pairs], scores.tolist(), strict=False)
    ]
    like_model = _like_model(comparisons, works, models)
    return Findings(len(works), shown, len(pairs) - len(shown), like_model)


def _like_model(
    comparisons: list[Comparison], works: list[Work], models: list[Work]
) -> list[Likeness]:
    best: defaultdict[int, dict[Place, tuple[Match, Work]]] = defaultdict(dict)
    singly = (found for comparison in comparisons for found in comparison.model_matches())
    for row, edition, match in [*singly, *model_throughout(comparisons)]:
        if match.place not in best[row] or best[row][match.place][0].score < match.score:
            best[row][match.place] = match, models[edition]
    found = (_likeness(works[row], best[row].values()) for row in sorted(best))
    return sorted((one for one in found if one.score >= WORTH_READING), key=lambda one: -one.score)


def _likeness(work: Work, matches: Iterable[tuple[Match, Work]], score: float = 0) -> Likeness:
    ranked = sorted((pair for pair in matches if pair[0].score), key=lambda pair: -pair[0].score)
    sides = [(m, work.passages[m.place], other.passages[m.place]) for m, other in ranked]
    score = score or sum(match.score for match, _ in ranked)
    return Likeness(work.student, ranked[0][1].student, sides, score)
