"""A synthetic course at the end of its term. Only a few notebooks of each lab are really graded.

Everyone gets the result of one of those, with written answers and a case of their own. The last lab
came through the site, each student's in a file of their own, and is half marked. The others were
put in submitted/, where they share the few files to spare the disk, and are wholly marked.
"""

import json
import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from site_class import notebook

from autograder.base.files import write_whole
from autograder.base.sheets import new_sheet
from autograder.course.folder import Course
from autograder.course.lab import load_lab
from autograder.course.store.facts import Feedback, Grading
from autograder.operations.grade import follow_lab
from autograder.operations.init import init
from autograder.operations.sample_answers import written_samples
from autograder.platforms.roster import read_roster
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.collect.site import site_download, site_upload
from autograder.steps.collect.timestamps import stamp_path, stamp_text
from autograder.steps.engine import Engine
from autograder.steps.marking.lab_class import changing
from autograder.steps.repair.digests import text_digest
from autograder.steps.report.returning import refresh_pages
from autograder.steps.run.sandbox import Sandbox

SAMPLES = 4
ABSENT, LATE = 0.02, 0.1  # of the class, in each lab
FIRST_DEADLINE = datetime(2024, 1, 8, 23, 59, tzinfo=UTC)
# Each of its last two lines makes one lab's totals depend on all the others.
POLICY = """
[extensions]
sample-0001 = 2
[late]
percent_per_day = 10
[term]
drop_lowest = 1
slip_days = 3
missing = "zero"
"""
SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def student_id(number):
    return f"sample-{number:04}"


def term_course(folder, size):
    """It is built once, and after that only brought up to the grader's present version."""
    if not (done := folder / ".built").exists():
        course = init(folder)
        course.roster.write_bytes(new_sheet([["id", "name", "email"], *map(_row, range(size))]))
        tables = (
            f'[labs.{lab}]\nopens = true\ndeadline = "{_deadline(course, lab):%F %R}"\n'
            for lab in course.lab_names()
        )
        settings = 'time_zone = "UTC"\n' + "".join(tables)
        (folder / "course.toml").write_text(settings)
        for lab in course.lab_names():
            print(f"Building {lab} for {size}", flush=True)
            _add_lab(Course(folder), lab)
        (folder / "course.toml").write_text(settings + POLICY)
        refresh_pages(Course(folder), lab)
        done.touch()
    _keep_current(course := Course(folder))
    return course


def _row(number):
    chance = random.Random(number)
    name = " ".join("".join(chance.choices(SYLLABLES, k=count)).title() for count in (2, 3))
    return [student_id(number), name, f"{student_id(number)}@example.org"]


def _deadline(course, lab):
    return FIRST_DEADLINE + timedelta(weeks=course.lab_names().index(lab))


def _samples(name, course):
    """Each notebook, and what grading made of it."""
    lab = load_lab(course, name)
    books = [notebook(lab, random.Random(number)) for number in range(SAMPLES)]
    with Sandbox(course) as sandbox:
        engine = Engine(course, lab, sandbox)
        handed = (HandedIn({f"{name}.ipynb": book}, []) for book in books)
        return books, [engine.grade("sample", one, whole=True) for one in handed], engine.basis


def _add_lab(course, name):
    lab, chance = load_lab(course, name), random.Random(name)
    books, graded, basis = _samples(name, course)
    texts = [written_samples(lab, str(number)) for number in range(40)]
    on_site, results = name == course.lab_names()[-1], {}
    with course.store.ledger(name, write=True) as ledger:
        for number, person in enumerate(read_roster(course.roster)):
            if number > 1 and chance.random() < ABSENT:
                continue
            days = chance.uniform(0, 3) * (1 if chance.random() < LATE else -1)
            time, sample = _deadline(course, name) + timedelta(days), number % SAMPLES
            own = {cell: f"{text} ({person.id})" for cell, text in chance.choice(texts).items()}
            results[person.id] = result = _as_theirs(graded[sample].result, person.id, own)
            _link(course, graded[sample].notebook, course.autograded(person.id, name))
            if on_site:
                files = {f"{name}.ipynb": _with_answers(books[sample], own)}
                upload = site_upload(course, ledger, person, files, time)
                ledger.add(Feedback(ledger.add(site_download(upload)).number, result))
            else:
                _link(course, books[sample], course.submitted(person.id, name))
                stamp_path(course, person.id, name).write_bytes(stamp_text(time))
    with changing(course, name) as change:
        follow_lab(change.ledger, lab)
        for student, who in change.as_it_stands().students.items():
            work = who.counting.upload.work
            change.ledger.add(Grading(work, lab.version, basis, results[student]))
        for standing in change.as_it_stands().standings()[:: 2 if on_site else 1]:
            for marking in standing.markings.values():
                if marking.item.written:
                    score = chance.choice([0.5, 1]) * marking.item.max_points
                    change.ledger.add(marking.changed_to(score, "A synthetic comment.", "Marker"))
    refresh_pages(course, name)


def _as_theirs(result, student, texts):
    tasks = [replace(task, case=task.case and student) for task in result.tasks]
    written = [
        replace(one, text=texts[one.cell], digest=text_digest(texts[one.cell]))
        if one.cell in texts
        else one
        for one in result.written
    ]
    return replace(result, student=student, tasks=tasks, written=written)


def _with_answers(book, texts):
    content = json.loads(book)
    for cell in content["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id")
        cell["source"] = texts.get(name, cell["source"])
    return json.dumps(content).encode()


def _link(course, content, path):
    if not (shared := course.root / ".shared" / str(hash(content))).exists():
        write_whole(shared, content)
    path.parent.mkdir(parents=True)
    path.hardlink_to(shared)


def _keep_current(course):
    """Or, after a change to the grader, an unchanged regrade would be a whole one."""
    lab = load_lab(course, course.lab_names()[-1])
    with Sandbox(course) as sandbox, changing(course, lab.name) as change:
        basis = Engine(course, lab, sandbox).basis
        follow_lab(change.ledger, lab)
        for standing in change.as_it_stands().standings():
            if (old := standing.grading) and (old.lab_version, old.basis) != (lab.version, basis):
                change.ledger.add(Grading(old.work, lab.version, basis, old.result))
