"""Makes a notebook safe to open in stock nbgrader, which would run a student's scripts."""

import html
import re
from collections.abc import Mapping
from typing import Any

import nh3

from autograder.base.clock import OutOfTime, cpu_limit
from autograder.base.notebooks import Notebook

MARKUP = re.compile(r"<[A-Za-z/!?]|\]\s*[(:]")  # a tag, a link or an image
INERT = ("text/plain", "image/png", "image/jpeg")
RENDERING_SECONDS = 5


def sanitise(notebook: Notebook, released: Notebook) -> None:
    """Clean, in place, every output and all text that is not the instructor's own."""
    ours = {cell.source for cell in released.cells}
    texts = [c for c in notebook.cells if c.cell_type != "code" and c.source not in ours]
    outputs = [out for c in notebook.cells for out in c.get("outputs", []) if "data" in out]
    try:
        with cpu_limit(RENDERING_SECONDS):
            sources = [clean_markdown(cell.source) for cell in texts]
            bundles = [_clean_bundle(output["data"]) for output in outputs]
    except OutOfTime:  # some markdown takes for ever to parse, so show it as typed
        sources = [_one_line(f"<pre>{html.escape(cell.source)}</pre>") for cell in texts]
        bundles = [{k: v for k, v in out["data"].items() if k in INERT} for out in outputs]
    for cell, source in zip(texts, sources, strict=True):
        cell.source = source
    for output, bundle in zip(outputs, bundles, strict=True):
        output["data"] = bundle


def _clean_bundle(data: Mapping[str, Any]) -> dict[str, Any]:
    cleaners = {"text/html": clean_html, "text/markdown": clean_markdown}
    clean = {mime: cleaners.get(mime, str)(content) for mime, content in data.items()}
    if "text/latex" in clean:
        clean["text/markdown"] = clean_markdown(clean.pop("text/latex"))
    return clean


def clean_html(text: str) -> str:
    from autograder.base.markup import safe_address  # slow to import

    return nh3.clean(text, url_schemes={"http", "https", "data"}, attribute_filter=safe_address)


def clean_markdown(text: str) -> str:
    """Plain prose and maths stay as typed. Anything with markup becomes one line of safe HTML."""
    if not MARKUP.search(text):
        return text
    from nbconvert.filters.markdown_mistune import markdown2html_mistune  # slow to import

    try:
        rendered = clean_html(markdown2html_mistune(text))
    except Exception:  # such as an attachment, which is not kept
        rendered = f"<pre>{html.escape(text)}</pre>"
    return _one_line(rendered)


def _one_line(rendered: str) -> str:
    """A blank line would end the HTML block, and what followed would be markdown again."""
    return "<div>" + re.sub(r"\r\n?|\n", "&#10;", rendered) + "</div>"
