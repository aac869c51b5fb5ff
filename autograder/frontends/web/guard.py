"""Who may reach each route. The application takes no route that has not said."""

import functools
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autograder.course.catalogue import LANGUAGES
from autograder.frontends.web.site import Site
from autograder.operations.desk.answers import Desk

INSTRUCTORS = frozenset({"instructor"})
STAFF = INSTRUCTORS | {"marker"}
STUDENTS = frozenset({"student"})
SIGNED_IN = STAFF | STUDENTS
ANYONE = SIGNED_IN | {"stranger"}
REQUESTS_A_MINUTE = 3000  # for each person
STRANGERS_REQUESTS_A_MINUTE = 600  # for each address
MAX_BODY = 256 * 1024

Shape = TypeVar("Shape")


@dataclass(frozen=True)
class Visit:
    """One request, and who made it."""

    request: Request
    person: str = ""
    role: str = "stranger"
    body: bytes = b""
    files: dict[str, bytes] = field(default_factory=dict)
    time: datetime = field(default_factory=lambda: datetime.now(UTC))  # of its arrival

    def __getitem__(self, name: str) -> Any:
        return self.request.path_params[name]

    @property
    def site(self) -> Site:
        return self.request.app.state.site  # type: ignore[no-any-return]

    @property
    def desk(self) -> Desk:
        return self.site.desk(self["lab"])

    @property
    def language(self) -> str:
        chosen = self.request.scope.get("session", {}).get("language")
        return str(chosen) if chosen in LANGUAGES else self.site.settings.language

    @property
    def shows_names(self) -> bool:
        return bool(self.request.session.get("names"))

    def sent(self, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise HTTPException(400) from error


Handler = Callable[[Visit], Response]


def declared_size(request: Request) -> int:
    """Of the body, which the server holds it to. So one that is too large is refused unread."""
    if "transfer-encoding" in request.headers:
        raise HTTPException(411)
    return int(request.headers.get("content-length", 0))


async def with_body(visit: Visit) -> Visit:
    if declared_size(visit.request) > MAX_BODY:
        raise HTTPException(413)
    return replace(visit, body=await visit.request.body())


class Guarded(Route):
    """Its handler runs in a thread, and only for these roles."""

    def __init__(
        self,
        method: str,
        path: str,
        roles: frozenset[str],
        handler: Handler,
        read: Callable[[Visit], Awaitable[Visit]] = with_body,
    ) -> None:
        self.roles = roles

        @functools.wraps(handler)
        async def endpoint(request: Request) -> Response:
            began = datetime.now(UTC)
            person, role = await run_in_threadpool(_identify, request)
            request.state.role = role
            if role not in roles:
                raise HTTPException(401 if role == "stranger" else 403)
            visit = await read(Visit(request, person, role, time=began))
            return await run_in_threadpool(handler, visit)

        super().__init__(path, endpoint, methods=[method])


def _identify(request: Request) -> tuple[str, str]:
    """The link is looked up every time, so that revoking it ends its sessions at once."""
    site, token = Visit(request).site, request.session.get("token")
    if token and (invitation := site.holder(token)):
        site.count_request(f"{invitation.role} {invitation.person}", REQUESTS_A_MINUTE)
        return invitation.person, invitation.role
    site.count_request(request.client.host if request.client else "", STRANGERS_REQUESTS_A_MINUTE)
    return "", "stranger"
