"""An upload to the site is a download of one student's work, with the time of its arrival."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial

from msgspec import structs

from autograder.base.entries import Entry
from autograder.course.folder import Course
from autograder.course.people import Person, Submitter
from autograder.course.store.facts import Download, Upload, Withdrawal
from autograder.course.store.ledger import Ledger
from autograder.platforms.interface import Bundle
from autograder.steps.collect.download import stored_upload
from autograder.steps.collect.enrolment import student_id
from autograder.steps.collect.handed_in import EXCHANGE_FILES, printable
from autograder.steps.collect.register import Register, Student

NAME = "the site"


def site_account(person: str) -> str:
    return f"site/{person}"


def site_upload(
    course: Course, ledger: Ledger, person: Person, files: Mapping[str, bytes], time: datetime
) -> Upload:
    """Keeps the files. Their names are the student's, and can say nothing of time or place."""
    names = {student_id(printable(name)): content for name, content in files.items()}
    entries = {
        name: Entry((name,), len(content), partial(bytes, content))
        for name, content in names.items()
        if name and name not in EXCHANGE_FILES
    }
    blank = empty_upload(person)
    bundle = Bundle(blank.account, blank.default_id, blank.submitter, entries)
    return structs.replace(stored_upload(course, ledger, bundle), time=time)


def empty_upload(person: Person) -> Upload:
    submitter = Submitter(person.name or person.id, (person.id, *person.aliases))
    return Upload(site_account(person.id), person.id, submitter, {})


def site_download(upload: Upload) -> Download:
    return Download(NAME, [upload], on_site=True, by=upload.default_id)


def withdrawn_of(ledger: Ledger, account: str) -> set[int]:
    theirs = (w for w in ledger.all(Withdrawal) if w.accounts is None or account in w.accounts)
    return {number for withdrawal in theirs for number in withdrawal.downloads}


def member_for(register: Register, person: Person) -> Student | None:
    """Who someone signed in is in this lab. It goes by ids: a like name shows nobody's work."""
    account = site_account(person.id)
    if student := register.by_account.get(account):
        return next((one for one in student.members if account in one.accounts), student)
    ids = {name.casefold() for name in (person.id, *person.aliases)}
    found = [
        one
        for one in register.members.values()
        if one.person
        and (one.person == person or ids & {name.casefold() for name in one.person.aliases})
    ]
    exact = [one for one in found if one.person == person]
    # An alias such as a login may be another's id on the same roster.
    found = exact or ([] if person in register.roster else found)
    return found[0] if len(found) == 1 else None
