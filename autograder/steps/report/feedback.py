"""A student's feedback, as one self-contained page and as plain text."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.catalogue import SHIPPED_CATALOGUES, translator
from autograder.course.results import (
    NOT_GIVEN,
    OTHER_DATA,
    Evidence,
    Phrase,
    Result,
    TaskResult,
    WrittenAnswer,
)
from autograder.course.scheme import Scheme
from autograder.course.store.facts import Adjustment
from autograder.steps.explain.wording import say
from autograder.steps.marking.marks import Mark
from autograder.steps.marking.standing import Standing
from autograder.steps.report.pages import render, wording
from autograder.steps.report.picture import figure, picture, standard_errors


@dataclass(frozen=True)
class Line:
    """A task or a question, in the points that the course counts. So the page adds up."""

    part: TaskResult | WrittenAnswer
    mark: Mark
    worth: float

    def counted(self, points: float) -> float:
        most = self.part.max_points
        return points * self.worth / most if most else 0

    @property
    def earned(self) -> float:
        return self.counted(self.mark.score or 0)

    @property
    def waiting(self) -> bool:
        return self.mark.score is None and self.worth > 0

    @property
    def dropped(self) -> bool:
        return not self.worth and self.part.max_points > 0

    @property
    def is_written(self) -> bool:
        return isinstance(self.part, WrittenAnswer)

    @property
    def rank(self) -> int:
        """Lost marks first, then whatever else there is to read, then the rest."""
        if self.mark.score is not None and self.earned < self.worth - 1e-9:
            return 0
        return 1 if self.mark.comment or (self.mark.score or 0) < self.part.max_points else 2


@dataclass(frozen=True)
class Totals:
    """All of a standing that its page may show, besides the result and the marks."""

    scheme: Scheme = field(repr=False)  # which the whole class shares
    total: float | None
    complete: bool
    members_differ: bool
    days_late: float
    slip_days: float
    days_charged: float
    penalty: float
    adjustment: Adjustment | None
    excused: bool
    settled: bool

    @classmethod
    def of(cls, standing: Standing) -> "Totals":
        return cls(*(getattr(standing, name) for name in cls.__dataclass_fields__))


def feedback_page(
    result: Result,
    marks: Mapping[str, Mark],
    standing: Standing | None = None,
    catalogues: Path = SHIPPED_CATALOGUES,
    *,
    scheme: Scheme | None = None,
    frame: str = "base.html",
) -> str:
    """`standing` adds the course's weights and late penalty, and `scheme` the weights alone."""
    scheme = standing.scheme if standing else scheme
    worths = {item.cell: item.worth for item in scheme.items} if scheme else {}

    def line(part: TaskResult | WrittenAnswer) -> Line:
        return Line(part, marks[part.cell], worths.get(part.cell, part.max_points))

    tasks, written = list(map(line, result.tasks)), list(map(line, result.written))
    return render(
        "feedback.html",
        frame=frame,
        _=wording(translator(result.language, result.lab, catalogues)),
        language=result.language,
        result=result,
        standing=standing and Totals.of(standing),
        tasks=tasks,
        written=written,
        held_notice=held_notice,
        picture=picture,
        figure=figure,
        standard_errors=standard_errors,
    )


def explanation_text(task: TaskResult, translate: Callable[[str], str] = str) -> str:
    """Why marks were lost, and the input to try, for wherever there is only plain text."""
    lines = list(map(translate, (*task.notes, *task.story)))
    if task.held:
        return "\n".join([held_notice(task).worded(translate), *lines])
    if found := task.explanation:
        headline = found.headline
        if found.kind == "mistake":
            headline = say("Known mistake: {0}.", headline)
        lines[:0] = [phrase.worded(translate) for phrase in (headline, *found.details)]
    if example := task.example:
        told: list[Phrase | str] = [say("Try it in your notebook:"), example.code]
        told += [say("Yours gives: {0}", example.yours)] if example.yours else []
        told += [say("It should give: {0}", example.expected)] if example.expected else []
        told += [example.note] if example.note else []
        lines += [line if isinstance(line, str) else line.worded(translate) for line in told]
    return "\n".join(lines)


def held_notice(task: TaskResult) -> Phrase:
    if task.held in (NOT_GIVEN, OTHER_DATA):
        return say("This part has changed since you got your notebook, so staff will decide on it.")
    return say(
        "This answer {0}, which the grader cannot give it yet. It waits for staff, and these "
        "points are not final.",
        Phrase(task.held),
    )


def evidence_text(evidence: Evidence, translate: Callable[[str], str] = str) -> str:
    lines = [evidence.problem, evidence.where]
    lines += [f"input {name} = {value}" for name, value in evidence.inputs]
    lines.append(evidence.returned and f"returned {evidence.returned}")
    for c in evidence.comparisons:
        got, expected, low, high = (figure(x, c) for x in (c.got, c.expected, c.low, c.high))
        lines.append(f"{translate(c.label)}{c.entry}: got {got}, expected {expected}")
        lines.append(f"Monte Carlo SE {c.se:.2g}, allowed {low} to {high}" if c.se else "")
    return "\n".join(map(translate, filter(None, lines)))
