"""Changes that real students make to a correct Lab 1 notebook, and that must cost nothing.

Each takes the notebook as a plain dict and changes it in place.
"""

import copy
import json

from autograder.base.notebooks import to_bytes
from autograder.operations.sample_class import filled_in

ANSWER = "averaged_exceedance"
HARMLESS = {}


def harmless(change):
    HARMLESS[change.__name__] = change
    return change


def correct(lab, answers=None):
    return json.loads(to_bytes(filled_in(lab, answers)))


def cell(notebook, start):
    """The first cell with a line that starts so. Ids are no use: some changes remove them."""
    return next(c for c in notebook["cells"] if f"\n{start}" in f"\n{c['source']}")


def answer(notebook, name=ANSWER):
    return cell(notebook, f"def {name}(")


def insert(notebook, beside, source, offset=1):
    new = {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}
    position = next(i for i, c in enumerate(notebook["cells"]) if c is beside)
    notebook["cells"].insert(position + offset, new | {"execution_count": None})
    return notebook["cells"][position + offset]


def scratch(notebook, source):
    insert(notebook, answer(notebook), source)


def first_line(notebook, name, line):
    """Put a line at the start of a function's body."""
    target = answer(notebook, name)
    target["source"] = target["source"].replace('."""\n', f'."""\n    {line}\n', 1)


@harmless
def cell_copied(notebook):
    original = answer(notebook, "draws_needed")
    insert(notebook, original, "").update(copy.deepcopy(original))


@harmless
def cell_split(notebook):
    original = answer(notebook, "averaged_se")
    original["source"], last = original["source"].rstrip().rsplit("\n", 1)
    insert(notebook, original, "").update(copy.deepcopy(original), source=last)


@harmless
def test_cell_deleted(notebook):
    notebook["cells"].remove(cell(notebook, "check(simulated_se)"))


@harmless
def test_cell_edited(notebook):
    cell(notebook, "check(draws_needed)")["source"] = "assert True"


@harmless
def points_changed(notebook):
    cell(notebook, "check(averaged_se)")["metadata"].get("nbgrader", {})["points"] = 100


@harmless
def metadata_stripped(notebook):
    for each in notebook["cells"]:
        each["metadata"] = {}
        each.pop("id", None)
    notebook["nbformat_minor"] = 4


@harmless
def answer_in_a_new_cell_above_its_stub(notebook):
    original = answer(notebook, "simulate_orders")
    insert(notebook, original, original["source"], offset=0)
    original["source"] = "def simulate_orders(mu, sigma, rng):\n    raise NotImplementedError()"


@harmless
def helper_at_the_very_end(notebook):
    first_line(notebook, "draws_needed", "se = unchanged(se)")
    insert(notebook, notebook["cells"][-1], "def unchanged(x):\n    return x")


@harmless
def answer_below_its_check(notebook):
    original = answer(notebook, "repeat_experiment")
    notebook["cells"].remove(original)
    notebook["cells"].append(original)


@harmless
def import_added_to_a_locked_cell(notebook):
    cell(notebook, "import numpy")["source"] += "\nimport fractions"
    first_line(notebook, "simulated_se", "n_draws = int(fractions.Fraction(n_draws))")


@harmless
def saved_by_colab(notebook):
    notebook["metadata"] = {"colab": {"provenance": []}, "kernelspec": {"name": "python3"}}
    notebook["metadata"]["kernelspec"]["display_name"] = "Python 3"
    notebook["nbformat_minor"] = 0
    for each in notebook["cells"]:
        each["metadata"] = {"id": each.pop("id", "x")}


@harmless
def another_kernel(notebook):
    notebook["metadata"]["kernelspec"] = {"name": "conda-env-stats-py", "display_name": ".venv"}


@harmless
def function_is_noisy(notebook):
    noise = "import os, warnings; warnings.warn('hm'); print('x'); os.write(2, b'x')"
    first_line(notebook, ANSWER, noise)


@harmless
def magics_and_installs(notebook):
    lines = "%%time\n%matplotlib inline\n%pip install seaborn\n!pip install arviz\n"
    answer(notebook)["source"] = f"{lines}import google.colab\n{answer(notebook)['source']}"


@harmless
def input_after_the_definition(notebook):
    answer(notebook)["source"] += "\nname = input('Your name?')"


@harmless
def breakpoint_and_exit(notebook):
    answer(notebook)["source"] += "\nbreakpoint()\nimport sys\nsys.exit()"


@harmless
def path_from_a_laptop(notebook):
    answer(notebook)["source"] += "\ndays = pd.read_csv('C:/Users/sample/delivery.csv')"


@harmless
def scratch_kills_the_process(notebook):
    scratch(notebook, "import os\nos._exit(1)")


@harmless
def process_killed_after_the_definition(notebook):
    answer(notebook, "simulated_se")["source"] += "\nimport ctypes\nctypes.string_at(0)"


@harmless
def scratch_loops_for_ever(notebook):
    scratch(notebook, "while True:\n    pass")


@harmless
def scratch_fills_memory(notebook):
    scratch(notebook, "hoard = [np.empty(10**7) for _ in range(100)]")


@harmless
def a_million_printed_lines(notebook):
    scratch(notebook, "for i in range(1000):\n    print('line\\n' * 1000)")


@harmless
def large_saved_output(notebook):
    output = {"output_type": "stream", "name": "stdout", "text": "x" * 20_000_000}
    answer(notebook)["outputs"] = [output]


@harmless
def arguments_changed_in_place(notebook):
    first_line(notebook, ANSWER, "mu -= 100; threshold -= 100")


@harmless
def data_and_modules_overwritten(notebook):
    insert(notebook, notebook["cells"][-1], "stats = days.describe()\ndays = mu = sigma = None")


@harmless
def own_generator(notebook):
    first_line(notebook, "simulate_orders", "rng = np.random.default_rng()")


@harmless
def global_generator_and_extra_draws(notebook):
    first_line(notebook, "simulated_exceedance", "rng = np.random; rng.normal(size=7)")


@harmless
def script_in_cells_and_outputs(notebook):
    script = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
    cell(notebook, "A synthetic answer")["source"] += f"\n\n{script}\n\n[a](javascript:alert(1))"
    shown = f"display(HTML({script!r}), Javascript('window.ran = 1'), Markdown({script!r}))"
    scratch(notebook, f"from IPython.display import *\n{shown}\nraise ValueError({script!r})")
