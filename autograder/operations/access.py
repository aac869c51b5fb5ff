"""Who may use the site: personal links, their roles, and taking them back."""

import hashlib
import re
import secrets
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.sheets import new_sheet
from autograder.course.folder import Course
from autograder.course.people import Person
from autograder.course.store.facts import Invitation, Revocation, Role
from autograder.course.store.ledger import Ledger, current_user
from autograder.platforms.roster import read_roster
from autograder.steps.collect.matching import RosterIndex

WHOLE_COURSE = ""  # the ledger of what belongs to no lab
SIGN_IN = "/signin/"


def invite_staff(
    course: Course, url: str, markers: Sequence[str], instructors: Sequence[str]
) -> list[list[str]]:
    """Rows of id, name, email and link. Earlier links go on working until they are revoked."""
    site = site_address(url) + SIGN_IN
    names: list[tuple[str, Role]] = [(name, "marker") for name in markers]
    names += [(name, "instructor") for name in instructors]
    if not all(name.strip() and name.isprintable() for name, _ in names):
        raise CourseError("Give each marker a name. It is recorded with their marks.")
    with course.store.ledger(WHOLE_COURSE, write=True) as ledger:
        people = [(" ".join(name.split()), role) for name, role in names]
        return [[name, name, "", site + _issue(ledger, name, role)] for name, role in people]


def invite_students(course: Course, url: str, only: Sequence[str] = ()) -> list[list[str]]:
    site = site_address(url) + SIGN_IN
    if not course.roster.exists():
        raise CourseError(
            f"Students are invited from {course.roster}, which is missing. For staff, give "
            "--marker NAME or --instructor NAME."
        )
    people = read_roster(course.roster)
    for name, count in Counter(person.id for person in people).most_common(1):
        if count > 1:
            raise CourseError(
                f"{count} rows of {course.roster.name} have only the name {name}, so they would "
                "see each other's work. Give the roster a column of ids or email addresses."
            )
    people = [_listed(RosterIndex(people), who) for who in only] or people
    with course.store.ledger(WHOLE_COURSE, write=True) as ledger:
        return [[p.id, p.name, p.email, site + _issue(ledger, p.id, "student")] for p in people]


def _listed(index: RosterIndex, who: str) -> Person:
    if len(found := index.candidates(who)) != 1:
        ids = ", ".join(person.id for person in found)
        raise CourseError(
            f"{who!r} could be any of {ids}" if ids else f"{who!r} is not on the roster"
        )
    return found[0]


def require_new_file(path: Path) -> None:
    if path.exists():
        raise CourseError(f"{path} exists, and links cannot be shown twice. Choose another name.")


def write_links(path: Path, rows: list[list[str]]) -> None:
    write_whole(path, new_sheet([["id", "name", "email", "link"], *rows]))
    path.chmod(0o600)


def local_token(course: Course) -> str:
    """For whoever runs `bayeslab mark`, who can read the course folder anyway."""
    with course.store.ledger(WHOLE_COURSE, write=True) as ledger:
        return _issue(ledger, current_user(), "instructor", local=True)


def revoke(course: Course, who: str) -> int:
    """Ends all of one person's links, and so their sessions. Gives their number."""
    with course.store.ledger(WHOLE_COURSE, write=True) as ledger:
        live = [one for one in ledger.all(Invitation) if _stands(ledger, one)]
        theirs = [one for one in live if one.person.casefold() == " ".join(who.split()).casefold()]
        if not theirs and course.roster.exists():
            index = RosterIndex(read_roster(course.roster))
            if index.candidates(who.strip()):
                listed = _listed(index, who.strip()).id
                theirs = [one for one in live if one.person == listed]
        if not theirs:
            staff = ", ".join(sorted({one.person for one in live if one.role != "student"}))
            raise CourseError(f"{who!r} has no link. Staff who have one: {staff or 'nobody'}")
        for person in {one.person for one in theirs}:
            ledger.add(Revocation(person))
    return len(theirs)


def holder_of(course: Course, token: str) -> Invitation | None:
    with course.store.ledger(WHOLE_COURSE) as ledger:
        invitation = ledger.latest(Invitation, _digest(token))
        return invitation if invitation and _stands(ledger, invitation) else None


def _stands(ledger: Ledger, invitation: Invitation) -> bool:
    revoked = ledger.latest(Revocation, invitation.person)
    return revoked is None or revoked.number < invitation.number


def _issue(ledger: Ledger, person: str, role: Role, local: bool = False) -> str:
    token = secrets.token_urlsafe(24)
    ledger.add(Invitation(_digest(token), person, role, local))
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def site_address(url: str) -> str:
    """With its path, if it has one, and no slash at the end."""
    parts = urlsplit(url.strip())
    plain = re.fullmatch(r"(/[\w~-][\w.~-]*)*/?", parts.path, re.ASCII)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or not plain:
        raise CourseError(
            "--url must be the site's address, such as https://stats.example.edu/bayes "
            f"or http://127.0.0.1:8000, and not {url!r}"
        )
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
