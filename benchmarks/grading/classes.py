"""A varied synthetic class, in which no two notebooks are the same."""

import random
from pathlib import Path

from autograder.base.files import write_whole
from autograder.base.notebooks import grade_id, new_cell, to_bytes
from autograder.course.folder import Course
from autograder.course.known_answers import MODEL, source_of
from autograder.course.lab import load_lab
from autograder.operations.init import create_course
from autograder.operations.release import release
from autograder.operations.sample_class import filled_in

CHECKOUT = Course(Path(__file__).parents[2])
LAB1 = "lab01_thresholds"
# For each task: the model answer, another correct solution, a known mistake, or the stub.
SHARES = (65, 20, 12, 3)


def course_with_class(folder, name, size):
    course = create_course(folder)
    lab = load_lab(course, name)
    release(course, lab)
    stubs = {grade_id(cell): cell.source for cell in lab.released.cells}
    for number in range(size):
        chance = random.Random(number)
        answers = dict.fromkeys(lab.written, f"Synthetic answer number {number}.")
        for task in lab.tasks:
            [kind] = chance.choices([[MODEL], task.alternatives, task.mistakes, None], SHARES)
            answers[task.function] = (
                source_of(lab, task, chance.choice(kind)) if kind else stubs[task.function]
            )
        notebook = filled_in(lab, answers)
        own_seed = new_cell("code", f"rng = np.random.default_rng({number})", "own-seed")
        notebook.cells.insert(2, own_seed)
        write_whole(course.submitted(f"sample-{number:04}", name), to_bytes(notebook))
    return course
