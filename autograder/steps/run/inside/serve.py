"""The student's process: confines itself, then runs cells and calls as the grader asks."""

import faulthandler
import functools
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from typing import Any

from autograder.base.wire import Packer, Unpacker, read_message
from autograder.steps.run.inside import seeding
from autograder.steps.run.inside.calling import call_batch
from autograder.steps.run.inside.cells import Notebook
from autograder.steps.run.inside.display import Stream
from autograder.steps.run.inside.editing import with_edits
from autograder.steps.run.inside.faults import CRASH_FILE


class Server:
    def __init__(self, channel: socket.socket, shell: Any) -> None:
        self.channel = channel
        self.reader = channel.makefile("rb")
        self.notebook = Notebook(shell)
        self.depth = self.ticket = 0

    def serve(self, confine: Callable[[dict[str, Any]], None]) -> None:
        self._send({"pid": os.getpid()})
        setup, _ = read_message(self.reader.read)
        try:
            self._enter(setup)
            confine(setup)
        except Exception as error:
            self._send({"refused": repr(error)})
            return
        self._send({"ready": True})
        while self.reader.peek(1):
            request, block = read_message(self.reader.read)
            self.ticket = request["ticket"]
            if "source" in request:
                self._send(self.notebook.run(request))
            elif "used_by" in request:
                self._send({"names": self.notebook.names_used(request["used_by"])})
            else:
                self._call(request, block)

    def _enter(self, setup: dict[str, Any]) -> None:
        self.depth = setup["limits"]["value_depth"]
        scratch = setup["scratch"]
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        tempfile.tempdir = scratch
        sys.path.insert(0, scratch)
        sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")
        sys.breakpointhook = lambda *args, **kwargs: None
        os.dup2(1, 2)  # 1 is the null device, and 2 is the warm parent's log
        faulthandler.enable(os.open(CRASH_FILE, os.O_WRONLY | os.O_CREAT, 0o644))
        seeding.reseed(setup["seed"])

    def _send(self, tree: dict[str, Any], packer: Packer | None = None) -> None:
        self.channel.sendall(
            (packer or Packer(self.depth)).message({**tree, "ticket": self.ticket})
        )

    def _call(self, request: dict[str, Any], block: memoryview) -> None:
        function = self.notebook.function(request["name"])
        if function is None:
            self._send({"fault": {"kind": "missing", "message": "", "where": ""}, "index": 0})
            return
        inputs = Unpacker(block, self.depth, function=self._proxy)
        outputs = Packer(self.depth)
        stand_ins = inputs.unpack(request["stand_ins"])
        if request["trial"]:
            function = with_edits(function, request["trial"])
        if stand_ins:
            function = _with_names(function, self.notebook.namespace, stand_ins)
        self._send(call_batch(function, request, inputs, outputs), outputs)

    def _proxy(self, number: int) -> Callable[..., Any]:
        return functools.partial(self._call_back, number)

    def _call_back(self, number: int, /, *args: Any, **kwargs: Any) -> Any:
        """Run a function that the grader passed in. Its code stays in the grader's process."""
        packer = Packer(self.depth, functions=[])
        self._send({"callback": number, "arguments": packer.pack((args, kwargs))}, packer)
        reply, block = read_message(self.reader.read)
        if "error" in reply:
            raise ValueError(reply["error"])
        return Unpacker(block, self.depth).unpack(reply["value"])


def _with_names(
    function: Callable[..., Any], namespace: dict[str, Any], names: dict[str, Any]
) -> Callable[..., Any]:
    def call(*arguments: Any) -> Any:
        original = {name: namespace[name] for name in names if name in namespace}
        namespace.update(names)
        try:
            return function(*arguments)
        finally:
            for name in names:
                namespace.pop(name, None)
            namespace.update(original)

    return call
