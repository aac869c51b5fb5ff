"""The staff's first page, and the instructor's view of a lab while it runs."""

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from autograder.course.folder import Course
from autograder.frontends.web.guard import INSTRUCTORS, Guarded, Visit
from autograder.frontends.web.pages import page, phrasebook
from autograder.operations.queue.trouble import trouble_with
from autograder.operations.site import teaching
from autograder.operations.site.classroom import Plan
from autograder.operations.site.timetable import Timetable


class Extending(Struct):
    student: str
    until: str


class Publishing(Struct):
    """A box that is ticked has a value."""

    undo: str = ""
    early: str = ""


def labs(visit: Visit) -> Response:
    site = visit.site
    teaches = visit.role in INSTRUCTORS and not site.local
    timetables = list(site.room.plan().labs.values()) if teaches else []
    problem = site.room.problem if teaches else ""
    labs = site.course.store.labs()
    return page(visit, "labs.html", labs=labs, timetables=timetables, problem=problem)


def watch(visit: Visit) -> Response:
    plan, lab = _lab(visit)
    return page(
        visit,
        "watch.html",
        lab=lab,
        watch=teaching.watch(plan, lab),
        early=teaching.is_early(plan.course, lab.lab),
        problem=visit.site.room.problem,
        trouble=trouble_with(plan.course, lab.lab),
    )


def extend(visit: Visit) -> Response:
    (plan, lab), sent = _lab(visit), visit.sent(Extending)
    course = Course(plan.course.root)
    granted = teaching.extend(course, lab.lab, sent.student, sent.until, visit.person)
    over = teaching.already_over(course, lab.lab, granted)
    return JSONResponse({"notice": over.worded(phrasebook(visit.language))} if over else {})


def publish(visit: Visit) -> Response:
    (plan, lab), sent = _lab(visit), visit.sent(Publishing)
    teaching.publish(
        Course(plan.course.root), lab.lab, not sent.undo, bool(sent.early), visit.person
    )
    return JSONResponse({})


def _lab(visit: Visit) -> tuple[Plan, Timetable]:
    plan = visit.site.room.plan()
    if visit["lab"] not in plan.labs:
        raise HTTPException(404)
    return plan, plan.labs[visit["lab"]]


ROUTES = [
    Guarded("GET", "/teach/{lab}", INSTRUCTORS, watch),
    Guarded("POST", "/teach/{lab}/extend", INSTRUCTORS, extend),
    Guarded("POST", "/teach/{lab}/publish", INSTRUCTORS, publish),
]
