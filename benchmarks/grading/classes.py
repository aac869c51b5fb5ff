"""A varied synthetic class, in which no two notebooks are the same."""

import random
from pathlib import Path

from autograder.base.files import write_whole
from autograder.base.notebooks import grade_id, new_cell, to_bytes
from autograder.course.blind_answers import blind_answers
from autograder.course.folder import Course
from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import load_lab
from autograder.operations.init import create_course
from autograder.operations.release import release
from autograder.operations.sample_class import filled_in

CHECKOUT = Course(Path(__file__).parents[2])
LAB1 = "lab01_thresholds"
# For each task: the model answer, another correct solution, a known mistake, a blind wrong answer,
# or the stub.
SHARES = (65, 20, 6, 6, 3)


def answers_by_kind(lab, task):
    listed = [[MODEL], task.alternatives, task.mistakes]
    blind = [a for a in blind_answers(lab) if a.function == task.function and not a.right]
    return [
        *([source_of(lab, task, variant) for variant in kind] for kind in listed),
        [answer.source for answer in blind],
        [cell.source for cell in lab.released.cells if grade_id(cell) == task.function],
    ]


def course_with_class(folder, name, size):
    course = create_course(folder)
    lab = load_lab(course, name)
    release(course, lab)
    kinds = {task: answers_by_kind(lab, task) for task in lab.tasks}
    for number in range(size):
        chance = random.Random(number)
        answers = dict.fromkeys(lab.written, f"Synthetic answer number {number}.")
        for task in lab.tasks:
            [kind] = chance.choices(kinds[task], SHARES)
            answers[task.function] = chance.choice(kind)
        notebook = filled_in(lab, answers, f"sample-{number:04}")
        own_seed = new_cell("code", f"rng = np.random.default_rng({number})", "own-seed")
        notebook.cells.insert(list(map(grade_id, notebook.cells)).index("setup") + 1, own_seed)
        write_whole(course.submitted(f"sample-{number:04}", name), to_bytes(notebook))
    return course
