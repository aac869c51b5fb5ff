"""Any mixture of downloads, emails, renames, rosters and marks, against a plain model of them.

The real store, commands and pages are used. Only the running of code is left out: a notebook's
code says what it earns.
"""

import shutil
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from courses import LAB1
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from records import in_the_formgrader, nbgrader_totals
from terms import ReadingEngine
from week import LAB, QUESTION, TASK, cli, fill_in, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.base.notebooks import to_bytes
from autograder.course.folder import Course
from autograder.operations import grade
from autograder.operations.sample_class import filled_in
from autograder.steps.marking.gradebook import Shown
from autograder.steps.marking.lab_class import read_class

PEOPLE = range(3)
NAMES = [("kimbo", "parkbo"), ("liwei", "liweiwei"), ("sampleann", "otherann")]
people, scores = st.sampled_from(PEOPLE), st.sampled_from([0, 1, 2])
# Few texts, so that they come back, and so that different students share them.
works = st.tuples(st.sampled_from([0, 3, 4]), st.sampled_from(["One", "Two", "Three"]))


class Term(RuleBasedStateMachine):
    """A person's Canvas id is their number, and the roster may give any of them any id."""

    setting = SimpleNamespace()

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp(dir=self.setting.folder), "course")
        shutil.copytree(self.setting.empty, self.root)
        self.canvas, self.renamed, self.order = {}, set(), 0  # what the platform now holds
        self.downloads = []  # each as {person: (order, name, late, work)}
        self.seen, self.emailed = {}, {}  # by person: the latest upload given, and a later email
        self.marks, self.overrides = {}, {}  # by person and answer
        self.ids = {}

    @property
    def course(self):
        return Course(self.root)

    def grade(self, *arguments, **options):
        grade.grade_class(self.course, None, LAB, *arguments, **options)

    def notebook(self, work):
        code = f"def {TASK}(mu, sigma, rng):\n    return {work[0]}"
        return to_bytes(filled_in(self.setting.lab, {TASK: code, QUESTION: work[1]}))

    def zipped(self, download):
        files = {
            f"{name}{'_LATE' if late else ''}_{person + 1}_{order}_lab.ipynb": self.notebook(work)
            for person, (order, name, late, work) in download.items()
        }
        return write_zip(self.root / "submissions.zip", files)

    def standings(self):
        standings = read_class(self.course, LAB).standings()
        return {int(s.who.submitter.platform_id) - 1: s for s in standings}

    def current(self, person):
        return self.emailed.get(person) or self.seen[person][3]

    def someone(self, data):
        person = data.draw(st.sampled_from(sorted(self.seen)))
        return person, self.standings()[person].student

    @rule(
        uploads=st.dictionaries(people, st.tuples(works, st.booleans()), min_size=1),
        give=st.booleans(),
    )
    def students_upload(self, uploads, give):
        for person, (work, late) in uploads.items():
            self.order += 1
            self.canvas[person] = self.order, late, work
        self.downloads.append(
            {p: (o, NAMES[p][p in self.renamed], *rest) for p, (o, *rest) in self.canvas.items()}
        )
        if give:
            self.give(self.downloads[-1])

    @rule(person=people)
    def a_student_is_renamed(self, person):
        self.renamed ^= {person}

    @precondition(lambda self: self.downloads)
    @rule(data=st.data())
    def any_download_is_given(self, data):
        self.give(data.draw(st.sampled_from(self.downloads)))

    def give(self, download):
        self.grade(self.zipped(download))
        for person, upload in download.items():
            if upload[0] > self.seen.get(person, [0])[0]:
                self.seen[person] = upload
                self.emailed.pop(person, None)

    @rule()
    def another_lab_s_download_is_given(self):
        files = {f"{NAMES[p][0]}_LATE_{p + 1}_999_lab.ipynb": self.setting.other for p in PEOPLE}
        with pytest.raises(CourseError, match=LAB1):
            self.grade(write_zip(self.root / "submissions.zip", files))

    @precondition(lambda self: self.seen)
    @rule(data=st.data(), work=works, shout=st.booleans())
    def a_file_comes_by_email(self, data, work, shout):
        person, student = self.someone(data)
        (path := self.root / "emailed.ipynb").write_bytes(self.notebook(work))
        self.grade(path, student=student.upper() if shout else student)
        self.emailed[person] = work

    @rule(order=st.permutations(PEOPLE), listed=st.sets(people, min_size=1))
    def the_roster_changes(self, order, listed):
        self.ids = {person: f"u{order[person]}" for person in listed}
        rows = [[name, person + 1] for person, name in self.ids.items()]
        write_rows(self.course.roster, [["id", "Canvas ID"], *rows])

    @precondition(lambda self: self.seen)
    @rule(data=st.data(), score=scores)
    def a_mark_is_given_in_the_formgrader(self, data, score):
        """To whatever the page shows, which may be under an id that has since been corrected."""
        shown = read_class(self.course, LAB)
        student = data.draw(st.sampled_from(sorted(shown.shown)))
        with self.course.store.ledger(LAB) as ledger:
            work = ledger.copies(Shown)[student].work
        [owner] = {a.upload.account for a in shown.register.arrivals if a.upload.work == work}
        person = int(shown.register.by_account[owner].submitter.platform_id) - 1
        in_the_formgrader(self.course, student, QUESTION, f"Given {score}", manual_score=score)
        self.marks[person, self.current(person)[1]] = score

    @precondition(lambda self: any((p, self.current(p)[1]) not in self.marks for p in self.seen))
    @rule(score=scores)
    def a_sheet_is_marked(self, score):
        (sheet := self.root / "sheet.csv").unlink(missing_ok=True)
        cli(self.root, "sheet", LAB, "--output", sheet)
        fill_in(sheet, score, f"Given {score}")
        cli(self.root, "import", LAB, sheet)
        for person in self.seen:
            self.marks.setdefault((person, self.current(person)[1]), score)

    @precondition(lambda self: self.seen)
    @rule(data=st.data(), score=scores)
    def code_is_overridden(self, data, score):
        person, student = self.someone(data)
        cli(self.root, "override", LAB, student, TASK, score, "--reason", "On appeal.")
        self.overrides[person, self.current(person)[0]] = score

    @rule(folder=st.sampled_from([".bayeslab", "autograded", "feedback", "submitted"]))
    def a_cache_is_deleted(self, folder):
        shutil.rmtree(self.root / folder, ignore_errors=True)

    @precondition(lambda self: self.seen)
    @rule(shuffler=st.randoms(use_true_random=False))
    def all_that_were_given_are_given_again(self, shuffler):
        old = [
            d for d in self.downloads if all(u[0] <= self.seen.get(p, [0])[0] for p, u in d.items())
        ]
        for download in shuffler.sample(old, min(len(old), 2)):
            self.give(download)
        self.grade()
        raw = {s.student: s.raw for s in self.standings().values()}
        assert nbgrader_totals(self.course) == raw

    @invariant()
    def each_mark_is_with_its_own_student_and_answer(self):
        standings = self.standings()
        assert len(standings) == len(read_class(self.course, LAB).students) == len(self.seen)
        for person, standing in standings.items():
            points, text = self.current(person)
            code, mark = (
                self.overrides.get((person, points), points),
                self.marks.get((person, text)),
            )
            penalty = 3 if self.seen[person][2] else 0
            assert standing.total == (None if mark is None else max(code + mark - penalty, 0))
            assert standing.marks[f"check_{TASK}"].score == code
            assert standing.marks[QUESTION].comment == ("" if mark is None else f"Given {mark}")
            assert (standing.who.person and standing.who.person.id) == self.ids.get(person)


@pytest.mark.parametrize("terms", [12, pytest.param(300, marks=pytest.mark.slow)])
def test_no_mark_is_lost_or_misplaced(tiny, bench, tmp_path, monkeypatch, terms):
    monkeypatch.setattr(grade, "Engine", ReadingEngine)
    tiny.settings("[late]\npercent_per_day = 50\ncanvas_days = 1")
    other = to_bytes(filled_in(bench.lab(LAB1)))
    Term.setting = SimpleNamespace(folder=tmp_path, empty=tiny.root, lab=tiny.lab, other=other)
    chosen = settings(
        max_examples=terms,
        stateful_step_count=25,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(1)(Term), settings=chosen)
