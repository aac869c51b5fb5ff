"""What rubric items are worth. When that changes, so does every mark that was made of them."""

from collections.abc import Mapping

from msgspec.structs import replace

from autograder.base.notebooks import Notebook
from autograder.course.rubric import Rubric, rubrics_of
from autograder.course.store.facts import Enrolment, GivenMark, ItemWorths, Syllabus
from autograder.course.store.ledger import Ledger


def current_rubrics(
    ledger: Ledger, source: Notebook, translations: Mapping[str, str]
) -> dict[str, Rubric]:
    """Worths set at the desk hold until the notebook's own are changed."""
    syllabus, written = ledger.latest(Syllabus), rubrics_of(source, translations)
    rubrics = {}
    for part in syllabus.outline.parts if syllabus else []:
        if rubric := written.get(part.name):
            changed = ledger.latest(ItemWorths, part.name)
            if changed and changed.in_source == rubric.worths:
                rubric = rubric.reweighted(changed.worths)
            rubrics[part.name] = rubric.out_of(part.max_points)
    return rubrics


def follow_worths(ledger: Ledger, source: Notebook) -> None:
    """Also for answers that have been replaced, since they may come back."""
    rubrics = current_rubrics(ledger, source, {})
    owners = {enrolment.account: enrolment.student for enrolment in ledger.all(Enrolment)}
    latest = {
        (owners.get(mark.account, mark.account), mark.item, mark.answer or mark.work): mark
        for mark in ledger.all(GivenMark)
    }
    for mark in latest.values():
        if (now := at_worths(mark, rubrics.get(mark.item, Rubric()))) != mark:
            ledger.add(now)


def at_worths(mark: GivenMark, rubric: Rubric) -> GivenMark:
    if mark.credits and mark.credits.keys() == rubric.worths.keys():
        return replace(mark, score=rubric.score(mark.credits))
    return mark
