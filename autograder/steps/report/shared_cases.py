"""Students who worked on one and the same open case. A group is one student here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from autograder.steps.marking.standing import Standing
from autograder.steps.report.platform_notes import Note


def shared_cases(standings: Iterable[Standing]) -> dict[str, list[str]]:
    """By the id that they typed."""
    users: defaultdict[str, list[str]] = defaultdict(list)
    for standing in standings:
        for task in standing.result.tasks if standing.result else []:
            if task.case:
                users[task.case].append(standing.student)
    return {case: sorted(students) for case, students in sorted(users.items()) if len(students) > 1}


def shared_case_note(shared: Mapping[str, list[str]]) -> Note:
    listed = [f"{', '.join(students)} (the id {case!r})" for case, students in shared.items()]
    return "Used the same case, which changes no mark", listed
