"""What all requests share."""

import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from starlette.exceptions import HTTPException

from autograder.base.errors import CourseError
from autograder.base.progress import tracked
from autograder.course.catalogue import LANGUAGES, SITE, translator
from autograder.course.edition import edition
from autograder.course.folder import Course
from autograder.course.settings import Settings
from autograder.course.store.facts import Invitation
from autograder.operations.access import holder_of
from autograder.operations.desk.answers import Desk
from autograder.operations.site.classroom import Classroom


class Meter:
    """How much each client has used in the present period."""

    def __init__(self, seconds: int) -> None:
        self._seconds, self._lock = seconds, threading.Lock()
        self._used: dict[str, tuple[float, int]] = {}  # since when, and how much
        self._swept = 0.0

    def allows(self, client: str, limit: int, amount: int = 1) -> bool:
        with self._lock:
            now = time.monotonic()
            if now > self._swept + self._seconds:
                live = {k: v for k, v in self._used.items() if now < v[0] + self._seconds}
                self._used, self._swept = live, now
            since, used = self._used.get(client, (now, 0))
            since, used = (since, used) if now < since + self._seconds else (now, 0)
            if used + amount <= limit:
                self._used[client] = since, used + amount
            return used + amount <= limit


@dataclass
class Site:
    course: Course
    local: bool  # serving `bayeslab mark`
    csrf_cookie: str
    prefix: str = ""  # the path that it is under
    requests: Meter = field(default_factory=lambda: Meter(60))
    uploads: Meter = field(default_factory=lambda: Meter(60))
    uploaded: Meter = field(default_factory=lambda: Meter(3600))
    _desks: dict[str, Desk] = field(default_factory=dict)

    @cached_property
    def room(self) -> Classroom:
        return Classroom(self.course.root)

    @property
    def settings(self) -> Settings:
        plan = self.room.last_plan
        return (plan.course if plan else self.course).settings

    def desk(self, lab: str) -> Desk:
        if lab not in self._desks and lab not in self.course.store.labs():
            raise HTTPException(404)
        return self._desks.setdefault(lab, Desk(self.course.root, lab))

    def holder(self, token: str) -> Invitation | None:
        found = holder_of(self.course, token)
        return found if found and (self.local or not found.local) else None

    def count_request(self, client: str, limit: int) -> None:
        if not self.requests.allows(client, limit):
            raise HTTPException(429, headers={"Retry-After": "60"})

    def warm_up(self) -> list[str]:
        """Loads what a first upload would wait for. Gives the labs that take uploads now."""
        labs = [one for one in self.room.plan().open_labs(datetime.now(UTC)) if not one.published]
        for language in LANGUAGES:
            translator(language, SITE)
        for one in tracked(labs, "Loading the open labs"):
            for language in LANGUAGES:
                with suppress(CourseError):  # the grader tells of it
                    edition(self.room.lab(one.lab), language).released  # noqa: B018
        return [one.lab for one in labs]
