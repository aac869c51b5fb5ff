"""Each person's total for the term: a weighted mean of their labs' percentages."""

from dataclasses import dataclass

from autograder.base.progress import tracked
from autograder.course.people import Person
from autograder.steps.marking.identities import Individual
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.term import Absence, Term


@dataclass(frozen=True)
class TermTotal:
    person: Person
    listed: bool  # on any roster
    labs: dict[str, Standing | Absence]
    percents: dict[str, float | None]
    dropped: list[str]
    total: float | None  # of 100
    slip_days: float

    @property
    def excused(self) -> list[str]:
        return [lab for lab, outcome in self.labs.items() if outcome.excused]


def term_totals(term: Term, labs: list[str]) -> list[TermTotal]:
    """Over these labs. Slip days are those of the whole term."""
    totals = (_total(term, labs, one) for one in tracked(term.people, "Adding up"))
    return sorted(totals, key=lambda total: total.person.id.casefold())


def _total(term: Term, labs: list[str], one: Individual) -> TermTotal:
    outcomes = {lab: term.outcome(lab, one) for lab in labs}
    schemes = {lab: term.labs[lab].scheme for lab in labs}
    percents = {
        lab: None if outcome.total is None else 100 * outcome.total / (schemes[lab].worth or 1)
        for lab, outcome in outcomes.items()
    }
    counting = [lab for lab in labs if schemes[lab].counts and not outcomes[lab].excused]
    known = {lab: percent for lab in counting if (percent := percents[lab]) is not None}
    dropped, total = [], None
    if counting and len(known) == len(counting):
        droppable = [lab for lab in counting if not schemes[lab].always_counts]
        droppable.sort(key=lambda lab: (round(known[lab], 6), -schemes[lab].weight))
        dropped = sorted(droppable[: min(term.policy.drop_lowest, len(counting) - 1)])
        weights = {lab: schemes[lab].weight for lab in counting if lab not in dropped}
        total = sum(known[lab] * weight for lab, weight in weights.items()) / sum(weights.values())
    used = sum(term.labs[lab].slip_days_of(s.id) for lab, s in one.work.items())
    return TermTotal(one.person, bool(one.rows), outcomes, percents, dropped, total, used)
