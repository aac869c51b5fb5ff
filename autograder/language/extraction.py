"""Lists everything that needs translating, from the same source that the English course uses."""

import ast
from collections.abc import Iterable, Iterator
from importlib.resources import files
from pathlib import Path

from autograder.course import one_file
from autograder.course.edition import paragraphs, prose_cells, self_check_wordings
from autograder.course.lab import RUBRIC, Lab
from autograder.course.lab_folders import SHIPPED
from autograder.course.literals import wordings
from autograder.course.stated_points import DROPPED, REWEIGHTED, TOTALS
from autograder.steps.report.pages import template_wordings
from autograder.steps.report.showing import IN_USE, SOMETHING

GRADER_MODULES = (
    "base/entries.py",
    "base/faults.py",
    "base/wire.py",
    "rule/*.py",
    "rule/behaving/*.py",
    "steps/report/markers_copy.py",
    "steps/repair/choosing.py",
    "steps/repair/reading.py",
    "steps/repair/repair.py",
    "steps/repair/unpacking.py",
    "steps/run/inside/causes.py",
    "steps/run/inside/faults.py",
    "steps/check/cell_tests.py",
    "steps/check/examiner.py",
    "steps/check/scoring.py",
    "steps/check/value_scoring.py",
    "steps/explain/evidence.py",
    "steps/report/feedback.py",
)
SITE_MODULES = (
    "frontends/web/*.py",
    "operations/desk/*.py",
    "operations/site/*.py",
    "steps/marking/entries.py",
)
UNGRADED = ("changed since it was graded", "not graded yet", "the lab's tasks have changed")
SELF_CHECK_MODULES = ("selfcheck.py", "stops.py", "environment.py", "cases.py", "forms.py")
# Titles and advice are taken from the tasks, and the rest of these files is code.
NOT_FOR_STUDENTS = ("solutions", "mistakes")


def common_messages() -> list[str]:
    package = Path(str(files("autograder")))
    modules = [path for pattern in GRADER_MODULES for path in sorted(package.glob(pattern))]
    modules += [Path(str(files("labkit") / name)) for name in SELF_CHECK_MODULES]
    found = [text for path in modules for text in wordings(path)]
    found += [
        text for path in sorted(package.glob("steps/explain/**/*.py")) for text in _said(path)
    ]
    found += one_file.WORDINGS
    found += template_wordings("feedback.html", "evidence.html")
    found += paragraphs((SHIPPED / "source" / "README.md").read_text(encoding="utf-8"))
    return _unique(
        [Lab.answer_stub, SOMETHING, IN_USE, RUBRIC, DROPPED, REWEIGHTED, TOTALS, *found]
    )


def site_messages() -> list[str]:
    package = Path(str(files("autograder")))
    found = [
        text for name in SITE_MODULES for path in sorted(package.glob(name)) for text in _said(path)
    ]
    folder = package / "frontends" / "web" / "templates"
    found += template_wordings(*sorted(path.name for path in folder.iterdir()), folder=folder)
    shared = set(common_messages())
    return [text for text in _unique([*found, *UNGRADED]) if text not in shared]


def lab_messages(lab: Lab) -> list[str]:
    found = [cell.source for cell in prose_cells(lab.source)]
    found += self_check_wordings(lab)
    for task in lab.all_tasks:
        found += [task.title, *(check.title for check in task.checks)]
        found += [text for mistake in task.mistakes for text in (mistake.title, mistake.advice)]
    for route in lab.case.wrong_routes if lab.case else []:
        found += [route.title, route.advice] if route.advice else []
    for path in sorted(lab.tests_folder.glob("*.py")):
        if not any(part in path.stem for part in NOT_FOR_STUDENTS):
            found += wordings(path)
    shared = set(common_messages())
    return [text for text in _unique(found) if text not in shared]


def _said(path: Path) -> Iterator[str]:
    """The wordings that are marked with `say`."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        match node:
            case ast.Call(ast.Name("say"), [ast.Constant(str(template)), *_]):
                yield template


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
