"""What an upgrade will mean for work that was done in the lab as it is now."""

import nbformat

from autograder.base.sheets import shown
from autograder.course.folder import Course
from autograder.course.outline import outline_of
from autograder.operations.upgrade.labs import Upgrade
from autograder.steps.marking.lab_class import read_class


def effects_on_work(course: Course, upgrade: Upgrade) -> list[str]:
    """To be asked before the upgrade is taken."""
    lab = upgrade.lab
    if upgrade.is_new or not upgrade.changes or lab not in course.labs_in_use():
        return []
    count = len(read_class(course, lab).standings()) or len(course.submitted_students(lab))
    if not count:
        return []
    notebook = nbformat.reads(upgrade.files[f"source/{lab}/{lab}.ipynb"].decode(), as_version=4)
    old = {part.name: part for part in course.folders(lab).outline().parts}
    new = {part.name: part for part in outline_of(lab, notebook).parts}
    notes = [
        f"Work already handed in ({count}) keeps its marks until the next `bayeslab grade {lab}`, "
        "which marks it by the new tests and lists each mark that moves."
    ]
    if added := [name for name in new if name not in old]:
        names = ", ".join(f'"{name}"' for name in added)
        notes.append(
            f"Those students were never given {', '.join(added)}, so their totals will then wait "
            f"for staff. To leave that out, set drop = [{names}] for {lab} in course.toml."
        )
    notes += [
        f"{name} has left the lab, so its {shown(part.max_points)} points will no longer count."
        for name, part in old.items()
        if name not in new
    ]
    return notes
