"""Runs a few lines as student code, and says how they ended."""

import textwrap
from contextlib import contextmanager

from autograder.steps.run.session import Session


@contextmanager
def started(sandbox, *sources):
    with Session(sandbox, sandbox.stock({}), seed=1) as session:
        session.run_cells({n: textwrap.dedent(source) for n, source in enumerate(sources, 1)})
        yield session


def fault_of(sandbox, source):
    with started(sandbox, source) as session:
        return session.runs[1].fault


def printed_by(sandbox, source):
    with started(sandbox, source) as session:
        assert session.runs[1].fault is None, session.runs[1].fault
        return "".join(output.get("text", "") for output in session.runs[1].outputs)
