"""Says in a line or two why a student's code stopped, so that Run All can go on."""

import dis
import sys
import sysconfig
import traceback
from types import FrameType, TracebackType

from labkit.phrases import translate

LIBRARIES = ("labkit", "site-packages", "dist-packages", ".pyx", "<frozen")
STANDARD_LIBRARY = sysconfig.get_path("stdlib")

task_names: set[str] = set()
_owed: set[str] = set()  # the variables that cells which stopped were to set


class Waiting(Exception):
    """A cell needs something of the student's. The message says what."""


class when_ready:
    """Runs a block that uses your functions, or says why it cannot run yet."""

    def __enter__(self) -> None:
        self._sets = _names_set_by(sys._getframe(1))

    def __exit__(self, kind: object, error: BaseException | None, _: TracebackType | None) -> bool:
        if error is None:
            _owed.difference_update(self._sets)
        if not isinstance(error, Exception) or isinstance(error, MemoryError):
            return False
        print(_why_stopped(error))
        _owed.update(self._sets)
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            pyplot.close("all")
        return True


def _why_stopped(error: Exception) -> str:
    if isinstance(error, Waiting):
        return str(error)
    if stub := unwritten(error):
        return translate(f"… This cell will run once {stub} is written.")
    in_a_task = any(frame.name in task_names for frame in _own_frames(error)[-1:])
    if isinstance(error, NameError) and error.name in _owed and not in_a_task:
        return translate(f"… This cell needs {error.name}, from a cell above that has not run yet.")
    stopped = translate(f"✗ This cell stopped with {described(error)}")
    advice = translate("Look at the self-checks of the functions that it uses, then run it again.")
    return f"{stopped}\n  {advice}"


def _names_set_by(frame: FrameType) -> set[str]:
    stores = ("STORE_NAME", "STORE_GLOBAL")
    return {step.argval for step in dis.get_instructions(frame.f_code) if step.opname in stores}


def unwritten(error: BaseException) -> str:
    """The name of the stub that raised this error, if one did."""
    last = traceback.extract_tb(error.__traceback__)[-1]
    return last.name if isinstance(error, NotImplementedError) and is_own(last.filename) else ""


def described(error: Exception) -> str:
    """The error, and the last line of the notebook that it passed through."""
    lines = [f"{type(error).__name__}: {error}".removesuffix(": ")]
    for frame in _own_frames(error)[-1:]:
        if frame.name.startswith("<"):
            lines.append(translate(f"at line {frame.lineno}: {frame.line}"))
        else:
            lines.append(translate(f"in {frame.name}, line {frame.lineno}: {frame.line}"))
    return "\n  ".join(lines)


def is_own(filename: str) -> bool:
    """Whether this is a cell of the notebook, or a file of the student's."""
    return not filename.startswith(STANDARD_LIBRARY) and not any(p in filename for p in LIBRARIES)


def _own_frames(error: Exception) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if is_own(frame.filename)]
