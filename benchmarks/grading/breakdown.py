"""Where a submission's CPU time goes, from a second, instrumented grading of the same class."""

import time
from collections import Counter
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from autograder.base.calls import Batch
from autograder.base.workers import available_cores, in_parallel
from autograder.operations import grade as pipeline
from autograder.steps import engine
from autograder.steps.check.scoring import Scorer
from autograder.steps.explain.explainer import Explainer
from autograder.steps.marking.lab_class import read_class
from autograder.steps.marking.recorder import record
from autograder.steps.report.returning import store_page
from autograder.steps.run.sandbox import Sandbox
from autograder.steps.run.session import Session

# Runs in the student's process. It times their functions, less the calls back to the grader.
STOPWATCH = """
def _install():
    import sys, time
    serve, spent = sys.modules["autograder.steps.run.inside.serve"], [0.0]
    def timing(function, sign):
        def timed(*args, **kwargs):
            began = time.process_time()
            try: return function(*args, **kwargs)
            finally: spent[0] += sign * (time.process_time() - began)
        return timed
    batch = serve.call_batch
    serve.call_batch = lambda function, *rest: batch(timing(function, 1), *rest)
    serve.Server._call_back = timing(serve.Server._call_back, -1)
    return lambda: (spent[0], time.process_time())
_stopwatch = _install()
"""
PHASES = {
    "reading and repair": (engine, "choose_notebook"),
    "hidden tests, grader's side": (Scorer, "_score_task"),
    "explaining": (Explainer, "explain"),
    "sanitising": (engine, "sanitise"),
}
spent = Counter()


class TimedSession(Session):
    def run_cells(self, sources, showing=()):
        super().run_cells({0: STOPWATCH})
        del self.runs[0]
        _, self.started = self.call(Batch("_stopwatch", [()], 0))[0]
        runs = super().run_cells(sources, showing)
        _, self.after_cells = self.call(Batch("_stopwatch", [()], 0))[0]
        return runs

    def __exit__(self, *exception):
        functions, total = self.call(Batch("_stopwatch", [()], 0))[0]
        spent["student's own"] += self.after_cells - self.started + functions
        spent["fork and confinement"] += self.started
        spent["hidden tests, student's side"] += total - self.after_cells - functions
        super().__exit__(*exception)


@contextmanager
def phase(name):
    """Counts this process's CPU time, less that of any phase inside this one."""
    began, inner = time.process_time(), sum(spent[other] for other in PHASES)
    yield
    inner = sum(spent[other] for other in PHASES) - inner
    spent[name] += time.process_time() - began - inner


def breakdown(course, name):
    """Mean CPU seconds per submission. Work done once for the class is shared out."""
    lab = pipeline.load_lab(course, name)
    group = read_class(course, name)
    students = list(group.students)
    total = Counter()
    with Sandbox(course) as sandbox, ExitStack() as patches:
        patches.enter_context(patch.object(engine, "Session", TimedSession))
        for label, (owner, function) in PHASES.items():
            wrapped = phase(label)(getattr(owner, function))
            patches.enter_context(patch.object(owner, function, wrapped))
        grader = engine.Engine(course, lab, sandbox)

        def grade(student):
            spent.clear()
            with phase("supervising, and the rest"):
                graded = pipeline.attempt(grader, group, student)
            return graded, Counter(spent)

        with in_parallel(grade, students, available_cores()) as finished:
            for graded, parts in finished:
                began = time.process_time()
                standing = record(group, graded.student, graded.grading, graded.notebook)
                store_page(course, standing, name)
                total.update(parts, **{"gradebook and feedback": time.process_time() - began})
    return {label: seconds / len(students) for label, seconds in total.most_common()}
