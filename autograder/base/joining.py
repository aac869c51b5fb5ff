"""Several notebooks as one, so that a lab has one list of cells however many files it comes in.

A lab's only notebook, if it has the lab's name, is its own joined form. Otherwise each cell notes
which notebook it is from, and an nbgrader id that several notebooks use starts with that name.
"""

import copy
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from autograder.base.notebooks import Cell, Notebook, as_node, grade_id

KEY = "bayeslab"


def shared_ids(ids_by_notebook: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter(name for ids in ids_by_notebook for name in set(ids))
    return sorted(name for name, count in counts.items() if name and count > 1)


def qualified(notebook: str, cell: str, shared: Collection[str]) -> str:
    if cell not in shared:
        return cell
    return f"{'_'.join(notebook.split())}.{cell}"


def shared_in(joined: Notebook) -> list[str]:
    return list(joined.metadata.get(KEY, {}).get("shared", []))


def join(lab: str, books: Mapping[str, Notebook], shared: Sequence[str] | None = None) -> Notebook:
    """It takes over the cells of `books`, whose keys are their files' names without .ipynb."""
    if list(books) == [lab] and not shared:
        return books[lab]
    if shared is None:
        shared = shared_ids(map(grade_id, book.cells) for book in books.values())
    for name, book in books.items():
        for cell in book.cells:
            cell.metadata[KEY] = {"notebook": name}
            if grade_id(cell):
                cell.metadata.nbgrader.grade_id = qualified(name, grade_id(cell), shared)
    notes = {"notebooks": {name: book.metadata for name, book in books.items()}, "shared": shared}
    return _notebook([cell for book in books.values() for cell in book.cells], {KEY: notes})


def split(lab: str, joined: Notebook) -> dict[str, Notebook]:
    """Copies of the notebooks as they are in their files."""
    joined = copy.deepcopy(joined)
    if KEY not in joined.metadata:
        return {lab: joined}
    books, shared = {}, shared_in(joined)
    for name, metadata in joined.metadata[KEY].notebooks.items():
        own = {qualified(name, cell, shared): cell for cell in shared}
        books[name] = _notebook(only(lab, joined, name).cells, metadata)
        for cell in books[name].cells:
            del cell.metadata[KEY]
            if grade_id(cell) in own:
                cell.metadata.nbgrader.grade_id = own[grade_id(cell)]
    return books


def names_in(lab: str, joined: Notebook) -> list[str]:
    return list(joined.metadata[KEY].notebooks) if KEY in joined.metadata else [lab]


def notebook_of(cell: Cell) -> str:
    """Empty in a lab whose only notebook has its name."""
    return str(cell.metadata.get(KEY, {}).get("notebook", ""))


def only(lab: str, joined: Notebook, name: str) -> Notebook:
    """One notebook, still in the joined form."""
    if names_in(lab, joined) == [name]:
        return joined
    notes = joined.metadata[KEY]
    notes = {**notes, "notebooks": {name: notes.notebooks[name]}}
    return _notebook([cell for cell in joined.cells if notebook_of(cell) == name], {KEY: notes})


def rejoin(parts: Sequence[Notebook]) -> Notebook:
    """Undoes `only`, also once cells have been added to the parts."""
    if KEY not in parts[0].metadata:
        return parts[0]
    notebooks: dict[str, object] = {}
    for part in parts:
        [name] = part.metadata[KEY].notebooks
        notebooks |= part.metadata[KEY].notebooks
        for cell in part.cells:
            cell.metadata[KEY] = {"notebook": name}
    notes = {"notebooks": notebooks, "shared": shared_in(parts[0])}
    return _notebook([cell for part in parts for cell in part.cells], {KEY: notes})


def _notebook(cells: list[Cell], metadata: Mapping[str, object]) -> Notebook:
    notebook = as_node({"metadata": metadata, "nbformat": 4, "nbformat_minor": 5})
    notebook.cells = cells
    return notebook
