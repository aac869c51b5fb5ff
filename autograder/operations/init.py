"""Makes a new course folder, with labs of its own."""

import shutil
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import remove_if_empty, write_whole
from autograder.base.progress import tracked
from autograder.course.folder import INDEX, SETTINGS_FILES, Course, find_name
from autograder.course.lab import load_lab
from autograder.course.lab_folders import SHIPPED, shipped_folders, shipped_labs
from autograder.course.nbgrader_settings import nbgrader_settings
from autograder.course.whole_lab import add_lab, whole_lab, zipped
from autograder.operations.opening import seal
from autograder.operations.release import release, update_index

DRAFT = ".new-course-"


def init(folder: Path, labs: Sequence[str] | None = None, like: Path | None = None) -> Course:
    """With every lab released. `like` is a course whose labs and settings to take."""

    def release_all(course: Course) -> None:
        for name in tracked(course.lab_names(), "Releasing"):
            release(course, load_lab(course, name))
        update_index(course, course.root / "release", course.settings.language)

    return create_course(folder, labs, like, finish=release_all)


def create_course(
    folder: Path,
    labs: Sequence[str] | None = None,
    like: Path | None = None,
    secret: str | None = None,
    finish: Callable[[Course], None] = lambda course: None,
) -> Course:
    """It is built aside, so a failure leaves no half of a course. No `labs` means all."""
    if folder.exists() and (not folder.is_dir() or any(_visible(folder))):
        advice = "Choose a new folder."
        if (folder / "source").is_dir() and not Course(folder).format_file.exists():
            advice += " To move an nbgrader course over, run `bayeslab adopt` in it."
        raise CourseError(f"{folder} already exists and is not empty. {advice}")
    model = Course.around(like) if like else None
    known = model.lab_names() if model else shipped_labs()
    names = known if labs is None else [find_name(prefix, known) for prefix in labs]
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    for abandoned in folder.glob(f"{DRAFT}*"):
        shutil.rmtree(abandoned)
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=DRAFT) as aside:
            draft = Course(Path(aside).resolve())
            _fill(draft, names, model)
            draft.store.create(secret)
            finish(draft)
            shutil.rmtree(draft.cache)
            # nbgrader_config.py makes a folder a course, so it comes last.
            for path in sorted(draft.root.iterdir(), key=lambda p: p.name == "nbgrader_config.py"):
                path.rename(folder / path.name)
    finally:
        if is_new:
            remove_if_empty(folder)
    seal(course := Course(folder.resolve()))
    return course


def _fill(course: Course, labs: list[str], model: Course | None) -> None:
    for name in (*SETTINGS_FILES, INDEX):
        original = model.root / name if model and (model.root / name).exists() else SHIPPED / name
        write_whole(course.root / name, original.read_bytes())
    for path in nbgrader_settings(model.root).shared_files if model else ():
        if model and path.is_relative_to(model.root):  # a header, a footer or AUTOTEST's templates
            write_whole(course.root / path.relative_to(model.root), path.read_bytes())
    base = model.index_as_shipped if model else SHIPPED / INDEX
    if base.exists():
        write_whole(course.index_as_shipped, base.read_bytes())
    (course.root / "submitted").mkdir()
    for lab in labs:
        if model and model.as_shipped(lab).exists():
            write_whole(course.as_shipped(lab), model.as_shipped(lab).read_bytes())
        if model:
            add_lab(course, lab, whole_lab(model.folders(lab)))
        else:
            add_shipped_lab(course, lab)


def add_shipped_lab(course: Course, lab: str) -> None:
    files = whole_lab(shipped_folders(lab))
    write_whole(course.as_shipped(lab), zipped(files))
    add_lab(course, lab, files)


def _visible(folder: Path) -> list[Path]:
    """A new repository or a virtual environment does not make a folder occupied."""
    paths = folder.iterdir()
    return [p for p in paths if not p.name.startswith(".") and not (p / "pyvenv.cfg").exists()]
