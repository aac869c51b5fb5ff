"""The zip that is made before a course is changed into another form."""

import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from autograder.base.files import unused_path
from autograder.course.folder import SETTINGS_FILES, Course


def back_up(course: Course, others: Mapping[str, Path], zip_name: str) -> Path:
    """The gradebook, the settings and these other files."""
    files = {name: course.root / name for name in (*SETTINGS_FILES, ".gitignore")} | dict(others)
    with tempfile.TemporaryDirectory(dir=course.cache) as aside:
        if course.gradebook.exists():
            course.store.copy_to(files.setdefault("gradebook.db", Path(aside, "gradebook.db")))
        draft = Path(aside, "backup.zip")
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, path in files.items():
                if path.is_file():
                    archive.write(path, name)
        return Path(shutil.move(draft, unused_path(course.backups / zip_name)))
