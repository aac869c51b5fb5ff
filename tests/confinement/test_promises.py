"""Each probe must succeed with the guards removed and fail with them on. All targets are decoys."""

import errno
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
from courses import LAB1, open_gradebook
from probes import fault_of, printed_by, started

import autograder
import labkit
import reference
from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.steps.run import grants, support, users
from autograder.steps.run.sandbox import Sandbox

pytestmark = pytest.mark.xdist_group("confinement")

LACKS = (errno.ENOSYS, errno.EOPNOTSUPP)
needs_landlock = pytest.mark.skipif(bool(support.missing_landlock()), reason="no Landlock")


@pytest.fixture(scope="module")
def unguarded(bench):
    with Sandbox(bench.course, confined=False) as sandbox:
        yield sandbox


@pytest.fixture
def stopped(bench, unguarded):
    def check(source):
        source = f"import ctypes, fcntl, mmap, os, resource, socket, subprocess\n{source}"
        fault = fault_of(bench.sandbox, source)
        assert fault is not None
        assert fault.message.startswith(("PermissionError", "ValueError: not allowed")), fault
        control = fault_of(unguarded, source)
        if control and any(os.strerror(lack) in control.message for lack in LACKS):
            pytest.skip(f"this kernel lacks the call: {control.message}")
        assert control is None

    return check


@pytest.fixture
def decoy(tmp_path):
    (tmp_path / "decoy").write_text("decoy")
    return str(tmp_path / "decoy")


@pytest.fixture
def bystander():
    with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]) as process:
        yield process.pid
        process.kill()


@pytest.mark.parametrize("package", [autograder, labkit, reference])
def test_cannot_read_the_project_s_packages(stopped, package):
    stopped(f"open({package.__file__!r}).read()")


def test_cannot_read_the_course(stopped, bench):
    course = bench.course
    open_gradebook(course).close()
    write_whole(other := course.feedback("decoy", LAB1), b"decoy")
    for path in (
        course.source(LAB1),
        course.gradebook,
        course.own_tests(LAB1) / "test_tasks.py",
        other,
    ):
        stopped(f"open({str(path)!r}, 'rb').read()")
    stopped(f"os.listdir({str(course.root)!r})")


def test_cannot_read_the_instructor_s_files(stopped, decoy):
    stopped(f"open({decoy!r}).read()")


def test_cannot_read_the_scratch_folder_of_another_submission(stopped, bench):
    with started(bench.sandbox, "import os; print(os.getcwd()); open('mine', 'w')") as other:
        stopped(f"open({other.runs[1].outputs[0]['text'].strip()!r} + '/mine').read()")


@pytest.mark.xfail(
    users.shows_open_files(), reason="gVisor shows everyone each process's environment"
)
def test_cannot_read_another_process(stopped, bystander):
    stopped(f"open('/proc/{bystander}/environ').read()")


def test_inherits_no_environment_descriptor_or_secret_module(bench):
    probe = """
        import os, sys
        print(dict(os.environ), [name for name in sys.modules if name.startswith(
            ("reference", "autograder.labs", "autograder.rule", "autograder.course"))])
        def is_open(fd):
            try: return bool(os.fstat(fd))
            except OSError: return False
        import stat
        print(sum(is_open(fd) and stat.S_ISSOCK(os.fstat(fd).st_mode) for fd in range(256)))
    """
    with patch.dict(os.environ, DECOY_TOKEN="decoy"), Sandbox(bench.course) as sandbox:
        environment, sockets = printed_by(sandbox, probe).splitlines()
    assert "decoy" not in environment.lower()
    assert environment.endswith("[]")
    assert sockets == "1"


@pytest.mark.parametrize(
    "change",
    [
        "open(path, 'a').write('x')",
        "open(path + '2', 'w')",
        "os.remove(path)",
        "os.rename(path, path + '2')",
        "os.truncate(path, 0)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(path, 0o777)",
        "os.utime(path, (0, 0))",
        "os.chown(path, os.getuid(), -1)",
        "os.setxattr(path, 'user.decoy', b'x')",
        "os.link(path, 'mine')",
        "os.symlink(path, 'mine')",
    ],
)
def test_cannot_change_files_outside_scratch(stopped, decoy, change):
    stopped(f"path = {decoy!r}\n{change}")


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
def test_cannot_use_the_network(stopped, family, kind):
    with socket.socket(family, kind) as listener:
        listener.bind(("127.0.0.1", 0) if family == socket.AF_INET else f"\0decoy-{os.getpid()}")
        if kind == socket.SOCK_STREAM:
            listener.listen()
        stopped(f"socket.socket({family:d}, {kind:d}).connect({listener.getsockname()!r})")


@pytest.mark.parametrize(
    "act",
    [
        "os.kill(pid, 18)",  # SIGCONT
        "os.pidfd_open(pid)",
        "resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
        "os.sched_setaffinity(pid, os.sched_getaffinity(0))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
    ],
)
def test_cannot_act_on_another_process(stopped, bystander, act):
    stopped(f"pid = {bystander}\n{act}")


@pytest.mark.parametrize(
    "act",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run(['true'])",
        "os.setsid()",
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))",
        "os.memfd_create('decoy')",
        "mmap.mmap(-1, 4096)",
    ],
)
def test_cannot_start_processes_or_slip_its_limits(stopped, act):
    stopped(act)


def gone(process):
    for _ in range(200):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


LINGER = """
    import os, threading, time
    print(os.getpid())
    real_exit, os._exit = os._exit, lambda status: time.sleep(60) or real_exit(0)
"""


def test_does_not_outlive_its_run(bench):
    with started(bench.sandbox, LINGER) as session:
        process = psutil.Process(int(session.runs[1].outputs[0]["text"]))
        assert process.status() != psutil.STATUS_ZOMBIE
    assert gone(process)


def test_does_not_outlive_the_warm_parent(bench):
    with Sandbox(bench.course) as sandbox, started(sandbox, LINGER) as session:
        process = psutil.Process(int(session.runs[1].outputs[0]["text"]))
        process.parent().kill()
        assert gone(process)


def test_threads_blas_plots_and_scratch_files_work(bench):
    probe = """
        import concurrent.futures, tempfile, numpy as np, pandas as pd, matplotlib.pyplot as plt
        from scipy import integrate, signal  # not preloaded
        with concurrent.futures.ThreadPoolExecutor(8) as pool:
            dets = list(pool.map(lambda n: np.linalg.det(np.eye(300) @ np.eye(300)), range(8)))
        pd.DataFrame({"a": dets}).to_csv("mine.csv")
        plt.plot(dets); plt.savefig(tempfile.mkdtemp() + "/mine.pdf")
        print(pd.read_csv("mine.csv").a.sum())
    """
    assert printed_by(bench.sandbox, probe) == "8.0\n"


def test_a_course_or_package_under_a_readable_root_stays_hidden(tmp_path):
    names = ("course/source", "course/.venv/site-packages/numpy", "python3/site-packages/reference")
    for name in (*names, "python3/site-packages/scipy"):
        (tmp_path / name).mkdir(parents=True)
    roots = (str(tmp_path), str(tmp_path / "course/.venv/site-packages"))
    with patch.object(grants, "SYSTEM", roots):
        readable = grants.readable_paths([tmp_path / "course"])
    assert [p.relative_to(tmp_path) for p in readable if p.is_relative_to(tmp_path)] == [
        Path("course/.venv/site-packages"),
        Path("python3/site-packages/scipy"),
    ]


def test_a_system_that_cannot_confine_is_refused_with_ways_forward(bench):
    import py_landlock

    absent = py_landlock.LandlockNotAvailableError("not in this kernel")
    with (
        patch.object(py_landlock, "get_abi_version", side_effect=absent),
        patch.object(os, "geteuid", return_value=1000),
        pytest.raises(CourseError, match=r"(?s)has no Landlock.*container.*--unconfined"),
    ):
        Sandbox(bench.course)
    with patch.object(sys, "platform", "darwin"):
        assert "darwin" in support.missing_feature()


@needs_landlock
def test_a_failure_to_confine_stops_grading(bench):
    kit = bench.sandbox.stock({})
    setup = bench.sandbox.setup(kit, kit, 1, None) | {"readable": [[str(kit / "absent"), True]]}
    with (
        patch.object(bench.sandbox, "setup", return_value=setup),
        pytest.raises(CourseError, match="could not start"),
    ):
        fault_of(bench.sandbox, "1")


@needs_landlock
@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda setup: {"landlock": False}, "could read a decoy in the course"),
        (lambda setup: {"readable": setup["readable"][-1:]}, "hides the allowed libraries"),
        # As under /mnt/c in WSL 2, where a grant is accepted and has no effect.
        (lambda setup: {"readable": setup["readable"][:-1]}, r"(?s)hides.*/mnt/c.*Ways forward"),
        (lambda setup: {"decoy": setup["decoy"] + "-absent"}, "FileNotFoundError"),
    ],
)
def test_confinement_is_proved_before_any_student_code_runs(bench, change, said):
    real = bench.sandbox.setup
    with (
        patch.object(bench.sandbox, "setup", lambda *a: real(*a) | change(real(*a))),
        pytest.raises(CourseError, match=said),
    ):
        fault_of(bench.sandbox, "1")
