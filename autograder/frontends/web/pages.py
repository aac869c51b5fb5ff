"""Renders the site's pages, with the filters and the wording of the feedback pages."""

from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote

from starlette.responses import HTMLResponse, Response

from autograder.base.markup import rendered
from autograder.course.catalogue import COMMON, SITE, translator
from autograder.course.rubric import split_heading
from autograder.frontends.web.guard import Visit
from autograder.steps.explain.wording import say
from autograder.steps.marking.standing import Standing
from autograder.steps.report.pages import compile_templates, render, wording
from autograder.steps.report.picture import figure, picture, standard_errors
from labkit.phrases import Phrasebook

TEMPLATES = Path(__file__).with_name("templates")


def phrasebook(language: str) -> Phrasebook:
    return translator(language, SITE)


def words_of(visit: Visit, lab: str) -> Phrasebook:
    return translator(visit.language, lab, visit.site.course.folders(lab).translations)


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
    lab_words, prefix = words_of(visit, lab or COMMON), visit.site.prefix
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
        root=prefix,
        base=f"{prefix}/mark/{quote(lab or '')}",
        title_of=lambda outline: _title(outline.title, words_of(visit, outline.name)),
        when=lambda time: _when(time.astimezone(visit.site.settings.time_zone)),
        label=lambda standing: label(visit, standing),
        key_of=lambda standing: visit.desk.key(standing.student),
        picture=picture,
        figure=figure,
        standard_errors=standard_errors,
        **values,
    )


def _when(time: datetime) -> str:
    """With its offset, since a name such as CST has several meanings."""
    offset = time.isoformat()[-6:].removesuffix(":00").replace("+00", "")
    return f"{time:%Y-%m-%d %H:%M} UTC{offset}"


def _title(title: str, words: Phrasebook) -> str:
    """A catalogue has whole cells, and the lab's title heads its first."""
    cells = (new for old, new in words.translations.items() if old.startswith(f"# {title}\n"))
    return split_heading(next(cells, ""))[0] or title


def compile_pages() -> None:
    compile_templates(TEMPLATES)
    compile_templates()
    rendered("Loads what *Markdown* and $x$ need.")


def page(visit: Visit, template: str, **values: Any) -> HTMLResponse:
    return HTMLResponse(fragment(visit, template, **values).encode(errors="replace"))


def attachment(name: str, content: bytes) -> Response:
    """Never shown in the browser, where it could run as a page of this site."""
    name = quote(name, safe="", errors="replace")
    headers = {"Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}"}
    return Response(content, headers=headers, media_type="application/octet-stream")
