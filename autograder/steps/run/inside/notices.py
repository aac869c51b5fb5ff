"""What the process has noticed since its last reply, which carries it to the grader."""

_noticed: set[tuple[str, ...]] = set()


def lacking(cause: str) -> None:
    """The student's code has met something that this Python lacks."""
    if cause:
        _noticed.add(("lacking", cause))


def changed(function: str, argument: str) -> None:
    """A task's function has changed its argument in place, and its caller was spared that."""
    _noticed.add(("changed", function, argument))


def take() -> list[tuple[str, ...]]:
    taken = sorted(_noticed)
    _noticed.difference_update(taken)
    return taken
