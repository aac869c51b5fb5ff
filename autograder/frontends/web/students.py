"""The students' routes. No address names a student: each gets their own, by their session."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from markupsafe import Markup
from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from autograder.course.catalogue import LANGUAGES
from autograder.course.folder import Course
from autograder.course.results import Result
from autograder.frontends.web.guard import STUDENTS, Guarded, Visit
from autograder.frontends.web.pages import attachment, page, phrasebook
from autograder.frontends.web.uploads import too_large, with_files
from autograder.operations.site import marks as published
from autograder.operations.site.attempts import (
    Attempt,
    attempts_of,
    feedback_left,
    last_time,
    own_file,
)
from autograder.operations.site.cases_in_use import cases_in_use
from autograder.operations.site.handing_in import hand_in, upload_limit
from autograder.operations.site.timetable import Timetable
from autograder.steps.marking.marks import Mark
from autograder.steps.report.feedback import feedback_page
from autograder.steps.report.showing import practice_marks


class Appealing(Struct):
    item: str
    reason: str


def labs(visit: Visit) -> Response:
    plan = visit.site.room.plan()
    with plan.course.store.ledger(""):  # one connection for all
        found = [
            (one, last_time(plan.course, one.lab, visit.person))
            for one in plan.open_labs(visit.time)
        ]
    return page(visit, "own_labs.html", labs=found)


def lab(visit: Visit) -> Response:
    course, timetable = _open_lab(visit)
    attempts, limit = _attempts(visit, course, timetable), upload_limit(course)
    return _page(
        visit,
        "own_lab.html",
        timetable,
        attempts=attempts,
        left=feedback_left(course, timetable, attempts, visit.time),
        term=course.settings.term,
        limit=limit,
        too_large=too_large(limit).reason.worded(phrasebook(visit.language)),
    )


def download(visit: Visit) -> Response:
    _, timetable = _open_lab(visit)
    if visit["language"] not in LANGUAGES or timetable.held_by(visit.time):
        raise HTTPException(404)
    return attachment(*visit.site.room.handout(timetable.lab, visit["language"]))


def upload(visit: Visit) -> Response:
    _, timetable = _open_lab(visit)
    number = hand_in(visit.site.room, timetable, visit.person, visit.files, visit.time)
    return JSONResponse({"attempt": number, "address": f"{_address(visit)}/attempt/{number}"})


def attempt(visit: Visit) -> Response:
    _, timetable, found = _own_attempt(visit)
    result, shown = found.result, ""
    if result:
        shown = _feedback(visit, result, practice_marks(result), scheme=timetable.scheme)
    return _page(visit, "attempt.html", timetable, attempt=found, feedback=shown)


def state(visit: Visit) -> Response:
    return JSONResponse({"state": _own_attempt(visit)[2].state})


def file(visit: Visit) -> Response:
    course, timetable, found = _own_attempt(visit)
    if not (named := own_file(course, timetable.lab, found, visit["number"])):
        raise HTTPException(404)
    return attachment(*named)


def marks(visit: Visit) -> Response:
    course, timetable = _published_lab(visit)
    own, shown, titles = published.Marks(), "", {}
    if timetable.lab in course.store.labs():
        person = visit.site.room.plan().person(visit.person)
        own = published.marks_of(visit.desk, person, _in_use(visit, timetable))
    if own.standing and own.result:
        shown = _feedback(visit, own.result, own.standing.marks, standing=own.standing)
        items, live = own.standing.scheme.items, visit.desk.live
        titles = {item.name: live.rubric(item, visit.language).title for item in items}
    return _page(visit, "own_marks.html", timetable, own=own, feedback=shown, titles=titles)


def appeal(visit: Visit) -> Response:
    _published_lab(visit)
    sent, person = visit.sent(Appealing), visit.site.room.plan().person(visit.person)
    published.appeal(visit.desk, person, sent.item, sent.reason)
    return JSONResponse({})


def _open_lab(visit: Visit) -> tuple[Course, Timetable]:
    """One that is not open looks like one that does not exist."""
    plan = visit.site.room.plan()
    if not (timetable := plan.labs.get(visit["lab"])) or not timetable.is_open(visit.time):
        raise HTTPException(404)
    return plan.course, timetable


def _published_lab(visit: Visit) -> tuple[Course, Timetable]:
    course, timetable = _open_lab(visit)
    if not timetable.shows_marks(visit.person, visit.time):
        raise HTTPException(404)
    return course, timetable


def _own_attempt(visit: Visit) -> tuple[Course, Timetable, Attempt]:
    course, timetable = _open_lab(visit)
    for found in _attempts(visit, course, timetable, visit["attempt"]):
        return course, timetable, found
    raise HTTPException(404)


def _attempts(
    visit: Visit, course: Course, timetable: Timetable, only: int | None = None
) -> list[Attempt]:
    return attempts_of(course, timetable, visit.person, visit.time, only, _in_use(visit, timetable))


def _in_use(visit: Visit, timetable: Timetable) -> set[str]:
    if not timetable.shows_marks(visit.person, visit.time):  # every case is still sealed
        return set()
    if timetable.lab not in visit.site.course.store.labs():  # nobody has handed in
        return set()
    return cases_in_use(visit.site.room.plan(), timetable, visit.desk, visit.time)


def _feedback(visit: Visit, result: Result, marks: Mapping[str, Mark], **more: Any) -> Markup:
    catalogues = visit.site.course.folders(result.lab).translations
    result = replace(result, language=visit.language)
    return Markup(feedback_page(result, marks, catalogues=catalogues, frame="part.html", **more))


def _address(visit: Visit) -> str:
    return f"{visit.site.prefix}/lab/{quote(visit['lab'])}"


def _page(visit: Visit, template: str, timetable: Timetable, **values: Any) -> Response:
    return page(visit, template, lab=timetable, here=_address(visit), **values)


LAB = "/lab/{lab}"
ATTEMPT = LAB + "/attempt/{attempt:int}"
ROUTES = [
    Guarded("GET", LAB, STUDENTS, lab),
    Guarded("GET", LAB + "/download/{language}", STUDENTS, download),
    Guarded("POST", f"{LAB}/upload", STUDENTS, upload, with_files),
    Guarded("GET", ATTEMPT, STUDENTS, attempt),
    Guarded("GET", f"{ATTEMPT}/state", STUDENTS, state),
    Guarded("GET", ATTEMPT + "/file/{number:int}", STUDENTS, file),
    Guarded("GET", f"{LAB}/marks", STUDENTS, marks),
    Guarded("POST", f"{LAB}/appeal", STUDENTS, appeal),
]
