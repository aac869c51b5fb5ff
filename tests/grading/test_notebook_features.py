"""What works in Jupyter or Colab works here, or is passed over: in each, `f()` must give 7."""

import pytest
from probes import started

from autograder.base.calls import Batch
from autograder.steps.run.places import TaskPlace
from autograder.steps.run.session import Session

SEVEN = "def f(): return 7"
BY_LOOP = "\nK = 0\nfor _ in range(7): K += 1\ndef f(): return K"
CELLS = {
    "time_line": "%time K = 7\ndef f(): return K",
    "time_cell_after_a_comment": f"# timing\n%%time\n{SEVEN}",
    "timeit_line": f"{SEVEN}\n%timeit -n1 -r1 f()",
    "timeit_in_a_function": "def f():\n    %time x = 1\n    return 7",
    "capture": f"%%capture out\n{SEVEN}",
    "autoreload": "%load_ext autoreload\n%autoreload 2" + BY_LOOP,
    "retina": "%config InlineBackend.figure_format = 'retina'\n%matplotlib widget" + BY_LOOP,
    "unknown_magic": "%autosave 60\n%load_ext absent" + BY_LOOP,
    "help": f"import numpy as np\nnp.mean?\n{SEVEN}",
    "install_in_a_function": "def f():\n    !pip install absent\n    return 7",
    "indented": "  def f():\n      return 7",
    "pasted_prompts": ">>> def f():\n...     return 7",
    "main_guard": f"if __name__ == '__main__':\n    {SEVEN}",
    "input": "name = input()" + BY_LOOP,
    "drive": "from google.colab import drive\ndrive.mount('/content/drive')" + BY_LOOP,
    "folder": "import os\nos.chdir('C:/labs')\n%cd /content" + BY_LOOP,
    "window": "import matplotlib\nmatplotlib.use('TkAgg')\nimport matplotlib.pyplot as plt\n"
    "def f():\n    plt.plot([1])\n    return 7",
    "old_style": "import matplotlib.pyplot as plt\nplt.style.use('seaborn')" + BY_LOOP,
    "latex_and_fonts": "import matplotlib.pyplot as plt\n"
    "plt.rcParams.update({'text.usetex': True, 'font.sans-serif': ['SimHei']})\n"
    "def f():\n    plt.title('订单'); plt.tight_layout()\n    return 7",
    "saves_a_figure": "import matplotlib.pyplot as plt\n"
    "def f():\n    plt.plot([1]); plt.savefig('a.png')\n    return 7",
    "dataclass": "from __future__ import annotations\nfrom dataclasses import dataclass\n"
    "@dataclass\nclass A:\n    k: Undefined = 7\ndef f(): return A().k",
    "cached": "import functools\n@functools.cache\ndef f():\n    f.cache_info()\n    return 7",
    "pickled": "import copy, pickle\ndef f():\n    pickle.loads(pickle.dumps(copy.deepcopy(f)))\n"
    "    return 7",
    "deep_recursion": "def f(n=900): return f(n - 1) if n else 7",
    "logs_and_displays": "import logging, sys\nlogging.basicConfig(level='INFO')\ndef f():\n"
    "    logging.info('a'); display(1); print(1, flush=True); sys.stdout.isatty()\n    return 7",
    "widget": "from ipywidgets import interact\ninteract(lambda x: x, x=3)" + BY_LOOP,
    "seed_assigned": "import numpy as np\nnp.random.seed = 42\n"
    "def f():\n    np.random.seed(1)\n    return 7",
    "top_level_await": f"import asyncio\nawait asyncio.sleep(0)\n{SEVEN}",
    "dummy_pool": "from multiprocessing.dummy import Pool\n"
    "def f(): return sum(Pool(2).map(abs, [3, 4]))",
    "doctest": 'def f():\n    """\n    >>> f()\n    7\n    """\n    return 7\n'
    "import doctest\ndoctest.testmod()",
    "source": "import inspect\ndef f(): return 7 if inspect.getsource(f) else 0",
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CELLS)
def test_the_function_works(bench, name):
    sandbox = bench.sandbox
    with Session(sandbox, sandbox.stock({}), 1, {"f": TaskPlace([], 1)}) as session:
        session.run_cells({1: CELLS[name]})
        assert session.call(Batch("f", [()], 1)) == [7], session.runs[1].fault


def test_after_the_student_s_own_error_only_definitions_run(bench):
    with started(bench.sandbox, f"assert False\nprint('ran')\n{SEVEN}") as session:
        assert [output["output_type"] for output in session.runs[1].outputs] == ["error"]
        assert session.call(Batch("f", [()], 1)) == [7]
