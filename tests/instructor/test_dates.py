"""Every spelling with one reading gives that moment, and no other is guessed at."""

from datetime import UTC, time

import pytest

from autograder.base.dates import read_moment


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2030-02-01 14:05", "2030-02-01T14:05:00+00:00"),
        ("2030/02/01 14:05", "2030-02-01T14:05:00+00:00"),
        ("Friday, 1 February 2030, 2:05 PM", "2030-02-01T14:05:00+00:00"),
        ("1 Feb 2030 2pm", "2030-02-01T14:00:00+00:00"),
        ("31.01.2030 00:00", "2030-01-31T00:00:00+00:00"),
        ("1/31/2030", "2030-01-31T23:59:00+00:00"),
        ("2030-02-01 09:30 +0100\n", "2030-02-01T09:30:00+01:00"),
    ],
)
def test_one_reading(text, expected):
    assert read_moment(text, UTC, date_alone=time(23, 59)).isoformat() == expected


@pytest.mark.parametrize(
    "text",
    ["1/2/2030", "31 January", "23:59", "2030", "", "2030-01-31 9:00 XYZ", "2030-01-31 9:00 UTC+8"],
)
def test_no_reading_or_several(text):
    assert read_moment(text, UTC) is None
