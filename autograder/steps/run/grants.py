"""Which paths student code may read: Python and its libraries, less whatever holds answers."""

import importlib.util
import os
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from autograder.base.packages import OWN_PACKAGES

SYSTEM = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
)


def library_folders() -> list[Path]:
    """Where packages are installed. Never sys.path: an editable install puts the checkout there."""
    folders = site.getsitepackages()
    if site.ENABLE_USER_SITE:
        folders = [site.getusersitepackages(), *folders]
    return existing(folders)


def readable_paths(private: Iterable[Path]) -> list[Path]:
    """The fewest paths that cover the libraries and nothing of `private` or of this project."""
    hidden = existing([*private, *secret_packages()])
    return sorted({path for root in _roots() for path in _around(root, hidden)})


def _roots() -> list[Path]:
    python = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix, "lib")]
    return existing([*SYSTEM, *python, *library_folders()])


def secret_packages() -> Iterator[Path]:
    """The running copy of each package, and any other installed under a readable root."""
    roots = _roots()
    for name in OWN_PACKAGES:
        spec = importlib.util.find_spec(name)
        yield from map(Path, spec.submodule_search_locations or []) if spec else []
        for root in roots:
            for pattern in (name, f"*-packages/{name}", f"python*/*-packages/{name}"):
                yield from root.glob(pattern)


def _around(path: Path, hidden: list[Path]) -> Iterator[Path]:
    """Landlock can only allow, so hiding a folder means allowing each of its neighbours."""
    if path in hidden:
        return
    inside = [secret for secret in hidden if secret.is_relative_to(path)]
    if not inside:
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():  # a link is readable exactly when its target is
            yield from _around(child, inside)


def existing(paths: Iterable[str | Path]) -> list[Path]:
    # Unlike Path's, this answers for a mount that even root may not look at.
    found = (Path(path) for path in paths if os.path.exists(path))  # noqa: PTH110
    return list(dict.fromkeys(path.resolve() for path in found))
