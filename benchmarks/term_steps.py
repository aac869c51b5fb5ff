"""What benchmarks/term.py times: each command, and each route of the site.

Whatever changes the course is done to its last lab, on which all the others bear, and can be done
again in the next run.
"""

import csv
import random
import re
import secrets
import shutil
import time

from site_class import Server, Visitor, notebook
from term_class import student_id

from autograder.base.sheets import new_sheet
from autograder.course.lab import load_lab
from autograder.course.rubric import rubrics_of
from autograder.frontends.web.app import ROUTES
from autograder.operations.access import invite_staff, invite_students
from autograder.operations.desk.answers import Desk
from autograder.operations.site.teaching import publish
from autograder.platforms.roster import read_roster

URL, STUDENT = "http://127.0.0.1", student_id(0)


def commands(course, scratch):
    """Each line is yielded when those before it have run."""
    lab = load_lab(course, course.lab_names()[-1])
    name, task, question = lab.name, lab.tasks[0].function, lab.written[0]
    yield from ("--help", "status", f"status {name}", f"history {name}")
    yield from (f"history {name} {STUDENT}", f"export {name}", "export", "export --to json")
    yield "export --term"
    for platform, rows in _platform_sheets(course).items():
        (path := scratch / f"{platform}.csv").write_bytes(new_sheet(rows))
        yield f"export {name} --to {platform} --template {path}"
    yield f"export --to canvas --template {scratch}/canvas.csv"
    yield from (f"report {name}", f"feedback {name}", f"similar {name}")
    yield f"sheet {name} {question} --all --output {scratch}/sheet.csv"
    if (sheet := scratch / "sheet.csv").exists():
        _mark_a_tenth(sheet)
        yield f"import {name} {sheet} --overwrite"
    yield f"override {name} {STUDENT} {task} 1 --reason {secrets.token_hex(4)}"
    yield f"adjust {name} {STUDENT} --add 1 --reason {secrets.token_hex(4)}"
    yield from (f"extend {name} {STUDENT} 2", f"publish {name}", f"publish {name} --undo")
    yield f"grade {name}"
    late = scratch / f"late-{secrets.token_hex(4)}.ipynb"
    late.write_bytes(notebook(lab, random.Random(1)) + secrets.randbelow(999) * b" ")
    yield from (f"grade {name} {late} --student {STUDENT}", f"withdraw {name} {late.name}")
    yield f"grade {name} --student {STUDENT}"
    yield from (f"invite --url {URL} --output {scratch}/links.csv", f"invite --revoke {STUDENT}")
    yield from (f"mark {name} --no-browser --port 0", "serve --port 0")
    yield from ("upgrade --dry-run", "release", f"edit {name}", f"gradescope {name}", "adopt")
    yield from (f"check {late}", f"init {scratch}/next --from .", f"init {scratch}/new")
    yield from (f"mutants {name} --task {task}", f"blind {name} --secrets 1")
    yield "new own_lab"
    for folder in (course.source("own_lab").parent, course.own_tests("own_lab")):
        shutil.rmtree(folder, ignore_errors=True)


def _platform_sheets(course):
    people, labs = list(enumerate(read_roster(course.roster), 1)), course.lab_names()
    points = [f"{lab} Points Grade <Numeric MaxPoints:100>" for lab in labs]
    return {
        "canvas": [
            ["Student", "ID", "SIS Login ID", "Section", *labs],
            ["Points Possible", "", "", "", *["100"] * len(labs)],
            *([one.name, "", one.id, "A", *[""] * len(labs)] for _, one in people),
        ],
        "brightspace": [
            ["Username", *points, "End-of-Line Indicator"],
            *([one.id, *[""] * len(labs), "#"] for _, one in people),
        ],
        "moodle": [
            ["Identifier", "Full name", "Email address", "Grade", "Maximum Grade"],
            *([f"Participant {n}", one.name, one.email, "", "100"] for n, one in people),
        ],
        "chaoxing": [["学号", "姓名"], *([one.id, one.name] for _, one in people)],
    }


def _mark_a_tenth(sheet):
    rows = list(csv.reader(sheet.read_text("utf-8-sig").splitlines(keepends=True)))
    mark, comment = map(rows[0].index, ("Mark", "Comment"))
    for row in rows[3::10]:  # below the question and the rubric
        row[mark], row[comment] = "1", secrets.token_hex(4)
    sheet.write_bytes(new_sheet(rows))


def pages(course):
    """Each request, with its seconds and the server's CPU seconds. Each role has a new server, so
    that its first page pays for all that the server has yet to read."""
    lab, visited = load_lab(course, course.lab_names()[-1]), []
    for role in (_student, _instructor):
        server = Server(course)
        server.start()
        try:
            yield from role(course, lab, _Timed(server, visited))
        finally:
            server.stop()
    for route in ROUTES:
        if not any(m in route.methods and route.path_regex.match(path) for m, path in visited):
            raise RuntimeError(f"{route.path} was not timed")


class _Timed:
    def __init__(self, server, visited):
        self.server, self._visited = server, visited

    def sign_in(self, link):
        self._visitor = None
        return self._timed("GET", link.removeprefix(URL), lambda: self._enter(link), "/enter")

    def _enter(self, link):
        self._visitor = Visitor(self.server, link)

    def get(self, path, note=""):
        return self._timed("GET", path, lambda: self._visitor.page(path), path + note)

    def post(self, path, sent=None):
        return self._timed("POST", path, lambda: self._visitor.post(path, sent), path)

    def upload(self, lab, content):
        path = f"/lab/{lab}/upload"
        return self._timed("POST", path, lambda: self._visitor.upload(lab, content), path)

    def wait_for_feedback(self):
        self._visitor.feedback(self.reply)

    def _timed(self, method, path, request, shown):
        self._visited.append((method, path))
        cpu, began = self._cpu(), time.perf_counter()
        self.reply = request()
        return f"{method} {shown}", time.perf_counter() - began, self._cpu() - cpu

    def _cpu(self):
        return sum(self.server.process.cpu_times()[:2])


def _student(course, lab, site):
    here, who = f"/lab/{lab.name}", student_id(1)
    publish(course, lab.name, False)
    yield site.sign_in(invite_students(course, URL, [who])[0][3])
    for path in ("/", "/static/site.css", here, f"{here}/download/en", f"{here}/download/zh"):
        yield site.get(path)
    yield site.upload(lab.name, notebook(lab, random.Random(secrets.randbits(32))))
    attempt = site.reply["address"]
    site.wait_for_feedback()
    site.server.wait_until_quiet()
    for path in (attempt, f"{attempt}/state", f"{attempt}/file/0"):
        yield site.get(path)
    publish(course, lab.name, True)
    yield site.get(f"{here}/marks", ", the first")
    yield site.get(f"{here}/marks")
    yield site.post(f"{here}/appeal", {"item": lab.tasks[0].function, "reason": "Synthetic."})
    yield site.post("/preferences", {"language": "zh"})
    yield site.post("/signout")


def _instructor(course, lab, site):
    desk, teach = f"/mark/{lab.name}", f"/teach/{lab.name}"
    question = f"{desk}/question/{lab.written[0]}"
    student = f"{desk}/student/{Desk(course.root, lab.name).key(STUDENT)}"
    yield site.sign_in(invite_staff(course, URL, [], ["Sample Instructor"])[0][3])
    yield site.get("/")
    yield site.get(desk, ", the first")
    for path in (desk, f"{desk}/class", f"{desk}/appeals"):
        yield site.get(path)
    yield site.post(re.search(rf"{desk}/appeals/\d+", site.reply)[0], {"text": "Synthetic."})
    yield site.get(question)
    yield site.post(f"{question}/show", {})
    answer, save = site.reply["answer"], secrets.token_hex(8)
    yield site.post(f"{question}/hold", answer["seen"]["mark"])
    yield site.post("/preview", "A *comment*.")
    entry = {"key": answer["key"], "seen": answer["seen"], "save": save, "mark": "1"}
    yield site.post(f"{question}/save", entry)
    yield site.post(f"{question}/undo", {"key": answer["key"], "save": save})
    yield site.get(f"{question}/answers")
    worths = rubrics_of(lab.source, {})[lab.written[0]].worths.values()
    yield site.post(f"{question}/worths", list(map(str, worths)))
    for page in ("", "/notebook", "/feedback", "/file/0"):
        yield site.get(student + page)
    yield site.get(teach)
    yield site.post(f"{teach}/extend", {"student": STUDENT, "until": "3"})
    yield site.post(f"{teach}/publish", {"undo": "on"})
    yield site.get(f"{desk}/class", ", after those")
