"""How format2.tar.xz was made: `python make_format2.py BAYESLAB`, with the command of 0a79e5e.

It is the course of format 1, migrated and upgraded, and then used with what format 2 added.
"""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

LAB1, LAB4, OWN = "lab01_thresholds", "lab04_bayes_factors", "lab12_mine"
HERE, COURSE = Path(__file__).parent, Path(tempfile.mkdtemp(), "course")


def bayeslab(*arguments):
    subprocess.run([sys.argv[1], *map(str, arguments)], cwd=COURSE, check=False)


def hand_in(lab, student, text):
    source = json.loads((COURSE / "source" / lab / f"{lab}.ipynb").read_text())
    models = {cell["id"]: cell["source"] for cell in source["cells"]}
    notebook = json.loads((COURSE / "release" / lab / f"{lab}.ipynb").read_text())
    for cell in notebook["cells"]:
        marking = cell["metadata"].get("nbgrader", {})
        if marking.get("solution"):
            code = [line for line in models[cell["id"]] if "SOLUTION" not in line]
            cell["source"] = text if marking.get("grade") else code
    (COURSE / "work.ipynb").write_text(json.dumps(notebook))
    bayeslab("grade", lab, "work.ipynb", "--student", student)


with tarfile.open(HERE / "format1.tar.xz") as archive:
    archive.extractall(COURSE.parent, filter="data")
bayeslab("upgrade")
bayeslab("release")
(COURSE / "groups.csv").write_text("id,group,lab\ns1,Pair,lab04\ns2,Pair,lab04\n")
hand_in(LAB1, "s6", "Flo's answer")
hand_in(LAB4, "s1", "The pair's answer")
bayeslab("adjust", LAB1, "s1", "--add", "-1", "--reason", "A synthetic adjustment.")
bayeslab("adjust", OWN, "s5", "--excuse", "--reason", "A synthetic excusal.")
bayeslab("invite", "--url", "http://127.0.0.1:8000", "--marker", "Mo", "--output", "links.csv")
bayeslab("export", "--output", "exported.csv")
bayeslab("export", "--term", "--output", "term.csv")

for folder in (".bayeslab", ".hypothesis", "backups", "autograded", "release-zh"):  # not needed
    shutil.rmtree(COURSE / folder)
with tarfile.open(HERE / "format2.tar.xz", "w:xz") as archive:
    archive.add(COURSE, "course", filter=lambda i: None if "__pycache__" in i.name else i)
