"""What is graded, failed or waiting for a person, for the terminal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.base.sheets import shown
from autograder.course.results import BY_NBGRADER, NOT_GIVEN, OTHER_DATA
from autograder.platforms import platform_named
from autograder.steps.marking.adjustments import adjustment_text
from autograder.steps.marking.lab_class import LabClass
from autograder.steps.marking.standing import Standing
from autograder.steps.report.platform_notes import Note as Note
from autograder.steps.report.platform_notes import platform_cautions, unlisted_groups
from autograder.steps.report.shared_cases import shared_case_note, shared_cases
from autograder.steps.run.inside.causes import FILE

MAX_NAMES = 12


def without_controls(text: str) -> str:
    """Students' text must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", text)


def summary(group: LabClass) -> str:
    standings = group.standings()
    states = [standing.state for standing in standings]
    return (
        f"{group.lab.name}: {states.count('graded')} graded, {states.count('failed')} failed, "
        f"{states.count('ungraded')} still to grade; "
        f"{sum(bool(standing.waiting) for standing in standings)} waiting for a marker, "
        f"{sum(standing.complete for standing in standings)} complete"
    )


def without_marks(standings: list[Standing]) -> Iterator[Note]:
    yield "Failed", [f"{s.student} ({s.cause})" for s in standings if s.state == "failed"]
    for cause in sorted({s.cause for s in standings if s.state == "ungraded"}):
        yield f"To grade ({cause})", [s.student for s in standings if s.cause == cause]


def waiting(group: LabClass) -> Iterator[Note]:
    for item in group.scheme.items:
        theirs = (s for s in group.standings() if item in s.waiting)
        unmarked = [s.student for s in theirs if not s.marks[item.cell].held]
        yield f"Waiting for a mark on {item.name}", unmarked


def roster_notes(group: LabClass) -> Iterator[Note]:
    matches = group.matches
    yield "Missing: on the roster, with no submission", list(map(str, matches.missing))
    yield "Unmatched: graded, but not on the roster", matches.unmatched
    doubts = [f"{who} ({' or '.join(p.id for p in ps)}?)" for who, ps in matches.ambiguous.items()]
    yield "Ambiguous on the roster, so graded apart", doubts
    yield unlisted_groups(group, matches.people)


def for_staff(group: LabClass) -> Iterator[Note]:
    """Marks that do not count until a person has looked."""
    lab, out_of_range, outdated = group.lab.name, [], []
    lacking: defaultdict[str, list[str]] = defaultdict(list)
    for standing in group.standings():
        for marking in standing.markings.values():
            which = f"{standing.student} {marking.item.name}"
            if marking.out_of_range:
                out_of_range.append(f"{which} ({marking.out_of_range})")
            elif marking.held and marking.item in standing.waiting:
                lacking[marking.held].append(which)
            if old := marking.outdated:
                extra = f" + {shown(old.extra_credit)} extra" if old.extra_credit else ""
                outdated.append(f"{which} (had {shown(old.score) or 'its own mark'}{extra})")
    yield f"Held, until the mark is corrected (`bayeslab override {lab}`)", out_of_range
    for cause, tasks in lacking.items():
        if cause in (NOT_GIVEN, OTHER_DATA):
            remedy = "Override, take a new upload, or drop it in course.toml"
            yield f"Held, as it {cause}. {remedy}", tasks
        elif (name := cause.removeprefix(FILE.format(""))) != cause:
            yield _missing_file(name, group.course.source(lab).parent), tasks
        else:
            yield f"Held, as the grader {cause}. Install that and grade again, or override", tasks
    yield "Changed since a person marked it. That mark no longer counts: mark it again?", outdated


def _missing_file(name: str, folder: Path) -> str:
    if any(path.name == name for path in folder.rglob("*")):
        return (
            f"Held, as it reads {name} from another folder than the one it was handed out in. "
            "Correct the path in submitted/ and grade again, or override"
        )
    return (
        f"Held, as it reads {name}, which was neither handed out nor handed in. "
        "Take a new upload with that file, or override"
    )


def cautions(group: LabClass, standings: list[Standing]) -> Iterator[Note]:
    """What may make a total wrong, though it can be worked out, and for whom."""
    yield from for_staff(group)
    yield shared_case_note(shared_cases(standings))
    for item, students in group.marks_left_over.items():
        yield (
            f"Marked on {item}, which has left the lab. Restore that id to count them",
            students,
        )
    if not group.lab_version:
        yield "Not in source/. Its marks stay under this name, and no other", [group.lab.name]
    graded, now = [standing for standing in standings if standing.result], group.lab_version
    versions = {s.student: s.grading.lab_version for s in graded if now and s.grading}
    yield (
        f"Graded by nbgrader. Those marks stand until you run `bayeslab grade {group.lab.name}`",
        [student for student, version in versions.items() if version == BY_NBGRADER],
    )
    yield (
        f"Graded before the lab or its tests changed; run `bayeslab grade {group.lab.name}`",
        [student for student, version in versions.items() if version not in (now, BY_NBGRADER)],
    )
    deadline = group.scheme.deadline
    untimed = [s for s in graded if not (s.time and deadline) and not s.days_late]
    yield (
        "Late by Canvas, which gives no time, and not penalised here (late.canvas_days)",
        [s.student for s in untimed if s.who.submitter.flagged_late],
    )
    if deadline and group.scheme.late.percent_per_day:
        sources = {
            s.student: platform_named(s.who.source.upload.submitter.platform) for s in untimed
        }
        in_sheet = any(platform.sheet_per_lab for platform in sources.values())
        where = " (Moodle's worksheet has times)" if in_sheet else ""
        yield (
            f"No time of submission is known, so no late penalty{where}",
            [student for student, platform in sources.items() if platform.tells_times],
        )
    yield from platform_cautions(group)
    yield "Extensions that match no submission", group.unused_extensions


def all_notes(group: LabClass) -> Iterator[Note]:
    standings = group.standings()
    yield from without_marks(standings)
    yield "Not collected", [f"{path} ({why})" for path, why in group.register.strays.items()]
    yield from waiting(group)
    yield "Appeals with no reply", [f"{one.person.id} {one.item}" for one in group.open_appeals]
    yield from roster_notes(group)
    groups = (s for s in group.students.values() if s.members)
    yield "Groups", [f"{s.id} ({', '.join(one.id for one in s.members)})" for s in groups]
    yield "Late, with days", [f"{s.student} ({s.days_late:g})" for s in standings if s.days_late]
    overridden = [
        f"{s.student} {item.name} = {shown(mark.score)} "
        f"({' '.join(mark.comment.split()) or 'no reason given'})"
        for s in standings
        for item in group.scheme.items
        if not item.written and (mark := s.marks.get(item.cell)) and mark.by_person
    ]
    yield "Code marks set by a person", overridden
    people = group.member_standings()
    yield "Slip days used", [f"{s.student} ({s.slip_days:g})" for s in people if s.slip_days]
    adjusted = [*group.adjustments.of_students.items()]
    adjusted += [(fact.person.id, fact) for fact in group.adjustments.of_others]
    yield "Adjusted", [f"{who} ({adjustment_text(fact)})" for who, fact in adjusted]
    yield from cautions(group, standings)


def note_lines(notes: Iterable[Note], everyone: bool = False) -> Iterator[str]:
    for title, names in notes:
        listed = names if everyone else names[:MAX_NAMES]
        more = len(names) - len(listed)
        count = f" [{len(names)}]" if len(names) > 1 else ""
        rest = f"; and {more} more (`bayeslab status --all`)" if more else ""
        if names:
            yield f"  {title}{count}: {'; '.join(listed)}{rest}"
