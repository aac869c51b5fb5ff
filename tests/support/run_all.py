"""Runs a notebook in this process as Run All does: the first error that escapes ends it."""

import ast
import linecache
import warnings
from contextlib import redirect_stdout
from io import StringIO

import matplotlib.pyplot as plt

from autograder.base.parsing import parse_cell
from labkit import stops


def run_cells(sources, namespace=None):
    """What each cell printed."""
    namespace = {"__name__": "__main__"} if namespace is None else namespace
    printed = []
    stops._owed.clear()
    for number, source in enumerate(sources, 1):
        name = f"<cell {number}>"
        linecache.cache[name] = len(source), None, source.splitlines(True), name
        with redirect_stdout(StringIO()) as output, warnings.catch_warnings(action="ignore"):
            for statement in parse_cell(source).body:
                exec(compile(ast.Module([statement], []), name, "exec"), namespace)
        plt.close("all")
        printed.append(output.getvalue())
    return printed


def run_all(notebook):
    """What each code cell printed, by its id."""
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    printed = run_cells(cell.source for cell in cells)
    return {cell.id: text for cell, text in zip(cells, printed, strict=True)}
