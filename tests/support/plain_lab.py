"""A lab of one's own in plain Python, with no mistake listed."""

import copy
import textwrap

import nbformat

from autograder.base.notebooks import grade_id
from autograder.operations.own_labs import new_lab

NAME = "plain"
MODELS = {
    "longest_run": """
        best = run = 0
        for i, item in enumerate(items):
            run = run + 1 if i and item == items[i - 1] else 1
            best = max(best, run)
        return best
    """,
    "word_counts": """
        counts = {}
        for word in text.lower().split():
            counts[word] = counts.get(word, 0) + 1
        return counts
    """,
    "at_least": "return [value for value in values if value >= limit]",
}
PARAMETERS = {"longest_run": "items", "word_counts": "text", "at_least": "values, limit"}
TESTS = '''
from collections import Counter
from itertools import groupby

from autograder.rule import Task
from autograder.rule.domain import Domain, integers, lists, sentence, size

runs = Task("longest_run", "The longest run")
words = Task("word_counts", "Count the words")
kept = Task("at_least", "Keep the large ones")


@runs.agrees(1, Domain(n=size(0, 30), items=lists(integers(0, 3), "n")))
def test_runs(items):
    """It is the length of the longest run of equal neighbours"""
    return max((len(list(run)) for _, run in groupby(items)), default=0)


@words.agrees(1, Domain(n=size(0, 20), text=sentence("n")))
def test_words(text):
    """It counts each word, whatever its case"""
    return dict(Counter(text.lower().split()))


@kept.agrees(1, Domain(n=size(0, 20), values=lists(integers(-9, 9), "n"), limit=integers(-9, 9)))
def test_kept(values, limit):
    """It keeps the values that reach the limit, in order"""
    return list(filter(limit.__le__, values))
'''


def function(name, body):
    body = textwrap.indent(textwrap.dedent(body).strip("\n").rstrip(), "    ")
    return f"def {name}({PARAMETERS[name]}):\n{body}"


def add_plain_lab(course):
    source, tests = new_lab(course, NAME)
    notebook = nbformat.read(source, 4)
    starter = {grade_id(cell): cell for cell in notebook.cells}

    def like(kind, name, text):
        cell = copy.deepcopy(starter[kind])
        cell.id = cell.metadata.nbgrader.grade_id = name
        cell.source = text
        return cell

    notebook.cells = [starter["title"], like("imports", "setup", "LIMIT = 3")]
    for name, body in MODELS.items():
        body = f"### BEGIN SOLUTION\n{textwrap.dedent(body).strip()}\n### END SOLUTION"
        notebook.cells.append(like("simulate_new", name, function(name, body)))
        notebook.cells.append(like("check_simulate_new", f"check_{name}", "pass"))
    nbformat.write(notebook, source)
    tests.write_text(TESTS)
