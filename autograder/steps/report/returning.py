"""Keeps the feedback pages up with the marks, and packs them for the platform."""

import io
import zipfile

from autograder.base.files import remove_folder, write_whole
from autograder.base.progress import tracked
from autograder.course.catalogue import LANGUAGES, catalogue_versions
from autograder.course.folder import Course
from autograder.course.lab_folders import code_version, notebooks_in
from autograder.course.verified import folder_stamp, verified
from autograder.platforms import platform_named
from autograder.steps.collect.handed_in import EXCHANGE_FILES, is_notebook
from autograder.steps.collect.register import Student
from autograder.steps.marking.lab_class import LabClass, read_class
from autograder.steps.marking.standing import Standing
from autograder.steps.report.feedback import Totals, feedback_page
from autograder.steps.report.feedback_notebook import feedback_notebook
from autograder.steps.report.pages import TEMPLATES
from autograder.steps.run.installed import installed

IN_A_GROUP = ".group"  # beside a member's page, which must go if they leave it


def page_of(course: Course, standing: Standing) -> bytes:
    assert standing.result
    catalogues = course.folders(standing.result.lab).translations
    return feedback_page(standing.result, standing.marks, standing, catalogues).encode()


def store_page(course: Course, standing: Standing, lab: str) -> None:
    """With the files by which nbgrader's exchange finds the submission that a page is for."""
    student = standing.student
    files = {course.feedback(student, lab): page_of(course, standing)}
    # The exchange gives out a page for each notebook, and nbgrader's own has the hidden tests.
    exchanged = course.submitted(student, lab).with_name(EXCHANGE_FILES[-1]).exists()
    for notebook in notebooks_in(course.source(lab).parent):
        page = course.feedback(student, lab).with_name(f"{notebook.stem}.html")
        if exchanged or page.exists():
            files[page] = files[course.feedback(student, lab)]
    if group := standing.who.group:
        files[course.feedback(student, lab).with_name(IN_A_GROUP)] = group.encode()
    for name in EXCHANGE_FILES:
        original = course.submitted(group or student, lab).with_name(name)
        if original.is_file() and not original.is_symlink():
            for place in [course.feedback] if group else [course.autograded, course.feedback]:
                files[place(student, lab).with_name(name)] = original.read_bytes()
    for path, content in files.items():
        if not path.exists() or path.read_bytes() != content:
            write_whole(path, content)


def refresh_pages(course: Course, lab: str, just_read: LabClass | None = None) -> LabClass:
    """Marks are read under the lock, so that an older page never replaces a newer.

    `just_read` spares that if no fact has been added since.
    """
    with course.lock("pages"):
        with course.store.ledger(lab) as ledger:
            current = just_read if just_read and just_read.last_fact == ledger.last else None
        group = current or read_class(course, lab)
        standings = group.page_standings()
        staying = {standing.student for standing in standings if standing.who.group}
        for student in set(course.students_with("feedback", f"{lab}/{IN_A_GROUP}")) - staying:
            remove_folder(course.feedback(student, lab).parent)
        _store_pages(group, standings)
        if course.settings.term.slip_days:  # what this lab spends changes the penalties of others
            others = [other for other in group.term.labs.values() if other is not group]
            for other in tracked(others, "Checking the other labs' pages"):
                _store_pages(other, other.moved_by_slip_days())
    return group


def _store_pages(group: LabClass, standings: list[Standing]) -> None:
    """Passes over each whose files, and all that they were made from, are as they were."""
    course, lab = group.course, group.lab.name
    with verified(course, "pages", lab, _shared_by_pages(group)) as in_order:
        stale = [s for s in standings if not in_order.holds(s.student, _page_state(group, s))]
        for standing in tracked(stale, "Writing feedback pages"):
            store_page(course, standing, lab)
            if state := _page_state(group, standing):
                in_order.note(standing.student, state)


def _shared_by_pages(group: LabClass) -> object:
    course, lab = group.course, group.lab.name
    own = course.folders(lab).translations
    return (
        (group.lab, group.scheme.items, group.scheme.late),
        notebooks_in(course.source(lab).parent),
        [catalogue_versions(language, lab, own) for language in LANGUAGES],
        [path.read_bytes() for path in sorted(TEMPLATES.iterdir())],
        code_version(("base", "course", "steps/report")),
        installed(),
    )


def _page_state(group: LabClass, standing: Standing) -> object:
    """None if its page is missing, or a change to its files could go unseen."""
    student, work = standing.student, standing.who.group or standing.student
    places = ("feedback", student), ("submitted", work), ("autograded", work)
    own, *others = (folder_stamp(group.course, *place, group.lab.name) for place in places)
    if not own or others[0] is None or not (grading := standing.grading):
        return None
    result = grading.number, grading.at, grading.work, grading.lab_version, grading.basis
    return own, others, work, standing.time, result, standing.marks, Totals.of(standing)


def feedback_zip(group: LabClass) -> bytes:
    """A platform shows all of a group the file that is named after the group's own upload."""
    files: dict[str, bytes] = {}
    for standing in tracked(group.standings(), "Collecting the pages"):
        if standing.state == "graded":
            who = standing.who
            if who.members and who.source.upload.account in group.register.teams.of_account:
                files |= _returned(group, who, uploaded=True)
            for one in who.members or [who]:
                files |= _returned(group, one, one.source.upload.account in one.accounts)
    return _zipped(files)


def _returned(group: LabClass, student: Student, uploaded: bool) -> dict[str, bytes]:
    lab, upload = group.lab.name, student.source.upload
    page = group.course.feedback(student.id, lab).read_bytes()
    if not uploaded:
        return {f"{student.id}/{lab}_feedback.html": page}
    platform = platform_named(upload.submitter.platform)
    name = platform.feedback_name(student.id, upload.submitter, lab)
    if not platform.renames_feedback:
        return {f"{name}.html": page}
    notebook = feedback_notebook(page.decode())
    if any(map(is_notebook, upload.files)):
        return {f"{name}.ipynb": notebook}
    return {f"{name}.zip": _zipped({"feedback.html": page, "feedback.ipynb": notebook})}


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()
