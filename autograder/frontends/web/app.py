"""The application: its routes, and what stands between them and a request."""

import hmac
import logging
from urllib.parse import urlsplit

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette_csrf.middleware import CSRFMiddleware

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.results import Phrase
from autograder.frontends.web import desk, entrance, students, teaching
from autograder.frontends.web.guard import STAFF, Guarded, Visit
from autograder.frontends.web.pages import page, phrasebook
from autograder.frontends.web.site import Site
from autograder.frontends.web.uploads import TooLarge, TooOften
from autograder.operations.desk.answers import Missing
from autograder.operations.site.handing_in import NotStored
from autograder.steps.explain.wording import say
from autograder.steps.marking.entries import Overtaken, Refused

ROUTES: list[Guarded] = [*entrance.ROUTES, *desk.ROUTES, *students.ROUTES, *teaching.ROUTES]
LOG = logging.getLogger(__name__)
SESSION_SECONDS = 30 * 24 * 3600
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
REASONS = {
    401: say("Open your personal link to sign in. If it no longer works, ask for a new one."),
    403: say("Your link does not open this page."),
    404: say("There is no such page."),
    429: say("Too many requests. Try again in a minute."),
}
STATUSES = {Missing: 404, Overtaken: 409, TooLarge: 413, TooOften: 429, NotStored: 503}


def application(
    course: Course, *, local: bool = False, tls: bool = False, url: str = ""
) -> Starlette:
    """`url` is the address that a proxy gives it."""

    def derived(purpose: str) -> str:
        return hmac.new(course.secret.encode(), f"site/{purpose}".encode(), "sha256").hexdigest()

    course.settings  # noqa: B018 (a slip in course.toml is told now, and not to a visitor)
    # A host's ports share their cookies, so each course, and each command, names its own.
    cookie = f"bayeslab-{derived(f'name/{local}')[:8]}"
    prefix, tls = urlsplit(url).path, tls or urlsplit(url).scheme == "https"
    site, path = Site(course, local, f"{cookie}-csrf", prefix), prefix or "/"
    sessions = Middleware(
        SessionMiddleware, derived("session"), cookie, SESSION_SECONDS, path, https_only=tls
    )
    csrf = Middleware(
        CSRFMiddleware,
        derived("csrf"),
        cookie_name=site.csrf_cookie,
        cookie_path=path,
        cookie_secure=tls,
    )
    app = Starlette(
        routes=ROUTES,
        middleware=[Middleware(_framed, prefix), csrf, sessions],
        exception_handlers=dict.fromkeys((HTTPException, CourseError, OSError), _refusal),
    )
    app.state.site = site
    return app


def _framed(app: ASGIApp, prefix: str) -> ASGIApp:
    """Under its path, whether or not the proxy takes that off, and with the headers."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app({**scope, "root_path": prefix}, receive, sending)

    return wrapped


def _refusal(request: Request, error: Exception) -> Response:
    """A page, or JSON for a page's script. One from 500 up is worth trying again."""
    headers, visit = None, Visit(request)
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        reason = REASONS.get(status) or say("That request cannot be used.")
    elif isinstance(error, Refused):
        status, reason = STATUSES.get(type(error), 422), error.reason
    elif getattr(request.state, "role", "") in STAFF:
        status, reason = 503, Phrase(str(error))
    else:  # it may name a path, a hidden test or another student
        LOG.error("A request failed: %s", error)
        status, reason = 503, say("The site has a fault. Try again, or tell your instructor.")
    text = reason.worded(phrasebook(visit.language))
    if request.method == "POST":
        return JSONResponse({"problem": text}, status, headers)
    response = page(visit, "message.html", message=text)
    response.status_code = status
    response.headers.update(headers or {})
    return response
