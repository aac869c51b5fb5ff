"""What stock nbgrader's tables say of a course besides its marks, for moving it over."""

import sqlite3
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # SQLAlchemy stores a length of time as a date from this
SUBMISSIONS = """
    select a.name, s.student_id, s.timestamp, s.extension, sum(n.late_submission_penalty)
    from assignment a join submitted_assignment s on s.assignment_id = a.id
    left join submitted_notebook n on n.assignment_id = s.id group by s.id
"""


@dataclass(frozen=True)
class Submission:
    lab: str
    student: str
    time: datetime | None
    extension: timedelta
    penalty: float


@dataclass(frozen=True)
class StockCourse:
    students: list[list[str]]  # id, first name, last name, email and the platform's id
    deadlines: dict[str, datetime | None]  # of every assignment
    submissions: list[Submission]


def stock_course(database: sqlite3.Connection) -> StockCourse:
    people = "select id, first_name, last_name, email, lms_user_id from student order by id"
    deadlines = database.execute("select name, duedate from assignment order by name")
    submissions = [
        Submission(lab, student, _moment(time), (_moment(extra) or EPOCH) - EPOCH, penalty or 0)
        for lab, student, time, extra, penalty in database.execute(SUBMISSIONS)
    ]
    return StockCourse(
        [[str(value or "") for value in row] for row in database.execute(people)],
        {name: _moment(deadline) for name, deadline in deadlines},
        submissions,
    )


def _moment(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
