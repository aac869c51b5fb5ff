"""Tells a download of another lab from one of this lab, before any of it is stored."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import nbformat

from autograder.base.errors import CourseError, SubmissionError
from autograder.base.joining import KEY, split
from autograder.base.limits import Limits
from autograder.base.notebooks import Cell, Notebook, grade_id, is_answer, is_task_cell
from autograder.course.folder import Course
from autograder.course.lab import Lab
from autograder.course.lab_folders import shipped_folders, shipped_labs
from autograder.platforms.interface import Bundle
from autograder.steps.collect.download import Opened
from autograder.steps.collect.handed_in import HandedIn, is_notebook
from autograder.steps.repair.matching import defines
from autograder.steps.repair.reading import HandedCell, read_cells
from autograder.steps.repair.unpacking import unpacked

SAMPLE = 15  # submitters, spread through the download
FAMILIAR = 0.3  # the share of a lab's features that makes a notebook look like it


@dataclass(frozen=True)
class Features:
    texts: set[str]
    answers: list[set[str]]  # of each of its notebooks

    @classmethod
    def of(cls, *joined: Notebook) -> "Features":
        books = [cells for one in joined for cells in _cells_by_notebook(one)]
        texts = {cell.source.strip() for cells in books for cell in cells if not is_answer(cell)}
        answers = [
            {grade_id(cell) for cell in cells if is_answer(cell) or is_task_cell(cell)}
            for cells in books
        ]
        return cls(texts - {""}, answers)

    def likeness(self, cells: list[HandedCell]) -> tuple[float, int]:
        """The share of a notebook's answers that are there, and then how many other cells."""
        code, labels = "\n".join(cell.source for cell in cells), {cell.grade_id for cell in cells}
        same = sum(cell.source.strip() in self.texts for cell in cells)
        shares = (
            sum(name in labels or defines(code, name) for name in names) / len(names)
            for names in self.answers
            if names
        )
        return max(shares, default=same / max(len(self.texts), 1)), same


def _cells_by_notebook(joined: Notebook) -> list[list[Cell]]:
    if KEY not in joined.metadata:  # which spares `split` its copy
        return [joined.cells]
    return [book.cells for book in split("", joined).values()]


def recognise(course: Course, lab: Lab, download: Opened) -> bool:
    """Whether any of it may be this lab's. Raises if most of it is another's."""
    ours = Features.of(lab.source, *(notebook for _, notebook in lab.handouts))
    own, limits = Features.of(lab.source), course.settings.limits
    others = dict(_other_labs(course, lab.name))
    step = max(len(download.bundles) // SAMPLE, 1)
    votes: Counter[str] = Counter()
    for bundle in download.bundles[::step]:
        best = {}
        for cells in _notebooks(bundle, limits):
            scores = {lab.name: (own.likeness(cells)[0], ours.likeness(cells)[1])}
            scores |= {name: features.likeness(cells) for name, features in others.items()}
            name = max(scores, key=scores.__getitem__)  # ours wins a tie
            if scores[name][0] > FAMILIAR:
                best[name] = True
        votes.update([lab.name] if lab.name in best else list(best)[:1])
    for name, count in votes.most_common(1):
        if name != lab.name and count > 2 * votes[lab.name]:
            held = name in course.lab_names()
            advice = f" Did you mean `bayeslab grade {name}`?" if held else ""
            raise CourseError(
                f"{download.name} holds work for {name}, not {lab.name}. "
                f"Nothing was changed.{advice}"
            )
    return votes[lab.name] > 0 or any(_may_be(own, bundle, limits) for bundle in download.bundles)


def shipped_lab_of(found: HandedIn, limits: Limits) -> str:
    """The shipped lab that one student's files look most like."""
    files, problems = unpacked(found.files, limits)
    labs = {
        name: Features.of(_unchecked(shipped_folders(name).notebook)) for name in shipped_labs()
    }
    best: dict[str, None] = {}
    for file in ([file for file in files if file.is_named_as_notebook] or files)[:SAMPLE]:
        try:
            cells = read_cells(file.content, limits)
        except SubmissionError as error:
            problems.append(str(error))
            continue
        scores = {name: features.likeness(cells) for name, features in labs.items()}
        if scores[name := max(scores, key=scores.__getitem__)][0] > FAMILIAR:
            best[name] = None
        else:
            problems.append("it is none of the labs that come with bayeslab")
    if len(best) > 1:
        raise SubmissionError(f"it holds work for {' and '.join(best)}. Give one at a time")
    if not best:
        raise SubmissionError("; ".join([*found.refusals, *problems]) or "it holds no notebook")
    return next(iter(best))


def _unchecked(path: Path) -> Notebook:
    """Validating every shipped notebook would take longer than grading one."""
    return nbformat.v4.to_notebook(json.loads(path.read_bytes()))


def _may_be(features: Features, bundle: Bundle, limits: Limits) -> bool:
    packed = any(name.lower().endswith(".zip") for name in bundle.files)
    notebooks = _notebooks(bundle, limits)
    return packed or any(features.likeness(cells)[0] > FAMILIAR for cells in notebooks)


def _other_labs(course: Course, lab: str) -> Iterator[tuple[str, Features]]:
    labs = {name: shipped_folders(name) for name in shipped_labs()}
    labs |= {name: course.folders(name) for name in course.lab_names()}
    for name in sorted(labs.keys() - {lab}):
        try:
            yield name, Features.of(labs[name].read())
        except CourseError:
            continue  # that lab's own commands will say so


def _notebooks(bundle: Bundle, limits: Limits) -> Iterator[list[HandedCell]]:
    for name in list(filter(is_notebook, bundle.files))[:SAMPLE]:
        try:
            yield read_cells(bundle.files[name].read(limits), limits)
        except SubmissionError:
            continue
