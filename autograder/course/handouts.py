"""Each notebook that has been released, so that work done in it is recognised later."""

import json

import nbformat

from autograder.base.notebooks import Notebook, to_bytes
from autograder.course.store.database import Store
from autograder.course.store.facts import Handout
from autograder.course.store.ledger import Ledger


def remember_handout(ledger: Ledger, language: str, notebook: Notebook) -> None:
    digest = ledger.keep(to_bytes(notebook))
    if digest not in (handout.digest for handout in ledger.all(Handout)):
        ledger.add(Handout(language, digest))


def handouts_of(store: Store, lab: str) -> list[tuple[str, Notebook]]:
    """With their languages, oldest first."""
    if store.format() is None:
        return []
    with store.ledger(lab) as ledger:
        return [
            (handout.language, nbformat.from_dict(json.loads(ledger.content(handout.digest))))
            for handout in ledger.all(Handout)
        ]
