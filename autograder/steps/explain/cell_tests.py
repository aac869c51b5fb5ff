"""What a student is told of nbgrader's test cells: only what a run without hidden tests shows."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.course.outline import Part
from autograder.course.results import CheckResult, Evidence, Explanation, TaskResult
from autograder.steps.check.cell_tests import LACKING, CellVerdict, Tested
from autograder.steps.explain.faults import fault_explanation
from autograder.steps.explain.place.definitions import Code
from autograder.steps.explain.wording import say
from autograder.steps.repair.repair import Repaired
from autograder.steps.run.cell_run import CellRun

RUNS = say("The test cell runs to its end")
IN_FULL = say("The test cell gives all of its points")
HIDDEN = say("It passes the tests that you can see, but not a hidden one.")
ALL_HIDDEN = say("It does not pass a hidden test.")
PARTIAL = say("The test cell gave it part of the points.")
NO_TIME = say("The test cell was not run to its end.")
VISIBLE_PASS = say("The tests that you can see pass. The rest come with your marks.")
VISIBLE_FAIL = say("A test that you can see fails. Run its cell in your notebook to see why.")
NONE_VISIBLE = say("Its tests are hidden. Their result comes with your marks.")


def cell_results(
    repaired: Repaired, tested: Tested, visible: Mapping[int, CellRun]
) -> list[TaskResult]:
    """`visible` is a run of the notebook as the student has it."""
    lab = repaired.lab.whole or repaired.lab
    parts = (part for part in lab.outline.parts if part.cell in tested.verdicts)
    return [_result(part, repaired, tested, visible) for part in parts]


def _result(
    part: Part, repaired: Repaired, tested: Tested, visible: Mapping[int, CellRun]
) -> TaskResult:
    verdict = tested.verdicts[part.cell]
    run, text = visible[verdict.number], repaired.code[verdict.number]
    hidden = tested.code[verdict.number] != text
    shown = any(line.strip()[:1] not in ("", "#") for line in text.splitlines())
    passed = verdict.ended and verdict.points >= part.max_points and not verdict.held
    explanation = None
    if not passed and not verdict.held:
        explanation = _explanation(verdict, repaired, visible, hidden, shown)
    title = IN_FULL if verdict.ended and not passed else RUNS
    check = CheckResult(str(title), passed, verdict.points, part.max_points, Evidence())
    sealed = (VISIBLE_PASS if run.ended else VISIBLE_FAIL) if shown else NONE_VISIBLE
    return TaskResult(
        function=part.name,
        title=part.title,
        cell=part.cell,
        points=verdict.points,
        max_points=part.max_points,
        checks=[check],
        fault=run.fault.kind if run.fault and not verdict.ended else "",
        held=(run.lacking or LACKING) if verdict.held == LACKING else verdict.held,
        explanation=explanation,
        sealed=str(sealed) if hidden else "",
        test_cell=True,
    )


def _explanation(
    verdict: CellVerdict,
    repaired: Repaired,
    visible: Mapping[int, CellRun],
    hidden: bool,
    shown: bool,
) -> Explanation:
    fault, headline = visible[verdict.number].fault, PARTIAL
    if not verdict.ended and fault:
        broken = {n: run.fault for n, run in visible.items() if run.fault and n < verdict.number}
        found = fault_explanation(fault, Code(repaired.code), [], broken)
        if fault.message.startswith("AssertionError"):
            found = replace(found, topic=f"{found.topic} {fault.where.partition(': ')[2]}")
        return found
    if not verdict.ended:
        tried = hidden and visible[verdict.number].ended
        headline = (HIDDEN if shown else ALL_HIDDEN) if tried else NO_TIME
    return Explanation("fault", headline, (), str(headline))


def absent_results(repaired: Repaired) -> list[TaskResult]:
    """Of a notebook that is missing, which earns nothing, or unreadable, which waits for staff."""
    [(name, unreadable)] = repaired.absent.items()
    headline = say("{0} was not handed in.", name)
    held = str(say("needs a readable copy of {0}", name)) if unreadable else ""
    lab = repaired.lab.whole or repaired.lab
    return [
        TaskResult(
            *(part.name, part.title, part.cell, 0, part.max_points),
            checks=[CheckResult(str(RUNS), False, 0, part.max_points, Evidence())],
            held=held,
            explanation=None if held else Explanation("fault", headline, (), str(headline)),
            test_cell=True,
        )
        for part in lab.outline.parts
        if not part.written and part.cell in repaired.lab.cells
    ]
