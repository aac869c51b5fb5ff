"""Times the marking desk in Chromium: from the key that saves until the next answer is painted.

Every student gets the outputs of one graded Lab 1, figures included, and written answers of their
own. Only the running of their code is left out.

    python benchmarks/desk.py [--students 2000] [--answers 300] [--course DIR]
"""

import argparse
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from time import perf_counter

import psutil
from playwright.sync_api import sync_playwright

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.store.facts import Grading
from autograder.operations.grade import follow_lab
from autograder.operations.init import create_course
from autograder.operations.sample_answers import written_samples
from autograder.operations.sample_class import filled_in
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.marking.lab_class import changing
from autograder.steps.repair.digests import text_digest
from autograder.steps.run.sandbox import Sandbox

LAB = "lab01_thresholds"
WATCH = """() => { window.shown = new Promise(done => {
    let pressed;
    addEventListener("keydown", event => { pressed = event.timeStamp }, true);
    const watcher = new MutationObserver(async () => {
        watcher.disconnect();
        await Promise.all([...document.images].map(image => image.decode()));
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - pressed)));
    });
    watcher.observe(document.querySelector("#screen"), {childList: true});
})}"""


def make_class(folder: Path, size: int) -> None:
    course = create_course(folder, [LAB])
    lab = load_lab(course, LAB)
    with Sandbox(course) as sandbox:
        handed = HandedIn({f"{LAB}.ipynb": to_bytes(filled_in(lab))}, [])
        graded = Engine(course, lab, sandbox).grade("sample", handed, whole=True)
    (copy := course.root / "graded.ipynb").write_bytes(graded.notebook)
    students = [f"sample-{number}" for number in range(size)]
    for student in students:
        course.submitted(student, LAB).parent.mkdir(parents=True)
        course.submitted(student, LAB).write_text(student)
        course.autograded(student, LAB).parent.mkdir(parents=True)
        course.autograded(student, LAB).hardlink_to(copy)
    with changing(course, LAB) as change:
        follow_lab(change.ledger, lab)
        for student, who in change.as_it_stands().students.items():
            texts = {name: f"{t} ({student})" for name, t in written_samples(lab, student).items()}
            written = [
                replace(answer, text=texts[answer.cell], digest=text_digest(texts[answer.cell]))
                for answer in graded.result.written
            ]
            result = replace(graded.result, written=written)
            change.ledger.add(Grading(who.counting.upload.work, lab.version, "", result))


def cpu_seconds(server: int) -> tuple[float, float]:
    browser = [one for one in psutil.Process().children(recursive=True) if "chrom" in one.name()]
    serving, *showing = (sum(one.cpu_times()[:2]) for one in (psutil.Process(server), *browser))
    return serving, sum(showing)


def measure(course: Course, answers: int) -> None:
    command = [Path(sys.executable).with_name("bayeslab"), "mark", LAB, "--no-browser", "--port=0"]
    started = perf_counter()
    server = subprocess.Popen(command, cwd=course.root, stdout=subprocess.PIPE, text=True)
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(300_000)
            page.goto(re.search(r"http\S+", server.stdout.readline())[0])
            print(f"From the command to the list of questions: {perf_counter() - started:.1f} s")
            page.keyboard.press("3")  # its screen has a figure
            page.wait_for_selector("#answer")
            print(page.inner_text("#left"))
            times, before = [], cpu_seconds(server.pid)
            for _ in range(answers):
                page.evaluate(WATCH)
                page.keyboard.press("f")
                page.wait_for_timeout(100)  # nobody reads faster
                page.keyboard.press("Enter")
                times.append(page.evaluate("window.shown"))
            used = [now - was for now, was in zip(cpu_seconds(server.pid), before, strict=True)]
            print(page.inner_text("#left"))
    finally:
        server.kill()
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"Next answer: median {median:.0f} ms, 95th percentile {slow:.0f} ms")
    serving, showing = (f"{1000 * seconds / answers:.0f} ms" for seconds in used)
    print(f"CPU for each: the server {serving}, with the feedback page; the browser {showing}")
    print(f"Load average: {psutil.getloadavg()[0]:.1f} on {psutil.cpu_count()} cores")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=2000)
    parser.add_argument("--answers", type=int, default=300)
    parser.add_argument("--course", type=Path, help="keep the class here, for another run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.course or Path(scratch, "course")).resolve()
        if not folder.exists():
            make_class(folder, options.students)
        measure(Course(folder), options.answers)


if __name__ == "__main__":
    main()
