"""Works out what an upgrade would do to one lab, tries it aside, and then makes it."""

import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import unused_path, write_whole
from autograder.course import lab_folders
from autograder.course.folder import INDEX, Course, find_name
from autograder.course.lab import lab_in
from autograder.course.lab_folders import shipped_folders, shipped_labs
from autograder.course.whole_lab import (
    Files,
    add_lab,
    files_held,
    restore_deleted,
    unzipped,
    whole_lab,
    zipped,
)
from autograder.operations.init import add_shipped_lab
from autograder.operations.soundness import require_sound
from autograder.operations.upgrade.merging import Merged, merge_file


@dataclass
class Upgrade:
    lab: str
    is_new: bool = False
    files: Files = field(default_factory=dict)  # as the course would have them
    changes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    clashes: list[str] = field(default_factory=list)


def labs_to_upgrade(course: Course, names: list[str] | None) -> list[str]:
    """Naming a shipped lab that the course lacks adds it."""
    if course.is_checkout:
        raise CourseError("The checkout's labs are the package's own. Use git to update them.")
    held, shipped = course.lab_names(), shipped_labs()
    upgradable = [lab for lab in held if lab in shipped and course.as_shipped(lab).exists()]
    chosen = [find_name(name, sorted({*held, *shipped})) for name in names or []]
    for lab in chosen:
        if lab in held and lab not in upgradable:
            raise CourseError(f"{lab} did not come from this package, so it has no newer version.")
    return list(dict.fromkeys(chosen)) or upgradable


def plan_upgrade(course: Course, lab: str) -> Upgrade:
    if not course.has_lab(lab):
        return Upgrade(lab, is_new=True, changes=["a lab that this course does not have yet"])
    restore_deleted(course, lab)
    versions = unzipped(course.as_shipped(lab)), files_held(course, lab)
    base, ours, theirs = *versions, whole_lab(shipped_folders(lab))
    upgrade = Upgrade(lab)
    for name in sorted({*base, *ours, *theirs}):
        try:
            merged = merge_file(name, base.get(name), ours.get(name), theirs.get(name))
        except ValueError as error:
            raise CourseError(f"{name} is not a valid notebook: {error}") from error
        if merged.content is not None:
            upgrade.files[name] = merged.content
        upgrade.changes += merged.changes
        upgrade.kept += merged.kept
        upgrade.clashes += merged.clashes
    return upgrade


def take_upgrade(course: Course, upgrade: Upgrade) -> Path | None:
    """Gives the backup. After a kill, running it again finishes the job."""
    lab = upgrade.lab
    if upgrade.is_new:
        add_shipped_lab(course, lab)
        return None
    theirs, ours = whole_lab(shipped_folders(lab)), files_held(course, lab)
    backup = None
    with course.lock("grade"):
        if upgrade.clashes:
            for name, content in theirs.items():
                write_whole(newer_copy(course) / name, content)
        if upgrade.files != ours:
            _try_aside(course, upgrade)
            write_whole(backup := unused_path(course.backups / f"{lab}.zip"), zipped(ours))
        for name, content in upgrade.files.items():
            if ours.get(name) != content:
                write_whole(course.root / name, content)
        for name in ours.keys() - upgrade.files.keys():
            (course.root / name).unlink()
        write_whole(course.as_shipped(lab), zipped(theirs))
    return backup


def upgrade_index(course: Course, dry_run: bool) -> Merged:
    """The students' page, which says how to set up and what may be used."""
    paths = course.index_as_shipped, course.index, lab_folders.SHIPPED / INDEX
    base, ours, theirs = (path.read_bytes() if path.exists() else None for path in paths)
    merged = merge_file(INDEX, base, ours, theirs)
    if not dry_run and theirs is not None and theirs != base:
        if merged.clashes:
            write_whole(newer_copy(course) / INDEX, theirs)
        if merged.content is not None:
            write_whole(course.index, merged.content)
        write_whole(course.index_as_shipped, theirs)
    return merged


def newer_copy(course: Course) -> Path:
    """Where the package's version of a lab goes, for clashes to be settled by hand."""
    return course.export("newer")


def _try_aside(course: Course, upgrade: Upgrade) -> None:
    """Two sound sets of changes can make an unsound lab."""
    with tempfile.TemporaryDirectory(dir=course.cache) as folder:
        trial = Course(Path(folder))
        add_lab(trial, upgrade.lab, upgrade.files)
        try:
            require_sound(course, lab_in(trial.folders(upgrade.lab), tests_may_exceed=True))
        except CourseError as error:
            for name, content in whole_lab(shipped_folders(upgrade.lab)).items():
                write_whole(newer_copy(course) / name, content)
            raise CourseError(
                f"{upgrade.lab} was left as it is, since it would not work with both your edits "
                f"and the package's changes. The package's version is in {newer_copy(course)}. "
                f"{str(error).replace(folder + '/', '')}"
            ) from error
