"""What staff have decided about one person's whole lab."""

from dataclasses import dataclass, field

from autograder.base.sheets import shown
from autograder.course.store.facts import Adjustment
from autograder.steps.collect.register import Register
from autograder.steps.marking.identities import Identities


@dataclass(frozen=True)
class Adjustments:
    """Each person's latest, which replaces their earlier ones."""

    of_students: dict[str, Adjustment] = field(default_factory=dict)  # by id
    of_others: list[Adjustment] = field(default_factory=list)  # who have no submission


def assign_adjustments(lab: str, register: Register, facts: list[Adjustment]) -> Adjustments:
    found = Adjustments()
    if not facts:
        return found
    identities = Identities({lab: register}, [])
    for fact in facts:
        identities.attach(lab, fact)
    for one in identities.people:
        if (latest := one.adjustments.get(lab)) and latest.kind != "clear":
            if lab in one.work:
                found.of_students[one.work[lab].id] = latest
            else:
                found.of_others.append(latest)
    return found


def adjustment_text(adjustment: Adjustment) -> str:
    what = {
        "add": f"{adjustment.points:+g} on the total",
        "set": f"total set to {shown(adjustment.points)}",
        "excuse": "excused",
        "clear": "adjustment taken back",
    }[adjustment.kind]
    return f"{what} “{' '.join(adjustment.reason.split())}”"
