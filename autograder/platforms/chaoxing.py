"""Chaoxing (学习通): a zip of `学号-姓名.zip`, and a sheet headed 学号."""

import functools
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.base.entries import Entry, is_clutter, open_zip, zip_entry
from autograder.base.errors import SubmissionError
from autograder.base.limits import MB, Limits
from autograder.base.sheets import Sheet, heading, read_sheet
from autograder.course.outline import Outline
from autograder.course.people import Submitter
from autograder.platforms.columns import columns_for, only_column
from autograder.platforms.interface import Bundle, Known, MarkColumn, Platform

STUDENT_NUMBERS = ("学号", "学号/工号", "学号/账号", "学生学号", "學號")
ANY_MARK = ("成绩", "分数", "得分", "作业成绩")
OUT_OF = re.compile(r"\s*[（(]\s*(?:满分|总分)?[:：]?\s*([\d.]+)\s*分?\s*[）)]\s*$")
USUAL_MAXIMUM = "100"


class Chaoxing(Platform):
    name = "chaoxing"
    # The school and class may come first. An answer typed on the page comes as a Word file.
    file_name = re.compile(
        r"(?:[^_]*[^\x00-\x7f][^_]*-)?(?P<id>[A-Za-z]{0,4}\d{5,}[A-Za-z]?\d*)"
        r"-(?P<name>[^\W\d_][^_]*?)(?: ?\(\d+\))?\.(?i:zip|rar|7z|docx?)"
    )
    numbers_students = True
    sheet = "a sheet headed 学号, such as the assignment's marks or the class list"

    def read_download(self, entries: list[Entry], known: Known, limits: Limits) -> Iterator[Bundle]:
        for group in self.grouped(entries, "id"):
            name, number = group[0][0]["name"], group[0][0]["id"]
            inside = _unwrapped(group[0][1], limits) if len(group) == 1 else []
            files = {"/".join(e.parts): e for e in inside or [entry for _, entry in group]}
            submitter = Submitter(name, (number,), self.name, number)
            yield Bundle(f"chaoxing/{number}", number, submitter, files)

    def read_sheet(self, path: Path) -> Sheet:
        numbers = set(map(heading, STUDENT_NUMBERS))
        return read_sheet(path, lambda headings: bool(numbers & headings), "学号")

    def mark_column(self, sheet: Sheet, lab: Outline, title: str | None) -> MarkColumn:
        """A class list, which has no column for the lab, gains one."""
        titles = {c: OUT_OF.sub("", text) for c, text in enumerate(sheet.header) if text.strip()}
        found = columns_for(sheet, titles, lab, title)
        if not found and not title:
            found = [column for column in titles if heading(titles[column]) in ANY_MARK]
            found = found or [sheet.add_column(f"{lab.name}（满分{USUAL_MAXIMUM}）")]
        position = only_column(sheet, titles, lab, title, found)
        stated = OUT_OF.search(sheet.header[position])
        most = stated[1] if stated else USUAL_MAXIMUM
        return MarkColumn(position, dict.fromkeys(dict(sheet.body()), most))


def _unwrapped(wrapper: Entry, limits: Limits) -> list[Entry]:
    """The student's own files: the zip around them is made anew for each download.

    One that is damaged or too large gives none, and is left for grading to explain.
    """
    try:
        archive = _opened(wrapper, limits)
    except (SubmissionError, zipfile.BadZipFile, ValueError, NotImplementedError):
        return []
    members = [info for info in archive.infolist() if not info.is_dir()]
    if sum(info.file_size for info in members) > limits.file_mb * MB:
        return []

    def load(info: zipfile.ZipInfo) -> bytes:
        return zip_entry(_opened(wrapper, limits), info).load()

    entries = (replace(zip_entry(archive, m), load=functools.partial(load, m)) for m in members)
    return [entry for entry in entries if entry.parts and not any(map(is_clutter, entry.parts))]


@functools.lru_cache(maxsize=1)  # so that a whole class's files are never in memory at once
def _opened(wrapper: Entry, limits: Limits) -> zipfile.ZipFile:
    return open_zip(io.BytesIO(wrapper.read(limits)))
