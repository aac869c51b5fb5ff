"""The marking desk's routes."""

from dataclasses import replace
from pathlib import PurePath
from typing import Any

from msgspec import Struct
from starlette.background import BackgroundTask
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response

from autograder.base.markup import rendered
from autograder.frontends.web.guard import INSTRUCTORS, STAFF, Guarded, Visit
from autograder.frontends.web.pages import attachment, fragment, label, page
from autograder.operations.desk.overview import overview, review, trouble_with
from autograder.operations.desk.work import (
    cells_of,
    drawn,
    handed_in_file,
    named,
    prepare_next,
    standing_at,
)
from autograder.operations.site.marks import appeals_of, reply_to
from autograder.steps.marking.entries import MAX_COMMENT, Entry
from autograder.steps.marking.piles import written_answer
from autograder.steps.report.feedback import feedback_page


class Wanted(Struct):
    key: str = ""
    skip: bool = False


class Undoing(Struct):
    key: str
    save: str


class Replying(Struct):
    text: str


def lab(visit: Visit) -> Response:
    found = overview(visit.desk, visit.language)
    response = page(visit, "lab.html", overview=found, appeals=appeals_of(visit.desk))
    for item in [one.item for one in found.progress if one.item.written and one.left][:1]:
        response.background = BackgroundTask(prepare_next, visit.desk, item)
    return response


def marks(visit: Visit) -> Response:
    return page(visit, "class.html", overview=overview(visit.desk, visit.language))


def question(visit: Visit) -> Response:
    """The frame, which its script fills. Only a POST claims an answer."""
    with visit.desk.live.current():
        item = visit.desk.item(visit["item"])
        title = visit.desk.live.rubric(item, visit.language).title
    return page(visit, "question.html", item=item, title=title)


def show(visit: Visit) -> Response:
    wanted = visit.sent(Wanted)
    return _screen(visit, wanted.key, wanted.skip)


def save(visit: Visit) -> Response:
    students = visit.desk.save(visit["item"], visit.sent(Entry), visit.person)
    return _then_write_pages(visit, students, _screen(visit))


def undo(visit: Visit) -> Response:
    undoing = visit.sent(Undoing)
    students = visit.desk.undo(visit["item"], undoing.key, undoing.save, visit.person)
    return _then_write_pages(visit, students, _screen(visit, undoing.key))


def hold(visit: Visit) -> Response:
    return JSONResponse({"left": visit.desk.hold(visit["item"], visit.person, visit.sent(str))})


def preview(visit: Visit) -> Response:
    return JSONResponse({"html": rendered(visit.sent(str)[:MAX_COMMENT])})


def answers(visit: Visit) -> Response:
    found = review(visit.desk, visit["item"], visit.language)
    return page(visit, "review.html", review=found, written_answer=written_answer)


def worths(visit: Visit) -> Response:
    visit.desk.set_worths(visit["item"], visit.sent(list[str]), visit.person)
    return JSONResponse({})


def appeals(visit: Visit) -> Response:
    found, live = appeals_of(visit.desk), visit.desk.live
    titles = {
        item.name: live.rubric(item, visit.language).title for item in live.group.scheme.items
    }
    return page(visit, "appeals.html", appeals=found, titles=titles)


def reply(visit: Visit) -> Response:
    reply_to(visit.desk, visit["number"], visit.sent(Replying).text, visit.person)
    return JSONResponse({})


def student(visit: Visit) -> Response:
    standing, live = standing_at(visit.desk, visit["key"]), visit.desk.live
    titles = {item.name: live.rubric(item, visit.language).title for item in standing.scheme.items}
    theirs = [one for one in appeals_of(visit.desk) if one.is_about(standing, one.item)]
    values = {"titles": titles, "trouble_with": trouble_with, "appeals": theirs}
    return page(visit, "student.html", standing=standing, **values)


def notebook(visit: Visit) -> Response:
    standing = standing_at(visit.desk, visit["key"])
    done = drawn(visit.desk, standing)
    cells = cells_of(visit.desk, standing)
    return page(visit, "notebook.html", standing=standing, cells=cells, drawn=done)


def feedback(visit: Visit) -> Response:
    standing = standing_at(visit.desk, visit["key"])
    if standing.result is None:
        raise HTTPException(404)
    result = replace(standing.result, student=label(visit, standing))
    catalogues = visit.site.course.folders(visit["lab"]).translations
    text = feedback_page(result, standing.marks, standing, catalogues)
    return HTMLResponse(text.encode(errors="replace"))


def download(visit: Visit) -> Response:
    name, content = handed_in_file(visit.desk, visit["key"], visit["number"])
    return attachment(f"{visit['key'][:6]}{PurePath(name).suffix}", content)


def _screen(visit: Visit, key: str = "", skip: bool = False) -> Response:
    screen = visit.desk.screen(visit["item"], visit.person, visit.language, key, skip)
    values: dict[str, Any] = {"screen": screen, "item": screen.item}
    if (answer := screen.answer) is None:
        return JSONResponse({"html": fragment(visit, "done.html", **values), "left": screen.left})
    item, standing = screen.item, answer.standing
    if item.written:
        prepare_next(visit.desk, item)
    values["drawn"] = not item.written or drawn(visit.desk, standing)
    cells = cells_of(visit.desk, standing)
    tasks = standing.result.tasks if standing.result else []
    html = fragment(
        visit,
        "answer.html",
        written=written_answer(standing, item),
        task=next((task for task in tasks if task.cell == item.cell), None),
        cells=named(cells, screen.rubric.outputs if item.written else [item.name]),
        appeals=[one for one in appeals_of(visit.desk) if one.is_about(standing, item)],
        has_notebook=bool(cells),
        trouble=trouble_with(answer.marking, standing),
        **values,
    )
    given, seen = answer.marking.given, answer.seen
    has_items = given.credits and given.credits.keys() == screen.rubric.worths.keys()
    stored = {
        "shares": [given.credits[name] for name in screen.rubric.worths] if has_items else None,
        "mark": "" if has_items or given.score is None else f"{given.score:g}",
        "comment": given.comment,
    }
    shown = {
        "key": answer.key,
        "seen": {"answer": seen.answer, "mark": seen.mark, "rubric": seen.rubric},
        "save": given.save,
        "stored": stored,
    }
    return JSONResponse({"html": html, "left": screen.left, "answer": shown})


def _then_write_pages(visit: Visit, students: list[str], response: Response) -> Response:
    response.background = BackgroundTask(visit.desk.write_pages, students)
    return response


QUESTION, STUDENT = "/mark/{lab}/question/{item}", "/mark/{lab}/student/{key}"
ROUTES = [
    Guarded("GET", "/mark/{lab}", STAFF, lab),
    Guarded("GET", "/mark/{lab}/class", STAFF, marks),
    Guarded("GET", "/mark/{lab}/appeals", STAFF, appeals),
    Guarded("POST", "/mark/{lab}/appeals/{number:int}", STAFF, reply),
    Guarded("POST", "/preview", STAFF, preview),
    Guarded("GET", QUESTION, STAFF, question),
    Guarded("POST", f"{QUESTION}/show", STAFF, show),
    Guarded("POST", f"{QUESTION}/save", STAFF, save),
    Guarded("POST", f"{QUESTION}/undo", STAFF, undo),
    Guarded("POST", f"{QUESTION}/hold", STAFF, hold),
    Guarded("GET", f"{QUESTION}/answers", STAFF, answers),
    Guarded("POST", f"{QUESTION}/worths", INSTRUCTORS, worths),
    Guarded("GET", STUDENT, STAFF, student),
    Guarded("GET", f"{STUDENT}/notebook", STAFF, notebook),
    Guarded("GET", f"{STUDENT}/feedback", STAFF, feedback),
    Guarded("GET", STUDENT + "/file/{number:int}", STAFF, download),
]
