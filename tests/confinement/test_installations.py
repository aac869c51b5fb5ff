"""The confinement tests again: from a wheel, inside the course folder, and as an ordinary user."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from courses import CHECKOUT

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("installations")]

NOBODY = 65534
PARTS = ("autograder", "labkit", "reference", "source", "tests")
FILES = ("pyproject.toml", "README.md", "LICENSE", "course.toml", "nbgrader_config.py")


@pytest.fixture(scope="module")
def folder():
    """A copy of the checkout, and an environment inside a course-to-be, that anyone can read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for part in PARTS:
            shutil.copytree(CHECKOUT.root / part, folder / "checkout" / part)
        for file in FILES:
            shutil.copy(CHECKOUT.root / file, folder / "checkout")
        # Root's own Python may be in a home folder that nobody else can enter.
        python = shutil.which("python3", path=os.defpath) if os.geteuid() == 0 else sys.executable
        subprocess.run([python, "-m", "venv", "--without-pip", folder / "course/.venv"], check=True)
        pip(folder, "--requirement", CHECKOUT.root / "requirements.txt")
        yield folder


def pip(folder, *arguments):
    target = ["--python", folder / "course/.venv/bin/python"]
    subprocess.run([sys.executable, "-m", "pip", *target, "install", "-q", *arguments], check=True)


@pytest.mark.parametrize("user", [0, NOBODY], ids=["root", "ordinary user"])
@pytest.mark.parametrize("install", [["--editable"], []], ids=["checkout", "wheel"])
def test_confinement_holds(folder, install, user):
    if user == 0 and os.geteuid() != 0:
        pytest.skip("not running as root")
    pip(folder, "--no-deps", "--force-reinstall", *install, folder / "checkout")
    course = folder / "course"
    for path in (path for path in course.iterdir() if path.name != ".venv"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    course.chmod(0o777)
    (home := Path(tempfile.mkdtemp(dir=folder))).chmod(0o777)
    tests = folder / "checkout" / "tests" / "confinement"
    result = subprocess.run(
        [course / ".venv/bin/pytest", "-q", "-p", "no:cacheprovider", tests],
        cwd=home,
        env={"PATH": os.defpath, "HOME": home, "TMPDIR": home, "BAYESLAB_TEST_COURSE": course},
        capture_output=True,
        text=True,
        **({"user": user, "group": user, "extra_groups": []} if os.geteuid() == 0 else {}),
    )
    print(result.stdout[-200:])
    assert result.returncode == 0, result.stdout + result.stderr
