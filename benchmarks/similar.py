"""Times `bayeslab similar` on synthetic classes, and counts the planted copies that it finds.

python benchmarks/similar.py SIZE SEED [LAB...]
"""

import base64
import random
import resource
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

from alike import AlikeClass
from courses import CHECKOUT, new_course, submit

from autograder.course.lab import load_lab
from autograder.operations.marking import catch_up
from autograder.operations.sample_class import filled_in
from autograder.operations.similar import similar

FIGURES, FIGURE_BYTES = 5, 30_000  # a notebook that has been run is mostly pictures


def measure(folder: Path, name: str, language: str, size: int, seed: int) -> str:
    course = new_course(folder, [name])
    made = AlikeClass(load_lab(course, name), language, size, seed)
    picture = base64.b64encode(random.Random(seed).randbytes(FIGURE_BYTES)).decode()
    figure = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
    for student, answers in made.answers.items():
        notebook = filled_in(made.lab, answers)
        next(c for c in notebook.cells if c.cell_type == "code").outputs = [figure] * FIGURES
        submit(course, student, notebook, name)
    catch_up(course, name)
    start, cpu = time.perf_counter(), time.process_time()
    found = similar(course, name, 50, None)[1]
    wall, cpu = time.perf_counter() - start, time.process_time() - cpu
    top = sum(frozenset([pair.one, pair.other]) in made.planted for pair in found.pairs[:10])
    flagged = [one.one for one in found.like_model]
    return (
        f"{name} {language}: {top} copies in the top 10; "
        f"pasted model answer {'flagged' if made.paster in flagged else 'MISSED'}, "
        f"with {len(set(flagged) - {made.paster})} others; {wall:.1f} s, {cpu:.1f} s of CPU, "
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB"
    )


if __name__ == "__main__":
    size, seed, *names = sys.argv[1:]
    for name in map(CHECKOUT.find_lab, names or CHECKOUT.lab_names()):
        for language in ("en", "zh"):
            with tempfile.TemporaryDirectory() as folder:
                print(measure(Path(folder, "c"), name, language, int(size), int(seed)), flush=True)
