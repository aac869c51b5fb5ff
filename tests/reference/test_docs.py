"""The manual's snippets and the chapter example run as they are written."""

import re
import runpy
import sys
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "docs/library.md", *sorted((ROOT / "docs/library").glob("*.md"))]

matplotlib.use("Agg")
pytestmark = pytest.mark.filterwarnings("error::reference.ReliabilityWarning")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    pyplot.close("all")


def snippets(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", list(filter(snippets, PAGES)), ids=lambda page: page.stem)
def test_a_pages_snippets_run_in_order(page, capsys):
    exec(compile("\n".join(snippets(page)), page.name, "exec"), {})
    assert capsys.readouterr().out


def test_the_chapter_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["chapter19.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples/chapter19.py"))
    printed = capsys.readouterr().out
    for figure in ("exact      0.6090", "BF10 = 5.150  P(M1 | y) = 0.8374", "35.98", "-1211.33"):
        assert figure in printed
    assert len(list(tmp_path.glob("*.png"))) == 6
