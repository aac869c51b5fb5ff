"""Every page in Chromium: scripts in it stay inert, it fits, and axe finds no serious fault."""

import json

import pytest
from browsing import open_page, press, serious_faults, settled
from marking import key_of, link_for, serving
from playwright.sync_api import expect
from week import LAB, QUESTION, TASK, Tiny, write_rows, write_zip

from autograder.base.notebooks import new_cell

pytestmark = pytest.mark.xdist_group("browser")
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
    scheme_end = "=== END MARK SCHEME ==="
    tiny.edit(tiny.course.source(LAB), scheme_end, f"Outputs: `{TASK}`\\n{scheme_end}")
    notebook = json.loads(tiny.notebook("variance", f"My reasoning. {ATTACK}"))
    [answer] = [cell for cell in notebook["cells"] if cell["id"] == TASK]
    answer["source"] += f"\n{OUTPUTS}"  # the cell that the question refers to
    notebook["cells"] += [new_cell("markdown", ATTACK, "y")]
    files = {
        f"{NAME}_1_assignsubmission_file/x.ipynb": json.dumps(notebook),
        "Unreadable_2_assignsubmission_file/x.ipynb": b"",
    }
    roster = write_rows(tiny.root / "list.csv", [["Name"], [NAME], [ATTACK]])
    outcome = tiny.grade(write_zip(tiny.root / "d.zip", files), roster=roster, figures=True)
    return tiny, outcome.results[0].student


def every_page(page, url, tiny, student):
    lab, own = f"{url}/mark/{LAB}", f"student/{key_of(tiny, student)}"
    unreadable = key_of(tiny, next(name for name in tiny.exported() if "nreadable" in name))
    paths = ["class", own, f"{own}/notebook", f"{own}/feedback", f"student/{unreadable}"]
    paths += [f"question/{name}/answers" for name in (QUESTION, TASK)]
    screens = [f"{name}?answer={key_of(tiny, student)}" for name in (QUESTION, TASK)]
    screens += [f"{QUESTION}?answer={unreadable}", TASK]
    for address in (url, f"{url}/nowhere", lab, *(f"{lab}/{path}" for path in paths)):
        page.goto(address)
        yield address
    for screen in screens:
        page.goto(f"{lab}/question/{screen}")
        settled(page)
        yield screen


def test_scripts_in_answers_outputs_names_and_comments_stay_inert(graded, browser):
    tiny, student = graded
    with serving(tiny) as url:
        # With the site's own policy off, only escaping keeps the scripts from running.
        page = open_page(browser, link_for(tiny, ATTACK, url, "instructor"), bypass_csp=True)
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        with page.expect_navigation():
            page.keyboard.press("i")
        page.goto(f"{url}/mark/{LAB}/question/{QUESTION}")
        expect(page.locator("#answer")).to_contain_text(ATTACK)
        expect(page.locator("#who")).to_contain_text(NAME)
        expect(page.locator("#outputs")).to_contain_text(ATTACK)
        assert page.locator("#figures img").evaluate("image => image.naturalWidth") > 100
        press(page, "1", "c")
        page.keyboard.insert_text(f"$\\text{{{ATTACK}}}$ {ATTACK} [x](javascript:window.ran=1)")
        expect(page.locator("#preview")).to_contain_text(ATTACK)
        press(page, "Control+Enter")
        expect(page.locator("#done")).to_be_visible()
        assert page.evaluate("window.ran") is None
        for address in every_page(page, url, tiny, student):
            assert page.evaluate("window.ran") is None, address
            live = "body script, [onerror], [onload], [href^=javascript]"
            assert page.locator(live).count() == 0, address
    assert all(address.startswith(url) and not address.endswith("/x") for address in addresses)
    assert "names the noise" not in tiny.page(student)


@pytest.mark.slow
@pytest.mark.parametrize(("theme", "language"), [("light", "en"), ("dark", "zh")])
def test_axe_finds_no_serious_fault(graded, browser, theme, language):
    tiny, student = graded
    with serving(tiny) as url:
        page = open_page(browser, link_for(tiny, "Di", url, "instructor"), color_scheme=theme)
        if language == "zh":
            with page.expect_navigation():
                page.get_by_text("中文").press("Enter")
        faults = {name: serious_faults(page) for name in every_page(page, url, tiny, student)}
        assert page.get_attribute("html", "lang") == language
    page.goto(tiny.course.export(f"{LAB}-report.html").as_uri())
    faults["report"] = serious_faults(page)
    assert {name: found for name, found in faults.items() if found} == {}


def test_pages_fit_the_screen_with_no_network_and_no_script(graded, browser):
    (tiny, student), width = graded, 360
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
