"""Renders HTML pages. Everything is escaped unless a filter here says otherwise."""

import functools
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def with_code(text: str) -> Markup:
    """Sets `names in backticks` as code."""
    pieces = [escape(piece) for piece in text.split("`")]
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if i % 2 else piece
        for i, piece in enumerate(pieces)
    )


def marks(points: float) -> str:
    return f"{round(points, 2):g}"


@functools.cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("autograder.step6_report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(with_code=with_code, marks=marks)
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
