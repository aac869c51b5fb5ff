"""A cheap class for the tiny lab, markers who use the site without a browser, and servers."""

import re
import secrets
import threading
from contextlib import contextmanager
from unittest.mock import patch

from courses import submit
from starlette.testclient import TestClient
from terms import ReadingEngine
from week import LAB, QUESTION, TASK

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.frontends.web.app import application
from autograder.frontends.web.server import listen, prepare
from autograder.operations import grade
from autograder.operations.access import invite_staff
from autograder.operations.desk.answers import Desk
from autograder.operations.sample_class import filled_in


def hand_in(tiny, texts, points=4):
    """Grades these written answers, by student, without running code. None is a broken file."""
    code = f"def {TASK}(mu, sigma, rng):\n    return {points}"
    for student, text in texts.items():
        notebook = to_bytes(filled_in(tiny.lab, {TASK: code, QUESTION: text or ""}))
        submit(tiny.course, student, notebook[:300] if text is None else notebook, LAB)
    with patch.object(grade, "Engine", ReadingEngine):
        return tiny.grade()


def key_of(tiny, student):
    return Desk(tiny.root, LAB).key(student)


def link_for(tiny, name, url="http://127.0.0.1", role="marker"):
    names = ([name], []) if role == "marker" else ([], [name])
    return invite_staff(tiny.course, url, *names)[0][3]


def site(tiny):
    return application(Course(tiny.root))


class Client:
    """Does what the pages' script does."""

    def __init__(self, app, link=None, question=QUESTION):
        self.http = TestClient(app, base_url="http://127.0.0.1")
        self.http.get(link or "/")
        self.csrf, self.here = app.state.site.csrf_cookie, f"/mark/{LAB}/question/{question}"

    def post(self, path, body):
        return self.http.post(
            path, json=body, headers={"x-csrftoken": self.http.cookies[self.csrf]}
        )

    def page(self, path=""):
        response = self.http.get(f"/mark/{LAB}{path}")
        assert response.status_code == 200, response.text
        return response.text

    def show(self, **wanted):
        response = self.post(f"{self.here}/show", wanted)
        assert response.status_code == 200, response.text
        return response.json()

    def save(self, screen, status=200, **entry):
        answer = screen["answer"]
        body = {"key": answer["key"], "seen": answer["seen"], "save": secrets.token_hex(8), **entry}
        response = self.post(f"{self.here}/save", body)
        assert response.status_code == status, response.text
        return response.json()


def answer_in(screen):
    return re.search(r'id="answer" class="prose"><p>(.*?)</p>', screen["html"])[1]


@contextmanager
def serving(tiny):
    """In a thread, which spares the seconds that a new process takes."""
    server, listener = prepare(Course(tiny.root)), listen("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join()
