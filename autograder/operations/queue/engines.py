"""Each lab loaded once, with all that a first submission would otherwise wait for."""

from contextlib import suppress
from pathlib import Path

from autograder.base.errors import SubmissionError
from autograder.base.notebooks import to_bytes
from autograder.course.catalogue import LANGUAGES
from autograder.course.edition import edition
from autograder.course.folder import Course
from autograder.course.known_answers import source_of
from autograder.course.lab import Lab, lab_state, load_lab
from autograder.operations.sample_class import filled_in
from autograder.steps.collect.handed_in import HandedIn
from autograder.steps.engine import Engine
from autograder.steps.run.sandbox import Sandbox


class Engines:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._loaded: dict[str, tuple[object, Engine, Path]] = {}  # the folder is for practice

    def __contains__(self, name: str) -> bool:
        return name in self._loaded

    def load(self, course: Course, name: str) -> None:
        """Again, from scratch, if the lab, its handouts or the limits have changed.

        A load that fails keeps nothing, so the next one starts afresh too.
        """
        state = lab_state(course, name), course.settings.limits
        if name not in self._loaded or self._loaded[name][0] != state:
            self._sandbox.limits = course.settings.limits
            lab = load_lab(course, name)
            engine, folder = Engine(course, lab, self._sandbox), self._sandbox.private_folder()
            _warm(Engine(course, lab, self._sandbox, folder / "1"), lab)
            self._loaded[name] = state, engine, folder

    def marking(self, name: str) -> Engine:
        return self._loaded[name][1]

    def feedback(self, course: Course, name: str, attempt: int) -> Engine:
        """Everyone's first attempt has the same inputs, so known mistakes are run on them once."""
        _, engine, folder = self._loaded[name]
        return Engine(course, engine.lab, self._sandbox, folder / str(attempt))


def _warm(engine: Engine, lab: Lab) -> None:
    """Workers are forked from this process, so what these samples load and fill, they have."""
    engine.warm_up()
    if lab.is_assignment:  # its notebooks may run for minutes, and have no hidden inputs
        return
    wrong = {t.function: source_of(lab, t, t.mistakes[0]) for t in lab.tasks[:1] if t.mistakes}
    blanks = (edition(lab, language).released for language in LANGUAGES[1:])
    for notebook in (filled_in(lab, wrong), *blanks):
        with suppress(SubmissionError):
            engine.grade("sample", HandedIn({f"{lab.name}.ipynb": to_bytes(notebook)}, []))
