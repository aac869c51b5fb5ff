"""One question's answers. Those with the same words and the same mark are a pile, marked once."""

import hashlib
from collections import Counter, OrderedDict
from collections.abc import Collection, Iterable

from autograder.course.results import WrittenAnswer
from autograder.course.scheme import Item
from autograder.steps.marking.likeness import in_order_of_likeness
from autograder.steps.marking.standing import Standing


def written_answer(standing: Standing, item: Item) -> WrittenAnswer | None:
    answers = standing.result.written if standing.result else []
    return next((answer for answer in answers if answer.cell == item.cell), None)


def pile_of(standing: Standing, item: Item) -> str:
    """Code, and an answer that has to be looked for, go only with the same upload."""
    marking, answer = standing.markings[item.cell], written_answer(standing, item)
    given = marking.given
    whose = "" if answer and answer.state == "answered" and answer.digest else given.work
    said = given.score, given.extra_credit, given.comment, given.save
    text = ascii((whose, given.answer, marking.automatic, said))
    return hashlib.sha256(text.encode()).hexdigest()[:20]


class Piles:
    """Following one student's change takes no longer in a large class."""

    def __init__(self, item: Item, standings: Iterable[Standing]) -> None:
        self.item = item
        self.students: dict[str, dict[str, None]] = {}  # by pile, in order
        self.waiting: OrderedDict[str, None] = OrderedDict()
        self.left = 0  # answers that wait, counting each of a pile
        self.comments: Counter[str] = Counter()
        self._places: dict[str, tuple[str, str]] = {}  # each student's pile and comment
        by_id = {standing.student: standing for standing in standings}
        answers = {name: written_answer(standing, item) for name, standing in by_id.items()}
        texts = {name: answer.text if answer else "" for name, answer in answers.items()}
        for name in in_order_of_likeness(texts) if item.written else texts:
            self.follow(by_id[name])

    def follow(self, standing: Standing) -> None:
        student, marking = standing.student, standing.markings.get(self.item.cell)
        place = (pile_of(standing, self.item), marking.given.comment) if marking else None
        if place == self._places.get(student):
            return
        self._remove(student)
        if place:
            pile, comment = self._places[student] = place
            self.students.setdefault(pile, {})[student] = None
            self.comments[comment] += 1
            if self.item in standing.waiting:
                self.waiting[pile] = None
                self.left += 1

    def first_free(self, taken: Collection[str]) -> str | None:
        return next((pile for pile in self.waiting if pile not in taken), None)

    def _remove(self, student: str) -> None:
        if student not in self._places:
            return
        pile, comment = self._places.pop(student)
        self.left -= pile in self.waiting
        self.comments[comment] -= 1
        if not self.comments[comment]:
            del self.comments[comment]
        del self.students[pile][student]
        if not self.students[pile]:
            del self.students[pile]
            self.waiting.pop(pile, None)
