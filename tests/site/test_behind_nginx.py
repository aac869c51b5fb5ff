"""A lab's whole life in Chromium, by the service's command and the nginx file in the docs."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from browsing import open_page, press, serious_faults, settled
from courses import BIN, CHECKOUT, LAB1
from playwright.sync_api import expect
from students import ROSTER, in_days
from week import cli, read_rows, write_rows

from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import load_lab
from autograder.operations.sample_cases import typed_findings

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]
DOC = (CHECKOUT.root / "docs" / "running-the-site.md").read_text()
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
WORDS = {
    "en": {"title": "# Lab 1", "mistake": "known mistake", "damaged": "cut short"},
    "zh": {"title": "# 实验 1", "mistake": "常见错误", "damaged": "损坏"},
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, folder, port):
    with subprocess.Popen(command, cwd=folder) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


@contextmanager
def deployed(course, folder):
    """Only addresses and paths differ from the docs."""
    if not (nginx := shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")):
        pytest.skip("needs `nginx`")
    outer, inner = free_port(), free_port()
    swaps = {
        "listen 443": f"listen 127.0.0.1:{outer}",
        "https://stats.example.edu": f"https://127.0.0.1:{outer}",
        "8000": str(inner),
        "/etc/ssl/bayeslab": str(folder),
        "/srv/bayeslab/venv/bin": str(BIN),
    }
    text = re.sub("|".join(swaps), lambda found: swaps[found[0]], DOC)
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(["openssl", *request.split()], cwd=folder, check=True, capture_output=True)
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in TEMPORARY)
    server = re.search(r"(?s)```nginx\n(.*?)```", text)[1]
    around = f"daemon off; master_process off; pid {folder}/pid; events {{}}"
    (folder / "nginx.conf").write_text(f"{around} http {{ access_log off; {paths}\n{server} }}")
    service = shlex.split(re.search(r"ExecStart=(.*)", text)[1])
    with ExitStack() as stack:
        stack.enter_context(running(service, course.root, inner))
        command = [nginx, "-e", "stderr", "-c", folder / "nginx.conf"]
        stack.enter_context(running(command, folder, outer))
        yield service[-1]


def looked_at(page, name):
    """It fits the window in both themes. BAYESLAB_PICTURES names a folder for pictures."""
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        if folder := os.environ.get("BAYESLAB_PICTURES"):
            language = page.get_attribute("html", "lang")
            page.screenshot(path=Path(folder, f"{language}-{name}-{theme}.png"), full_page=True)
    assert serious_faults(page) == [], name


def click(page, selector):
    with page.expect_navigation():
        page.click(selector)


def choose(page, content):
    file = {"name": "my lab.ipynb", "mimeType": "application/octet-stream", "buffer": content}
    page.set_input_files("input[type=file]", file)


def answered(handout, lab, wrong):
    notebook, first = json.loads(handout), lab.tasks[1]
    answers = {task.function: source_of(lab, task, MODEL) for task in lab.tasks}
    answers |= typed_findings(lab, "a")
    answers |= {first.function: source_of(lab, first, first.mistakes[0])} if wrong else {}
    answers[lab.written[0]] = "Averaging removes the noise of $y$."
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = answers.get(name, cell["source"])
    return json.dumps(notebook).encode()


@pytest.mark.parametrize(("language", "width"), [("en", 1280), ("zh", 390)])
def test_from_signing_in_to_an_appeal_s_reply(course, browser, tmp_path, language, width):
    lab, words, failures = load_lab(course, LAB1), WORDS[language], []
    write_rows(course.roster, ROSTER)
    settings = f'time_zone = "Asia/Shanghai"\n[labs.lab01]\ndeadline = "{in_days(3)}"'
    (course.root / "course.toml").write_text(settings)
    cli(course.root, "release")

    def signed_in(link, width=width):
        window = {"width": width, "height": 800}
        page = open_page(browser, link, viewport=window, ignore_https_errors=True)
        page.on("response", lambda r: r.status not in (200, 422) and failures.append(r.url))
        page.on("pageerror", failures.append)
        if language == "zh":
            click(page, "button[lang=zh]")
        return page

    def total():
        cli(course.root, "export", "--to", "json", "--output", "marks.json")
        return json.loads((course.root / "marks.json").read_text())[0]["total"]

    with deployed(course, tmp_path) as url:
        cli(course.root, "invite", "--url", url, "--output", "links.csv")
        told = cli(course.root, "invite", "--url", url, "--marker", "Ann", "--instructor", "Ida")
        marker_link, instructor_link = re.findall(r"https\S+", told)
        student = signed_in(read_rows(course.root / "links.csv")[0]["link"])
        assert {(c["path"], c["secure"]) for c in student.context.cookies()} == {("/bayes", True)}
        looked_at(student, "labs")
        click(student, ".card h2 a")
        with student.expect_download() as download:
            student.click(f"a[lang={language}]")
        handout = download.value.path().read_bytes()
        assert words["title"] in handout.decode()

        choose(student, answered(handout, lab, wrong=True))
        click(student, "#hand-in button")
        expect(student.locator("#feedback .advice").first).to_contain_text(words["mistake"])
        looked_at(student, "feedback")
        instructor = signed_in(instructor_link)
        looked_at(instructor, "staff")
        click(instructor, "#timetable a")
        expect(instructor.locator("#mistakes")).to_contain_text(lab.tasks[1].function)
        instructor.fill("[name=student]", "b@example.edu")
        instructor.fill("[name=until]", "2")
        click(instructor, "#extending button")
        looked_at(instructor, "watch")

        click(student, "main > p > a.button")
        choose(student, answered(handout, lab, wrong=False))
        click(student, "#hand-in button")
        expect(student.locator("#feedback .totals")).to_contain_text("16 /")
        click(student, "main > p > a.button")
        choose(student, handout[:5000])
        student.click("#hand-in button")
        expect(student.locator("[role=alert]")).to_contain_text(words["damaged"])
        looked_at(student, "lab")

        while "1 graded" not in cli(course.root, "status"):
            time.sleep(0.5)
        marker = signed_in(marker_link, 1280)
        click(marker, ".choices a")
        desk = marker.url
        click(marker, "#questions a")
        press(marker, "1", "c")
        marker.keyboard.type("Say why $x^2$ matters.")
        press(marker, "Control+Enter")
        expect(marker.locator("#done")).to_be_visible()
        instructor.check("[name=early]")
        click(instructor, "#publishing button")

        student.reload()
        click(student, "a.primary")
        before = total()
        expect(student.locator(".totals div").last).to_contain_text(f"{before:g} /")
        expect(student.locator(".comment")).to_contain_text("Say why")
        student.select_option("[name=item]", lab.written[0])
        student.fill("[name=reason]", "My second sentence says so. 第二句已经说明。")
        looked_at(student, "marks")
        click(student, "#appealing button")

        marker.goto(desk)
        click(marker, "#appeals")
        click(marker, ".card a")
        expect(marker.locator("#appealed")).to_contain_text("My second sentence")
        settled(marker)
        with marker.expect_navigation():
            press(marker, "f", "Enter")
        click(marker, ".advice a")
        marker.fill("textarea", "You are right.")
        looked_at(marker, "appeals")
        click(marker, ".card button")
        student.reload()
        expect(student.locator("#reply")).to_have_text("You are right.")
        assert total() > before
        expect(student.locator(".totals div").last).to_contain_text(f"{total():g} /")
        looked_at(student, "reply")
        click(student, "#sign-out")
        assert failures == [student.url]  # which now asks them to sign in
