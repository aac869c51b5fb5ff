"""Markers see every figure, though grading draws none."""

from courses import LAB1, submit
from marking import Client

from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.frontends.web.app import application
from autograder.operations.access import invite_staff
from autograder.operations.desk import painter
from autograder.operations.desk.answers import Desk
from autograder.operations.figures import draw
from autograder.operations.grade import grade_class
from autograder.operations.sample_class import filled_in
from autograder.steps.marking.lab_class import read_class


def graded(bench, course, *students):
    for student in students:
        answers = dict.fromkeys(bench.lab().written, f"The words of {student}.")
        submit(course, student, to_bytes(filled_in(bench.lab(), answers)))
    grade_class(course, bench.sandbox, LAB1)


def figures_in(course, student):
    return course.autograded(student, LAB1).read_bytes().count(b'"image/png"')


def test_the_desk_draws_a_notebook_when_it_is_opened(bench, course, monkeypatch):
    monkeypatch.setattr(painter, "WAIT_SECONDS", 300)
    graded(bench, course, "a")
    assert figures_in(course, "a") == 0
    link = invite_staff(course, "http://127.0.0.1", ["Ann"], [])[0][3]
    marker = Client(application(Course(course.root)), link)
    page = marker.http.get(f"/mark/{LAB1}/student/{Desk(course.root, LAB1).key('a')}/notebook").text
    assert page.count("data:image/png") == figures_in(course, "a") >= 4
    assert "not drawn yet" not in page


def test_grade_draws_the_whole_class_on_request(bench, course):
    graded(bench, course, "a")
    submit(course, "b", to_bytes(filled_in(bench.lab())))
    outcome = grade_class(course, bench.sandbox, LAB1, figures=True)
    assert outcome.unchanged == 1
    assert figures_in(course, "a") == figures_in(course, "b") >= 4


def test_a_drawing_never_replaces_the_copy_of_newer_work(bench, course):
    graded(bench, course, "a")
    files = read_class(course, LAB1).students["a"].counting.upload.files

    class Overtaken:
        lab = bench.lab()

        def drawn(self, found):
            submit(course, "a", to_bytes(filled_in(self.lab, {self.lab.written[0]: "Newer."})))
            grade_class(course, bench.sandbox, LAB1)
            return b"the older work"

    draw(course, Overtaken(), "a", files)
    assert b"Newer." in course.autograded("a", LAB1).read_bytes()
