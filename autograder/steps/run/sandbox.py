"""Starts the warm parent, and asks it for student processes."""

import compileall
import dataclasses
import json
import os
import selectors
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import psutil

import autograder
from autograder.base.allocator import HUGE_PAGES, keep_freed_memory
from autograder.base.blas import ONE_BLAS_THREAD
from autograder.base.errors import CourseError
from autograder.base.limits import Limits
from autograder.base.user_cache import user_cache
from autograder.course.folder import Course
from autograder.steps.run import grants, users
from autograder.steps.run.support import WAYS_FORWARD, missing_landlock, require_support

# -S keeps .pth files, and with them an editable checkout, off the student's path.
# Importing makes many thousands of objects and no garbage.
BOOT = """import gc, sys
gc.disable()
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
        limits: Limits | None = None,
        private: Iterable[Path] = (),
        single_use: bool = False,
    ) -> None:
        """`private` names work or answers outside the course.

        A `single_use` machine is root's, and is thrown away after one submission.
        """
        require_support(confined)
        keep_freed_memory()  # the checks' arrays are as large as the answers'
        self.limits = limits or course.settings.limits
        # Called at each look at a student's process. The site's queue holds up long jobs there.
        self.give_way: Callable[[psutil.Process], None] = lambda process: None
        self._landlock = confined and missing_landlock() is None
        modes_alone = confined and not self._landlock
        self.by_user = modes_alone or single_use
        self._private = users.private_places(course.root, private) if modes_alone else []
        self._shared = users.shared_places(course.root) if modes_alone and not single_use else []
        self._exposed: list[str] = []
        if modes_alone and users.shows_open_files():
            os.umask(0o077)  # for all that is written from now on
            self._exposed = users.with_open_files(self._private)
        self.folder = Path(tempfile.mkdtemp(prefix="bayeslab-")).resolve()
        if self.by_user:
            self.folder.chmod(0o711)
        self._kits: dict[object, Path] = {}
        self._log = self.folder / "log"
        self._log.touch(0o600)
        self._control, theirs = socket.socketpair()
        libraries = [str(folder) for folder in grants.library_folders()]
        readable = grants.readable_paths([course.root, self.folder]) if confined else []
        self._readable = [[str(path), path.is_dir()] for path in readable]
        self._listable = libraries
        self._needed = [
            str(path)
            for path in readable
            if str(path) in libraries or (str(path.parent) in libraries and path.is_dir())
        ]
        granted = {"readable": self._readable, "listable": libraries} if self._landlock else {}
        (self.folder / "libraries.json").write_text(json.dumps(granted))
        boot = BOOT.format(libraries=libraries, project=str(Path(autograder.__file__).parents[1]))
        mode = "confined" if confined else "unconfined"
        with theirs, self._log.open("w") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-SP", "-c", boot, str(theirs.fileno()), mode, self.folder],
                pass_fds=[theirs.fileno()],
                env=self._environment(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=log,
                start_new_session=True,
            )
        self._decoy = _decoy_in(course.cache) if confined else ""
        # Held open, as the gradebook will be, and with the mode that any new file gets.
        self._held = (self.folder / "decoy").open("w") if modes_alone else None

    def _environment(self) -> dict[str, str]:
        # The loader may need its own variable to start this Python. Nothing else is passed on.
        loader = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
        return {
            **loader,
            **ONE_BLAS_THREAD,
            **HUGE_PAGES,
            "PATH": os.defpath,
            "HOME": str(self.folder),
            "IPYTHONDIR": str(self.folder),
            "MPLCONFIGDIR": str(user_cache() / "matplotlib"),  # keeps the font list between runs
            "MPLBACKEND": "agg",
            "MALLOC_ARENA_MAX": "2",  # or each thread reserves 64 MB of the memory limit
            "PYTHONHASHSEED": "0",
            "PYTHONUTF8": "1",
        }

    def private_folder(self) -> Path:
        """A new folder that student code cannot open, and that goes when the sandbox does."""
        return Path(tempfile.mkdtemp(dir=self.folder))

    def stock(self, files: Mapping[str, bytes]) -> Path:
        """A read-only folder of the files that students were given beside the notebook."""
        if (key := tuple(files.items())) in self._kits:
            return self._kits[key]
        kit = self._kits[key] = self.private_folder()
        for name, content in files.items():
            (kit / name).parent.mkdir(parents=True, exist_ok=True)
            (kit / name).write_bytes(content)
        compileall.compile_dir(kit, quiet=2)
        for path in (kit, *kit.rglob("*")):  # whatever the umask
            path.chmod(0o755 if path.is_dir() else 0o644)
        return kit

    def connect(self) -> socket.socket:
        """A channel to a new child of the warm parent."""
        ours, theirs = socket.socketpair()
        with theirs, selectors.DefaultSelector() as waiting:
            try:
                socket.send_fds(self._control, [b"f"], [theirs.fileno()])
                # macOS can lose a descriptor that is closed on its way, so wait for a receipt.
                # Nothing is ever sent back on the control socket: it wakes only by closing.
                for source in (ours, self._control):
                    waiting.register(source, selectors.EVENT_READ)
                if not any(key.fileobj is ours for key, _ in waiting.select()):
                    raise ConnectionError("the warm parent has ended")
                ours.recv(1)
            except OSError as error:
                ours.close()
                raise self.failure(str(error)) from error
        return ours

    def setup(self, kit: Path, scratch: Path, seed: int, user: int | None) -> dict[str, Any]:
        return {
            "scratch": str(scratch),
            "seed": seed,
            "user": user,
            "landlock": self._landlock,
            "limits": dataclasses.asdict(self.limits),
            "readable": [*self._readable, [str(kit), True]],
            "listable": self._listable,
            "decoy": self._decoy,
            "private": self._private,
            "shared": self._shared,
            "exposed": self._exposed,
            "held": self._held and f"/proc/{os.getpid()}/fd/{self._held.fileno()}",
            "needed": [*self._needed, str(kit)],
        }

    def require_alive(self) -> None:
        if self._process.poll() is not None:
            raise self.failure("the warm parent has ended")

    def refusal(self, cause: str) -> CourseError:
        return CourseError(f"Student code cannot be confined here. {cause}\n{WAYS_FORWARD}")

    def failure(self, cause: str) -> CourseError:
        log = self._log.read_text(errors="replace")[-2000:]
        return CourseError(f"The process for student code could not start: {cause}\n{log}".strip())

    def close(self) -> None:
        self._control.close()
        if self._held:
            self._held.close()
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
