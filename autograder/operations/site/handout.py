"""What a student downloads to start a lab."""

import io
import zipfile

from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.lab_folders import files_in
from autograder.operations.release import release
from autograder.operations.soundness import has_passed


def handout(course: Course, lab: Lab, language: str) -> tuple[str, bytes]:
    """Its name and content. While the lab has edits that are not released, it is the release."""
    folder = course.root / "release" / lab.name
    if has_passed(course, lab):
        folder = release(course, lab, language, course.cache / "handouts" / language)
    files = files_in(folder)
    if not lab.is_assignment and list(files) == [lab.path.name]:
        return lab.path.name, files[lab.path.name].read_bytes()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, path in files.items():
            archive.write(path, f"{lab.name}/{name}")
    return f"{lab.name}.zip", content.getvalue()
