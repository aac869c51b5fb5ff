"""Whether this system can confine student code."""

import os
import sys

from autograder.base.errors import CourseError

WAYS_FORWARD = """Ways forward:
  - grade in the container, on macOS, Windows or Linux: see docs/container.md
  - grade on Linux 5.13 or later with Landlock enabled and libseccomp installed
  - pass --unconfined (for nbgrader and pytest, set BAYESLAB_UNCONFINED=1). Student code then
    still runs in its own process with time limits, but can read and change whatever you can"""


def missing_landlock() -> str | None:
    if sys.platform != "linux":
        return f"Landlock and seccomp are features of Linux, and this is {sys.platform}"
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError as error:
        return f"this kernel has no Landlock ({error})"
    return None


def can_change_user() -> bool:
    return sys.platform == "linux" and os.geteuid() == 0


def missing_feature(needs_landlock: bool = True) -> str | None:
    if needs_landlock and (cause := missing_landlock()):
        return cause
    try:
        import pyseccomp
    except (RuntimeError, OSError) as error:
        return f"libseccomp is not installed ({error})"
    if pyseccomp.get_api() < 2:
        return "this kernel has no seccomp filters"
    return None


def require_support(confined: bool) -> None:
    if sys.platform == "win32":
        raise CourseError(
            "Grading needs fork(), which Windows lacks. Run bayeslab in WSL 2, or in the "
            "container: see docs/container.md."
        )
    if confined and (cause := missing_feature(needs_landlock=not can_change_user())):
        raise CourseError(f"Student code cannot be confined here: {cause}.\n{WAYS_FORWARD}")


def confined_by_default() -> bool:
    """For nbgrader and pytest, which have no --unconfined of their own."""
    return os.environ.get("BAYESLAB_UNCONFINED") != "1"
