"""Open cases whose answers must wait, since someone may still hand one in."""

from datetime import datetime

from autograder.course.store.facts import Download, Feedback
from autograder.operations.desk.answers import Desk
from autograder.operations.site.classroom import Plan
from autograder.operations.site.marks import standing_of
from autograder.operations.site.timetable import Timetable
from autograder.steps.collect.site import site_account


def cases_in_use(plan: Plan, lab: Timetable, desk: Desk, now: datetime) -> set[str]:
    """Of a published lab: each id that someone with a running extension has, or has typed."""
    working = [plan.person(name) for name in lab.extensions if not lab.shows_marks(name, now)]
    if not working:
        return set()
    from labkit.cases import Cases  # labkit loads pandas, which few pages need

    ids = set[str]()
    with desk.live.current() as ledger:
        for person in working:
            ids |= {person.id, *person.aliases, person.name}
            ids |= {person.email, person.email.partition("@")[0]}
            downloads = ledger.all(Download, site_account(person.id))
            tried = (ledger.latest(Feedback, str(one.number)) for one in downloads)
            results = [one.result for one in (*tried, standing_of(desk, ledger, person)) if one]
            ids |= {task.case for result in results if result for task in result.tasks}
    return set(map(Cases.key, ids)) - {""}
