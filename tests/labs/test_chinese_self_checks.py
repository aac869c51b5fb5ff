"""Whatever a self-check says of a wrong answer, the Chinese edition says in Chinese."""

import json
import re

import pytest
from courses import CHECKOUT
from examining import model_namespace

from autograder.base.limits import Limits
from autograder.course.blind_answers import blind_answers
from autograder.course.edition import edition
from autograder.course.known_answers import source_of
from autograder.steps.run.trusted import runner_for

# Python's own errors, the student's lines and the names of things stay as they are.
CODE = re.compile(
    r"\w*(Error|Warning)\b.*|行\uff1a.*|`[^`]*`|'[^']*'|\w*[_.]\w[\w.]*|[(\[]\w+(, \w+)+[)\]]|nan",
    re.ASCII,
)
ENGLISH = re.compile(r"\b[A-Za-z]{2,},? [a-z]{2,}\b|\b(?:the|and|is|of|passed)\b", re.ASCII)
RESULTS = ("None", "'text'", "np.ones((2, 3, 5))", "float('nan')", "0.123", "[0, 1]", "1 / 0")


@pytest.mark.parametrize("name", CHECKOUT.lab_names())
def test_self_checks_speak_only_chinese(bench, name, monkeypatch, capsys):
    lab = bench.lab(name)
    phrases = lab.modules.builtins["__import__"]("labkit.phrases").phrases  # the lab's own copy
    book = phrases.Phrasebook(json.loads(edition(lab, "zh").generated["labkit/phrases.json"]))
    monkeypatch.setattr(phrases, "_phrasebook", lambda: book)
    answers = [(a.function, a.source) for a in blind_answers(lab) if not a.right]
    for task in lab.tasks:
        sources = [source_of(lab, task, mistake) for mistake in task.mistakes]
        sources += [f"def {task.function}(*_): return {result}" for result in RESULTS]
        answers += [(task.function, source) for source in (*sources, lab.model_answer(task))]
    check = model_namespace(lab)["check"]
    for function, source in answers:
        check(runner_for(lab, source, Limits()).namespace[function])
    check.summary()
    lines = dict.fromkeys(capsys.readouterr().out.splitlines())
    assert not [line for line in lines if ENGLISH.search(CODE.sub("", line))]
