"""Hands answers to markers, one question at a time, and stores what they give."""

import hmac
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from autograder.course.catalogue import ORIGINAL
from autograder.course.rubric import Rubric, rubrics_of
from autograder.course.scheme import Item
from autograder.course.store.facts import GivenMark, ItemWorths
from autograder.course.store.ledger import Ledger
from autograder.steps.explain.wording import say
from autograder.steps.marking.claims import Claims, claiming
from autograder.steps.marking.entries import (
    Entry,
    Overtaken,
    Seen,
    entered,
    require_unchanged,
    seen_in,
    typed_worths,
)
from autograder.steps.marking.gradebook import update_gradebook
from autograder.steps.marking.lab_class import changing
from autograder.steps.marking.live_class import LiveClass
from autograder.steps.marking.marks import Marking
from autograder.steps.marking.piles import pile_of
from autograder.steps.marking.standing import Standing, to_mark_by_hand
from autograder.steps.marking.worths import at_worths, follow_worths
from autograder.steps.report.returning import refresh_pages, store_page

COMMENTS_OFFERED = 9  # one for each number key


class Missing(Overtaken):
    """There is no such question or answer, or no longer."""


@dataclass(frozen=True)
class Answer:
    key: str
    standing: Standing
    marking: Marking
    seen: Seen
    copies: int  # of identical answers, which one mark serves
    open_with: str  # another marker, if one has it


@dataclass(frozen=True)
class Screen:
    item: Item
    rubric: Rubric
    left: int
    comments: list[str]
    answer: Answer | None  # None when none is free


class Desk:
    """One lab's. It serves any number of markers, from any threads."""

    def __init__(self, root: Path, lab: str) -> None:
        self.live, self.lab = LiveClass(root, lab), lab
        self._students: dict[str, str] = {}  # by key

    def key(self, student: str) -> str:
        """Stands for a name, in addresses and on the screen."""
        text = f"desk/{self.lab}/{student}".encode(errors="replace")
        return hmac.new(self.live.course.secret.encode(), text, "sha256").hexdigest()[:12]

    def item(self, name: str) -> Item:
        for item in self.live.group.scheme.items:
            if item.name == name:
                return item
        raise Missing(say("This lab has no such question."))

    def standing(self, ledger: Ledger, key: str) -> Standing:
        students = self.live.group.students
        if self._students.get(key) not in students:
            self._students = {self.key(student): student for student in students}
        if key not in self._students:
            raise Missing(say("This work has been withdrawn, or is now under another name."))
        return self.live.reread(ledger, self._students[key])

    def screen(
        self, question: str, marker: str, language: str, key: str = "", skip: bool = False
    ) -> Screen:
        """The answer with this key, or else the next that no other marker has."""
        with self.live.current() as ledger, self._claims(question, marker) as claims:
            item = self.item(question)
            piles, rubric = self.live.piles(item), self.live.rubric(item, language)
            taken, answer = claims.of_others(), None
            if skip and (own := claims.own()) and own in piles.waiting:
                piles.waiting.move_to_end(own)
                claims.take(None)
            standing = self._markable(ledger, key) if key else self._next(ledger, item, claims)
            pile = pile_of(standing, item) if standing else None
            claims.take(None if pile in taken else pile)
            if standing and pile:
                marking, seen = standing.markings[item.cell], seen_in(standing, item, rubric)
                company = len(piles.students.get(pile, "1")), taken.get(pile, "")
                answer = Answer(self.key(standing.student), standing, marking, seen, *company)
            used = [text for text, _ in piles.comments.most_common(COMMENTS_OFFERED + 1) if text]
            return Screen(item, rubric, piles.left, used[:COMMENTS_OFFERED], answer)

    def hold(self, question: str, marker: str, pile: str) -> int:
        """Renews the claim of a page that is still open. Gives the number left."""
        with self.live.current(), self._claims(question, marker) as claims:
            if pile not in claims.of_others() and claims.own() in (None, pile):
                claims.take(pile)
            return self.live.piles(self.item(question)).left

    def save(self, question: str, entry: Entry, marker: str) -> list[str]:
        """Gives the students whom it marked. A retry of a save that was stored changes nothing."""
        with self.live.current(write=True) as ledger:
            item, standing = self.item(question), self._markable(ledger, entry.key)
            marking, rubric = standing.markings[item.cell], self.live.rubric(item, ORIGINAL)
            if marking.given.save == entry.save:
                return [one.student for one in self._pile(ledger, standing, item)]
            require_unchanged(entry.seen, standing, item, rubric)
            marks = {
                one.student: entered(entry, one.markings[item.cell], rubric, marker)
                for one in self._pile(ledger, standing, item)
            }
            return self._store(ledger, marks)

    def undo(self, question: str, key: str, save: str, marker: str) -> list[str]:
        """Puts back what the answers had before this marker's saving."""
        with self.live.current(write=True) as ledger:
            item, standing = self.item(question), self._markable(ledger, key)
            given = standing.markings[item.cell].given
            if not save or (given.save, given.by) != (save, marker):
                raise Overtaken(say("That mark has changed since, so it was not undone."))
            pile = self._pile(ledger, standing, item)
            rubric = self.live.rubric(item, ORIGINAL)
            marks = {s.student: at_worths(_before(ledger, s, item, save), rubric) for s in pile}
            students = self._store(ledger, marks)
            with self._claims(question, marker) as claims:  # before anyone else is handed it
                claims.take(pile_of(self._markable(ledger, key), item))
            return students

    def set_worths(self, question: str, texts: Sequence[str], instructor: str) -> None:
        with self.live.current():
            item, course = self.item(question), self.live.course
            worths = typed_worths(texts, self.live.rubric(item, ORIGINAL), item)
        source = course.folders(self.lab).read()
        in_source = rubrics_of(source, {})[item.name].worths
        with changing(course, self.lab) as change:
            change.ledger.add(ItemWorths(item.name, in_source, worths, by=instructor))
            follow_worths(change.ledger, source)
        refresh_pages(course, self.lab, change.after)

    def write_pages(self, students: Sequence[str]) -> None:
        """Their feedback pages. Read under the lock, so an older page never replaces a newer."""
        with self.live.course.lock("pages"):
            with self.live.current():
                group = self.live.group
                standings = [group.standing(name) for name in students if name in group.students]
                standings += [group.member_standing(m.id) for s in standings for m in s.who.members]
            for standing in standings:
                if standing.state == "graded":
                    store_page(group.course, standing, self.lab)

    @contextmanager
    def _claims(self, question: str, marker: str) -> Iterator[Claims]:
        with claiming(self.live.course, self.lab, question, marker) as claims:
            yield claims

    def _markable(self, ledger: Ledger, key: str) -> Standing:
        standing = self.standing(ledger, key)
        if standing.state == "ungraded":
            raise Missing(say("This work has changed, and has to be graded before it is marked."))
        return to_mark_by_hand(standing) if standing.state == "failed" else standing

    def _next(self, ledger: Ledger, item: Item, claims: Claims) -> Standing | None:
        piles, taken, own = self.live.piles(item), claims.of_others(), claims.own()
        while pile := own if own in piles.waiting else piles.first_free(taken):
            standing = self.live.reread(ledger, next(iter(piles.students[pile])))
            if standing.student in piles.students.get(pile, ()):  # not marked in nbgrader since
                return standing
        return None

    def _pile(self, ledger: Ledger, standing: Standing, item: Item) -> list[Standing]:
        pile, piles = pile_of(standing, item), self.live.piles(item)
        others = [name for name in piles.students.get(pile, ()) if name != standing.student]
        fresh = [self.live.reread(ledger, name) for name in others]
        return [standing, *(one for one in fresh if one.student in piles.students.get(pile, ()))]

    def _store(self, ledger: Ledger, marks: dict[str, GivenMark]) -> list[str]:
        for student, mark in marks.items():
            ledger.add(mark)
            standing = self.live.reread(ledger, student)
            update_gradebook(self.live.course, ledger, [standing], only=student)
        return list(marks)


def _before(ledger: Ledger, standing: Standing, item: Item, save: str) -> GivenMark:
    now = standing.markings[item.cell].given
    history = [mark for account in standing.who.accounts for mark in ledger.all(GivenMark, account)]
    own = [m for m in history if m.item == item.name and m.is_for(now.answer, now.work)]
    first = min(mark.number for mark in own if mark.save == save)
    blank = GivenMark("", item.name, "", "", None, by=now.by)
    earlier = max((m for m in own if m.number < first), key=lambda m: m.number, default=blank)
    return replace(earlier, account=now.account, answer=now.answer, work=now.work)
