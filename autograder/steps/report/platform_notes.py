"""What staff should know of groups, and of what a platform said about the work."""

from collections.abc import Iterator, Mapping

from autograder.base.errors import CourseError
from autograder.course.people import Person
from autograder.platforms import platform_named
from autograder.steps.collect.grouping import groups_in_file
from autograder.steps.collect.worksheets import may_be_named
from autograder.steps.marking.extensions import platform_extensions
from autograder.steps.marking.lab_class import LabClass

Note = tuple[str, list[str]]  # a heading, and whom or what it is about
ANONYMOUS = (
    "graded anonymously, so the download has no ids. Once the platform shows the names, download "
    "it again and grade that: the marks given so far carry over"
)


def platform_cautions(group: LabClass) -> Iterator[Note]:
    register, students = group.register, group.register.students.values()
    yield (
        "A draft in the worksheet, never submitted, and marked all the same",
        [s.id for s in students if any(row.draft for row in register.worksheet_rows(s))],
    )
    later = platform_extensions(group.scheme, register)
    yield "Due later, by the worksheet", [f"{who} ({t:%Y-%m-%d %H:%M})" for who, t in later.items()]
    yield (
        f"These were {ANONYMOUS}",
        [s.id for s in students if platform_named(s.submitter.platform).is_anonymous(s.submitter)],
    )
    yield "Check the groups", [*register.teams.problems, *_stale_groups(group)]
    yield (
        "Members handed in different work, and the latest counts",
        [
            f"{s.id} (not {' or '.join(s.passed_over)})"
            for s in students
            if s.passed_over and not s.undecided
        ],
    )


def _stale_groups(group: LabClass) -> Iterator[str]:
    lab, name = group.lab.name, group.course.groups.name
    try:
        now = groups_in_file(group.course, lab).people
    except CourseError as error:
        yield str(error)
        return
    if set(now) != set(group.register.groups.people):
        yield (
            f"{name} is not as it was when {lab} was graded, and the marks go by that. If this is "
            f"a correction, run `bayeslab grade {lab}`. If not, give it a lab column"
        )


def unlisted_groups(group: LabClass, people: Mapping[str, Person]) -> Note:
    """Canvas gives a group's file the group's name, and the id of one member."""
    alone = (s for s in group.register.students.values() if not s.members and s.id in people)
    return (
        "Handed in under another name, as a group's work is. Partners get no mark until "
        f"groups.csv lists them and `bayeslab grade {group.lab.name}` is run",
        [
            f"{s.submitter.name} ({people[s.id].name})"
            for s in alone
            if platform_named(s.submitter.platform).lasting_ids
            and not may_be_named(s.submitter, people[s.id])
        ],
    )
