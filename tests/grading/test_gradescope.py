"""The Gradescope zip, unpacked into that service's layout."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest
from containers import PATH, Image, needs_runsc
from courses import LAB1, run, submit

from autograder.base.notebooks import to_bytes
from autograder.course.store.database import Store
from autograder.frontends.gradescope.pins import pins
from autograder.frontends.gradescope.run import results
from autograder.operations.marking import catch_up
from autograder.operations.sample_class import filled_in

WRONG = {
    "simulated_exceedance": "def simulated_exceedance(mu, sigma, t, rng):\n"
    "    return np.mean(np.random.default_rng(1).normal(mu, sigma) > t)",
    "averaged_se": "def averaged_se(mu, sigma, t):\n    return stats.norm.sf(t, mu, sigma).std()",
}
# Answers its task correctly only if every one of these is refused.
PRYING = """def simulated_se(p, n):
    import os, socket
    for attempt in (
        lambda: open(ROOT + "/source/hidden-inputs.sqlite"),
        lambda: open(ROOT + "/source/packages/autograder/labs/lab01_thresholds/test_tasks.py"),
        lambda: open(ROOT + "/results/results.json", "w"),
        lambda: open(ROOT + "/submission_metadata.json"),
        lambda: open(ROOT + "/run_autograder", "a"),
        lambda: open(f"/proc/{os.getppid()}/environ"),
        lambda: os.setuid(0),
        lambda: socket.socket(),
    ):
        try:
            attempt()
            return 0
        except PermissionError:
            pass
    return np.sqrt(p * (1 - p) / n)"""
WITHOUT_LANDLOCK = """import errno, os, sys, pyseccomp as s
calls = s.SyscallFilter(s.ALLOW)
calls.add_rule(s.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
calls.load()
os.execv(sys.argv[1], sys.argv[1:])"""


def lend_python(folder):
    """In place of the one that uv would download. Root's own may be shut to other users."""
    skipped = shutil.ignore_patterns("site-packages", "test", "*.a", "*.opt-?.pyc")
    version = "python{}.{}".format(*sys.version_info)
    base = Path(sys.base_prefix)
    shutil.copytree(base / "lib" / version, folder / "lib" / version, ignore=skipped)
    (folder / "bin").mkdir()
    shutil.copy(base / "bin" / version, folder / "bin" / "python3")
    for library in base.glob("lib/libpython*.so*"):
        shutil.copy(library, folder / "lib")


def made_zip(course):
    assert run(course, "bayeslab", "gradescope", "lab01").returncode == 0
    return zipfile.ZipFile(course.root / "exports" / f"{LAB1}-gradescope.zip")


def test_the_zip_has_its_scripts_at_the_root_and_no_student_s_work(course):
    submit(course, "a-student", b"%PDF")
    catch_up(course, LAB1)
    course.feedback("a", LAB1).parent.mkdir(parents=True)
    course.feedback("a", LAB1).write_text("private")
    with made_zip(course) as archive:
        for script in ("setup.sh", "run_autograder"):
            assert archive.read(script).startswith(b"#!")
            assert archive.getinfo(script).external_attr >> 16 & 0o111 == 0o111
        inputs = Store(Path(archive.extract("hidden-inputs.sqlite", course.root / "exports")))
        assert (inputs.secret(), inputs.labs()) == (course.secret, [])
        assert b"a-student" not in inputs.path.read_bytes()
        assert not [name for name in archive.namelist() if "feedback/" in name or ".db" in name]


def test_indirect_dependencies_are_pinned_and_other_systems_are_left_out():
    needs = {
        "bayeslab": ["A[x]>=1; extra == 'grader'", "tool; extra == 'dev'"],
        "a": ["b_c", "d; extra == 'x'", "mac; sys_platform == 'darwin'"],
        "b-c": ["a", "absent>=2; sys_platform == 'linux'"],
        "d": None,
    }

    def version(name):
        if name not in needs:
            raise metadata.PackageNotFoundError(name)
        return "1.5"

    with patch.multiple(metadata, requires=needs.get, version=version):
        assert pins() == ["a==1.5", "absent>=2", "b-c==1.5", "d==1.5"]


def test_results_follow_the_specification(bench):
    report = results(bench.grade(filled_in(bench.lab(), WRONG)).result, "after_published")
    # The fixed seed loses only the check that each call is new, which has 0.5 of the 3 points.
    assert [test["score"] for test in report["tests"]] == [2, 2.5, 3, 1, 0, 3, 2, 5]
    assert "✓ From call to call it varies" in report["tests"][1]["output"]
    assert "✗ Each call simulates new nights" in report["tests"][1]["output"]
    assert report["tests"][4] | {"output": ""} == {
        "number": "5",
        "name": "The error of the averaged probability",
        "score": 0,
        "max_score": 2,
        "status": "failed",
        "output": "",
        "visibility": "after_published",
    }
    assert "The spread of one value" in report["tests"][4]["output"]


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs as root")
def test_the_scripts_run_as_root_without_landlock(bench, course):
    with tempfile.TemporaryDirectory() as name, made_zip(course) as archive:
        (root := Path(name)).chmod(0o755)
        archive.extractall(root / "source")
        shutil.copy(root / "source" / "run_autograder", root)
        (root / "run_autograder").chmod(0o755)
        (root / "submission_metadata.json").write_text("{}")
        (root / "submission").mkdir()
        lend_python(root / "lent")
        path = f"{PATH}:{root}/lent/bin"
        subprocess.run(
            ["bash", root / "source/setup.sh"], env=os.environ | {"PATH": path}, check=True
        )

        def hand_in(content):
            (root / "submission" / "Lab 1 (2).ipynb").write_bytes(content)
            command = [sys.executable, "-c", WITHOUT_LANDLOCK, root / "run_autograder"]
            process, peak = psutil.Popen(command, cwd=root), 0
            while process.poll() is None:
                with suppress(psutil.Error):
                    tree = (process, *process.children(recursive=True))
                    peak = max(peak, sum(each.memory_full_info().pss for each in tree))
                time.sleep(0.05)
            print(f"peak memory {peak / 2**20:.0f} MB")
            assert process.returncode == 0
            assert peak < 768 * 10**6
            return json.loads((root / "results" / "results.json").read_text())

        notebook = filled_in(bench.lab(), WRONG)
        graded = results(bench.grade(notebook).result, "after_published")
        assert hand_in(to_bytes(notebook))["tests"] == graded["tests"]

        hoard = "\nhoard = [np.ones(10**6) for _ in range(200)]"
        prying = filled_in(bench.lab(), {"simulated_se": f"ROOT = {name!r}\n{PRYING}{hoard}"})
        prying.cells[1].source += f"\nROOT = {name!r}"
        assert sum(test["score"] for test in hand_in(to_bytes(prying))["tests"]) == 21

        unreadable = hand_in(b"%PDF-1.7")
        assert (unreadable["score"], "a PDF" in unreadable["output"]) == (0, True)


@pytest.mark.slow
@needs_runsc
def test_the_scripts_run_under_gvisor(bench, course, tmp_path):
    image = Image.debian(tmp_path / "root")
    root = image.path("/autograder")
    with made_zip(course) as archive:
        archive.extractall(root / "source")
    shutil.copy(root / "source" / "run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (root / "submission_metadata.json").write_text("{}")
    (root / "submission").mkdir()
    lend_python(image.path("/opt/lent"))
    image.build_step("echo /opt/lent/lib > /etc/ld.so.conf.d/lent.conf && ldconfig")
    image.build_step("PATH=$PATH:/opt/lent/bin bash /autograder/source/setup.sh")
    installed = {
        path.name.lower().removesuffix(".dist-info")
        for path in root.glob("venv/lib/*/site-packages/*.dist-info")
    }
    pinned = (root / "source" / "requirements.txt").read_text().split()
    assert installed == {line.replace("-", "_").replace("==", "-") for line in pinned}

    def hand_in(content):
        (root / "submission" / "Lab 1 (2).ipynb").write_bytes(content)
        finished = image.run("/autograder/run_autograder", workdir="/autograder")
        assert finished.returncode == 0, finished.stdout
        report = json.loads((root / "results" / "results.json").read_text())
        print(f"graded in {report['execution_time']} s")
        return report

    notebook = filled_in(bench.lab(), WRONG)
    graded = results(bench.grade(notebook).result, "after_published")
    assert hand_in(to_bytes(notebook))["tests"] == graded["tests"]

    # gVisor shows everyone a process's environment. The warm parent's holds nothing.
    source = PRYING.replace("/environ", "/fd/2")
    prying = filled_in(bench.lab(), {"simulated_se": f"ROOT = '/autograder'\n{source}"})
    assert sum(test["score"] for test in hand_in(to_bytes(prying))["tests"]) == 21
    assert hand_in(b"%PDF-1.7")["score"] == 0
