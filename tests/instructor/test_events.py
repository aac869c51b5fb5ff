"""What happens to an instructor in a term, and the right result of each."""

import copy
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from courses import open_gradebook, run, submit
from records import column
from week import LAB, QUESTION, TASK, read_rows, write_rows, write_zip

from autograder.base.errors import CourseError
from autograder.base.progress import progress_shown_by
from autograder.operations.sample_class import filled_in
from autograder.steps.collect.timestamps import stamp_path

DEADLINE = """time_zone = "America/Los_Angeles"
[late]
percent_per_day = 25
max_percent = 50
[labs.lab12]
deadline = "2030-07-01 23:59"
"""
SECOND_TASK = '''
from autograder.rule import expect, read

half = Task("half", "Halve")


@half.exact()
def test_half(answer, rng):
    """It halves"""
    x = rng.normal()
    expect.close("Half", read.number(answer(x)), x / 2)
'''


def hand_in_at(tiny, times):
    for student, time in times.items():
        tiny.submit(student)
        stamp_path(tiny.course, student, LAB).write_text(time)
    tiny.grade()
    tiny.mark_all(2)


def while_grading(wrap):
    return progress_shown_by(lambda values, _, what: wrap(values) if what == "Grading" else values)


def test_interrupted_grading_exports_no_half_student_and_resumes(tiny):
    def stop_after_two(values):
        yield from (next(values), next(values))
        raise KeyboardInterrupt

    for student in "abcd":
        tiny.submit(student)
    with pytest.raises(KeyboardInterrupt), while_grading(stop_after_two):
        tiny.grade()
    assert "To grade (not graded yet) [2]: c; d" in tiny.cli("status")
    assert column(tiny, TASK) == {"a": "4", "b": "4", "c": "", "d": ""}
    assert tiny.grade().unchanged == 2
    assert set(column(tiny, TASK).values()) == {"4"}


def test_marks_given_during_two_regrades_are_all_kept(tiny):
    students = [f"s{n}" for n in range(8)]
    for student in students:
        tiny.submit(student)
    tiny.grade()
    recorded = threading.Semaphore(0)

    def as_the_formgrader_does():
        with open_gradebook(tiny.course) as gradebook:
            for student in students:
                assert recorded.acquire(timeout=120)
                gradebook.find_grade(QUESTION, LAB, LAB, student).manual_score = 1.5
                gradebook.db.commit()

    def signalling(values):
        for value in values:
            recorded.release()
            yield value

    with ThreadPoolExecutor() as pool:
        others = [
            pool.submit(as_the_formgrader_does),
            pool.submit(run, tiny.course, "bayeslab", "grade", LAB, "--force", "--jobs", 1),
        ]
        with while_grading(signalling):
            tiny.grade(force=True)
        others[0].result()
        assert others[1].result().returncode == 0
    assert column(tiny, "Total") == dict.fromkeys(students, "5.5")


def test_a_fixed_test_and_a_new_task_move_marks_and_keep_manual_ones(tiny):
    tiny.submit("a")
    tiny.submit("b", "seeded")
    tiny.submit("c", "seeded")
    tiny.grade()
    tiny.mark_all(1, "Half way.")
    tiny.cli("override", LAB, "c", TASK, "3,5", "--reason", "Seeding was taught in class.")

    tiny.edit(tiny.tests, "stochastic(3)", "stochastic(1)")
    assert "Graded before the lab or its tests changed" in tiny.cli("export")
    assert tiny.grade().moved == [
        f"b, {TASK}: 3 → 2",
        f"c, {TASK}: 3 → 2 (the override of 3.5 stands)",
    ]

    assert tiny.grade().overridden == {"c": 3.5}

    source = copy.deepcopy(tiny.lab.source)
    for old, name, text in (
        (TASK, "half", "def half(x):\n    return x / 2"),
        (f"check_{TASK}", "check_half", "pass"),
    ):
        cell = copy.deepcopy(tiny.lab.cells[old])
        cell.id = cell.metadata.nbgrader.grade_id = name
        cell.source = text.replace(
            "    return x / 2", "    ### BEGIN SOLUTION\n    return x / 2\n    ### END SOLUTION"
        )
        source.cells.append(cell)
    nbformat.write(source, tiny.lab.path)
    tiny.tests.write_text(tiny.tests.read_text() + SECOND_TASK)
    assert column(tiny, "Total") == {"a": "5", "b": "3", "c": "4.5"}  # as they were graded
    assert set(column(tiny, "Out of").values()) == {"6"}
    assert tiny.grade().moved == [f"{student}, half: new → 0" for student in "abc"]
    assert column(tiny, "Total") == {"a": "5", "b": "3", "c": "4.5"}
    assert "Half way." in tiny.page("c")
    assert "Seeding was taught in class." in tiny.page("c")

    tiny.cli("override", LAB, "c", TASK, "auto", "--reason", "Withdrawn.")
    assert column(tiny, "Total")["c"] == "3"


def test_resubmission_needs_marking_only_where_the_answer_changed(tiny):
    for student in "abcd":
        tiny.submit(student, "variance", "First thoughts")
    tiny.grade()
    tiny.mark_all(2)
    tiny.submit("a", "right", "First thoughts")
    tiny.submit("b", "variance", "Second thoughts")
    submit(tiny.course, "d", b"", LAB)
    assert column(tiny, "Total") == {"a": "", "b": "", "c": "2", "d": ""}
    outcome = tiny.grade()
    assert outcome.unchanged == 1
    assert outcome.moved == [
        f"a, {TASK}: 0 → 4",
        f"b, {QUESTION}: the answer changed, and needs marking",
    ]
    assert column(tiny, "Total") == {"a": "6", "b": "", "c": "2", "d": ""}
    tiny.submit("d", "variance", "First thoughts")
    assert column(tiny, "Total")["d"] == "2"


def test_lateness_is_judged_on_the_course_clock(tiny):
    tiny.settings(DEADLINE)
    times = {  # Los Angeles is 7 hours behind in July
        "last-second": "2030-07-02 06:59:59.9 UTC",
        "midnight": "2030-07-02 07:00:00 UTC",
        "next-evening": "2030-07-03 06:59:00 UTC",
        "a-week": "2030-07-09 00:00:00 UTC",
    }
    hand_in_at(tiny, times)
    expected = {"last-second": "6", "midnight": "4.5", "next-evening": "4.5", "a-week": "3"}
    assert column(tiny, "Total") == expected


def test_an_extension_after_grading_lifts_the_penalty(tiny):
    tiny.settings(DEADLINE)
    hand_in_at(tiny, dict.fromkeys("abc", "2030-07-03 12:00:00 UTC"))
    assert "late penalty of 3" in tiny.page("a")
    tiny.settings(DEADLINE + 'extensions = { a = "2030-07-03", z = 1 }\n[extensions]\nb = 1')
    assert column(tiny, "Total") == {"a": "6", "b": "4.5", "c": "3"}
    assert set(column(tiny, "Raw total").values()) == {"6"}
    assert "match no submission: z" in tiny.cli("feedback", LAB)
    assert "late penalty" not in tiny.page("a")
    assert tiny.grade().unchanged == 3


def test_export_says_who_and_what_is_waiting(tiny):
    tiny.submit("a")
    tiny.submit("b", "right", "")
    tiny.grade()
    assert f"Waiting for a mark on {QUESTION}: a\n" in tiny.cli("export")
    assert column(tiny, "Total") == {"a": "", "b": "4"}
    assert column(tiny, "Status")["a"] == f"waiting: {QUESTION}"
    rows = [["Student", "ID", "SIS Login ID", "Section", LAB], ["A", 1, "a"], ["B", 2, "b"]]
    with pytest.raises(CourseError, match="Points Possible"):
        tiny.cli("export", "--to", "canvas", "--template", write_rows(tiny.root / "t.csv", rows))
    rows.insert(1, ["Points Possible", "", "", "", 6])
    template = write_rows(tiny.root / "canvas.csv", rows)
    tiny.cli("export", "--to", "canvas", "--template", template, "--output", template)
    assert [row[LAB] for row in read_rows(template)] == ["6", None, "4.00"]


def test_completion_drops_and_reweights_leave_raw_marks_alone(tiny):
    tiny.submit("a", "seeded")
    tiny.submit("b", "right", "")
    tiny.grade()
    for setting, totals in [
        (f'completion = ["{QUESTION}"]', ["5", "4"]),
        (f'drop = ["{QUESTION}"]', ["3", "4"]),
        (f'completion = ["{QUESTION}"]\npoints = {{ {TASK} = 10 }}', ["9.5", "10"]),
        ("", ["", "4"]),
    ]:
        tiny.settings(f"[labs.lab12]\n{setting}")
        assert list(column(tiny, "Total").values()) == totals
        assert column(tiny, TASK) == {"a": "3", "b": "4"}


def test_sheets_saved_again_by_excel(tiny):
    download = write_zip(tiny.root / "d.zip", {"zoëéchantillon_41_90_lab.ipynb": tiny.notebook()})
    header = ["Student", "ID", "SIS Login ID", "Section", "Lab 12 (8)"]
    rows = [["Autumn class"], [], header, ["Points Possible", "", "", "", "6,00"], [""] * 5]
    rows += [["Échantillon, Zoë", "41", "007", "A", ""], []]
    template = write_rows(tiny.root / "canvas.csv", rows, ";", "utf-8-sig")
    tiny.grade(download, roster=template)
    tiny.mark_all("１,５")  # noqa: RUF001 (as a Chinese keyboard types it)
    tiny.cli("export", "--to", "canvas", "--template", template, "--output", "out.csv")
    filled = template.read_bytes().replace(b"007;A;", b"007;A;5,50")
    assert (tiny.root / "out.csv").read_bytes() == filled

    no_zeros = write_rows(tiny.root / "list.csv", [["STUDENT ID", "Name"], [7, "Z. É."]], ";")
    tiny.grade(roster=no_zeros)
    assert column(tiny, "Name") == {"007": "Z. É."}
    with pytest.raises(CourseError, match="CSV UTF-8"):
        tiny.grade(roster=write_rows(template, rows, ";", "cp1252"))


def test_feedback_by_every_route_holds_marks_and_no_secret(tiny, tmp_path):
    """Through nbgrader's exchange. The formgrader's button is tried in the browser's tests."""
    (exchange := tmp_path / "exchange").mkdir()
    with (tiny.root / "nbgrader_config.py").open("a") as config:
        config.write(f"c.Exchange.root = {str(exchange)!r}\nc.CourseDirectory.course_id = 'c'\n")
    (exchange / "c/inbound").mkdir(parents=True)
    handed = exchange / f"c/inbound/a+{LAB}+2030-01-01 10:00:00.000000 UTC+random"
    handed.mkdir()
    (handed / f"{LAB}.ipynb").write_bytes(tiny.notebook("variance"))
    (handed / "timestamp.txt").write_text("2030-01-01 10:00:00.000000 UTC")
    (handed / "submission_secret.txt").write_text("made by the student's submit")

    def nbgrader(command):
        done = run(tiny.course, "nbgrader", command, LAB, env={"HOME": str(tmp_path)})
        assert done.returncode == 0, done.stderr

    def comment(text):
        with open_gradebook(tiny.course) as gradebook:
            gradebook.find_comment(QUESTION, LAB, LAB, "a").manual_comment = text
            gradebook.db.commit()

    tiny.submit("by-email", "right", "Another student's words")
    write_rows(tiny.root / "groups.csv", [["id", "group"], ["by-email", "Red"], ["b", "Red"]])
    nbgrader("collect")
    tiny.grade()
    assert tiny.course.feedback("b", LAB).exists()
    pages = {}
    comment("By our command")
    tiny.cli("feedback", LAB)
    pages["By our command"] = tiny.page("a")
    comment("By generate_feedback")
    nbgrader("generate_feedback")
    pages["By generate_feedback"] = tiny.page("a")
    comment("By release_feedback")
    nbgrader("release_feedback")
    [delivered] = (exchange / "c/feedback").iterdir()
    pages["By release_feedback"] = delivered.read_text()
    secrets = ["expect.", "def test_", "names the noise", "variances add", "rng.normal(mu, sigma)"]
    for said, page in pages.items():
        assert said in page
        assert "This behaves like a known mistake" in page
        for secret in [*secrets, tiny.course.secret, "Another student", "by-email"]:
            assert secret not in page
    assert "names the noise" not in tiny.course.autograded("a", LAB).read_text()


def test_copying_the_numbers_in_returned_feedback_earns_nothing(tiny):
    tiny.submit("early", "variance")
    tiny.grade()
    seen = re.findall(
        r"-?\d+\.\d+", "".join(re.findall(r"<pre>(.*?)</pre>", tiny.page("early"), re.S))
    )
    assert len(seen) >= 8
    code = f"def {TASK}(mu, sigma, rng):\n    return np.resize([{', '.join(seen)}], len(mu))"
    submit(tiny.course, "copier", filled_in(tiny.lab, {TASK: code}), LAB)
    tiny.grade()
    assert column(tiny, TASK)["copier"] == "0"
