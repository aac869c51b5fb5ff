"""Runs one of nbgrader's test cells: whole, with no repair, and stopping at its first error."""

import base64
import linecache
import marshal
import re
import sys
from builtins import exec  # as it is now, whatever a notebook later puts in its place
from types import FrameType
from typing import Any

import numpy as np

from autograder.base.clock import cpu_limit
from autograder.steps.run.inside import faults, notices
from autograder.steps.run.inside.cells import Notebook
from autograder.steps.run.inside.display import OUTPUTS, Stream, show_figures
from autograder.steps.run.inside.environment import cause_of
from autograder.steps.run.inside.proof import PROOF, RESULT
from autograder.steps.run.inside.unavailable import Unavailable

MESSENGERS = ("traceback", "logging")  # they write on behalf of whoever calls them
UNITTEST_FAILED = re.compile(r"(?m)^FAILED\b")


class Complaints(Stream):
    """For nbgrader, anything on stderr fails a test. Here only what the test itself says does."""

    def __init__(self, given: list[int]) -> None:
        super().__init__("stderr")
        self._given = set(map(faults.cell_filename, given))
        self.text = ""

    def write(self, text: str) -> int:
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_globals.get("__name__") in MESSENGERS:
            frame = frame.f_back
        of_unittest = frame and str(frame.f_globals.get("__name__")).startswith("unittest")
        if (frame and frame.f_code.co_filename in self._given) or (
            of_unittest and UNITTEST_FAILED.search(text)
        ):
            self.text = (self.text + text)[:500]
        return super().write(text)


def run_test(notebook: Notebook, request: dict[str, Any]) -> dict[str, Any]:
    if request["definitions_only"] or request["stop"] is not None:
        return {}  # it was fatal once, or the notebook has had all its time
    OUTPUTS.start(request["text_room"], request["total_room"])
    filename, source = faults.cell_filename(request["number"]), request["source"]
    names, reply = notebook.namespace, dict[str, Any]()
    _give_history(names)
    linecache.cache[filename] = len(source), None, source.splitlines(True), filename
    code = marshal.loads(base64.b64decode(request["test"]))
    stderr, sys.stderr = sys.stderr, (complaints := Complaints(request["given"]))
    sys.settrace(None)  # a trace function can jump over lines
    try:
        with cpu_limit(request["cpu"]):
            try:
                _refuse_unavailable(names, request["reads"])
                exec(code, names)
                reply = _result(notebook, names.pop(RESULT, None))
            finally:
                show_figures()
        if complaints.text:
            message = f"an error on stderr: {complaints.text.strip()}"
            reply["fault"] = {"kind": "error", "message": message, "where": ""}
    except BaseException as error:
        lost = notebook.lost_names if isinstance(error, NameError) else ""
        notices.lacking(cause_of(error) or lost)
        reply["fault"] = faults.describe(error)
    sys.stderr = stderr
    notebook.remember_states(request["number"])
    reply |= {"outputs": OUTPUTS.items, "proof": names.pop(PROOF, None)}
    OUTPUTS.start(0, 0)
    return reply


def _give_history(names: dict[str, Any]) -> None:
    """Some tests read the text of the cells above, as IPython keeps it."""
    cells = (name for name in list(linecache.cache) if name.startswith(faults.CELL_PREFIX))
    names["_ih"][:] = history = ["", *("".join(linecache.getlines(name)) for name in cells)]
    names["_i"] = history[-1]


def _refuse_unavailable(names: dict[str, Any], reads: list[str]) -> None:
    """A stand-in for what could not be computed must not pass `assert table is not None`."""
    for name in reads:
        if isinstance(value := names.get(name), Unavailable):
            value.refuse()


def _result(notebook: Notebook, value: Any) -> dict[str, Any]:
    if value is None:
        return {}
    bundle = notebook.shell.display_formatter.format(value)[0]
    OUTPUTS.show(bundle)
    number = float(value) if isinstance(value, np.integer | np.floating) else None
    return {"result": str(bundle.get("text/plain", ""))[:100], "numpy": repr(number)}
