"""Who may reach each route. The application takes no route that has not said."""

import functools
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from autograder.course.catalogue import LANGUAGES
from autograder.course.folder import Course
from autograder.course.store.facts import Invitation
from autograder.operations.access import holder_of
from autograder.operations.desk.answers import Desk

INSTRUCTORS = frozenset({"instructor"})
STAFF = INSTRUCTORS | {"marker"}
SIGNED_IN = STAFF | {"student"}
ANYONE = SIGNED_IN | {"stranger"}
REQUESTS_A_MINUTE = 3000  # for each person
STRANGERS_REQUESTS_A_MINUTE = 600  # for each address

Shape = TypeVar("Shape")


@dataclass
class Site:
    """What all requests share."""

    course: Course
    local: bool  # serving `bayeslab mark`
    csrf_cookie: str
    _desks: dict[str, Desk] = field(default_factory=dict)
    _requests: Counter[str] = field(default_factory=Counter)
    _minute: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def desk(self, lab: str) -> Desk:
        if lab not in self._desks and lab not in self.course.store.labs():
            raise HTTPException(404)
        return self._desks.setdefault(lab, Desk(self.course.root, lab))

    def holder(self, token: str) -> Invitation | None:
        found = holder_of(self.course, token)
        return found if found and (self.local or not found.local) else None

    def count_request(self, client: str, limit: int) -> None:
        with self._lock:
            if (minute := int(time.monotonic() // 60)) != self._minute:
                self._minute, self._requests = minute, Counter()
            self._requests[client] += 1
            if self._requests[client] > limit:
                raise HTTPException(429, headers={"Retry-After": "60"})


@dataclass(frozen=True)
class Visit:
    """One request, and who made it."""

    request: Request
    person: str = ""
    role: str = "stranger"
    body: bytes = b""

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
        return str(chosen) if chosen in LANGUAGES else self.site.course.settings.language

    @property
    def shows_names(self) -> bool:
        return bool(self.request.session.get("names"))

    def sent(self, shape: type[Shape]) -> Shape:
        try:
            return msgspec.json.decode(self.body, type=shape)
        except (msgspec.DecodeError, UnicodeError) as error:
            raise HTTPException(400) from error


Handler = Callable[[Visit], Response]


class Guarded(Route):
    """Its handler runs in a thread, and only for these roles."""

    def __init__(self, method: str, path: str, roles: frozenset[str], handler: Handler) -> None:
        self.roles = roles

        @functools.wraps(handler)
        async def endpoint(request: Request) -> Response:
            person, role = await run_in_threadpool(_identify, request)
            if role not in roles:
                raise HTTPException(401 if role == "stranger" else 403)
            visit = Visit(request, person, role, await request.body())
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
