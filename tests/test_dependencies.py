"""Every package that the product imports is declared, and not just brought in by another."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

from courses import CHECKOUT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

OURS = ("autograder", "labkit", "reference")


def imported(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_every_import_is_declared():
    project = tomllib.loads((CHECKOUT.root / "pyproject.toml").read_text())["project"]
    extras = (names for extra, names in project["optional-dependencies"].items() if extra != "dev")
    lines = [*project["dependencies"], *(line for names in extras for line in names)]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    paths = (path for package in OURS for path in (CHECKOUT.root / package).rglob("*.py"))
    modules = {name for path in paths for name in imported(path)}
    providers = packages_distributions()
    needed = modules - set(OURS) - sys.stdlib_module_names
    assert [n for n in needed if not declared & set(map(canonicalize_name, providers[n]))] == []
