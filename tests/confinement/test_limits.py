"""Each limit refuses just past its setting, and names itself. All loops are bounded."""

import json
import time
import zipfile

import pytest
from courses import LAB1, new_course
from damage import correct
from probes import fault_of, started

from autograder.base.calls import Batch
from autograder.base.entries import zip_entries
from autograder.base.errors import CourseError, SubmissionError
from autograder.base.faults import Fault
from autograder.base.limits import Limits
from autograder.steps.repair.reading import read_cells
from autograder.steps.run.sandbox import Sandbox

pytestmark = pytest.mark.xdist_group("limits")

SETTINGS = """[limits]
cell_cpu_seconds = 0.5
notebook_cpu_seconds = 1
check_cpu_seconds = 0.5
idle_seconds = 1
memory_mb = 300
threads = 8
disk_mb = 2
cell_output_kb = 1
notebook_output_mb = 0.01
value_mb = 1
value_depth = 8
"""
SPIN = "import time\nend = time.process_time() + 8\nwhile time.process_time() < end: pass"


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    course = new_course(tmp_path_factory.mktemp("limits") / "course")
    (course.root / "course.toml").write_text(SETTINGS)
    with Sandbox(course) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("kind", "source"),
    [
        ("time", SPIN),
        ("time", f"import signal; signal.signal(signal.SIGPROF, signal.SIG_IGN)\n{SPIN}"),
        ("idle", "import time; time.sleep(20)"),
        ("memory", "held = bytearray(400 * 2**20)"),
        (
            "threads",
            "import threading, time\n"
            "for _ in range(12): threading.Thread(target=time.sleep, args=[5]).start()",
        ),
        ("disk", "for n in range(3): open(f'{n}', 'wb').write(bytes(2**20))"),
        ("disk", "import os; os.makedirs('a/' * 12)"),
        (
            "disk",
            "import tempfile\nheld = [tempfile.TemporaryFile() for _ in range(12)]\n"
            "for f in held: f.write(bytes(2**20))",
        ),
    ],
)
def test_cell_past_a_limit(tight, kind, source):
    assert fault_of(tight, source).kind == kind


def test_too_many_files(bench):
    """With the usual CPU limit, since under gVisor making them takes longer than the tight one."""
    assert fault_of(bench.sandbox, "for n in range(2100): open(f'{n}', 'w').close()").kind == "disk"


def test_one_file_cannot_pass_the_disk_limit(tight):
    source = "import tempfile; f = tempfile.TemporaryFile(); f.write(bytes(3 * 2**20)); f.flush()"
    assert "File too large" in fault_of(tight, source).message


def test_past_the_notebook_s_time_cells_only_define(tight):
    busy = SPIN.replace("+ 8", "+ 0.2")  # well within a cell's own limit, even on a busy machine
    with started(tight, *[busy] * 7, "print('ran')\ndef f(): return 7") as session:
        assert session.runs[8].outputs == []
        assert session.call(Batch("f", [()], 1)) == [7]


def test_output_is_capped_by_cell_and_by_notebook(tight):
    with started(tight, *["print('x' * 5000)"] * 30) as session:
        sizes = [len(json.dumps(run.outputs)) for run in session.runs.values()]
    assert 1024 < sizes[0] < 1300
    assert sum(sizes) < 11_000


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("return np.zeros(2**18)", "larger than the limit"),
        ("return np.zeros((10**9, 0))", "larger than the limit"),
        ("x = []; x.append(x); return x", "nested more than 8"),
        (SPIN.replace("\n", "\n    "), "CPU time"),
        ("return [helper(10**11)]", "MemoryError"),
        ("for _ in range(10**6): helper(10**5)", "CPU time"),
        ("import time\n    for _ in range(300): time.sleep(0.06); helper(1)", "doing nothing"),
    ],
)
def test_call_past_a_limit(tight, body, said):
    def helper(size):
        return len(bytearray(size))

    with started(tight, f"import numpy as np\ndef f(helper):\n    {body}") as session:
        with pytest.raises(Fault) as caught:
            session.call(Batch("f", [(helper,)], 1))
        assert said in str(caught.value)


def test_waiting_for_a_busy_grader_is_not_idling(tight):
    def helper():
        time.sleep(0.11)
        return 1

    with started(tight, "def f(helper): return sum(helper() for _ in range(15))") as session:
        assert session.call(Batch("f", [(helper,)], 1)) == [15]


def test_too_many_cells_or_too_deep_a_file(bench):
    with pytest.raises(SubmissionError, match=r"limit of 10 \(limits.cells\)"):
        read_cells(json.dumps(correct(bench.lab())).encode(), Limits(cells=10))
    with pytest.raises(SubmissionError, match="nested too deeply"):
        read_cells(b"[" * 100_000, Limits())


def test_too_large_a_file_or_archive(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "class.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(f"a/{LAB1}.ipynb", bytes(3 * 2**20))
    with (
        zip_entries(path, Limits(file_mb=2)) as [entry],
        pytest.raises(SubmissionError, match=r"limits\.file_mb"),
    ):
        entry.read(Limits(file_mb=2))
    with pytest.raises(CourseError, match=r"limits\.archive_mb"):
        zip_entries(path, Limits(archive_mb=2)).__enter__()
