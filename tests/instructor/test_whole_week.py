"""200 synthetic students, from the platform's zip to its gradebook, by the commands alone."""

import re
import zipfile

from week import LAB, QUESTION, TASK, fill_in, read_rows, sample_students, write_rows, write_zip

STUDENTS = sample_students(202)
PRESENT, ABSENT = STUDENTS[:200], STUDENTS[200:]
UNREADABLE, LATE, APPEALS = STUDENTS[49], STUDENTS[19], STUDENTS[10]


def handed_in(tiny, student):
    return b"%PDF-1.7" if student == UNREADABLE else tiny.notebook(student.kind, student.text)


def mark_with_three_markers(tiny):
    tiny.cli("sheet", "lab12", QUESTION, "--parts", 3)
    sheets = sorted(tiny.root.glob(f"exports/*{QUESTION}*"))
    assert len(sheets) == 3
    for path, separator in zip(sheets, ",;\t", strict=True):
        assert "names the noise of a single observation" in path.read_text()
        fill_in(path, lambda answer: answer[-1], "读得好, merci", separator)
    assert "Rows stored: 199. Rows with no mark yet: 0." in tiny.cli("import", "lab12", *sheets)


def returned(tiny):
    tiny.cli("feedback", "lab12")
    with zipfile.ZipFile(tiny.root / f"exports/{LAB}-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas_week(tiny):
    def prefix(s):
        name = re.sub(r"\W", "", f"{s.family}{s.given}".lower())
        return f"{name}{'_LATE' * (s == LATE)}_{4000 + s.number}_{90000 + s.number}_"

    files = {f"{prefix(s)}my lab (1).ipynb": handed_in(tiny, s) for s in PRESENT}
    write_zip(tiny.root / "submissions.zip", files)
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (7)", "Lab 12 (8)"]
    rows = [header, ["    Points Possible", "", "", "", "", "5.00", "12.00"]]
    rows += [
        [f"{s.family}, {s.given}", 4000 + s.number, f"S{s.login}", s.login, "A", "3.50", ""]
        for s in STUDENTS
    ]
    template = write_rows(tiny.root / "gradebook.csv", rows)
    tiny.settings("[late]\npercent_per_day = 25\ncanvas_days = 1")

    said = tiny.cli("grade", "lab12", "submissions.zip", "--roster", template, code=1)
    assert "199 graded, 1 refused. 199 written answers wait" in said
    assert re.search(f"{UNREADABLE.login}: .*a PDF", said)
    assert re.search(f"Missing.*{ABSENT[0].login}.*{ABSENT[1].login}", said)
    assert "199 graded, 1 failed, 0 still to grade; 199 waiting" in tiny.cli("status")

    mark_with_three_markers(tiny)
    tiny.cli("override", "lab12", APPEALS.login, TASK, 2, "--reason", "The task was unclear.")
    again = tiny.grade(tiny.root / "submissions.zip")
    assert (again.unchanged, again.moved) == (199, [])
    assert "Scaled from 6 points" in tiny.cli("export", "--to", "canvas", "--template", template)

    totals = {s: s.total + 2 * (s == APPEALS) - 1.5 * (s == LATE) for s in PRESENT}
    del totals[UNREADABLE]
    for row, student in zip(rows[2:], STUDENTS, strict=True):
        row[-1] = f"{2 * totals[student]:.2f}" if student in totals else ""
    expected = write_rows(tiny.root / "expected.csv", rows)
    assert (tiny.root / f"exports/{LAB}-canvas.csv").read_bytes() == expected.read_bytes()

    pages = returned(tiny)
    assert len(pages) == 199
    for student, total in totals.items():
        page = pages[f"{prefix(student)}{LAB}_feedback.ipynb"]
        assert f"Total <b>{total:g} / 6</b>" in page
        assert "读得好, merci" in page
        assert ("The task was unclear." in page) == (student == APPEALS)

    tiny.cli("report", "lab12")
    report = (tiny.root / f"exports/{LAB}-report.html").read_text()
    counts = re.findall(r'<h3>(.*?)</h3>\s*<b class="number">(\d+)', report)
    assert sorted(counts) == [
        ("A fixed seed inside the function", "20"),
        ("It raised NameError", "20"),
        ("Something needless in <code>simulate_new</code>", "20"),  # their mean is too high
        ("The variance is used as the standard deviation", "20"),
    ]
    assert re.search(rf"{UNREADABLE.login}\)</b>: .*a PDF", report)


def test_moodle_week(tiny):
    def folder(s):
        return f"{s.given} {s.family}_{700 + s.number}_assignsubmission_file_/"

    def time(s):
        day = "Friday, 1 February 2030, 12:00 AM" if s == LATE else None
        return "-" if s in ABSENT else day or "Thursday, January 31, 2030, 11:59 PM"

    files = {f"{folder(s)}作业.ipynb": handed_in(tiny, s) for s in PRESENT}
    write_zip(tiny.root / "STAT-Lab 12-55.zip", files)
    header = "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Feedback comments"
    rows = [header.split(",")]
    rows += [
        [f"Participant {700 + s.number}", f"{s.given} {s.family}", "", "6.00", time(s), "a\nb"]
        for s in STUDENTS
    ]
    template = write_rows(tiny.root / "Grades.csv", rows, encoding="utf-8-sig")
    tiny.settings(
        'time_zone = "Asia/Shanghai"\n[late]\npercent_per_day = 25\n'
        '[labs.lab12]\ndeadline = "2030-01-31 23:59"'
    )

    said = tiny.cli("grade", "lab12", "STAT-Lab 12-55.zip", code=1)
    assert "Read as a download from Moodle" in said
    assert "199 graded, 1 refused" in said
    mark_with_three_markers(tiny)
    said = tiny.cli("export", "--to", "moodle", "--template", template, "--output", "upload.csv")
    assert "199 totals exported. 1 have no total yet" in said

    totals = {s: s.total - 1.5 * (s == LATE) for s in PRESENT if s != UNREADABLE}
    for row, student in zip(rows[1:], STUDENTS, strict=True):
        row[2] = f"{totals[student]:.2f}" if student in totals else ""
    expected = write_rows(tiny.root / "expected.csv", rows, encoding="utf-8-sig")
    assert (tiny.root / "upload.csv").read_bytes() == expected.read_bytes()
    assert "--roster Grades.csv" in said
    tiny.cli("grade", "lab12", "--roster", template, code=1)

    pages = returned(tiny)
    assert len(pages) == 199
    for student, total in totals.items():
        assert f"Total <b>{total:g} / 6</b>" in pages[f"{folder(student)}{LAB}_feedback.html"]
    tiny.cli("export")
    by_task = read_rows(tiny.root / f"exports/{LAB}-marks.csv")
    assert sum(float(row["Total"] or 0) for row in by_task) == sum(totals.values())
