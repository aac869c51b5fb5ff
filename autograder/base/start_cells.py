"""The two cells that make a lab one file: how they are written, and how they are told again.

Grading knows them by the marks below, so those must stay the same in every release.
"""

import base64
import hashlib
import re
import zlib
from collections.abc import Mapping, Sequence

from autograder.base.notebooks import Cell, new_cell

FUNCTION = "_bayeslab_start"
BEGIN_TERMS, END_TERMS = "<!-- bayeslab: terms -->", "<!-- bayeslab: end of terms -->"
LOCKED = {"deletable": False, "editable": False}
HIDDEN = {"cellView": "form", "jupyter": {"source_hidden": True}}  # Colab's way, and the others'

# labkit gets a new folder, ahead of any other labkit. The lab's own files go beside the notebook.
# A kernel keeps its folder even if that is deleted, since what it has imported reads files there.
KIT = """\
# @title {title} (bayeslab)
def _bayeslab_start():
    import atexit, base64, importlib, pathlib, shutil, sys, tempfile, zlib
    files = {{
{files}
    }}
    prefix = "labkit-{version}-"
    homes = vars(sys).setdefault("_bayeslab_homes", {{}})
    if prefix not in homes:
        homes[prefix] = pathlib.Path(tempfile.mkdtemp(prefix=prefix))
        atexit.register(shutil.rmtree, homes[prefix], ignore_errors=True)
    home = homes[prefix]
    home.mkdir(0o700, parents=True, exist_ok=True)
    stale = getattr(sys.modules.get("labkit"), "__file__", "") != str(home / "labkit/__init__.py")
    for name, text in files.items():
        ours = name.startswith("labkit/")
        path = home / name if ours else pathlib.Path(name)
        content = zlib.decompress(base64.b64decode(text))
        if path.exists() and (path.is_dir() or path.read_bytes() != content):
            if ours:
                path.unlink()
                stale = True
            else:
                print({kept!r}.format(path))
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
    sys.path[:] = [str(home), *(entry for entry in sys.path if entry != str(home))]
    importlib.invalidate_caches()
    if stale:
        for name in [name for name in sys.modules if name.partition(".")[0] == "labkit"]:
            del sys.modules[name]
{packages}_bayeslab_start()"""
PACKAGES = "    import labkit.environment\n    labkit.environment.PACKAGES = {!r}\n"

# Whether edited, reformatted, commented out or split in two.
KIT_PARTS = re.compile(
    rf"""
      ^(?:\#\ ?)+@title\ .*\(bayeslab\).*\n?
    | ^(?P<comment>(?:\#\ ?)?)def\ {FUNCTION}\(.*\n?(?:(?P=comment)[ \t].*\n?|\#?\n)*+
    | \A(?:[ \t].*\n|\n)*+{FUNCTION}\(\)
    | ^(?:\#\ ?)?{FUNCTION}\(\)
    """,
    re.MULTILINE | re.VERBOSE,
)


def packed(content: bytes) -> str:
    return base64.b64encode(zlib.compress(content, 9)).decode()


def kit_cell(files: Mapping[str, bytes], title: str, kept: str, packages: Sequence[str]) -> Cell:
    """Each file has a line, so that a change to one changes little in git.

    `packages`, if any, replace those that the self-checks allow.
    """
    lines = "\n".join(f"        {name!r}: {packed(files[name])!r}," for name in sorted(files))
    source = KIT.format(
        title=title,
        files=lines,
        version=hashlib.sha256(lines.encode()).hexdigest()[:12],
        kept=kept,
        packages=PACKAGES.format(tuple(packages)) if packages else "",
    )
    return new_cell("code", source, "bayeslab-start", LOCKED | HIDDEN)


def terms_cell(text: str) -> Cell:
    source = f"{BEGIN_TERMS}\n\n{text}\n\n{END_TERMS}"
    return new_cell("markdown", source, "bayeslab-terms", LOCKED)


def without_start(source: str) -> str:
    """What a student added to one of these cells, or the whole of any other cell."""
    if FUNCTION in source:
        source = KIT_PARTS.sub("", source.replace("\r\n", "\n"))
    before, begun, rest = source.partition(BEGIN_TERMS)
    _, ended, after = rest.partition(END_TERMS)
    return before + after if begun and ended else source
