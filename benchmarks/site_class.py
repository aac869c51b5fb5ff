"""A synthetic course behind `bayeslab serve` on 127.0.0.1, and students who use it over HTTP."""

import http.client
import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.cookies import SimpleCookie
from pathlib import Path

import psutil

from autograder.base.notebooks import to_bytes
from autograder.base.sheets import new_sheet
from autograder.course.known_answers import source_of
from autograder.course.lab import load_lab
from autograder.operations.access import invite_staff, invite_students
from autograder.operations.init import create_course
from autograder.operations.release import release
from autograder.operations.sample_class import correct_answers, filled_in, starting_with

BAYESLAB = Path(sys.executable).with_name("bayeslab")
# As static/student.js asks whether the feedback has come.
FIRST_WAIT, LONGEST_WAIT, SHARE_OF_WAIT = 0.15, 5, 1 / 6
OUTPUTS = 300_000  # bytes, for the figures that a notebook has once it has been run


def new_course(folder, labs, size):
    """Gives the course, its labs, the students' tokens by id, and the instructor's."""
    course = create_course(folder, labs)
    for shows in course.root.glob("hidden_tests/*/shows.txt"):  # so that all can be open at once
        shows.write_text("")
    loaded = [load_lab(course, name) for name in course.lab_names()]
    for lab in loaded:
        release(course, lab)
    tables = (f'[labs.{lab.name}]\nopens = true\ndeadline = "2099-01-01"\n' for lab in loaded)
    settings = 'time_zone = "UTC"\n[extensions]\n"sample-001" = 2\n' + "".join(tables)
    (folder / "course.toml").write_text(settings)
    rows = [[f"sample-{n:03}", f"Synthetic Student{n}"] for n in range(size)]
    course.roster.write_bytes(new_sheet([["id", "name"], *rows]))
    links = {row[0]: row[3] for row in invite_students(course, "http://127.0.0.1")}
    [[*_, instructor]] = invite_staff(course, "http://127.0.0.1", [], ["Sample Instructor"])
    return course, loaded, links, instructor


def notebook(lab, rng, endless=False):
    """Half are right, in any of the known ways. The rest have one or two known mistakes."""
    answers = correct_answers(lab, rng.randrange(10))
    fallible = [task for task in lab.tasks if task.mistakes]
    for task in rng.sample(fallible, min(rng.choice([0, 0, 1, 2]), len(fallible))):
        answers[task.function] = source_of(lab, task, rng.choice(task.mistakes))
    if endless:
        answers |= starting_with(lab, rng.choice(lab.tasks), "while True: pass")
    answers |= {name: f"A synthetic answer, {rng.random()}." for name in lab.written}
    book = filled_in(lab, answers, f"id-{rng.randrange(10**6)}")
    book.metadata["outputs"] = rng.randbytes(OUTPUTS // 2).hex()
    return to_bytes(book)


class Server:
    def __init__(self, course):
        self.course, self.port = course, 0

    def start(self):
        command = [BAYESLAB, "serve", f"--port={self.port}"]
        environment = os.environ | {"TMPDIR": str(self.course.root.parent)}  # for what kills leave
        self.process = psutil.Popen(
            command, cwd=self.course.root, env=environment, stdout=subprocess.PIPE, text=True
        )
        self.port = int(re.search(r":(\d+)", self.process.stdout.readline())[1])

    def family(self):
        """The site, the grader, and then the warm parent, workers and students' processes."""
        return [self.process, *self.process.children(recursive=True)]

    def megabytes(self):
        """Proportional set sizes, in which shared pages count once."""
        total = 0
        for process in self.family():
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 2**20

    def wait_until_quiet(self):
        """Until the labs are loaded, and no work is left."""
        used = -1
        while (now := self._cpu_seconds()) - used > 0.15:
            used = now
            time.sleep(1.5)

    def _cpu_seconds(self):
        total = 0
        for process in self.family():
            with suppress(psutil.Error):
                total += sum(process.cpu_times()[:4])
        return total

    def stop(self):
        self.process.terminate()
        self.process.wait()
        self.process.stdout.close()


class Visitor:
    """Does what a browser and the pages' script do, and times each request."""

    def __init__(self, server, link):
        self._server, self._cookies, self.page_times = server, SimpleCookie(), []
        self._request("GET", link.removeprefix("http://127.0.0.1"))

    def page(self, path):
        started = time.monotonic()
        status, text = self._request("GET", path)
        self.page_times.append(time.monotonic() - started)
        if status != 200:
            raise RuntimeError(f"{path}: {status}")
        return text

    def upload(self, lab, content):
        """The receipt, with the attempt's number and address."""
        edge = b"--edge-of-the-form"
        head = b'\r\nContent-Disposition: form-data; name="files"; filename="lab.ipynb"\r\n\r\n'
        body = edge + head + content + b"\r\n" + edge + b"--\r\n"
        kind = "multipart/form-data; boundary=edge-of-the-form"
        return self._posted(f"/lab/{lab}/upload", body, kind)

    def post(self, path, sent):
        return self._posted(path, json.dumps(sent).encode(), "application/json")

    def _posted(self, path, body, kind):
        token = next(one.value for name, one in self._cookies.items() if name.endswith("csrf"))
        headers = {"x-csrftoken": token, "content-type": kind}
        status, text = self._request("POST", path, body, headers)
        if status != 200:
            raise RuntimeError(f"{path} was refused: {status} {text}")
        return json.loads(text)

    def feedback(self, receipt, patience=600):
        began, address = time.monotonic(), receipt["address"]
        text = self.page(address)
        while 'id="queued"' in text and (waited := time.monotonic() - began) < patience:
            time.sleep(min(max(FIRST_WAIT, waited * SHARE_OF_WAIT), LONGEST_WAIT))
            if json.loads(self.page(f"{address}/state"))["state"] != "queued":
                text = self.page(address)
        if 'id="feedback"' not in text:
            raise RuntimeError(f"{address} has no feedback")

    def _request(self, method, path, body=None, headers=None):
        cookie = "; ".join(f"{name}={one.value}" for name, one in self._cookies.items())
        port = self._server.port
        with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
            connection.request(method, path, body, {"cookie": cookie, **(headers or {})})
            response = connection.getresponse()
            for line in response.headers.get_all("set-cookie", []):
                self._cookies.load(line)
            return response.status, response.read().decode()
