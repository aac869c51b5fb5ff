"""Root without Landlock. test_container.py runs these in the container, under gVisor."""

import os
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

import pytest
from probes import fault_of, printed_by, started

from autograder.base.errors import CourseError
from autograder.steps.run import grants, support, users
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.session import Session

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (support.can_change_user() and support.missing_landlock()),
        reason="only for root without Landlock",
    ),
]
WHO = "import os; print(os.getuid(), os.getgid(), os.getpid())"


@pytest.fixture
def public():
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


def refusal(course, **options):
    with Sandbox(course, **options) as sandbox, pytest.raises(CourseError) as caught:
        fault_of(sandbox, "1")
    assert "Ways forward" in str(caught.value)
    return str(caught.value)


def test_each_process_has_an_id_of_its_own(bench):
    with (
        patch.object(users, "IDS", range(50_000, 50_002)),
        started(bench.sandbox, WHO) as one,
        started(bench.sandbox, WHO) as other,
    ):
        ids = {tuple(each.runs[1].outputs[0]["text"].split()[:2]) for each in (one, other)}
        assert ids == {("50000", "50000"), ("50001", "50001")}
        with pytest.raises(CourseError, match="No user id"):
            fault_of(bench.sandbox, "1")


def test_one_student_cannot_leave_a_file_for_another(bench):
    for folder in ("/tmp", "/var/tmp", "/dev/shm", "/dev", "/run/lock", ".."):
        fault = fault_of(bench.sandbox, f"open('{folder}/new-decoy', 'x')")
        assert fault.message.startswith("PermissionError"), folder


def test_proc_is_no_way_into_the_course_or_another_student_s_folder(bench, monkeypatch):
    monkeypatch.chdir(bench.course.root)
    with started(bench.sandbox, f"open('decoy', 'w').close()\n{WHO}") as other:
        pid = other.runs[1].outputs[0]["text"].split()[2]
        for path in (f"/proc/{pid}/cwd/decoy", f"/proc/{os.getpid()}/cwd/course.toml"):
            assert fault_of(bench.sandbox, f"open({path!r})").message.startswith("PermissionError")


def test_proc_is_no_way_to_a_file_that_is_open(bench):
    source = f"import os; os.umask(0); held = open('decoy', 'w')\n{WHO}; print(held.fileno())"
    with started(bench.sandbox, source) as other, bench.course.gradebook.open() as marks:
        pid, held = "".join(each["text"] for each in other.runs[1].outputs).split()[2:]
        for path in (f"/proc/{pid}/fd/{held}", f"/proc/{os.getpid()}/fd/{marks.fileno()}"):
            assert fault_of(bench.sandbox, f"open({path!r})").message.startswith("PermissionError")


def test_an_open_course_is_refused_until_the_advice_is_followed(bench, public):
    course = bench.spare_course(public / "course")
    course.root.chmod(0o711)
    assert f"chmod go-rwx {course.root}\n" in refusal(course)
    course.root.chmod(0o700)
    with Sandbox(course) as sandbox:
        assert printed_by(sandbox, "print(1)") == "1\n"


def test_each_open_place_is_named(course, public):
    for name in ("submitted", "libraries/reference", "shared"):
        (public / name).mkdir(parents=True)
    (public / "download.zip").touch()
    for path in public.rglob("*"):
        path.chmod(0o755)
    (public / "shared").chmod(0o1777)
    shutil.rmtree(course.root / "submitted", ignore_errors=True)
    (course.root / "submitted").symlink_to(public / "submitted")
    with (
        patch.object(grants, "SYSTEM", [public / "libraries"]),
        patch.object(tempfile, "tempdir", str(public / "shared")),
    ):
        said = refusal(course, private=[public / "download.zip"])
    assert f"go-rwx {public}/submitted {public}/download.zip {public}/libraries/reference\n" in said
    assert f"chmod go-w {public}/shared\n" in said


def test_a_scratch_folder_out_of_reach_is_refused(course, tmp_path):
    with patch.object(tempfile, "tempdir", str(tmp_path)):
        assert "TMPDIR must be open" in refusal(course)


def test_a_strict_umask_hides_no_file_of_the_lab(bench):
    before = os.umask(0o077)
    try:
        kit = bench.sandbox.stock({"data/decoy.csv": b"1"})
        with Session(bench.sandbox, kit, seed=1, files={"own/notes.txt": b"2"}) as session:
            session.run_cells({1: "open('data/decoy.csv'), open('own/notes.txt')"})
            assert session.runs[1].fault is None
    finally:
        os.umask(before)
