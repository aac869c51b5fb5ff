"""Signing in and out, the first page of each role, and what every page loads."""

from pathlib import Path

from msgspec import Struct
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response

from autograder.frontends.web import students, teaching
from autograder.frontends.web.guard import ANYONE, SIGNED_IN, STAFF, Guarded, Visit
from autograder.operations.access import SIGN_IN

STATIC = {path.name: path for path in Path(__file__).with_name("static").iterdir()}


class Preferences(Struct):
    language: str | None = None
    names: bool | None = None


def sign_in(visit: Visit) -> Response:
    """The cookie carries the token, so the store's digests let nobody in."""
    if not (holder := visit.site.holder(visit["token"])):
        raise HTTPException(401)
    visit.request.session.update(token=visit["token"], names=False)
    lab = visit.request.query_params.get("lab")
    to_desk = lab and holder.role in STAFF and lab in visit.site.course.store.labs()
    return RedirectResponse(visit.site.prefix + (f"/mark/{lab}" if to_desk else "/"), 303)


def sign_out(visit: Visit) -> Response:
    visit.request.session.clear()
    return JSONResponse({})


def home(visit: Visit) -> Response:
    return teaching.labs(visit) if visit.role in STAFF else students.labs(visit)


def prefer(visit: Visit) -> Response:
    chosen = visit.sent(Preferences)
    if chosen.language is not None:
        visit.request.session["language"] = chosen.language[:8]
    if chosen.names is not None:
        visit.request.session["names"] = chosen.names
    return JSONResponse({})


def static(visit: Visit) -> Response:
    if visit["name"] not in STATIC:
        raise HTTPException(404)
    return FileResponse(STATIC[visit["name"]])


ROUTES = [
    Guarded("GET", SIGN_IN + "{token}", ANYONE, sign_in),
    Guarded("GET", "/static/{name}", ANYONE, static),
    Guarded("GET", "/", SIGNED_IN, home),
    Guarded("POST", "/signout", SIGNED_IN, sign_out),
    Guarded("POST", "/preferences", SIGNED_IN, prefer),
]
