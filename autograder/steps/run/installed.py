"""Which Python and packages student code meets. Marks depend on them."""

import sys

from autograder.steps.run.grants import library_folders


def installed() -> str:
    """An installer names its record after the package and its version, so none is opened."""
    records = sorted(path.name for folder in library_folders() for path in folder.glob("*-info"))
    return " ".join([".".join(map(str, sys.version_info[:3])), *records])
