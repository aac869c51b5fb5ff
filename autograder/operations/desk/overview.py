"""What is left to mark, what waits for staff, and how each marker has marked."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from autograder.base.sheets import shown
from autograder.course.results import Phrase
from autograder.course.rubric import Rubric
from autograder.course.scheme import Item
from autograder.operations.desk.answers import Desk
from autograder.steps.explain.wording import say
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.marks import Marking
from autograder.steps.marking.standing import Standing


@dataclass(frozen=True)
class Progress:
    item: Item
    title: str
    left: int
    lost: int  # answers with less than full marks
    graded: int


@dataclass(frozen=True)
class Trouble:
    """Work that waits for staff."""

    standing: Standing
    item: Item | None
    cause: Phrase


@dataclass(frozen=True)
class Overview:
    group: LabClass
    standings: list[Standing]
    progress: list[Progress]
    troubles: list[Trouble]


@dataclass(frozen=True)
class Spread:
    marker: str
    scores: list[float]

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores)

    @property
    def sd(self) -> float:
        return statistics.pstdev(self.scores)

    @property
    def counts(self) -> list[tuple[float, int]]:
        return sorted(Counter(self.scores).items())


@dataclass(frozen=True)
class Review:
    """All the answers to one question."""

    item: Item
    rubric: Rubric
    piles: list[tuple[Standing, int]]  # one of each, and how many it has
    spreads: list[Spread]
    without_items: int  # marks that a change of worths would not touch


def overview(desk: Desk, language: str) -> Overview:
    with desk.live.current(thorough=True):
        group = desk.live.group
        standings = group.standings()
        titles = {item: desk.live.rubric(item, language).title for item in group.scheme.items}
    graded = [standing for standing in standings if standing.state == "graded"]
    left = Counter(item.name for standing in graded for item in standing.waiting)
    progress = []
    for item, title in titles.items():
        scores = [score for standing in graded if (score := standing.score(item)) is not None]
        lost = sum(score < item.max_points for score in scores)
        progress.append(Progress(item, title, left[item.name], lost, len(graded)))
    troubles = [Trouble(s, None, Phrase(s.cause)) for s in standings if s.cause]
    for standing in graded:
        for marking in standing.markings.values():
            if cause := trouble_with(marking, standing):
                troubles.append(Trouble(standing, marking.item, cause))
    return Overview(group, standings, progress, troubles)


def trouble_with(marking: Marking, standing: Standing) -> Phrase | None:
    given, old = marking.given, marking.outdated
    if marking.out_of_range:
        score, extra = shown(given.score) or "–", shown(given.extra_credit)
        return say("A mark of {0} with extra credit of {1} is out of range.", score, extra)
    if marking.held and marking.item in standing.waiting:
        return say("This answer {0}, which the grader lacks.", Phrase(marking.held))
    if old:
        return say("Changed since it was given {0} by {1}.", shown(old.score) or "–", old.by)
    if standing.by_hand and marking.item in standing.waiting:
        return say("The file could not be graded, so it is marked by hand.")
    return None


def review(desk: Desk, question: str, language: str) -> Review:
    with desk.live.current(thorough=True):
        item, group = desk.item(question), desk.live.group
        rubric = desk.live.rubric(item, language)
        piles = [
            (group.standing(next(iter(students))), len(students))
            for students in desk.live.piles(item).students.values()
        ]
    scores, without_items = defaultdict[str, list[float]](list), 0
    for standing, count in piles:
        given = standing.markings[item.cell].given
        if given.score is not None:
            scores[given.by] += [given.score] * count
            without_items += count * (given.credits.keys() != rubric.worths.keys())
    piles.sort(key=lambda pile: -1 if (score := pile[0].score(item)) is None else score)
    spreads = [Spread(marker, scores[marker]) for marker in sorted(scores)]
    return Review(item, rubric, piles, spreads, without_items)
