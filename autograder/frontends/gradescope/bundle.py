"""Packs one lab, its hidden tests, the secret and the grader into Gradescope's zip."""

import io
import json
import stat
import sys
import tempfile
import zipfile
from importlib.resources import files
from pathlib import Path

from autograder.base.joining import split
from autograder.base.notebooks import to_bytes
from autograder.base.packages import OWN_PACKAGES
from autograder.course.folder import SETTINGS_FILES, Course
from autograder.course.lab import Lab
from autograder.course.lab_folders import files_in
from autograder.course.nbgrader_settings import CONFIG
from autograder.course.whole_lab import whole_lab
from autograder.frontends.gradescope.pins import pins
from autograder.steps.engine import examiner_for

SCRIPTS = ("setup.sh", "run_autograder")
INPUTS = "hidden-inputs.sqlite"  # the secret, the stored examples and the earlier handouts


def bundle(course: Course, lab: Lab, visibility: str) -> bytes:
    examiner_for(course, lab).store_examples(lab.tasks)  # so that both grade on the same inputs
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in SCRIPTS:
            script = zipfile.ZipInfo(name)
            script.external_attr = (stat.S_IFREG | 0o755) << 16
            archive.writestr(script, (files(__package__) / name).read_bytes())
        # No earlier patch, which a pinned library may not support.
        archive.writestr("python-version", "~={}.{}.{}\n".format(*sys.version_info))
        archive.writestr("requirements.txt", "\n".join(pins()) + "\n")
        archive.writestr("options.json", json.dumps({"lab": lab.name, "visibility": visibility}))
        for name, content in _course_files(course, lab).items():
            archive.writestr(f"course/{name}", content)
        with tempfile.TemporaryDirectory(dir=course.cache) as aside:
            course.store.extract(lab.name, Path(aside, INPUTS))
            archive.write(Path(aside, INPUTS), INPUTS)
        for package in OWN_PACKAGES:
            folder = Path(str(files(package)))
            for name, path in files_in(folder).items():
                if not name.startswith("shipped/"):
                    archive.write(path, f"packages/{package}/{name}")
    return buffer.getvalue()


def _course_files(course: Course, lab: Lab) -> dict[str, bytes]:
    paths = (course.root / name for name in SETTINGS_FILES)
    found = {path.name: path.read_bytes() for path in paths if path.exists()}
    found |= whole_lab(lab.folders)
    if not lab.is_assignment:
        return found
    # The course's own config may not run elsewhere, so the notebooks go with its work done.
    home = f"source/{lab.name}/"
    found = {name: content for name, content in found.items() if not name.startswith(home)}
    books = {f"{name}.ipynb": to_bytes(book) for name, book in split(lab.name, lab.source).items()}
    found |= {home + name: content for name, content in (lab.kit_contents | books).items()}
    return found | {CONFIG: lab.folders.nbgrader.as_text(lab.name, spent=True).encode()}
