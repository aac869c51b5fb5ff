"""Reads a lab's one file without running it, and fills it in."""

import ast
import base64
import zlib

import nbformat

from autograder.base.notebooks import grade_id
from autograder.operations.release import handed_out
from autograder.operations.sample_class import model_notebook


def carried(content):
    first = nbformat.reads(content.decode(), 4).cells[0].source
    files = ast.literal_eval(next(n for n in ast.walk(ast.parse(first)) if type(n) is ast.Dict))
    return {name: zlib.decompress(base64.b64decode(text)) for name, text in files.items()}


def worked_in(course, lab, answers=None):
    """The one file, with the answer cells of `answers`, or of the model."""
    [content] = handed_out(course, lab).values()
    notebook = nbformat.reads(content.decode(), 4)
    sources = {grade_id(c): c.source for c in (answers or model_notebook(lab)).cells if grade_id(c)}
    for cell in notebook.cells:
        cell.source = sources.get(grade_id(cell), cell.source)
    return notebook
