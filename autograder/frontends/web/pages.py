"""Renders the site's pages, with the filters and the wording of the feedback pages."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.responses import HTMLResponse

from autograder.course.catalogue import COMMON, SITE, translator
from autograder.course.rubric import split_heading
from autograder.frontends.web.guard import Visit
from autograder.steps.explain.wording import say
from autograder.steps.marking.standing import Standing
from autograder.steps.report.pages import render, wording
from autograder.steps.report.picture import figure, picture, standard_errors
from labkit.phrases import Phrasebook

TEMPLATES = Path(__file__).with_name("templates")


def phrasebook(language: str) -> Phrasebook:
    return translator(language, SITE)


def label(visit: Visit, standing: Standing) -> str:
    """Names are hidden unless the marker has asked for them."""
    return standing.named if visit.shows_names else f"#{visit.desk.key(standing.student)[:6]}"


def cause(visit: Visit, standing: Standing) -> str:
    """Why there is no result. A file's name may give away whose it is."""
    text = standing.cause or (standing.grading.cause if standing.grading else "")
    words, files = phrasebook(visit.language), sorted(standing.who.counting.upload.files)
    name, _, rest = text.partition(": ")
    text = f"{name}: {words(rest)}" if name in files else words(text)
    for number, name in enumerate([] if visit.shows_names else files, 1):
        text = text.replace(name, say("File {0}", number).worded(words))
    return text


def fragment(visit: Visit, template: str, **values: Any) -> str:
    lab = visit.request.path_params.get("lab") if visit.person else None
    folder = visit.site.course.folders(lab or COMMON).translations
    lab_words = translator(visit.language, lab or COMMON, folder)
    return render(
        template,
        folder=TEMPLATES,
        _=wording(phrasebook(visit.language)),
        lab_words=wording(lab_words),
        lab_title=lambda title: _title(title, lab_words),
        cause=lambda standing: cause(visit, standing),
        # An alphabetical list would give the names away.
        in_order=lambda standings: sorted(standings, key=lambda s: label(visit, s)),
        visit=visit,
        language=visit.language,
        base=f"/mark/{quote(lab or '')}",
        label=lambda standing: label(visit, standing),
        key_of=lambda standing: visit.desk.key(standing.student),
        picture=picture,
        figure=figure,
        standard_errors=standard_errors,
        **values,
    )


def _title(title: str, words: Phrasebook) -> str:
    """A catalogue has whole cells, and the lab's title heads its first."""
    cells = (new for old, new in words.translations.items() if old.startswith(f"# {title}\n"))
    return split_heading(next(cells, ""))[0] or title


def page(visit: Visit, template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(fragment(visit, template, **values).encode(errors="replace"))
