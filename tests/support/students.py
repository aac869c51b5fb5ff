"""The tiny lab, open on the site, with students who need no browser, and its queue run in turn."""

import json
import re
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from marking import Client, link_for, site
from terms import ReadingEngine
from week import LAB, QUESTION, TASK, write_rows

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.course.store.facts import Download
from autograder.operations import soundness
from autograder.operations.access import invite_students
from autograder.operations.queue import backlog, engines
from autograder.operations.queue.grader import Grader
from autograder.operations.queue.trouble import trouble_with
from autograder.operations.release import release
from autograder.operations.sample_class import filled_in

HERE = f"/lab/{LAB}"
ROSTER = [["id", "name", "email"], *([n, f"Sample {n.upper()}", f"{n}@example.edu"] for n in "abc")]


def in_days(days):
    return f"{datetime.now(UTC) + timedelta(days):%Y-%m-%d %H:%M}"


def text_of(html):
    body = html.partition("<main>")[2] or html
    return " ".join(re.sub(r"<[^>]+>", " ", body).replace("&#39;", "'").split())


class Student(Client):
    def send(self, content, name="lab.ipynb", lab=LAB):
        files = content if isinstance(content, dict) else {name: content}
        return self.http.post(
            f"/lab/{lab}/upload",
            files=[("files", pair) for pair in files.items()],
            headers={"x-csrftoken": self.http.cookies[self.csrf]},
        )

    def hand_in(self, content):
        response = self.send(content)
        assert response.status_code == 200, response.text
        return response.json()["attempt"]

    def reads(self, path=""):
        response = self.http.get(HERE + path)
        assert response.status_code == 200, response.text
        return text_of(response.text)

    def status(self, path=""):
        return self.http.get(HERE + path).status_code


class Reading(ReadingEngine):
    def __init__(self, course, lab, sandbox, practice=None):
        super().__init__(course, lab, sandbox)


class School:
    def __init__(self, tiny, sandbox):
        self.tiny, self._sandbox = tiny, sandbox
        with patch.object(soundness, "_require_sound"):  # which other tests cover
            release(tiny.course, tiny.lab)
        write_rows(tiny.course.roster, ROSTER)
        self.settings()
        self.links = {row[0]: row[3] for row in invite_students(tiny.course, "http://127.0.0.1")}
        self.app = site(tiny)

    def settings(self, lab="", more="", opens="true"):
        opening = f"opens = {opens}\n" if opens else ""
        text = f'time_zone = "UTC"\n{more}\n[labs."{self.tiny.lab.name}"]\n{opening}{lab}'
        (self.tiny.root / "course.toml").write_text(text)

    def student(self, name):
        return Student(self.app, self.links[name])

    def staff(self, role="instructor"):
        return Client(self.app, link_for(self.tiny, role.title(), role=role))

    def earning(self, points, text="Words."):
        """A notebook for `work_off(reading=True)`."""
        code = f"def {TASK}(mu, sigma, rng):\n    return {points}"
        return to_bytes(filled_in(self.tiny.lab, {TASK: code, QUESTION: text}))

    def uploads(self):
        with self.tiny.course.store.ledger(LAB) as ledger:
            return ledger.all(Download)

    def exported(self):
        self.tiny.cli("export", "--to", "json", "--output", "marks.json")
        rows = json.loads((self.tiny.root / "marks.json").read_text())
        return {row["student"]: row["total"] for row in rows}

    @contextmanager
    def grader(self):
        limits, grader = self._sandbox.limits, Grader(self.tiny.root, self._sandbox, 1)
        try:
            with patch.object(backlog, "SHARE_FOR_CATCHING_UP", 1), patch.object(engines, "_warm"):
                yield grader
        finally:
            grader.close()
            self._sandbox.limits = limits

    def work_off(self, reading=True):
        """As a grader that has just started. `reading` takes the marks from the code, unrun."""
        engine = Reading if reading else engines.Engine
        with patch.object(engines, "Engine", engine), self.grader() as grader:
            for _ in range(3000):
                if grader.idle:
                    return
                grader.turn()
                assert not self.trouble()
        raise AssertionError("The queue was not worked off")

    def trouble(self):
        return trouble_with(Course(self.tiny.root), self.tiny.lab.name)
