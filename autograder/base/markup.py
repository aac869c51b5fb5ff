"""Markdown and formulas as inert HTML, for every page. No page needs a script or a font for it."""

import functools
import html
import re
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import tostring

import nh3
from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_TEXT = 40_000  # characters without the pictures. Longer text is shown as it was typed
MAX_FORMULA = 2_000
PICTURE = re.compile(r"data:image/(?:png|jpeg|gif);base64,[A-Za-z0-9+/=]+")
SHOWN_PICTURE = re.compile(
    rf"!\[[^\]\n]{{0,200}}\]\(<?{PICTURE.pattern}[^)\n]{{0,200}}\)"
    rf"|<img\b[^<>]{{0,200}}?{PICTURE.pattern}[^<>]{{0,200}}>|{PICTURE.pattern}"
)
MACRO = re.compile(r"\\(?:def|(?:re)?newcommand|newenvironment)")  # these can expand without end
PROSE_TAGS = {
    *("a", "b", "blockquote", "br", "center", "code", "del", "div", "em", "hr", "i", "img", "li"),
    *("ol", "p", "pre", "s", "span", "strong", "sub", "sup", "table", "tbody", "td", "th", "thead"),
    *("tr", "u", "ul", "h1", "h2", "h3", "h4", "h5", "h6"),
}
MATH_TAGS = {
    *("math", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mroot", "mrow", "mspace", "msqrt"),
    *("mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover"),
}
MATH_ATTRIBUTES = {"display", "displaystyle", "mathvariant", "stretchy", "accent", "linethickness"}
# Every attribute has a value, so that `a<b and c>d` is not taken for a tag.
TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'>]+))*\s*/?>""")


def rendered(text: str) -> Markup:
    """Anyone's Markdown. Whatever cannot be shown safely is shown as text, and never dropped."""
    return _rendered(text) if len(text) > MAX_FORMULA else _remembered(text)


def inert(fragment: str) -> Markup:
    """Anyone's HTML, without scripts, styles, or anything that a browser would fetch."""
    return Markup(_cleaner().clean(fragment))


def without_pictures(text: str, instead: str) -> str:
    return SHOWN_PICTURE.sub(instead, text)


def _rendered(text: str) -> Markup:
    if len(PICTURE.sub("", text)) > MAX_TEXT:
        return Markup("<pre>{}</pre>").format(without_pictures(text, "[picture]"))
    # The parser would read a picture letter by letter, so it gets a number in its place.
    pictures: list[str] = []

    def numbered(found: re.Match[str]) -> str:
        pictures.append(found[0])
        return f"data:image/png;base64,{len(pictures) - 1}"

    def restored(found: re.Match[str]) -> str:
        number = found[0].partition(",")[2]
        known = number.isdecimal() and len(number) < 6 and int(number) < len(pictures)
        return pictures[int(number)] if known else found[0]

    return Markup(PICTURE.sub(restored, inert(_parser().render(PICTURE.sub(numbered, text)))))


_remembered = functools.lru_cache(maxsize=1024)(_rendered)


def _formula(latex: str, block: bool) -> str:
    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or MACRO.search(latex):
        return as_typed
    # The converter knows neither of these names, and puts an operator's letters too far apart.
    known = re.sub(r"\{(aligned|equation\*?)\}", "{align*}", latex)
    known = re.sub(r"\\operatorname\{(\w+)\}", r"\\text{\1}", known)
    try:
        formula = convert_to_element(known, display="block" if block else "inline")
    except Exception:  # it has a dozen kinds, with no common base
        return as_typed
    for element in formula.iter():
        element.text = element.text and html.unescape(element.text)
    formula.set("alttext", latex)
    return tostring(formula, encoding="unicode", short_empty_elements=False)


def _math(renderer: Any, tokens: Sequence[Token], at: int, *ignored: Any) -> str:
    return _formula(tokens[at].content, block=tokens[at].type != "math_inline")


def _tag(renderer: Any, tokens: Sequence[Token], at: int, *ignored: Any) -> str:
    text = tokens[at].content
    tag = TAG.fullmatch(text)
    name = tag[1].lower() if tag else ""
    if name == "img" and PICTURE.search(text):
        return text
    return text if name in PROSE_TAGS - {"img"} else html.escape(text)


def _picture(renderer: Any, tokens: Sequence[Token], at: int, *ignored: Any) -> str:
    source, words = str(tokens[at].attrs["src"]), html.escape(tokens[at].content or "picture")
    if PICTURE.fullmatch(source):
        return f'<img src="{source}">'
    return f"[{words}: <code>{html.escape(source[:200])}</code>]"


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.disable(["html_block", "reference"])  # each would make some lines vanish
    # Without digits beside the signs, "$5 and $6" is money.
    parser.use(dollarmath_plugin, double_inline=True, allow_labels=False, allow_digits=False)
    parser.use(amsmath_plugin)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _math)
    parser.add_render_rule("html_inline", _tag)
    parser.add_render_rule("image", _picture)
    return parser


@functools.cache
def _cleaner() -> nh3.Cleaner:
    attributes = dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES) | {
        "a": {"href"},
        "img": {"src"},
        "math": {"display", "alttext"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    }
    return nh3.Cleaner(
        tags=PROSE_TAGS | MATH_TAGS,
        attributes=attributes,
        set_tag_attribute_values={"img": {"alt": "picture"}},
        url_schemes={"http", "https", "data"},
        attribute_filter=safe_address,
    )


def safe_address(tag: str, attribute: str, value: str) -> str | None:
    """Only embedded images load: any other would be fetched with the marker's session."""
    if attribute == "src":
        return value if PICTURE.match(value) else None
    if attribute in ("href", "cite"):
        return value if value.startswith(("http://", "https://")) else None
    return value
