"""A process that has imported the scientific stack, and forks once per submission.

It is started fresh, with an empty environment, and never sees the secret, a test or a
submission, so a child inherits none of them. Arguments: SOCKET confined|unconfined FOLDER
"""

import gc
import importlib
import json
import os
import shutil
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd

from autograder.base.allocator import keep_freed_memory
from autograder.steps.run.inside import display
from autograder.steps.run.inside.adapting import adapt_libraries
from autograder.steps.run.inside.serve import Server

PRELOADED = (
    "scipy.stats",
    "scipy.special",
    "scipy.linalg",
    "scipy.optimize",
    "IPython.display",
    "numpy.typing",
)


def warm_up() -> Any:
    """Load the fonts, parsers and formatters that a first plot or table would wait for."""
    for module in PRELOADED:
        importlib.import_module(module)
    adapt_libraries()
    shell = display.make_shell()
    display.OUTPUTS.start(10**6, 10**6)
    _, ax = plt.subplots(layout="constrained")
    ax.hist([1, 2, 2], label=r"$\mu$")
    ax.loglog([1, 100], [1, 100])
    ax.legend()
    display.show_figures()
    shell.display_formatter.format(pd.DataFrame({"a": [0.5]}))
    display.OUTPUTS.start(0, 0)
    gc.freeze()  # or each child's collector would copy every page of the parent
    gc.set_threshold(50_000)  # drawing a figure makes many thousands of objects
    gc.enable()
    return shell


def main() -> None:
    control = socket.socket(fileno=int(sys.argv[1]))
    confine: Callable[[dict[str, Any]], None] = lambda setup: None  # noqa: E731
    if sys.argv[2] == "confined":
        confinement = importlib.import_module("autograder.steps.run.inside.confine")
        confine = confinement.confine
    keep_freed_memory()
    shell = warm_up()
    if libraries := json.loads(Path(sys.argv[3], "libraries.json").read_bytes()):
        confinement.prepare(**libraries)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel:
            with suppress(ConnectionError):  # one grader's death must not stop the others
                channel.sendall(b"r")  # the receipt for the descriptor
            if os.fork() == 0:
                try:
                    control.close()
                    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                    Server(channel, shell).serve(confine)
                finally:
                    os._exit(0)
    # The grader has gone without stopping this process, so it was killed. Leave nothing behind.
    shutil.rmtree(sys.argv[3], ignore_errors=True)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
