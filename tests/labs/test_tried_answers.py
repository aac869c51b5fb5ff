"""Answers that no list of mistakes holds are judged rightly: one of each kind that we know of."""

import ast
import textwrap
import tomllib
from pathlib import Path

import pytest

from autograder.operations.calibration.trial import candidate_for, first_failure, quietly, reason
from autograder.steps.check.examiner import Examiner

FILES = sorted((Path(__file__).parent / "tried_answers").glob("*.toml"))
SECRETS = [0, *(pytest.param(number, marks=pytest.mark.slow) for number in range(1, 5))]


def tried_answers(lab, path):
    """Each answer's task, label and source, and whether it is right."""
    listed = tomllib.loads(path.read_text())
    assert listed.keys() <= {task.function for task in lab.tasks}
    for task in lab.tasks:
        signature = ast.unparse(ast.parse(lab.model_answer(task))).splitlines()[0]
        for verdict, bodies in listed.get(task.function, {}).items():
            for label, body in bodies.items():
                source = f"{signature}\n{textwrap.indent(body, '    ')}"
                yield task, label, source, verdict == "right"


@pytest.mark.parametrize("secret", SECRETS)
@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_right_answers_keep_their_marks_and_wrong_ones_lose_some(bench, path, secret):
    lab, examiner, misjudged = bench.lab(path.stem), Examiner(f"tried {secret}"), []
    for task, label, source, right in tried_answers(lab, path):
        with quietly():
            failure = first_failure(examiner, task.checks, candidate_for(lab, source, label))
        if right == bool(failure):
            misjudged.append(f"{task.function}, {label}: {reason(failure) if right else 'passed'}")
        # A mistyped answer would lose its marks too, and prove nothing.
        assert not failure or "NameError" not in reason(failure), label
    assert not misjudged, "\n".join(misjudged)
