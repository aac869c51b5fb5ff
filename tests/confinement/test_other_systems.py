"""What other kernels are known to do, simulated. test_container.py runs the real gVisor."""

import socket
import subprocess
import sys
from unittest.mock import patch

import pytest
from probes import fault_of, printed_by

from autograder.base.errors import CourseError
from autograder.steps.run import support
from autograder.steps.run.sandbox import Sandbox

pytestmark = pytest.mark.xdist_group("confinement")

RHEL_9 = """import sys
from py_landlock import landlock
from autograder.steps.run.inside.confine import restrict_files

def create_ruleset(attributes, real=landlock.create_ruleset):
    if attributes.scoped:
        raise OSError(22, "Invalid argument")
    return real(attributes)

landlock.create_ruleset = create_ruleset
restrict_files([], [], sys.argv[1])
try:
    open(sys.argv[2])
except PermissionError:
    print("confined")"""


@pytest.mark.skipif(bool(support.missing_landlock()), reason="no Landlock")
def test_a_landlock_that_rejects_scopes_still_confines(tmp_path):
    (tmp_path / "scratch").mkdir()
    (tmp_path / "decoy").touch()
    command = [sys.executable, "-c", RHEL_9, tmp_path / "scratch", tmp_path / "decoy"]
    assert subprocess.check_output(command, text=True) == "confined\n"


def test_accelerate_has_one_thread(bench):
    source = "import os; print(os.environ['VECLIB_MAXIMUM_THREADS'])"
    assert printed_by(bench.sandbox, source) == "1\n"


def test_a_descriptor_is_kept_until_it_has_arrived(bench):
    ours, theirs = socket.socketpair()
    with patch.object(socket, "socketpair", return_value=(ours, theirs)):
        events = []
        receive, close = socket.socket.recv, socket.socket.close
        with (
            patch.object(socket.socket, "recv", lambda *a: events.append(receive(*a))),
            patch.object(socket.socket, "close", lambda s: events.append(s) or close(s)),
        ):
            bench.sandbox.connect()
    ours.close()
    assert events[:2] == [b"r", theirs]


def test_a_warm_parent_that_dies_before_its_receipt_is_not_waited_for(bench):
    with (
        patch("autograder.steps.run.sandbox.BOOT", "import time; time.sleep(0.3); 1 / 0"),
        Sandbox(bench.course) as sandbox,
        pytest.raises(CourseError, match=r"(?s)could not start.*ZeroDivisionError"),
    ):
        fault_of(sandbox, "1")
