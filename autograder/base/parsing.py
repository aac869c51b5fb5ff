"""Parses a cell. Loading a lab needs this too, so it imports nothing heavy up front."""

import ast

DEFINITIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)
# What these wrap must run once, in the notebook's own namespace.
TRANSPARENT_MAGICS = ("%%time", "%%capture", "%%prun")


def parse_cell(source: str, filename: str = "<cell>") -> ast.Module:
    """A cell as Python, with IPython's magics and shell escapes translated."""
    try:
        return ast.parse(source, filename)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        body = source.lstrip("\n")
        if body.startswith(TRANSPARENT_MAGICS):
            body = body.partition("\n")[2].lstrip("\n")
        padding = "\n" * (source.count("\n") - body.count("\n"))  # keeps the line numbers
        python: str = TransformerManager().transform_cell(body)
        return ast.parse(padding + python, filename)
