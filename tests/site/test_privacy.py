"""What no student can get: another's work, a rubric, an unpublished mark, the marking inputs."""

import hashlib
import html
import inspect
import pickle
import re
from types import SimpleNamespace

import numpy as np
import pytest
from examining import model_namespace
from marking import key_of
from students import HERE, School, text_of
from week import LAB, QUESTION, TASK, write_rows

from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.notebooks import to_bytes
from autograder.course.lab import load_lab
from autograder.operations.sample_cases import typed_findings
from autograder.operations.sample_class import filled_in
from autograder.operations.site.teaching import publish
from autograder.steps.check.examiner import Candidate
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine, examiner_for
from autograder.steps.marking.lab_class import read_class
from autograder.steps.run.trusted import TrustedRunner

TELLTALE = "raise ValueError(f'seen {float(mu[0])!r} {float(sum(mu))!r} nees')"


def everything_shown(school, student):
    """By every route that reads, with every id that is in use, and some that are not."""
    values = {"lab": LAB, "item": QUESTION, "key": key_of(school.tiny, "a"), "language": "en"}
    paths = {
        route.path_format.format(**values, attempt=attempt, number=number, name="x", token="x")
        for route in school.app.routes
        if "GET" in route.methods
        for attempt in (0, 1, 2, school.uploads()[0].number, 10**30)
        for number in (0, 1)
    }
    return html.unescape(" ".join(student.http.get(f"{path}?student=a").text for path in paths))


def test_a_student_reaches_nothing_of_another_and_no_mark_before_it_is_published(school, tiny):
    a, b, marker = school.student("a"), school.student("b"), school.staff("marker")
    a.hand_in(school.earning(3, "Private words"))
    b.hand_in(school.earning(2, ""))
    school.work_off()
    marker.save(marker.show(), mark="1.25", comment="A private comment")
    secrets = ["Private words", "A private comment", "4.25", "names the noise"]

    def found(student):
        shown = everything_shown(school, student)
        return [secret in shown for secret in secrets]

    assert (found(a), found(b)) == ([True, False, False, False], [False] * 4)
    tiny.cli("publish", LAB)
    assert (found(a), found(b)) == ([True, True, True, False], [False] * 4)
    tiny.cli("invite", "--revoke", "a")
    assert found(a) == found(school.student("a")) == [False] * 4
    assert a.send(school.earning(4)).status_code == 401


def test_namesakes_and_former_students_get_nobody_else_s_marks(school, tiny):
    a, b = school.student("a"), school.student("b")
    write_rows(tiny.course.roster, [["id", "name"], ["a", "Sample Twin"], ["b", "Sample Twin"]])
    a.hand_in(school.earning(3, "Private words"))
    school.work_off()
    tiny.cli("publish", LAB)
    assert "No work of yours" in b.reads("/marks")
    write_rows(tiny.course.roster, [["id", "name"], ["a", "b"]])
    assert "No work of yours" in b.reads("/marks")
    write_rows(tiny.course.roster, [["name"], ["Sample Twin"], ["Sample Twin"]])
    with pytest.raises(CourseError, match="each other's work"):
        tiny.cli("invite", "--url", "http://127.0.0.1")


def test_the_marking_inputs_are_never_shown_even_by_code_that_prints_them(school, tiny):
    a = school.student("a")
    for text in ("One", "Two"):
        code = f"def {TASK}(mu, sigma, rng):\n    {TELLTALE}"
        a.hand_in(to_bytes(filled_in(tiny.lab, {TASK: code, QUESTION: text})))
    school.work_off(reading=False)
    tiny.cli("publish", LAB)

    def inputs(text):
        return set(re.findall(r"seen (-?\d+\.\d{6,})", text))

    marking = inputs(repr(read_class(tiny.course, LAB).standing("a").result))
    first, second = (inputs(a.reads(f"/attempt/{n}")) for n in (1, 2))
    assert all([marking, first, second, inputs(a.reads("/marks"))])
    assert not first & second
    assert not marking & inputs(everything_shown(school, a))


def test_an_error_on_the_server_tells_a_student_nothing_of_the_course(school, tiny):
    a = school.student("a")
    a.hand_in(school.earning(3))
    tiny.cli("publish", LAB)
    school.settings('extensions = { "Sample B" = "in hospital" }')
    assert "hospital" not in a.http.get(f"{HERE}/marks").text
    assert "hospital" in school.staff().http.get(f"/mark/{LAB}").text


@pytest.mark.slow
def test_copying_the_numbers_from_ten_attempts_earns_nothing(course, bench):
    """The copier has more than any page shows: the right value for every call in all ten."""
    lab, folder, table = load_lab(course, "lab01"), bench.sandbox.private_folder(), {}

    class Copying(TrustedRunner):
        def call(self, batch):
            values = super().call(batch)
            for arguments, value in zip(batch.calls, values, strict=True):
                table[batch.name, fingerprint(arguments)] = value
            return values

    for attempt in range(1, 11):
        examiner = examiner_for(course, lab, practice=folder / str(attempt))
        for task in lab.tasks:
            examiner.examine(task, Candidate(Copying(model_namespace(lab), Limits())))
    lookup = f"import hashlib, pickle\nimport numpy as np\n{inspect.getsource(fingerprint)}\n"
    lookup += "TABLE = pickle.load(open('table.pickle', 'rb'))\n"
    answers = {
        name: f"{lookup}def {name}(*given):\n    return TABLE[{name!r}, fingerprint(given)]"
        for name in (task.function for task in lab.tasks)
    }
    files = {"lab.ipynb": to_bytes(filled_in(lab, answers)), "table.pickle": pickle.dumps(table)}

    def points(practice):
        result = Engine(course, lab, bench.sandbox, practice).grade("a", HandedIn(files, [])).result
        return sum(task.points for task in result.tasks if task.function in answers)

    assert points(folder / "10") > 0  # so the table works, on the inputs that it was made from
    assert points(folder / "11") == points(None) == 0


def fingerprint(arguments):
    plain = [a for a in arguments if not isinstance(a, np.random.Generator) and not callable(a)]
    return hashlib.sha256(repr([np.asarray(a).tolist() for a in plain]).encode()).hexdigest()


@pytest.mark.slow
def test_a_right_and_a_wrong_case_look_alike_until_marks_are_published(course, bench):
    lab = load_lab(course, "lab01")
    school = School(SimpleNamespace(course=course, root=course.root, lab=lab), bench.sandbox)
    right = typed_findings(lab, "a")
    wrong = right | {"findings": typed_findings(lab, "someone else")["findings"]}
    for name, answers in (("a", right), ("b", wrong)):
        assert school.student(name).send(to_bytes(filled_in(lab, answers)), lab=lab.name).is_success
    school.work_off(reading=False)

    def shown(name):
        pages = (school.student(name).http.get(f"/lab/{lab.name}{p}") for p in ("", "/attempt/1"))
        return [re.sub(r"Receipt \S+|\d\d:\d\d", "", text_of(page.text)) for page in pages]

    assert shown("a") == shown("b")
    assert "Your answer was read" in shown("a")[1]
    publish(course, lab.name, True)
    assert ["Code 21 / 21" in shown(name)[1] for name in "ab"] == [True, False]
