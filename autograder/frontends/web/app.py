"""The application: its routes, and what stands between them and a request."""

import hmac

from starlette.applications import Starlette
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette_csrf.middleware import CSRFMiddleware

from autograder.base.errors import CourseError
from autograder.course.folder import Course
from autograder.course.results import Phrase
from autograder.frontends.web import desk, entrance
from autograder.frontends.web.guard import Guarded, Site, Visit
from autograder.frontends.web.pages import page, phrasebook
from autograder.operations.desk.answers import Missing
from autograder.steps.explain.wording import say
from autograder.steps.marking.entries import Overtaken, Refused

ROUTES: list[Guarded] = [*entrance.ROUTES, *desk.ROUTES]
MAX_BODY = 256 * 1024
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


def application(course: Course, *, local: bool = False, tls: bool = False) -> Starlette:
    def derived(purpose: str) -> str:
        return hmac.new(course.secret.encode(), f"site/{purpose}".encode(), "sha256").hexdigest()

    course.settings  # noqa: B018 (a slip in course.toml is told now, and not to a visitor)
    # A host's ports share their cookies, so each course, and each command, names its own.
    cookie = f"bayeslab-{derived(f'name/{local}')[:8]}"
    site = Site(course, local, f"{cookie}-csrf")
    sessions = Middleware(
        SessionMiddleware, derived("session"), cookie, SESSION_SECONDS, https_only=tls
    )
    csrf = Middleware(
        CSRFMiddleware, derived("csrf"), cookie_name=site.csrf_cookie, cookie_secure=tls
    )
    limit = Middleware(RequestBodyLimitMiddleware, MAX_BODY)
    app = Starlette(
        routes=ROUTES,
        middleware=[Middleware(_with_headers), limit, csrf, sessions],
        exception_handlers=dict.fromkeys((HTTPException, CourseError, OSError), _refusal),
    )
    app.state.site = site
    return app


def _with_headers(app: ASGIApp) -> ASGIApp:
    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        await app(scope, receive, sending)

    return wrapped


def _refusal(request: Request, error: Exception) -> Response:
    """A page, or JSON for a page's script. One from 500 up is worth trying again."""
    headers, visit = None, Visit(request)
    if isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        reason = REASONS.get(status) or say("That request cannot be used.")
    elif isinstance(error, Refused):
        status = 404 if isinstance(error, Missing) else 409 if isinstance(error, Overtaken) else 422
        reason = error.reason
    else:
        status, reason = 503, Phrase(str(error))
    text = reason.worded(phrasebook(visit.language))
    if request.method == "POST":
        return JSONResponse({"problem": text}, status, headers)
    response = page(visit, "message.html", message=text)
    response.status_code = status
    response.headers.update(headers or {})
    return response
