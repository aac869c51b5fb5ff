"""Dates and times as people and platforms spell them."""

import re
import warnings
from datetime import datetime, time, tzinfo

from dateutil import parser


def read_moment(text: str, zone: tzinfo, date_alone: time = time(0)) -> datetime | None:
    """None unless the text has exactly one reading. `zone` serves if it names none."""
    if re.search(r"(UTC|GMT)\s*[+-]", text, re.IGNORECASE):
        return None  # POSIX and everyday use give that offset opposite signs
    text = _from_chinese(text)
    year_first = bool(re.match(r"\s*\d{4}", text))
    try:
        with warnings.catch_warnings(action="error"):  # such as a zone that would be ignored
            one = parser.parse(text, default=datetime(2000, 1, 1))
            other = parser.parse(text, default=datetime(2004, 3, 2, 1), dayfirst=not year_first)
    except (ValueError, OverflowError, Warning):
        return None
    # The two differ if the text leaves the order of day and month, or any part, open.
    if one.date() != other.date():
        return None
    moment = one if one.hour == other.hour else datetime.combine(one, date_alone)
    return moment if moment.tzinfo else moment.replace(tzinfo=zone)


def _from_chinese(text: str) -> str:
    """As in 2030年1月31日 星期四 下午9:00."""
    text = re.sub(r"(\d{4})\s*年\s*(\d+)\s*月\s*(\d+)\s*日", r"\1-\2-\3 ", text)
    text = re.sub(r"[(（]?(星期|周)[一二三四五六日天][)）]?|，", " ", text)
    for word, half in (("上午", "AM"), ("下午", "PM")):
        text = f"{text.replace(word, ' ')} {half}" if word in text else text
    return text
