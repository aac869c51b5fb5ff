"""Lab 4's plot, drawn in many ways and graded in the confined process."""

import textwrap

import pytest

from autograder.operations.sample_class import filled_in

LAB = "lab04_bayes_factors"
START = """\
def plot_sensitivity(counts, trials, a):
    table = log_bf_table(counts, trials, a)
    pairs = [(f"y={y}", row) for y, row in zip(counts, table)]
    def finish():
        plt.axhline(0); plt.xscale("log"); plt.xlabel("a"); plt.ylabel("log BF"); plt.legend()
"""
LINES = "for name, row in pairs: plt.plot(a, row, label=name)\n"
RIGHT = {
    "pyplot, shown": LINES + "finish(); plt.show()",
    "imported show": LINES + "finish(); from matplotlib.pyplot import show; show()",
    "one call": "plt.semilogx(a, table.T, label=counts); finish(); plt.tight_layout()",
    "names afterwards": "plt.plot(a, table.T); finish(); plt.legend(counts)",
    "an empty figure first": "plt.figure(); plt.subplots()\n" + LINES + "finish()",
    "shuffled markers": """
order = np.random.permutation(len(a))
for name, row in pairs: plt.scatter(a[order], row[order], label=name)
finish()""",
    "a point at a time": """
for k, (name, row) in enumerate(pairs):
    for x, y in zip(a, row): plt.scatter(x, y, color=f"C{k}")
    plt.plot([], [], "o", color=f"C{k}", label=name)
finish()""",
    "all in black, with steps": """
for gap, (name, row) in enumerate(pairs):
    plt.step(a, row, "k", dashes=(4, gap + 1), label=name)
finish()""",
    "a finer grid": """
fine = np.union1d(a, np.geomspace(a[0], a[-1], 11))
plt.plot(fine, log_bf_table(counts, trials, fine).T, label=counts); finish()""",
    "decorated": LINES
    + """
finish(); plt.axhspan(-1.1, 1.1, alpha=0.1); plt.axvline(1); plt.grid(); plt.yscale("symlog")
plt.plot(a, np.full(len(a), 3)); plt.fill_between(a, table[0]); plt.annotate("peak", (3, 1))
plt.twinx().set_ylabel("BF")""",
}
WRONG = {
    "nothing": ("pass", 0, "drew 0"),
    "a figure for each count": (
        "for name, row in pairs: plt.figure(); plt.plot(a, row, label=name); finish()",
        0,
        "drew 3",
    ),
    "against the index": (
        "for name, row in pairs: plt.plot(row, label=name)\nfinish()",
        1,
        "should have a point at x =",
    ),
    "the last curve only": ("plt.plot(a, table[-1], label=counts[-1]); finish()", 0, "entry for"),
    "names reversed": (
        "plt.plot(a, table.T, label=counts[::-1]); finish()",
        2,
        "the colour of that curve",
    ),
    "the logarithm of a": (
        "plt.plot(np.log10(a), table.T, label=counts); finish(); plt.xscale('linear')",
        2,
        "should have a logarithmic scale",
    ),
    "no label": (LINES + "finish(); plt.ylabel('')", 2, "The y axis should have a label"),
}


def grade(bench, body, whole=False):
    cell = START + textwrap.indent(body, "    ")
    graded = bench.grade(filled_in(bench.lab(LAB), {"plot_sensitivity": cell}), LAB, whole)
    [task] = [task for task in graded.result.tasks if task.function == "plot_sensitivity"]
    return task, graded.notebook.decode()


@pytest.mark.parametrize("style", RIGHT)
def test_any_way_of_drawing_the_right_data_passes(bench, style):
    task, notebook = grade(bench, RIGHT[style], whole=True)
    assert task.full, task
    assert "plot_sensitivity passes its self-check" in notebook


@pytest.mark.parametrize("style", WRONG)
def test_a_wrong_plot_is_told_what_it_lacks(bench, style):
    body, points, message = WRONG[style]
    task, _ = grade(bench, body)
    assert task.points == points
    assert any(message in check.evidence.problem for check in task.checks), task
