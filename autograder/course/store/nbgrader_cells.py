"""The cells that carry one lab's points in nbgrader's tables, and where their comments go."""

import sqlite3
from collections import defaultdict
from dataclasses import dataclass, field

from autograder.base.joining import qualified, shared_ids
from autograder.course.outline import CHECK

# nbgrader stores no order, but lists a notebook's cells from its top down.
CELLS = """
    select n.id, n.name, c.id, c.name, c.type, coalesce(g.max_score, t.max_score), g.cell_type
    from assignment a
    join notebook n on n.assignment_id = a.id
    join base_cell c on c.notebook_id = n.id
    left join grade_cells g on g.id = c.id
    left join task_cells t on t.id = c.id
    left join source_cell s on s.notebook_id = n.id and s.name = c.name
    where a.name = ? order by n.name, s.rowid
"""
LABELS = """
    select n.name, s.name from assignment a
    join notebook n on n.assignment_id = a.id join source_cell s on s.notebook_id = n.id
    where a.name = ?
"""


@dataclass
class GradedCell:
    id: str
    name: str  # as in the lab's joined notebooks
    notebook: str  # its id
    points: float
    by_hand: bool
    # Only answer cells and task cells take comments. Ours is written to the last of these.
    commented: list[str] = field(default_factory=list)


def graded_cells(database: sqlite3.Connection, lab: str) -> list[GradedCell]:
    labels, rows = defaultdict(list), defaultdict(list)
    for notebook, name in database.execute(LABELS, (lab,)):
        labels[notebook].append(name)
    for key, notebook, *cell in database.execute(CELLS, (lab,)):
        rows[key, notebook].append(cell)
    shared, found = shared_ids(labels.values()), list[GradedCell]()
    for (key, notebook), cells in rows.items():
        graded = {
            name: GradedCell(cell, qualified(notebook, name, shared), key, points, form != "code")
            for cell, name, kind, points, form in cells
            if kind != "SolutionCell"
        }
        names = [name for _, name, *_ in cells]
        for position, (cell, name, kind, *_) in enumerate(cells):
            if kind == "GradeCell":
                continue
            # An answer's comment belongs with its own points, or else with the next that are given.
            near = (name, CHECK + name, *names[position:], *reversed(names))
            if owner := next((graded[other] for other in near if other in graded), None):
                owner.by_hand |= name in graded
                later = name not in graded and owner.by_hand and bool(owner.commented)
                owner.commented.insert(0 if later else len(owner.commented), cell)
        found += graded.values()
    return found
