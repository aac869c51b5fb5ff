"""The formgrader and our pages in Chromium, which can reach nothing but loopback."""

import json
import re
import shutil
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager

import psutil
import pytest
from courses import BIN
from playwright.sync_api import expect, sync_playwright
from week import LAB, QUESTION, Tiny, write_rows, write_zip

from autograder.base.notebooks import new_cell

pytestmark = [
    pytest.mark.xdist_group("browser"),
    pytest.mark.skipif(not shutil.which("chromium"), reason="needs `chromium` on PATH"),
]
ATTACK = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
NAME = "<img src=x onerror=window.ran=1>"
OUTPUTS = f"""import matplotlib.pyplot as plt
from IPython.display import HTML, SVG, Javascript, Markdown, display
plt.plot([0, 1, 0])
plt.show()
display(HTML({ATTACK!r}), Markdown({ATTACK!r}), Javascript("window.ran=1"))
display(SVG("<svg onload='window.ran=1'></svg>"))
print({ATTACK!r})
raise ValueError({ATTACK!r})"""


@pytest.fixture(scope="module")
def graded(tmp_path_factory, bench):
    tiny = Tiny(tmp_path_factory.mktemp("browser") / "course", bench)
    notebook = json.loads(tiny.notebook("variance", f"My reasoning. {ATTACK}"))
    notebook["cells"] += [new_cell("code", OUTPUTS, "x"), new_cell("markdown", ATTACK, "y")]
    files = {
        f"{NAME}_1_assignsubmission_file/x.ipynb": json.dumps(notebook),
        "Unreadable_2_assignsubmission_file/x.ipynb": b"",
    }
    roster = write_rows(tiny.root / "list.csv", [["Name"], [NAME], [ATTACK]])
    outcome = tiny.grade(write_zip(tiny.root / "d.zip", files), roster=roster)
    return tiny, outcome.results[0].student


@pytest.fixture(scope="module")
def browser():
    no_network = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        options = {"executable_path": shutil.which("chromium"), "args": [no_network]}
        yield playwright.chromium.launch(**options)


@contextmanager
def formgrader(tiny):
    command = [BIN / "bayeslab", "mark", LAB, "--no-browser", "--port", "0"]
    with subprocess.Popen(command, cwd=tiny.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server, re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.kill()


def test_a_mark_given_in_the_formgrader_reaches_export_and_feedback(graded, browser, tmp_path):
    tiny, student = graded
    page = browser.new_page()
    page.set_default_timeout(60_000)
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: route.abort())
    with formgrader(tiny) as (server, address):
        home = address.partition("/formgrader")[0]
        page.goto(address)
        listening = psutil.Process(server.pid).net_connections()
        assert {c.laddr.ip for c in listening if c.status == "LISTEN"} == {"127.0.0.1"}
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.urlopen(f"{home}/api/contents")

        page.get_by_text("Submission #1").click()
        page.wait_for_load_state("networkidle")
        expect(page.locator(".rubric")).to_contain_text("names the noise of a single observation")
        expect(page.get_by_text("My reasoning.")).to_be_visible()
        assert page.locator(".output_png img").evaluate("image => image.naturalWidth") > 100
        for field, text in ((QUESTION, "1.5"), (f"{QUESTION}-comment", f"Nearly. {ATTACK}")):
            with page.expect_response(lambda response: response.request.method == "PUT"):
                page.fill(f"#{field}", text)
                page.locator(f"#{field}").blur()
        page.screenshot(path=tmp_path / "formgrader.png", full_page=True)
        assert page.evaluate("window.ran") is None

        for listing in ("manage_students", f"manage_submissions/{LAB}"):
            page.goto(f"{home}/formgrader/{listing}")
            page.get_by_text(student).first.wait_for()
            assert page.evaluate("window.ran") is None
        assert "Nearly." not in tiny.page(student)
        page.locator("tr", has_text=student).locator(".generate-feedback a").click()
        page.get_by_text("Successfully generated feedback").wait_for()
    assert "Total <b>1.5 / 6</b>" in tiny.page(student)
    assert "Nearly. &lt;script&gt;" in tiny.page(student)
    assert not re.search("names the noise|variances add|def test_", tiny.page(student))
    assert tiny.exported()[student]["Total"] == "1.5"


@pytest.mark.parametrize("width", [360, 1280])
def test_pages_fit_the_screen_with_no_network_and_no_script(graded, browser, width):
    tiny, student = graded
    # With the pages' own policy off, only escaping keeps the scripts from running.
    page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, bypass_csp=True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    paths = [tiny.course.feedback(student, LAB), tiny.course.export(f"{LAB}-report.html")]
    for path in paths:
        page.goto(path.as_uri())
        expect(page.get_by_text("The variance is used as the standard").first).to_be_visible()
        expect(page.locator("main")).to_contain_text("<script>window.ran=1")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("window.ran") is None
    assert len(requests) == len(paths)
