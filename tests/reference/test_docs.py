"""The manual's snippets, the docstrings' examples and the chapter example run as written."""

import doctest
import inspect
import re
import runpy
import sys
from pathlib import Path

import matplotlib
import pytest
from matplotlib import pyplot

import reference

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "docs/library.md", *sorted((ROOT / "docs/library").glob("*.md"))]

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (reference, reference.plots, reference.statistics)
    for name in module.__all__
    if callable(getattr(module, name))
}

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


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_is_documented_and_its_example_runs(name):
    public, text = PUBLIC[name], inspect.getdoc(PUBLIC[name])
    sections = dict(re.findall(r"^(\w+)\n-+\n(.*?)(?:\n\n|\Z)", text, re.DOTALL | re.MULTILINE))
    assert {"References", "Examples"} <= set(sections)
    if inspect.isfunction(public):
        assert "Returns" in sections
    if inspect.isfunction(public) or "Parameters" in sections:
        entries = re.findall(r"^\w[\w, ]*", sections["Parameters"], re.MULTILINE)
        assert re.findall(r"\w+", " ".join(entries)) == list(inspect.signature(public).parameters)
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, None)
    assert any(step.want for step in example.examples)
    assert not doctest.DocTestRunner().run(example).failed


def test_the_chapter_example(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["chapter19.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples/chapter19.py"))
    printed = capsys.readouterr().out
    for figure in ("exact      0.6090", "BF10 = 5.150  P(M1 | y) = 0.8374", "35.98", "-1211.33"):
        assert figure in printed
    assert len(list(tmp_path.glob("*.png"))) == 6
