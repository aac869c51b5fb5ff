"""Renders HTML pages. Everything is escaped unless a filter here says otherwise."""

import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined, nodes
from markupsafe import Markup, escape

from autograder.base.markup import inert, rendered, without_pictures
from autograder.base.user_cache import cache_folder
from autograder.course.outline import without_points

if TYPE_CHECKING:  # labkit loads pandas, which an export does not need
    from labkit.phrases import Phrasebook

TEMPLATES = Path(__file__).with_name("templates")


def with_code(text: str) -> Markup:
    """Sets `names in backticks` as code."""
    pieces = [escape(piece) for piece in text.split("`")]
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if i % 2 else piece
        for i, piece in enumerate(pieces)
    )


def marks(points: float | None) -> str:
    return "–" if points is None else f"{round(points, 2):g}"


@functools.cache
def _environment(folder: Path) -> Environment:
    compiled = cache_folder("templates")  # compiling takes longer than grading a notebook
    environment = Environment(
        loader=FileSystemLoader([folder, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=FileSystemBytecodeCache(str(compiled)) if compiled else None,
    )
    environment.filters.update(
        with_code=with_code,
        marks=marks,
        markdown=rendered,
        inert=inert,
        without_points=without_points,
        without_pictures=without_pictures,
    )
    return environment


def render(template: str, folder: Path = TEMPLATES, **values: Any) -> str:
    """The templates in `folder` may use those here."""
    return _environment(folder).get_template(template).render(values)


def compile_templates(folder: Path = TEMPLATES) -> None:
    """Now, in place of when each is first wanted."""
    environment = _environment(folder)
    for name in environment.list_templates():
        environment.get_template(name)


def wording(phrasebook: "Phrasebook") -> Callable[..., str]:
    """A template's `_`: translates a finished message, or a wording with values for its slots."""

    def translate(text: str, *values: Any) -> str:
        if not values:
            return phrasebook(text)
        return escape(phrasebook.translations.get(text, text)).format(*values)

    return translate


def template_wordings(*templates: str, folder: Path = TEMPLATES) -> Iterator[str]:
    environment = _environment(folder)
    assert environment.loader
    for template in templates:
        source = environment.loader.get_source(environment, template)[0]
        for call in environment.parse(source).find_all(nodes.Call):
            match call:
                case nodes.Call(node=nodes.Name(name="_"), args=[nodes.Const(value=text), *_]):
                    yield text
