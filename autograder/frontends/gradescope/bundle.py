"""Packs one lab, its hidden tests, the secret and the grader into Gradescope's zip."""

import io
import json
import stat
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from importlib.resources import files
from pathlib import Path

from packaging.requirements import Requirement

from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.steps.engine import examiner_for

SCRIPTS = ("setup.sh", "run_autograder")
LINUX_ONLY = ("py-landlock", "pyseccomp")


def bundle(course: Course, lab: Lab, visibility: str) -> bytes:
    examiner_for(course, lab).store_examples(lab.tasks)  # so that both grade on the same inputs
    course_files = [course.root / name for name in ("nbgrader_config.py", "course.toml")]
    course_files += [course.state / "secret", *_files(lab.path.parent)]
    for folder in (course.own_tests(lab.name), course.state / "examples" / lab.name):
        course_files += _files(folder)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in SCRIPTS:
            script = zipfile.ZipInfo(name)
            script.external_attr = (stat.S_IFREG | 0o755) << 16
            archive.writestr(script, (files(__package__) / name).read_bytes())
        archive.writestr("python-version", "{}.{}\n".format(*sys.version_info))
        archive.writestr("requirements.txt", "\n".join(_pins()) + "\n")
        archive.writestr("options.json", json.dumps({"lab": lab.name, "visibility": visibility}))
        for path in filter(Path.exists, course_files):
            archive.write(path, "course" / path.relative_to(course.root))
        for package in ("autograder", "labkit", "reference"):
            folder = Path(str(files(package)))
            for path in _files(folder):
                if not path.is_relative_to(folder / "shipped"):
                    archive.write(path, "packages" / path.relative_to(folder.parent))
    return buffer.getvalue()


def _files(folder: Path) -> list[Path]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    clutter = {"__pycache__", ".ipynb_checkpoints"}
    return sorted(path for path in paths if not clutter & set(path.relative_to(folder).parts))


def _pins() -> Iterator[str]:
    """The versions in use here of the grader's dependencies."""
    for needed in map(Requirement, metadata.requires("bayeslab") or []):
        if needed.name in LINUX_ONLY:
            yield f"{needed.name}{needed.specifier}"
        elif not needed.marker or needed.marker.evaluate({"extra": "grader"}):
            yield f"{needed.name}=={metadata.version(needed.name)}"
