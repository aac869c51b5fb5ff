"""Grades the one submission in Gradescope's container, and writes results.json."""

import dataclasses
import json
import os
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from autograder.base.errors import SubmissionError
from autograder.base.files import write_whole
from autograder.course.catalogue import SHIPPED_CATALOGUES, translator
from autograder.course.folder import Course
from autograder.course.lab import lab_in
from autograder.course.results import Result, TaskResult
from autograder.frontends.gradescope.bundle import INPUTS
from autograder.steps.collect.handed_in import handed_in
from autograder.steps.engine import Engine
from autograder.steps.report.feedback import evidence_text, explanation_text
from autograder.steps.run.sandbox import Sandbox

# With the grader and the warm parent, these keep a submission inside the default 768 MB.
CONTAINER_LIMITS = {"memory_mb": 300, "value_mb": 25, "file_mb": 30}
PRIVATE = ("source", "results", "submission", "submission_metadata.json")


def main(root: Path) -> None:
    """A fault of the grader writes no results, which Gradescope shows as a failure, not a zero."""
    started = time.monotonic()
    (root / "results").mkdir(exist_ok=True)
    private = [root / name for name in PRIVATE if (root / name).exists()]
    # Each file too, since under gVisor one that is open can be reached past its folder.
    os.umask(0o077)
    for path in [*private, *(each for top in private for each in top.rglob("*"))]:
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & 0o700)
    options = json.loads((root / "source" / "options.json").read_text())
    course = Course(root / "source" / "course")
    shutil.copy(root / "source" / INPUTS, course.gradebook)
    limits = course.settings.limits
    capped = {name: min(cap, getattr(limits, name)) for name, cap in CONTAINER_LIMITS.items()}
    limits = dataclasses.replace(limits, **capped)
    with Sandbox(course, limits=limits, private=private, single_use=True) as sandbox:
        lab = lab_in(course.folders(options["lab"]), tests_may_exceed=True)
        engine = Engine(course, dataclasses.replace(lab, store=course.store), sandbox)
        try:
            graded = engine.grade("student", handed_in(root / "submission", limits))
            report = results(graded.result, options["visibility"], lab.folders.translations)
        except SubmissionError as error:
            report = {"score": 0, "output": f"Not graded: {error}. Please submit again."}
    report |= {"output_format": "text", "execution_time": round(time.monotonic() - started)}
    write_whole(root / "results" / "results.json", json.dumps(report).encode())


def results(
    result: Result, visibility: str, catalogues: Path = SHIPPED_CATALOGUES
) -> dict[str, Any]:
    translate = translator(result.language, result.lab, catalogues)
    # With attempts to spare, a verdict on a value would give it away.
    held_back = "after_published" if visibility == "visible" else visibility
    tests = [
        {
            "number": str(number),
            "name": translate(task.title),
            "score": task.points,
            "max_score": task.max_points,
            "status": "passed" if task.full else "failed",
            "output": _explanation(task, translate),
            "visibility": held_back if task.sealed else visibility,
        }
        for number, task in enumerate(result.tasks, 1)
    ]
    return {"tests": tests, "output": "\n".join(map(translate, result.repairs))}


def _explanation(task: TaskResult, translate: Callable[[str], str]) -> str:
    parts = [why] if (why := explanation_text(task, translate)) else []
    for check in task.checks:
        detail = "" if check.passed else "\n" + evidence_text(check.evidence, translate)
        parts.append(f"{'✓' if check.passed else '✗'} {translate(check.title)}{detail}")
    return "\n\n".join(parts)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
