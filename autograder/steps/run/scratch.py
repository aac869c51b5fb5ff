"""Fills the folder that a notebook runs in: the lab's files, then the student's own."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path


def furnish(scratch: Path, kit: Path, own: Mapping[str, bytes], user: int | None) -> None:
    """The lab's files are links to a read-only copy, and none of `own` takes the place of one."""
    shared_folders = {folder for name in own for folder in Path(name).parents}
    made = _link(scratch, kit, Path(), shared_folders)
    for name, content in own.items():
        path = scratch / name
        # A package would be imported in place of the lab's module of the same name.
        shadows = path.name == "__init__.py" and (kit / f"{Path(name).parent}.py").exists()
        # A clash with another file, or a name that this system cannot hold, leaves it out.
        with suppress(OSError, ValueError):
            if not shadows and path.resolve().is_relative_to(scratch):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("xb") as file:
                    file.write(content)
                made += [scratch / part for part in (Path(name), *Path(name).parents)]
    if user is not None:
        for path in made:
            os.chown(path, user, user, follow_symlinks=False)


def written_in(scratch: Path, own: Mapping[str, bytes]) -> dict[str, bytes]:
    """The files that a notebook has made or changed, which the limit on disk keeps few."""
    found = {}
    for folder, _, names in os.walk(scratch):  # which follows no link
        for path in (Path(folder, name) for name in names):
            name = path.relative_to(scratch)
            if not path.is_symlink() and not any(p.startswith((".", "__py")) for p in name.parts):
                with suppress(OSError):
                    found[name.as_posix()] = path.read_bytes()
    return {name: content for name, content in found.items() if own.get(name) != content}


def _link(scratch: Path, kit: Path, folder: Path, shared_folders: set[Path]) -> list[Path]:
    """Returns the real folders that it made, where the student has files too."""
    made = []
    for entry in (kit / folder).iterdir():
        name = folder / entry.name
        if entry.is_dir() and name in shared_folders and name != Path("labkit"):
            (scratch / name).mkdir()
            made += [scratch / name, *_link(scratch, kit, name, shared_folders)]
        else:
            (scratch / name).symlink_to(entry)
    return made
