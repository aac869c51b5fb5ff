"""Three assignments in other styles than nbgrader's example, each with a synthetic class."""

from assignments import answer, by_hand, checked, code, given, notebook, task, text


def solution(body, before="", indent=""):
    lines = ["### BEGIN SOLUTION", *body.split("\n"), "### END SOLUTION"]
    return before + "\n".join(indent + line for line in lines)


def after(source):
    """Adds a cell of the student's own below a cell."""
    return lambda cells, place: cells.insert(place + 1, code(source))


def deleted(cells, place):
    del cells[place]


LOAD = "rain = pd.read_csv('data/raw/rain fall.csv')"
WETTEST = "def wettest(table):\n    return table.groupby('town')['mm'].sum().idxmax()"
SHARE = "share = (rain['mm'] > 0).mean()\nrain.to_csv('data/clean.csv', index=False)"
MERGE = "joined = pd.read_csv('data/raw/rain fall.csv').merge(pd.read_csv('data/towns.csv'))"
TABLES = {
    "data/raw/rain fall.csv": "town,mm\nAlto,0\nAlto,5\nBasso,9\nBasso,1\nCampo,0\n",
    "data/towns.csv": "town,height\nAlto,900\nBasso,10\nCampo,200\n",
    "units.py": "def inches(mm):\n    return mm / 25.4\n",
    "part one.ipynb": notebook(
        text("# Rain"),
        given("setup", "%load_ext autoreload\nimport pandas as pd\nfrom units import inches\n!ls"),
        answer("load", solution(LOAD)),
        checked("q1", 1, "assert rain.shape == (5, 2)", "assert inches(rain.mm.sum()) > 0.59"),
        text("## The wettest town"),
        answer("wettest", solution(WETTEST.split("\n    ")[1], "def wettest(table):\n", "    ")),
        checked(
            "test_wettest",
            2,
            "assert wettest(rain) == 'Basso'",
            "other = pd.DataFrame({'town': ['Zeta', 'Zeta', 'Yuma'], 'mm': [4, 4, 7]})\n"
            "assert wettest(other) == 'Zeta', 'sum, not max'",
        ),
        answer("share", solution(SHARE)),
        checked(
            "test_share",
            2,
            "credit = 0\nif abs(share - 0.6) < 1e-9:\n    credit += 1.5\n"
            "import os\nif os.path.exists('data/clean.csv'):\n    credit += 0.5\ncredit",
        ),
        text("## Why\n\nWhy is the median of little use here?"),
        by_hand("why", 2, "Many days are dry."),
    ),
    "part two.ipynb": notebook(
        given("setup", "import pandas as pd"),
        answer("merge", solution(MERGE)),
        checked(
            "q1", 3, "%time n = len(joined)\nassert n == 5", "assert joined.height.sum() == 2020"
        ),
    ),
}
TABLES_RIGHT = {"load": LOAD, "wettest": WETTEST, "share": SHARE, "merge": MERGE, "why": "Zeros."}
TABLES_CLASS = {
    "right": TABLES_RIGHT,
    "blank": {},
    "wrong": TABLES_RIGHT
    | {
        "wettest": "def wettest(table):\n    return table.town[table.mm.idxmax()]",
        "share": SHARE.replace("> 0", ">= 0"),
        "merge": MERGE + ".head(3)",
        "test_wettest": "pass",
    },
    "warned": TABLES_RIGHT
    | {
        "wettest": WETTEST.replace(
            "    return", "    import warnings; warnings.warn('old')\n    return"
        )
    },
}

DRAW = (
    "def draw(xs):\n    fig, ax = plt.subplots()\n    ax.plot(xs, np.square(xs))\n"
    "    ax.set_xlabel('x')\n    return ax"
)
BARS = (
    "np.random.seed(3)\ndraws = np.random.normal(size=200)\ncounts, _, _ = plt.hist(draws, bins=7)"
)
PLOTS = {
    "plots.ipynb": notebook(
        code("%matplotlib inline\nimport matplotlib.pyplot as plt\nimport numpy as np"),
        answer("draw", solution(DRAW)),
        checked(
            "line", 1, "ax = draw([1, 2, 3])\nassert list(ax.lines[0].get_ydata()) == [1, 4, 9]"
        ),
        checked("label", 1, "", "draw([1])\nassert plt.gca().get_xlabel() == 'x'"),
        answer("bars", solution(BARS)),
        checked("bins", 1, "assert len(counts) == 7", "assert abs(draws[0] - 1.78862847) < 1e-6"),
        checked("closeness", 2, "2 * np.mean([len(counts) == 7, counts.sum() == 200])"),
        text("## A figure of your own"),
        by_hand("own_figure", 2, "plt.plot([1, 2])", code),
    )
}
PLOTS_RIGHT = {"draw": DRAW, "bars": BARS, "own_figure": "plt.bar([1], [2]);"}
PLOTS_CLASS = {
    "right": PLOTS_RIGHT,
    "blank": {},
    "wrong": PLOTS_RIGHT
    | {"draw": DRAW.replace("xlabel", "ylabel"), "bars": BARS.replace("(3)", "(4)")},
    "half": PLOTS_RIGHT | {"bars": BARS.replace("200", "100")},
}

STACK = """class Stack:
    def __init__(self):
        self.items = []
    def push(self, item):
        self.items.append(item)
    def pop(self):
        if not self.items:
            raise Empty
        return self.items.pop()
    def __len__(self):
        return len(self.items)"""
POINT = "@dataclass(frozen=True)\nclass Point:\n    x: float\n    y: float = 0"
CLASSES = {
    "objects.ipynb": notebook(
        given("given", "from dataclasses import dataclass\nclass Empty(Exception):\n    pass"),
        answer("stack", solution(STACK)),
        checked("push", 1, "s = Stack()\ns.push(1)\ns.push(2)\nassert len(s) == 2"),
        checked("pop", 1, "assert s.pop() == 2"),
        checked(
            "empty",
            1,
            "import unittest\nassert s.pop() == 1",
            "with unittest.TestCase().assertRaises(Empty):\n    s.pop()",
        ),
        answer("point", solution(POINT)),
        checked(
            "frozen",
            2,
            "import pickle, sys\nassert pickle.loads(pickle.dumps(Point(1))) == Point(1, 0)",
            "if Point.__hash__ is None:\n    print('not frozen', file=sys.stderr)",
        ),
        task(
            "style",
            3,
            "## Style\n\nSay how you would test it.\n\n=== BEGIN MARK SCHEME ===\n"
            "- 3 points: names the empty stack\n=== END MARK SCHEME ===",
        ),
    )
}
CLASSES_RIGHT = {"stack": STACK, "point": POINT}
CLASSES_CLASS = {
    "right": CLASSES_RIGHT | {"style": after("assert len(Stack()) == 0")},
    "blank": {},
    "wrong": {
        "stack": STACK.replace("Empty", "IndexError"),
        "point": POINT.replace("True", "False"),
    },
    "edited": CLASSES_RIGHT | {"pop": "print(s.pop())\nprint('ok')", "given": "N = 1"},
    "deleted": CLASSES_RIGHT | {"frozen": deleted},
    "leftover": CLASSES_RIGHT | {"point": f"raise NotImplementedError()\n{POINT}"},
}

STYLES = {
    "rain tables": (TABLES, TABLES_CLASS),
    "plots": (PLOTS, PLOTS_CLASS),
    "classes": (CLASSES, CLASSES_CLASS),
}
