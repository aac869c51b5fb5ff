"""What staff do to a graded class: sheets, overrides, and taking back a download."""

from pathlib import Path

from autograder.base.errors import CourseError
from autograder.base.files import write_whole
from autograder.base.sheets import as_named
from autograder.course.folder import Course
from autograder.course.scheme import Item
from autograder.course.store.facts import Download, Withdrawal
from autograder.steps.collect.grouping import share_marks
from autograder.steps.marking.appeals import find_standing, overriding
from autograder.steps.marking.lab_class import LabClass, changing, read_class
from autograder.steps.marking.marking_sheets import Imported, question_sheets, read_sheets
from autograder.steps.report.history import accounts_of
from autograder.steps.report.returning import refresh_pages


def catch_up(course: Course, lab: str) -> None:
    """Stores what has been done in stock nbgrader, and brings every copy up to date."""
    with changing(course, lab) as change:
        pass
    refresh_pages(course, lab, change.after)


def write_sheets(
    course: Course,
    lab: str,
    question: str | None,
    parts: int,
    marked_too: bool,
    output: Path | None,
) -> list[Path]:
    # These load NumPy, SciPy and pandas, which the other commands here do without.
    from autograder.course.edition import edition
    from autograder.course.lab import load_lab

    group = read_class(course, lab)
    items = _questions(group, question, marked_too, only_one=output is not None)
    rubrics = edition(load_lab(course, lab), course.settings.language)
    files = {}
    for item in items:
        if item.name not in rubrics.written:
            raise CourseError(f"{item.name} has left {lab}. Run `bayeslab grade {lab}`.")
        path = output or course.export(f"{lab}-{item.name}.csv")
        for n, content in enumerate(question_sheets(group, rubrics, item, parts, marked_too), 1):
            part = path.with_stem(f"{path.stem}-{n}") if parts > 1 else path
            files[part] = as_named(part, content)
    with course.lock("exports"):
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise CourseError(f"{path} may hold someone's marks. Move it, or use --output.")
        for path, content in files.items():
            write_whole(path, content)
    return list(files)


def _questions(group: LabClass, name: str | None, marked_too: bool, only_one: bool) -> list[Item]:
    waiting = {item for standing in group.standings() for item in standing.waiting}
    written = [item for item in group.scheme.items if item.written]
    wanted = [item for item in written if marked_too or item in waiting]
    items = [group.scheme.item(name)] if name else wanted
    if not items:
        raise CourseError("No written answer waits for a mark. --all includes marked ones.")
    if items[0] not in written or (only_one and len(items) > 1):
        raise CourseError(f"Name one written question: {', '.join(i.name for i in written)}")
    return items


def import_sheets(course: Course, lab: str, paths: list[Path], overwrite: bool) -> Imported:
    with changing(course, lab) as change:
        imported = read_sheets(change.as_it_stands(), paths, overwrite)
        for mark in imported.marks:
            change.ledger.add(mark)
    refresh_pages(course, lab, change.after)
    return imported


def override(
    course: Course, lab: str, who: str, task: str, points: str, reason: str
) -> tuple[str, Item, float | None, float | None]:
    """Gives the student, the task, and its mark before and after."""
    with changing(course, lab) as change:
        before = find_standing(change.as_it_stands(), who)
        change.ledger.add(overriding(before, task, points, reason))
    refresh_pages(course, lab, change.after)
    item, after = before.scheme.item(task), change.after.standing(before.student)
    return before.student, item, before.score(item), after.score(item)


def withdraw(course: Course, lab: str, which: str, who: str | None) -> tuple[LabClass, list[str]]:
    """It stays in the store and stops counting. Gives the class, and whose work has changed."""
    with course.lock("grade"), changing(course, lab) as change:
        before = change.as_it_stands()
        downloads = _downloads(change.ledger.all(Download), which, before)
        accounts = _own_accounts(before, who) if who else None
        if accounts is not None and not any(
            upload.account in accounts for download in downloads for upload in download.uploads
        ):
            raise CourseError(f"{downloads[0].name} has nothing by {who}")
        share_marks(change.ledger, before.register)
        numbers = [download.number for download in downloads]
        change.ledger.add(Withdrawal(numbers, None if accounts is None else sorted(accounts)))
    now = {name: student.counting.upload.work for name, student in change.after.students.items()}
    moved = [name for name, s in before.students.items() if now.get(name) != s.counting.upload.work]
    return refresh_pages(course, lab, change.after), moved


def _own_accounts(group: LabClass, who: str) -> set[str]:
    """One member's mistaken upload can be taken back without their partners'."""
    member = group.register.members.get(group.register.find_member(who) or "")
    own = member.accounts if member and member.group else []
    return set(own) or accounts_of(group, who)


def _downloads(every: list[Download], which: str, group: LabClass) -> list[Download]:
    """The one that a number or a name means, with each repeat of it."""
    if which.isdecimal() and 0 < int(which) <= len(every):
        named = [every[int(which) - 1]]
    else:
        named = [d for d in group.register.downloads if d.name.strip("/") == Path(which).name]
    listing = f"`bayeslab history {group.lab.name}` lists them, by number"
    if not named:
        raise CourseError(f"{group.lab.name} has no download {which!r}. {listing}.")
    if any(download.uploads != named[0].uploads for download in named):
        raise CourseError(f"Several downloads were called {named[0].name}. {listing}.")
    first = named[0]
    return [d for d in every if (d.uploads, d.by_hand) == (first.uploads, first.by_hand)]
