"""Finds a lab's column among a gradebook's assignments."""

import re
from collections.abc import Mapping

from autograder.base.errors import CourseError
from autograder.base.sheets import Sheet, cell_of, heading
from autograder.course.outline import Outline

WORD = re.compile(r"[^\W\d_]{2,}")
CHINESE_NUMBERS = [*"零一二三四五六七八九十", *(f"十{digit}" for digit in "一二三四五六七八九")]


def columns_for(
    sheet: Sheet, titles: Mapping[int, str], lab: Outline, title: str | None
) -> list[int]:
    """By `title`, or else the lab's name, title or number. `titles` are bare of ids and maxima."""
    wanted = {heading(title)} if title else {heading(lab.name), heading(lab.title)}
    found = [c for c in titles if wanted & {heading(sheet.header[c]), heading(titles[c])}]
    if found or title or not (named := re.match(r"lab0*(\d+)", lab.name, re.I)):
        return found
    number = "|".join([f"0*{named[1]}", *CHINESE_NUMBERS[int(named[1]) :][:1]])
    numbered = re.compile(rf"\s*((lab|实验)[\W_]*({number})\b(?!\.\d)|第({number})次实验)", re.I)
    matches = {column: numbered.match(text) for column, text in titles.items()}
    return [
        column
        for column, start in matches.items()
        if start and not _may_be_another(sheet, column, titles[column][start.end() :], lab)
    ]


def _may_be_another(sheet: Sheet, column: int, rest: str, lab: Outline) -> bool:
    """Such as "Lab 1 Quiz", whose marks a guess must not replace."""
    words = set(WORD.findall(rest.casefold()))
    if not words or words & set(WORD.findall(f"{lab.name} {lab.title}".casefold())):
        return False
    maxima = (row for _, row in sheet.body() if "pointspossible" in map(heading, row))
    filled = sum(bool(cell_of(row, column)) for _, row in sheet.body())
    return filled > len(list(maxima))


def only_column(
    sheet: Sheet, titles: Mapping[int, str], lab: Outline, title: str | None, found: list[int]
) -> int:
    if len(found) != 1:
        choices = ", ".join(repr(sheet.header[column]) for column in found or titles) or "none"
        raise CourseError(
            f"{sheet.name} has {'several columns' if found else 'no column'} for "
            f"{title or lab.name}. Use `bayeslab export {lab.name} --column TITLE` "
            f"with one of its assignments: {choices}"
        )
    return found[0]


def lab_column(sheet: Sheet, titles: Mapping[int, str], lab: Outline, title: str | None) -> int:
    return only_column(sheet, titles, lab, title, columns_for(sheet, titles, lab, title))
