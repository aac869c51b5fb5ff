"""Answers written from a lab's released notebook alone, each labelled right or wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from autograder.base.errors import CourseError
from autograder.course.lab import Lab

FILE_NAME = "blind_answers.json"


@dataclass(frozen=True)
class BlindAnswer:
    function: str
    label: str
    right: bool
    source: str  # the whole answer cell
    relabelled: str = ""  # why its writer's verdict was reversed


class _TaskAnswers(msgspec.Struct, forbid_unknown_fields=True):
    right: dict[str, str] = {}
    wrong: dict[str, str] = {}
    relabelled: dict[str, str] = {}


def blind_answers(lab: Lab) -> list[BlindAnswer]:
    """Those beside the lab's hidden tests, if any."""
    path = lab.tests_folder / FILE_NAME
    return read_blind_answers(path, lab) if path.exists() else []


def read_blind_answers(path: Path, lab: Lab) -> list[BlindAnswer]:
    try:
        tasks = msgspec.json.decode(path.read_text("utf-8-sig"), type=dict[str, _TaskAnswers])
    except ValueError as error:
        raise CourseError(f"{path} cannot be read: {error}") from error
    if unknown := tasks.keys() - {task.function for task in lab.tasks}:
        raise CourseError(f"{path}: {lab.name} has no task {', '.join(sorted(unknown))}")
    return [answer for name, task in tasks.items() for answer in _answers(path, name, task)]


def _answers(path: Path, function: str, task: _TaskAnswers) -> Iterator[BlindAnswer]:
    if both := task.right.keys() & task.wrong.keys():
        raise CourseError(f"{path}: {function}: {min(both)} is listed as right and as wrong")
    if stale := task.relabelled.keys() - task.right.keys() - task.wrong.keys():
        raise CourseError(f"{path}: {function}: {min(stale)} is relabelled, but is not listed")
    for right, sources in ((True, task.right), (False, task.wrong)):
        for label, source in sources.items():
            yield BlindAnswer(function, label, right, source, task.relabelled.get(label, ""))
