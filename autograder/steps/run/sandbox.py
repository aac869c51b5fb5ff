"""Starts the warm parent, and asks it for student processes."""

import compileall
import dataclasses
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import autograder
from autograder.base.errors import CourseError
from autograder.base.limits import MB, Limits
from autograder.course.folder import Course
from autograder.steps.run import grants
from autograder.steps.run.support import missing_landlock, require_support

ONE_BLAS_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# -S keeps .pth files, and with them an editable checkout, off the student's path.
# Importing, or drawing a figure, makes many thousands of objects and no garbage.
BOOT = """import gc, sys
gc.set_threshold(50_000)
sys.path += {libraries!r} + [{project!r}]
from autograder.steps.run.inside import warm_parent
sys.path.pop()
warm_parent.main()"""


def _decoy_in(folder: Path) -> str:
    """A file that each student process must prove it cannot open."""
    path = folder.resolve() / "decoy"
    path.write_text("Student code must not be able to read this.\n")
    return str(path)


class Sandbox:
    """One warm parent, which any number of forked graders can share. Starting does not wait."""

    def __init__(
        self,
        course: Course,
        confined: bool = True,
        *,
        user: int | None = None,
        limits: Limits | None = None,
    ) -> None:
        """With `user`, root's student processes take that id, and can do without Landlock."""
        require_support(confined, needs_landlock=user is None)
        self.limits = limits or course.settings.limits
        self.user = user
        self._landlock = confined and missing_landlock() is None
        self.folder = Path(tempfile.mkdtemp(prefix="bayeslab-")).resolve()
        if user is not None:
            self.folder.chmod(0o711)
        self._log = self.folder / "log"
        self._control, theirs = socket.socketpair()
        libraries = [str(folder) for folder in grants.library_folders()]
        boot = BOOT.format(libraries=libraries, project=str(Path(autograder.__file__).parents[1]))
        mode = "confined" if confined else "unconfined"
        with theirs, self._log.open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-SP", "-c", boot, str(theirs.fileno()), mode, self.folder],
                pass_fds=[theirs.fileno()],
                env=self._environment(course.cache),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        self._readable = grants.readable_paths([course.root, self.folder]) if confined else []
        self._listable = libraries
        self._decoy = _decoy_in(course.cache) if confined else ""

    def _environment(self, state: Path) -> dict[str, str]:
        # The loader may need its own variable to start this Python. Nothing else is passed on.
        loader = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
        return {
            **loader,
            **ONE_BLAS_THREAD,
            "PATH": os.defpath,
            "HOME": str(self.folder),
            "IPYTHONDIR": str(self.folder),
            "MPLCONFIGDIR": str(state / "matplotlib"),  # keeps the font list between runs
            "MPLBACKEND": "agg",
            "MALLOC_ARENA_MAX": "2",  # or each thread reserves 64 MB of the memory limit
            # Or a loop over large arrays gives its memory back, and faults it in again, each time.
            "MALLOC_MMAP_THRESHOLD_": str(32 * MB),
            "MALLOC_TRIM_THRESHOLD_": str(64 * MB),
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
        }

    def private_folder(self) -> Path:
        """A new folder that student code cannot open, and that goes when the sandbox does."""
        return Path(tempfile.mkdtemp(dir=self.folder))

    def stock(self, files: Mapping[str, bytes]) -> Path:
        """A read-only folder of the files that students were given beside the notebook."""
        kit = self.private_folder()
        kit.chmod(0o755)
        for name, content in files.items():
            (kit / name).parent.mkdir(parents=True, exist_ok=True)
            (kit / name).write_bytes(content)
        compileall.compile_dir(kit, quiet=2)
        return kit

    def connect(self) -> socket.socket:
        """A channel to a new child of the warm parent."""
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(self._control, [b"f"], [theirs.fileno()])
            except OSError as error:
                ours.close()
                raise self.failure(str(error)) from error
        return ours

    def setup(self, kit: Path, scratch: Path, seed: int) -> dict[str, Any]:
        return {
            "scratch": str(scratch),
            "seed": seed,
            "user": self.user,
            "landlock": self._landlock,
            "limits": dataclasses.asdict(self.limits),
            "readable": [[str(path), path.is_dir()] for path in [*self._readable, kit]],
            "listable": self._listable,
            "decoy": self._decoy,
        }

    def failure(self, cause: str) -> CourseError:
        log = self._log.read_text(errors="replace")[-2000:]
        return CourseError(f"The process for student code could not start: {cause}\n{log}".strip())

    def close(self) -> None:
        self._control.close()
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
