"""Grades the demo's class, and photographs a feedback page and the class report: make pictures."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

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


if __name__ == "__main__":
    main()
