"""One page on how a class did, and what to teach again."""

import os
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from autograder.base.files import write_whole
from autograder.course.results import CheckResult, Explanation, Result, TaskResult
from autograder.course.scheme import Item
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing
from autograder.steps.report.feedback import evidence_text
from autograder.steps.report.pages import render

MAX_BARS = 24
NUMBER = re.compile(r"\d+(\.\d+)?(e[-+]?\d+)?")


@dataclass(frozen=True)
class Rate:
    item: Item
    full: int
    part: int
    none: int
    mean: float | None


@dataclass(frozen=True)
class Alike:
    """Students whose answers to a task went wrong in one way, with the first as an example."""

    task: TaskResult
    students: list[str]


@dataclass
class Topic:
    """Answers with a like explanation, in any task, with the first as an example."""

    example: Explanation
    students: dict[str, None] = field(default_factory=dict)  # each once, in order
    tasks: Counter[str] = field(default_factory=Counter)  # answers, by the task's function


def write_report(group: LabClass, standings: list[Standing], path: Path | None = None) -> Path:
    path = path or group.course.export(f"{group.lab.name}-report.html")
    with group.course.lock("exports"):
        write_whole(path, class_report(group, standings, path).encode())
    return path


def class_report(group: LabClass, standings: list[Standing], path: Path | None = None) -> str:
    """Its links to the feedback pages work from `path`."""
    graded = [standing for standing in standings if standing.result]
    # Until every written answer is marked, totals would not be comparable.
    counted = [standing for standing in graded if not standing.excused]
    final = all(standing.complete for standing in counted)
    code = [item for item in group.scheme.items if not item.written]
    totals = [s.total or 0 if final else s.subtotal(written=False) for s in counted]
    most = group.scheme.worth if final else sum(item.worth for item in code)
    known, unknown = failures({s.student: s.result for s in graded if s.result})
    repairs = defaultdict(list)
    for standing in graded:
        for repair in dict.fromkeys(standing.result.repairs if standing.result else []):
            repairs[repair].append(standing.student)
    path = path or group.course.export("report.html")
    course, lab = group.course, group.lab.name
    return render(
        "class_report.html",
        titles={item.name: item.title for item in group.scheme.items},
        names={standing.student: standing.named for standing in standings},
        pages={s.student: _link(path, course.feedback(s.student, lab)) for s in graded},
        title=group.lab.title,
        graded=len(graded),
        final=final,
        most=most,
        median=statistics.median(totals or [0]),
        mean=statistics.fmean(totals or [0]),
        bars=_histogram(totals, most),
        waiting=sum(len(standing.waiting) for standing in graded),
        rates=[_rate(item, graded) for item in group.scheme.items],
        known=known,
        unknown=unknown,
        evidence_text=evidence_text,
        repairs=sorted(repairs.items(), key=lambda entry: -len(entry[1])),
        ungraded=[(s.student, s.cause) for s in standings if s.cause]
        + [*group.register.strays.items()],
        missing=list(map(str, group.matches.missing)),
    )


def _link(report: Path, page: Path) -> str:
    return quote(os.path.relpath(page, report.resolve().parent), errors="replace")


def _histogram(totals: list[float], most: float) -> list[tuple[int, int]]:
    """Each bar's lowest mark, and its count."""
    step = int(most // MAX_BARS) + 1
    counts = [0] * (int(most // step) + 1)
    for total in totals:
        counts[max(0, min(int(round(total, 2) // step), len(counts) - 1))] += 1
    return [(position * step, count) for position, count in enumerate(counts)]


def _rate(item: Item, graded: list[Standing]) -> Rate:
    scores = [score for standing in graded if (score := standing.score(item)) is not None]
    full = sum(score >= item.max_points for score in scores)
    part = sum(0 < score < item.max_points for score in scores)
    mean = item.counted(statistics.fmean(scores)) if scores else None
    return Rate(item, full, part, len(scores) - full - part, mean)


def failures(results: Mapping[str, Result]) -> tuple[list[Topic], list[Alike]]:
    """Those that are explained, and the others. The commonest come first."""
    topics: dict[str, Topic] = {}
    groups: dict[tuple[object, ...], Alike] = {}
    for student, result in results.items():
        for task in result.tasks:
            if task.full or task.held or task.fault == "unwritten":
                continue
            if found := task.explanation:
                topic = topics.setdefault(found.topic, Topic(found))
                topic.students[student] = None
                topic.tasks[task.function] += 1
            else:
                way = task.function, *map(_behaviour, task.checks)
                groups.setdefault(way, Alike(task, [])).students.append(student)
    return (
        sorted(topics.values(), key=lambda topic: -len(topic.students)),
        sorted(groups.values(), key=lambda alike: -len(alike.students)),
    )


def _behaviour(check: CheckResult) -> tuple[object, ...]:
    """All get the same inputs: a like error gives the same value, or misses on the same side."""
    if check.passed:
        return ()
    problem = NUMBER.sub("#", check.evidence.problem)
    for miss in check.evidence.comparisons[:1]:
        if miss.se is None:
            return miss.label, f"{miss.got:.4g}"
        return miss.label, miss.got > miss.expected
    return (problem,)
