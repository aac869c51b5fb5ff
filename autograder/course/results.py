"""What grading one submission found: plain records, stored as JSON and shown in every report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from autograder.base.faults import WORDING

# Why a value or a case is held, besides what the grader's Python lacks.
NOT_GIVEN = "was not in the handout that they worked from"
OTHER_DATA = "came with other data in the handout that they worked from"
BY_NBGRADER = "nbgrader"  # in place of the lab version, on marks that came with an adopted course


@dataclass(frozen=True)
class Comparison:
    """One number against its allowed range. `se` is its Monte Carlo error, if it has any."""

    label: str
    got: float
    expected: float
    low: float
    high: float
    se: float | None
    entry: str = ""  # its position, if it is one of an array

    @property
    def ok(self) -> bool:
        return self.low <= self.got <= self.high


@dataclass(frozen=True)
class Evidence:
    """Why a check failed, or how near a stochastic one came."""

    problem: str = ""
    where: str = ""
    inputs: list[tuple[str, str]] = field(default_factory=list)
    returned: str = ""
    calls: int = 1
    comparisons: list[Comparison] = field(default_factory=list)  # one for each stage


@dataclass(frozen=True)
class CheckResult:
    title: str
    passed: bool
    points: float
    max_points: float
    evidence: Evidence


@dataclass(frozen=True)
class Phrase:
    """A wording as the catalogues have it, and the values of its slots {0}, {1}..."""

    template: str
    values: "tuple[str | Phrase, ...]" = ()  # code and numbers, or wording to translate in turn

    def worded(self, translate: Callable[[str], str] = str) -> str:
        values = [v.worded(translate) if isinstance(v, Phrase) else v for v in self.values]
        return translate(self.template).format(*values) if values else translate(self.template)

    def __str__(self) -> str:
        return self.worded()


@dataclass(frozen=True)
class Example:
    """Code to paste into the notebook, and what running it shows."""

    code: str
    yours: str = ""
    expected: str = ""
    note: Phrase | None = None


@dataclass(frozen=True)
class Explanation:
    """Why a task lost marks."""

    kind: Literal["fault", "mistake", "place", "pattern"]
    headline: Phrase
    details: tuple[Phrase, ...] = ()
    topic: str = ""  # alike for all who went wrong in this way, in any task

    @property
    def text(self) -> str:
        """The whole of it, in English."""
        headline = str(self.headline)
        stop = "." if self.kind == "mistake" and not headline.endswith((".", "?")) else ""
        return " ".join([headline + stop, *map(str, self.details)]).strip()


@dataclass(frozen=True)
class TaskResult:
    function: str
    title: str
    cell: str
    points: float
    max_points: float
    checks: list[CheckResult]
    mistake: str = ""
    advice: str = ""
    followed_through: list[str] = field(default_factory=list)
    fault: str = ""  # the kind of fault that stopped a check, if any
    # What the grader's Python lacks for this answer, in the same words for all who share the cause.
    # The task then waits for staff, and its points are not final.
    held: str = ""
    notes: list[str] = field(default_factory=list)  # for the student, at no cost in marks
    explanation: Explanation | None = None
    example: Example | None = None
    # If set, it is all that may be shown before the deadline: no points, and no verdict.
    sealed: str = ""
    case: str = ""  # the id that gave the student their open case
    story: list[str] = field(default_factory=list)  # what that case's data showed
    test_cell: bool = False  # one of nbgrader's, and not a task with checks

    def __post_init__(self) -> None:
        # Format 1 stored only a mistake's title and advice, and a fault's kind.
        if self.explanation is None and not self.full and not self.held:
            object.__setattr__(self, "explanation", self._stored_in_parts())

    def _stored_in_parts(self) -> Explanation | None:
        if self.mistake:
            return Explanation(
                "mistake", Phrase(self.mistake), (Phrase(self.advice),), self.mistake
            )
        start = WORDING.get(self.fault, "").partition("{")[0].strip()
        for found in (check.evidence for check in self.checks):
            if start and found.problem.startswith(start):
                where = (Phrase(found.where),) if found.where else ()
                return Explanation("fault", Phrase(found.problem), where, found.problem)
        return None

    @property
    def full(self) -> bool:
        return all(check.passed for check in self.checks)


@dataclass(frozen=True)
class WrittenAnswer:
    cell: str
    title: str
    max_points: float
    state: Literal["answered", "blank", "lost"]
    digest: str  # by which a mark knows the answer that it was given to
    text: str = ""  # if it is lost, whatever the student wrote elsewhere
    question: str = ""  # without its heading


@dataclass(frozen=True)
class Result:
    student: str
    lab: str
    title: str
    tasks: list[TaskResult]
    written: list[WrittenAnswer]
    repairs: list[str]
    failed_cells: list[str]
    language: str = "en"  # of the notebook, and so of the feedback
    code_digests: dict[str, str] = field(default_factory=dict)  # by task, as for written answers

    @property
    def points(self) -> float:
        return sum(task.points for task in self.tasks)

    @property
    def max_points(self) -> float:
        return sum(task.max_points for task in self.tasks)
