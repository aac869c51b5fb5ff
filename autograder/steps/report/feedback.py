"""A student's feedback, as one self-contained page and as plain text."""

from collections.abc import Callable, Mapping
from pathlib import Path

from autograder.course.catalogue import SHIPPED_CATALOGUES, translator
from autograder.course.results import Evidence, Result
from autograder.steps.marking.marks import Mark
from autograder.steps.marking.standing import Standing
from autograder.steps.report.pages import render, wording
from autograder.steps.report.picture import figure, picture, standard_errors


def feedback_page(
    result: Result,
    marks: Mapping[str, Mark],
    standing: Standing | None = None,
    catalogues: Path = SHIPPED_CATALOGUES,
) -> str:
    """`standing` adds the course's weights and late penalty."""
    dropped = {item.cell for item in standing.scheme.items if not item.worth} if standing else ()
    return render(
        "feedback.html",
        _=wording(translator(result.language, result.lab, catalogues)),
        language=result.language,
        result=result,
        gradebook=marks,
        standing=standing,
        code_score=sum(marks[task.cell].score or 0 for task in result.tasks),
        written_score=sum(marks[answer.cell].score or 0 for answer in result.written),
        waiting=sum(marks[a.cell].score is None and a.cell not in dropped for a in result.written),
        picture=picture,
        figure=figure,
        standard_errors=standard_errors,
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
