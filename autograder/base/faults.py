"""The ways in which running a cell or a function can go wrong, in words for the student."""

from typing import Any

from autograder.base.text import clean_text

WORDING = {
    "error": "It raised {message}",
    "unwritten": "It has not been written yet: it still raises NotImplementedError.",
    "missing": "The notebook defines no function of this name. {message}",
    "value": "What it returned could not be read: {message}.",
    "reply": "What it sent back could not be read: {message}.",
    "time": "It ran past the limit on CPU time. Look for a loop that never ends.",
    "idle": "It waited, doing nothing, until the limit on waiting ran out.",
    "memory": "It ran past the limit on memory.",
    "threads": "It ran past the limit on threads.",
    "disk": "It ran past the limit on files and disk space.",
    "crash": "It ended or crashed the Python process.",
}
# After these the process is dead, or in no state to go on.
FATAL = frozenset({"reply", "time", "idle", "memory", "threads", "disk", "crash"})


class Fault(Exception):
    """Student code failed to give a result. `index` is the call of its batch that failed."""

    def __init__(self, kind: str, message: str = "", where: str = "", index: int = 0) -> None:
        super().__init__(kind, message, where, index)
        self.kind, self.message, self.where, self.index = kind, message, where, index

    @classmethod
    def reported(cls, report: Any, index: Any = 0) -> "Fault":
        """From the untrusted report of the student's process."""
        match report, index:
            case {"kind": str(kind), "message": str(text), "where": str(where)}, int():
                if kind in WORDING:
                    return cls(kind, clean_text(text[:500]), clean_text(where[:300]), index)
        return cls("reply", "it is malformed")

    @property
    def fatal(self) -> bool:
        return self.kind in FATAL

    def __str__(self) -> str:
        return WORDING[self.kind].format(message=self.message).strip()
