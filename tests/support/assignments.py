"""Plain nbgrader assignments, courses that hold them, and stock nbgrader's marks for them."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import nbformat
from courses import run
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.base.files import write_whole
from autograder.base.notebooks import grade_id, to_bytes
from autograder.course.lab import load_lab
from autograder.course.lab_folders import files_in, package_folder
from autograder.operations.release import release_files
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine

EXAMPLES = package_folder("nbgrader") / "docs" / "source" / "user_guide"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
GRADES = """
    select a.name, s.student_id, b.name, c.name, g.auto_score from grade g
    join base_cell c on c.id = g.cell_id join notebook b on b.id = c.notebook_id
    join submitted_notebook n on n.id = g.notebook_id
    join submitted_assignment s on s.id = n.assignment_id
    join assignment a on a.id = s.assignment_id
"""
code, text = new_code_cell, new_markdown_cell


def _labelled(cell, name, **marking):
    flags = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    cell.metadata["nbgrader"] = {"grade_id": name, "schema_version": 3, **flags, **marking}
    return cell


def given(name, source):
    return _labelled(code(source), name, locked=True)


def answer(name, source):
    return _labelled(code(source), name, solution=True)


def checked(name, points, source, hidden=""):
    source += f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS" if hidden else ""
    return _labelled(code(source), name, grade=True, locked=True, points=points)


def by_hand(name, points, source, kind=text):
    return _labelled(kind(source), name, grade=True, solution=True, points=points)


def task(name, points, source):
    return _labelled(text(source), name, task=True, locked=True, points=points)


def notebook(*cells, kernel=KERNEL):
    return to_bytes(new_notebook(cells=list(cells), metadata={"kernelspec": kernel}))


def write_files(folder, files):
    for name, content in files.items():
        write_whole(folder / name, content.encode() if isinstance(content, str) else content)


def contents(folder):
    return {name: path.read_bytes() for name, path in files_in(folder).items()}


def worked(released, answers):
    """A student's files. Each answer is a cell's new text, or a function of all the cells."""
    files = {name: content for name, content in released.items() if name.endswith(".ipynb")}
    for name, content in files.items():
        book = nbformat.reads(content.decode(), as_version=4)
        for key, new in answers.items():
            for cell in [cell for cell in book.cells if grade_id(cell) == key]:
                if callable(new):
                    new(book.cells, book.cells.index(cell))
                else:
                    cell.source = new
        files[name] = to_bytes(book)
    return files


class Assignment:
    """One in a course of the test's own, graded without recording."""

    def __init__(self, course, sandbox, name, files):
        write_files(course.root / "source" / name, files)
        self.course, self.lab = course, load_lab(course, name)
        self.engine, self.released = Engine(course, self.lab, sandbox), release_files(self.lab)

    def grade(self, files=None, **answers):
        files = worked(self.released, answers) if files is None else files
        return self.engine.grade("student", HandedIn(files, []))

    def marks(self, files=None, **answers):
        return marks_in(self.grade(files, **answers).result)


def marks_in(result):
    return {task.cell: None if task.held else task.points for task in result.tasks}


def example_course(folder):
    """nbgrader's own, with its two students, before anything is graded."""
    for name in ("source", "submitted"):
        shutil.copytree(EXAMPLES / name, folder / name)
    shutil.copy(EXAMPLES / "autotests.yml", folder)
    config = "c = get_config()\nc.IncludeHeaderFooter.header = 'source/header.ipynb'\n"
    write_files(folder, {"nbgrader_config.py": config})
    return folder


def stock(folder, *arguments):
    done = run(folder, "nbgrader", *arguments)
    assert done.returncode == 0, done.stderr[-3000:]


def automatic_marks(folder):
    """By assignment, student, notebook and cell, straight from nbgrader's tables."""
    with closing(sqlite3.connect(Path(folder, "gradebook.db"))) as database:
        return {tuple(key): score for *key, score in database.execute(GRADES)}


def exported(cli, folder, lab):
    cli(folder, "export", lab, "--to", "json", "--output", "marks.json")
    return {row["student"]: row for row in json.loads((folder / "marks.json").read_text())}
