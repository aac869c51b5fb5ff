"""The findings as one self-contained page, with what is shared marked on both sides."""

from collections.abc import Mapping
from itertools import accumulate, groupby

from autograder.course.lab import Lab
from autograder.steps.report.pages import render
from autograder.steps.report.similar.findings import Findings
from autograder.steps.report.similar.scoring import Match


def similar_page(
    lab: Lab, findings: Findings, names: Mapping[str, str], unread: Mapping[str, str]
) -> str:
    titles = {part.name: part.title for part in lab.outline.parts}
    return render(
        "similar.html",
        lab=lab,
        findings=findings,
        names=names,
        unread=unread,
        titles=titles,
        pieces=pieces,
    )


def pieces(text: str, match: Match) -> list[tuple[str, bool]]:
    """The text in runs, each with whether the other side has it too."""
    shared, marked = set(match.shared.tolist()), bytearray(len(text))
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    for key, start, end in match.place.features(text):
        if key in shared:
            if match.place.is_code:
                start, end = (line_starts[min(n, len(line_starts) - 1)] for n in (start - 1, end))
            marked[start:end] = b"\1" * (end - start)
    runs = groupby(zip(text, marked, strict=False), key=lambda pair: pair[1])
    return [("".join(letter for letter, _ in run), bool(mark)) for mark, run in runs]
