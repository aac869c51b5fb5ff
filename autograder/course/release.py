"""source/ to release/: what students get."""

import shutil
import tempfile
from pathlib import Path

import nbformat

from autograder.course.folder import Course, write_whole
from autograder.course.lab import Lab
from autograder.course.soundness import require_sound
from autograder.step5_record.recorder import Recorder


def release_files(lab: Lab) -> dict[str, bytes]:
    notebook = (nbformat.writes(lab.released) + "\n").encode()
    return {f"{lab.name}.ipynb": notebook, **lab.kit_contents}


def release(course: Course, lab: Lab) -> Path:
    """Builds the release aside and swaps it in, so a failure leaves the old one."""
    files = release_files(lab)
    require_sound(course, lab)
    with Recorder(course, lab):  # nbgrader's own commands need the lab in the gradebook
        pass
    target = course.root / "release" / lab.name
    target.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        for name, content in files.items():
            write_whole(Path(folder, "new", name), content)
        if target.exists():
            target.rename(Path(folder, "old"))
        Path(folder, "new").rename(target)
    index = course.root / "source" / "README.md"
    if index.exists():
        shutil.copyfile(index, target.with_name(index.name))
    return target
