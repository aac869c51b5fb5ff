"""A feedback page as a notebook, for a platform that gives it the name of the student's upload."""

import re
from html import unescape

import nbformat
import nh3
from nbformat.v4 import new_markdown_cell, new_notebook

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
COMMENT = re.compile(r'<div class="comment[^"]*">(.*?)</div>', re.DOTALL)
FORMULA = re.compile(r'<math\b[^>]*? alttext="([^"]*)"[^>]*>.*?</math>', re.DOTALL)
# Jupyter reads these as mathematics even inside HTML, and an empty line as the end of the HTML.
LITERAL = {"$": "<span>&#36;</span>", "\\": "<span>&#92;</span>", "\n": "&#10;", "\r": ""}


def feedback_notebook(page: str) -> bytes:
    """A Markdown cell for each section, so there is nothing to run or to trust."""
    body = COMMENT.sub(r"<blockquote>\1</blockquote>", page.partition("<body>")[2])
    cells = [
        new_markdown_cell(f"<div>{_inert(part)}</div>", id=f"feedback-{number}")
        for number, part in enumerate(re.split(r"(?=<section\b)", body))
    ]
    return str(nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL}))).encode()


def _inert(html: str) -> str:
    """Jupyter would drop the styles and drawings, and leave their labels as stray words."""
    tags, dropped = (nh3.ALLOWED_TAGS - {"a"}) | {"math"}, {"svg", "style", "script"}
    text = nh3.clean(
        html,
        tags=tags,
        clean_content_tags=dropped,
        attributes={"*": set(), "img": {"src"}, "math": {"alttext"}},
        url_schemes={"data"},
    )
    # Jupyter typesets formulas itself, from their source.
    pieces = enumerate(FORMULA.split(text.strip()))
    return "".join(_formula(piece) if n % 2 else _literal(piece) for n, piece in pieces)


def _formula(latex: str) -> str:
    plain = " ".join(unescape(latex).replace("$", "").split())
    return "$" + plain.replace("<", r"\lt ").replace(">", r"\gt ") + "$"


def _literal(html: str) -> str:
    return html.translate(str.maketrans(LITERAL))
