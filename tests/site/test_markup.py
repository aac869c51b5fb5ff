"""Markdown and formulas: nothing that was typed is lost, and nothing runs or is fetched."""

import html
import re

import pytest

from autograder.base.markup import rendered

PICTURE = "data:image/png;base64,iVBORw0KGgo="


def words(text):
    return html.unescape(re.sub("<[^>]*>", "", rendered(text))).strip()


@pytest.mark.parametrize(
    "text",
    [
        "Var(q)<Var(I)",
        "Costs $5 and $6.",
        "if a<b and c>d then",
        "x <y, so <my answer> holds & more",
        "<script>alert(1)</script>",
        "<!-- my reasoning -->",
        "[1]: the table above",
        "<style>*{display:none}</style>",
        "<img src=http://127.0.0.1/x>",
    ],
)
def test_what_is_not_formatting_is_shown_as_typed(text):
    assert words(text) == text


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("**bold**, x<sub>1</sub>", "<strong>bold</strong>, x<sub>1</sub>"),
        ("$a_1<b_1$", "<mo>&lt;</mo>"),
        (r"so $$\frac{1}{2}$$ here", "<mfrac>"),
        (r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$", "<mtable"),
        (r"$\text{<b>x</b>}$", "&lt;b&gt;"),
        (r"$\frac{1}{$", r"\frac{1}{"),
        (r"$\def\a{\a\a}\a$", r"<code>\def"),
        ("| a |\n|---|\n| 1 |", "<td>1</td>"),
        (f'![plot]({PICTURE} "A title")', f'<img src="{PICTURE}"'),
        (f'<img src="{PICTURE}" width=30 onload="x()">', f'src="{PICTURE}" alt="picture">'),
        ("![plot](http://127.0.0.1/x.png)", "<code>http://127.0.0.1/x.png</code>"),
        pytest.param("[" * 50_000, "<pre>[[[", id="too long"),
    ],
)
def test_formatting(text, part):
    assert part in rendered(text)


@pytest.mark.parametrize(
    "text",
    [
        '<a href="javascript:x()" onclick="x()" style="position:fixed" id="mark">a</a>',
        r"$\href{javascript:x()}{a} \style{position:fixed}{b} \class{item}{c}$",
        '<span data-do="save" data-key="f" class="item">a</span>',
    ],
)
def test_no_attribute_that_acts_survives(text):
    page = re.sub(' alttext="[^"]*"', "", rendered(text))
    assert not re.search("<[^>]*(javascript|onclick|style=|id=|class=|data-)", page)
