"""Published marks, and appeals against them."""

from collections.abc import Collection
from dataclasses import dataclass

from autograder.course.people import Person
from autograder.course.results import Result
from autograder.course.scheme import Item
from autograder.course.store.facts import Appeal, Download, Feedback, Reply
from autograder.course.store.ledger import Ledger
from autograder.operations.desk.answers import Desk, Missing
from autograder.steps.collect.site import member_for, site_account
from autograder.steps.explain.wording import say
from autograder.steps.marking.entries import Overtaken, Refused, require_short
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing
from autograder.steps.marking.term import Absence, absences
from autograder.steps.report.showing import as_published, without_answers


@dataclass(frozen=True)
class Marks:
    """One student's, as every export has them."""

    standing: Standing | None = None
    absence: Absence | None = None
    result: Result | None = None
    attempt: int | None = None  # the one that counts, if it is their own on the site
    appeal: Appeal | None = None
    reply: Reply | None = None


@dataclass(frozen=True)
class Heard:
    """An appeal, as the desk has it."""

    appeal: Appeal
    reply: Reply | None
    standing: Standing | None  # of the work, which may be a group's
    item: Item | None

    def is_about(self, standing: Standing, item: Item | None) -> bool:
        return bool(
            self.standing and (self.standing.student, self.item) == (standing.student, item)
        )


def marks_of(desk: Desk, person: Person, in_use: Collection[str] = ()) -> Marks:
    """`in_use` has the cases whose answers are withheld."""
    with desk.live.current() as ledger:
        appeal = ledger.latest(Appeal, person.id)
        reply = ledger.latest(Reply, str(appeal.number)) if appeal else None
        if (standing := standing_of(desk, ledger, person)) is None:
            theirs = (one for one in absences(desk.live.group) if one.person.id == person.id)
            return Marks(absence=next(theirs, None), appeal=appeal, reply=reply)
        counting = standing.who.counting.download.number
        own = [download.number for download in ledger.all(Download, site_account(person.id))]
        feedback = ledger.latest(Feedback, str(counting))
    # The two runs of one notebook may have given different ids.
    tried = without_answers(feedback.result, in_use) if feedback and feedback.result else None
    result = standing.result and without_answers(as_published(standing.result, tried), in_use)
    attempt = own.index(counting) + 1 if counting in own else None
    return Marks(standing, None, result, attempt, appeal, reply)


def appeal(desk: Desk, person: Person, question: str, reason: str) -> None:
    """One for each student and lab. Sending the same one again changes nothing."""
    with desk.live.current(write=True) as ledger:
        standing, item, reason = (
            standing_of(desk, ledger, person),
            desk.item(question),
            _text(reason),
        )
        if made := ledger.latest(Appeal, person.id):
            if (made.item, made.reason) == (item.name, reason):
                return
            raise Overtaken(say("You have already appealed a mark of this lab."))
        if standing is None or standing.score(item) is None:
            raise Refused(say("That has no mark yet, so there is nothing to appeal."))
        ledger.add(Appeal(person, item.name, standing.score(item), reason, by=person.id))


def appeals_of(desk: Desk) -> list[Heard]:
    """Those with no reply come first."""
    with desk.live.current() as ledger:
        group, replies = desk.live.group, {reply.appeal: reply for reply in ledger.all(Reply)}
        items = {item.name: item for item in group.scheme.items}
        found = [
            Heard(one, replies.get(one.number), _work(group, one), items.get(one.item))
            for one in ledger.all(Appeal)
        ]
    return sorted(found, key=lambda case: case.reply is not None)


def reply_to(desk: Desk, number: int, text: str, marker: str) -> None:
    """A later reply replaces an earlier one."""
    with desk.live.current(write=True) as ledger:
        if number not in (one.number for one in ledger.all(Appeal)):
            raise Missing(say("There is no such appeal."))
        ledger.add(Reply(number, _text(text), by=marker))


def standing_of(desk: Desk, ledger: Ledger, person: Person) -> Standing | None:
    group = desk.live.group
    if (member := member_for(group.register, person)) is None:
        return None
    desk.live.reread(ledger, member.group or member.id)
    return group.member_standing(member.id)


def _work(group: LabClass, made: Appeal) -> Standing | None:
    member = member_for(group.register, made.person)
    return group.standing(member.group or member.id) if member else None


def _text(text: str) -> str:
    if not text.strip():
        raise Refused(say("Write a few words first."))
    require_short(text)
    return text.strip()
