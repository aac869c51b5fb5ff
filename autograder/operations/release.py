"""source/ to release/: what students get."""

import tempfile
from pathlib import Path

import nbformat

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.course.edition import edition, translated_paragraphs
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.operations.soundness import require_sound
from autograder.steps.marking.recorder import Recorder


def release_files(lab: Lab) -> dict[str, bytes]:
    notebook = (nbformat.writes(lab.released) + "\n").encode()
    return {f"{lab.name}.ipynb": notebook, **lab.kit_contents}


def release(
    course: Course, lab: Lab, language: str | None = None, into: Path | None = None
) -> Path:
    """Builds the release aside and swaps it in, so a failure leaves the old one."""
    language = language or course.settings.language
    files = release_files(edition(lab, language))
    require_sound(course, lab)
    with Recorder(course, lab):  # nbgrader's own commands need the lab in the gradebook
        pass
    target = (into or course.root / "release") / lab.name
    if target.exists() and not (target / lab.path.name).is_file():
        raise CourseError(f"{target} is not a release, so it was not replaced")
    if {"source", "submitted", "autograded"} & {
        up.name for up in target.resolve().parents if up.parent == course.root
    }:
        raise CourseError(f"{into} holds the course's own work. Release to another folder.")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        for name, content in files.items():
            write_whole(Path(folder, "new", name), content)
        if target.exists():
            target.rename(Path(folder, "old"))
        Path(folder, "new").rename(target)
    index = course.root / "source" / "README.md"
    if index.exists():
        text = translated_paragraphs(index.read_text(encoding="utf-8"), language)
        write_whole(target.with_name(index.name), text.encode())
    return target
