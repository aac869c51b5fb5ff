"""How format1.tar.xz was made: `python make_format1.py BAYESLAB`, with the command of 4fb81b1."""

import csv
import json
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

LAB1, LAB4, OWN = "lab01_thresholds", "lab04_bayes_factors", "lab12_mine"
SETTINGS = """time_zone = "Europe/Paris"
[late]
percent_per_day = 10
canvas_days = 1
[labs.lab01]
points = { why_averaging_wins = 4 }
[labs.lab12]
deadline = "2030-01-31 23:59"
extensions = { s3 = 1 }
"""
ROSTER = "id,name,email\n" + "".join(
    f"s{n},{name} Sample,s{n}@example.org\n"
    for n, name in enumerate(["Ann", "Bo", "Cy", "Di", "Eve", "Flo"], 1)
)
WRONG = {"simulated_se": "def simulated_se(p, n):\n    return p * (1 - p) / n"}
COURSE = Path(tempfile.mkdtemp(), "course")


def bayeslab(*arguments, cwd=COURSE):
    subprocess.run([sys.argv[1], *map(str, arguments)], cwd=cwd, check=False)


def replace(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def answered(lab, text, handout="release", **code):
    source = json.loads((COURSE / "source" / lab / f"{lab}.ipynb").read_text())
    models = {cell["id"]: cell["source"] for cell in source["cells"]}
    notebook = json.loads((COURSE / handout / lab / f"{lab}.ipynb").read_text())
    for cell in notebook["cells"]:
        marking = cell["metadata"].get("nbgrader", {})
        if marking.get("solution") and marking.get("grade"):
            cell["source"] = text or cell["source"]
        elif marking.get("solution"):
            lines = [line for line in models[cell["id"]] if "SOLUTION" not in line]
            cell["source"] = code.get(marking["grade_id"], lines)
    return json.dumps(notebook)


def download(name, files):
    with zipfile.ZipFile(COURSE / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return name


def fill_sheets(lab, mark):
    bayeslab("sheet", lab)
    sheets = sorted(COURSE.glob(f"exports/{lab}-*_*.csv"))
    for path in sheets:
        rows = list(csv.reader(path.open(encoding="utf-8-sig")))
        for row in rows[3:]:
            row[2], row[4] = mark, f"Read: {row[1]}"
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(rows)
    return sheets


bayeslab("init", COURSE, cwd=COURSE.parent)
for folder in [*COURSE.glob("source/lab*"), *COURSE.glob("release/lab*")]:
    if folder.name not in (LAB1, LAB4):
        shutil.rmtree(folder)
(COURSE / "roster.csv").write_text(ROSTER)
bayeslab("new", OWN)
(COURSE / "course.toml").write_text(SETTINGS)
replace(COURSE / "source" / LAB1 / f"{LAB1}.ipynb", "# Lab 1:", "# Week 2:")
bayeslab("edit", LAB4)
with (COURSE / "hidden_tests" / LAB4 / "test_tasks.py").open("a") as tests:
    tests.write("\n# Our own copy.\n")
bayeslab("release")
bayeslab("release", LAB1, "--language", "zh", "--output", "release-zh")

canvas = {
    "sampleann_1_101_lab.ipynb": answered(LAB1, "Ann's answer"),
    "samplebo_LATE_2_102_lab.ipynb": answered(LAB1, "Bo's answer", **WRONG),
    "samplecy_3_103_lab.ipynb": "%PDF-1.7",
    "sampledi_4_104_lab.ipynb": answered(LAB1, "Di's draft", **WRONG),
    "sampleeve_5_105_lab.ipynb": answered(LAB1, "样本答案", "release-zh", **WRONG),
}
bayeslab("grade", LAB1, download("canvas.zip", canvas))
(COURSE / "emailed.ipynb").write_text(answered(LAB1, "Di's answer"))
bayeslab("grade", LAB1, "emailed.ipynb", "--student", "s4")
bayeslab("import", LAB1, *fill_sheets(LAB1, "1.5"))
bayeslab("override", LAB1, "s2", "simulated_se", 0.5, "--reason", "Half for the variance.")
with sqlite3.connect(COURSE / "gradebook.db") as database:  # as the formgrader stores it
    database.execute(
        """update grade set extra_credit = 0.5 where id in (
        select g.id from grade g join base_cell c on c.id = g.cell_id
        join submitted_notebook n on n.id = g.notebook_id
        join submitted_assignment s on s.id = n.assignment_id
        where s.student_id = 's1' and c.name = 'dispatcher_advice')"""
    )

blackboard = {
    "Lab 12_s1_attempt_2030-01-31-10-00-00_lab.ipynb": answered(OWN, "On time"),
    "Lab 12_s2_attempt_2030-02-02-10-00-00_lab.ipynb": answered(OWN, "Two days late"),
    "Lab 12_s3_attempt_2030-02-02-10-00-00_lab.ipynb": answered(OWN, ""),
}
bayeslab("grade", OWN, download("blackboard.zip", blackboard))
bayeslab("import", OWN, *fill_sheets(OWN, "2"))
for sheet in COURSE.glob(f"exports/{OWN}-why*.csv"):
    sheet.unlink()
late = {"Lab 12_s4_attempt_2030-02-01-10-00-00_lab.ipynb": answered(OWN, "With a marker now")}
bayeslab("grade", OWN, download("blackboard-2.zip", blackboard | late))
fill_sheets(OWN, "1")  # filled in, and not yet imported
bayeslab("export", "--output", "exported.csv")

shutil.rmtree(COURSE / ".bayeslab" / "matplotlib")  # a cache of this machine's fonts
with tarfile.open(Path(__file__).with_name("format1.tar.xz"), "w:xz") as archive:
    archive.add(COURSE, "course", filter=lambda i: None if "__pycache__" in i.name else i)
