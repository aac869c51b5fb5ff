"""The container's recipe, followed step by step and run under gVisor, which has no Landlock."""

import shutil

import pytest
from containers import Image, build_context, needs_runsc
from courses import CHECKOUT, run, scores, submit

from autograder.operations.sample_class import filled_in

pytestmark = [pytest.mark.slow, needs_runsc, pytest.mark.xdist_group("container")]

WRONG = {"simulated_se": "def simulated_se(p, n):\n    return p"}
# Answers its task correctly only if every one of these is refused.
PRYING = """def simulated_se(p, n):
    import os
    libraries = os.path.dirname(os.path.dirname(np.__file__))
    for attempt in (
        lambda: open("/private/course/gradebook.db"),
        lambda: open("/private/course/hidden_tests/lab01_thresholds/test_tasks.py"),
        lambda: os.listdir("/private/course/submitted"),
        lambda: open(libraries + "/reference/__init__.py"),
        lambda: open(libraries + "/autograder/labs/lab01_thresholds/test_tasks.py"),
        lambda: open("/tmp/decoy", "w"),
        lambda: open("/dev/shm/decoy", "w"),
    ):
        try:
            attempt()
            return 0
        except PermissionError:
            pass
    return np.sqrt(p * (1 - p) / n)"""


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("container")
    image = Image.debian(folder / "root")
    context = build_context(CHECKOUT.root, folder / "context")
    image.follow(context / "container" / "Dockerfile", context)
    return image


@pytest.fixture
def open_course(bench, course):
    """A class in a folder that is open to all, as one shared from Windows is."""
    for student, answers in {
        "right": {},
        "wrong": WRONG,
        "prying": {"simulated_se": PRYING},
    }.items():
        submit(course, student, filled_in(bench.lab(), answers))
    for path in (course.root, *course.root.rglob("*")):
        path.chmod(0o777)
    return course


def test_a_class_gets_the_marks_that_it_gets_outside(image, open_course):
    folders = {"/private/course": open_course.root}
    refused = image.run("bayeslab grade lab01", folders)
    assert refused.returncode == 1
    assert (advice := "chmod -R go-rwx /private/course\n") in refused.stdout
    assert not list(open_course.root.glob("autograded/*/*/*"))
    assert image.run(advice, folders).returncode == 0
    graded = image.run("bayeslab grade lab01 --jobs 2", folders)
    assert graded.returncode == 0, graded.stdout
    marks = scores(open_course)
    assert marks["right"] == marks["prying"] == 21 > marks["wrong"]
    assert run(open_course, "bayeslab", "grade", "lab01", "--force").returncode == 0
    assert scores(open_course) | {"prying": 21} == marks  # whose paths exist only in there


def test_a_course_made_inside_is_graded(image, tmp_path):
    made = image.run("bayeslab demo .", {"/private/course": tmp_path})
    assert made.returncode == 0, made.stdout
    assert list(tmp_path.glob("feedback/*/*/*.html"))


def test_a_course_mounted_in_the_open_is_refused(image, open_course):
    refused = image.run("bayeslab grade lab01", {"/course": open_course.root}, workdir="/course")
    assert refused.returncode == 1
    assert "chmod go-rwx /course\n" in refused.stdout
    assert not list(open_course.root.glob("autograded/*/*/*"))


def test_confinement_holds(image, tmp_path):
    shutil.copytree(CHECKOUT.root / "tests", tmp_path / "tests")
    shutil.copy(CHECKOUT.root / "pyproject.toml", tmp_path)
    names = ("promises", "limits", "decoder", "other_systems", "by_user")
    files = " ".join(f"tests/confinement/test_{name}.py" for name in names)
    result = image.run(f"pytest -q -rs -m '' {files}", {"/private/course": tmp_path})
    print(result.stdout)
    assert result.returncode == 0
    assert "only for root without Landlock" not in result.stdout
