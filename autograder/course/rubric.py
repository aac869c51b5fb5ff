"""A written question as its markers see it, read from the source notebook alone."""

import hashlib
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from autograder.base.joining import names_in, notebook_of
from autograder.base.notebooks import Notebook, grade_id, is_answer, is_marked_by_hand, question_for
from autograder.base.sheets import number_in

SCHEME = re.compile(r"=== BEGIN MARK SCHEME ===(.*?)(?:=== END MARK SCHEME ===|\Z)", re.DOTALL)
SOLUTION = re.compile(r"### (BEGIN|END) SOLUTION")
# With the indented lines under it. U+FF1A is the Chinese colon.
ITEM = re.compile(
    r"^[-*+] +\**([\d.,]+|half a|半) *(?:points?|pts?|marks?|分)\**[:\uff1a]\** *"
    r"(.*(?:\n[ \t]+\S.*)*)",
    re.MULTILINE | re.IGNORECASE,
)
OUTPUTS = re.compile(r"^(?:Outputs?|输出)[:\uff1a](.*`.*)$", re.MULTILINE | re.IGNORECASE)
MAX_ITEMS = 9  # one for each number key


@dataclass(frozen=True)
class RubricItem:
    key: str  # from its words in the source, so it keeps its marks if it is moved or reweighted
    worth: float
    text: str


@dataclass(frozen=True)
class Rubric:
    title: str = ""
    question: str = ""
    model_answer: str = ""
    scheme: str = ""  # all of it, as written
    items: tuple[RubricItem, ...] = ()  # none in a plain rubric
    notes: str = ""  # what the scheme says beside its items
    outputs: tuple[str, ...] = ()  # the ids of the cells that the question refers to

    @property
    def worths(self) -> dict[str, float]:
        return {item.key: item.worth for item in self.items}

    def reweighted(self, worths: Mapping[str, float]) -> "Rubric":
        return replace(self, items=tuple(replace(i, worth=worths[i.key]) for i in self.items))

    def out_of(self, points: float) -> "Rubric":
        """Items that do not add up to the question's points are only a guide."""
        usable = len(self.worths) == len(self.items) <= MAX_ITEMS
        if usable and self.items and math.isclose(sum(self.worths.values()), points):
            return self
        return replace(self, items=(), notes=self.scheme)

    def score(self, credits: Mapping[str, float]) -> float:
        """`credits` has the share of each item that an answer earned."""
        return round(sum(item.worth * credits[item.key] for item in self.items), 6)


def rubrics_of(source: Notebook, translations: Mapping[str, str]) -> dict[str, Rubric]:
    rubrics, last_code = {}, ""
    for position, cell in enumerate(source.cells):
        if is_marked_by_hand(cell):
            question = question_for(source.cells, position)
            rubric = _read(cell.source, cell.cell_type)
            other = _read(translations.get(cell.source, cell.source), cell.cell_type)
            if len(other.items) == len(rubric.items):
                pairs = zip(rubric.items, other.items, strict=True)
                items = tuple(replace(ours, text=theirs.text) for ours, theirs in pairs)
                rubric = replace(other, items=items, outputs=rubric.outputs)
            title, text = split_heading(translations.get(question, question))
            own = (grade_id(cell),) if cell.cell_type == "code" else ()
            outputs = rubric.outputs or own or (last_code,)
            if not is_answer(cell):  # a task cell, whose own text is the question
                rubric = replace(rubric, model_answer="")
                outputs = rubric.outputs or (grade_id(cell),)
            title = title or grade_id(cell)
            if len(names_in("", source)) > 1:
                title = f"{notebook_of(cell)}, {title}"
            rubrics[grade_id(cell)] = replace(rubric, title=title, question=text, outputs=outputs)
        elif cell.cell_type == "code" and not grade_id(cell).startswith("check_"):
            last_code = grade_id(cell) or cell.get("id", "")
    return rubrics


def split_heading(text: str) -> tuple[str, str]:
    """A cell's first heading, and the rest of it."""
    found = re.search(r"^#+ (.*)", text, re.MULTILINE)
    return (found[1], text.replace(found[0], "", 1).strip()) if found else ("", text)


def _read(text: str, cell_type: str) -> Rubric:
    scheme = "\n\n".join(part.strip() for part in SCHEME.findall(text))
    model = SOLUTION.sub("", SCHEME.sub("", text)).strip()
    if cell_type == "code":
        model, scheme = f"```python\n{model}\n```", re.sub(r"(?m)^ *#+ ?", "", scheme)
    outputs = [name for line in OUTPUTS.findall(scheme) for name in re.findall("`(.+?)`", line)]
    scheme = OUTPUTS.sub("", scheme).strip()
    items = []
    for amount, words in ITEM.findall(scheme):
        worth = number_in(amount) or 0 if amount[0] in "0123456789.," else 0.5
        words = " ".join(words.split())
        items.append(RubricItem(hashlib.sha256(words.encode()).hexdigest()[:8], worth, words))
    return Rubric("", "", model, scheme, tuple(items), ITEM.sub("", scheme).strip(), tuple(outputs))
