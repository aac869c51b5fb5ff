"""Grades the demo's class, and photographs the desk, feedback and the report: make pictures."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from autograder.course.folder import Course

LAB, STUDENT = "lab01_thresholds", "sample-mistake-2d"
WIDTH, HEIGHT = 820, 1240


def main() -> None:
    if not (chromium := shutil.which("chromium")):
        sys.exit("The pictures need `chromium` on PATH.")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        course = Course(Path(folder, "demo"))
        bayeslab = Path(sys.executable).with_name("bayeslab")
        subprocess.run([bayeslab, "demo", course.root], check=True, stdout=subprocess.DEVNULL)
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT}, offline=True)
        for name, path in (
            ("feedback", course.feedback(STUDENT, LAB)),
            ("class-report", course.export(f"{LAB}-report.html")),
        ):
            page.goto(path.as_uri())
            page.screenshot(path=Path(__file__).with_name(f"{name}.png"))
        photograph_desk(browser, bayeslab, course)


def photograph_desk(browser: Browser, bayeslab: Path, course: Course) -> None:
    command = [bayeslab, "mark", LAB, "--no-browser", "--port=0"]
    with subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            page.keyboard.press("2")
            while len(page.inner_text('[aria-busy="false"] #answer')) < 300:
                page.keyboard.press("s")
            for key in ("1", "w", "c"):
                page.keyboard.press(key)
            page.keyboard.insert_text(r"Say **how much** of $\operatorname{Var}(I)$ that is.")
            page.wait_for_selector("#preview math")
            page.screenshot(path=Path(__file__).with_name("desk.png"))
        finally:
            server.kill()


if __name__ == "__main__":
    main()
