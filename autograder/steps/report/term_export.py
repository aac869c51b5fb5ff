"""The term as a sheet or as JSON, with a row for each person. What is not known is left empty."""

from collections import defaultdict
from collections.abc import Iterator

from autograder.base.sheets import new_sheet, shown
from autograder.steps.marking.term import Term
from autograder.steps.marking.term_totals import TermTotal
from autograder.steps.report.export import adjustment_entry, as_json, rounded, status_of
from autograder.steps.report.status import Note, cautions

HEADER = ["Student", "Name", "Email", "Term total (%)", "Status"]
DETAILS = ["Dropped", "Excused", "Missing", "Adjusted", "Slip days used"]


def term_as_sheet(term: Term, labs: list[str], totals: list[TermTotal]) -> bytes:
    titles = [f"{lab} (of {shown(term.labs[lab].scheme.worth)})" for lab in labs]
    rows = []
    for one in totals:
        who = [one.person.id, one.person.name, one.person.email]
        marks = ["excused" if o.excused else shown(o.total) for o in one.labs.values()]
        missing = [lab for lab, o in one.labs.items() if status_of(o)[0] == "missing"]
        adjusted = [lab for lab, o in one.labs.items() if o.adjustment and not o.excused]
        lists = map(", ".join, (one.dropped, one.excused, missing, adjusted))
        status = ": ".join(filter(None, _status(term, one)))
        rows.append([*who, shown(one.total), status, *marks, *lists, shown(one.slip_days)])
    return new_sheet([[*HEADER, *titles, *DETAILS], *rows])


def term_as_json(term: Term, labs: list[str], totals: list[TermTotal]) -> bytes:
    entries = [
        {
            "student": one.person.id,
            "name": one.person.name,
            "email": one.person.email,
            "status": _status(term, one)[0],
            "total": rounded(one.total),
            "slip_days_used": one.slip_days,
            "labs": {
                lab: {
                    "status": status_of(one.labs[lab])[0],
                    "cause": status_of(one.labs[lab])[1] or None,
                    "total": rounded(one.labs[lab].total),
                    "out_of": term.labs[lab].scheme.worth,
                    "weight": term.labs[lab].scheme.weight,
                    "dropped": lab in one.dropped,
                    "adjustment": adjustment_entry(one.labs[lab]),
                }
                for lab in labs
            },
        }
        for one in totals
    ]
    return as_json(entries)


def _gaps(term: Term, one: TermTotal) -> Iterator[tuple[str, str, str]]:
    """Each lab that counts and has no total, with its status and cause."""
    for lab, outcome in one.labs.items():
        if outcome.total is None and not outcome.excused and term.labs[lab].scheme.counts:
            yield lab, *status_of(outcome)


def _status(term: Term, one: TermTotal) -> tuple[str, str]:
    if one.total is not None:
        return "complete", ""
    gaps = [f"{lab} {state}" + (f" ({why})" if why else "") for lab, state, why in _gaps(term, one)]
    return ("incomplete", "; ".join(gaps)) if gaps else ("excused", "from every lab")


def term_notes(term: Term, labs: list[str], totals: list[TermTotal]) -> Iterator[Note]:
    yield "Weights", [f"{lab} {term.labs[lab].scheme.weight:g}" for lab in labs]
    yield "Not counted", [lab for lab in term.course.lab_names() if lab not in labs]
    gaps = defaultdict(list)
    for one in totals:
        for lab, state, why in _gaps(term, one):
            gaps[lab, state].append(f"{one.person.id} ({why})" if why else one.person.id)
    for (lab, state), people in sorted(gaps.items()):
        advice = ' (`bayeslab adjust`, or missing = "zero" in [term])' if state == "missing" else ""
        yield f"No total, as {lab} is {state}{advice}", people
    if any(one.listed for one in totals):
        yield "On no roster", [str(one.person) for one in totals if not one.listed]
    for lab in labs:
        group = term.labs[lab]
        yield f"{lab}: Not collected, so nobody's", list(group.register.strays)
        for title, names in cautions(group, group.standings()):
            yield f"{lab}: {title}", names
