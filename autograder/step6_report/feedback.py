"""A student's feedback, as one self-contained page and as plain text."""

from collections.abc import Mapping

from autograder.results import Evidence, Result
from autograder.step5_record.gradebook import Mark
from autograder.step5_record.standing import Standing
from autograder.step6_report.pages import render
from autograder.step6_report.picture import figure, picture, standard_errors


def feedback_page(
    result: Result, marks: Mapping[str, Mark], standing: Standing | None = None
) -> str:
    """`standing` adds the course's weights and late penalty."""
    dropped = {item.cell for item in standing.scheme.items if not item.worth} if standing else ()
    return render(
        "feedback.html",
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


def evidence_text(evidence: Evidence) -> str:
    lines = [evidence.problem, evidence.where]
    lines += [f"input {name} = {value}" for name, value in evidence.inputs]
    lines.append(evidence.returned and f"returned {evidence.returned}")
    for c in evidence.comparisons:
        got, expected, low, high = (figure(x, c) for x in (c.got, c.expected, c.low, c.high))
        error = f", Monte Carlo SE {c.se:.2g}, allowed {low} to {high}" if c.se else ""
        lines.append(f"{c.label}: got {got}, expected {expected}{error}")
    return "\n".join(filter(None, lines))
