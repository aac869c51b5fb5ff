"""The student's process: confines itself, then runs cells and calls as the grader asks."""

import faulthandler
import functools
import os
import socket
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import Any

from autograder.base.formulas import revived
from autograder.base.wire import Packer, Unpacker, read_message
from autograder.steps.run.inside import imports, notices, probe, seeding
from autograder.steps.run.inside.calling import call_batch
from autograder.steps.run.inside.cells import Notebook
from autograder.steps.run.inside.display import Stream
from autograder.steps.run.inside.editing import with_edits
from autograder.steps.run.inside.environment import cause_of
from autograder.steps.run.inside.faults import CRASH_FILE
from autograder.steps.run.inside.testing import run_test


class Server:
    def __init__(self, channel: socket.socket, shell: Any) -> None:
        self.channel = channel
        self.reader = channel.makefile("rb")
        self.shell = shell
        self.turn = threading.RLock()  # threads take turns to call what the grader supplied
        self.calling = False
        self.depth = self.ticket = 0

    def serve(self, confine: Callable[[dict[str, Any]], None]) -> None:
        self._send({"pid": os.getpid()})
        setup, _ = read_message(self.reader.read)
        try:
            self._enter(setup)
            confine(setup)
            if setup["decoy"]:
                probe.prove(setup)
        except probe.Unsafe as error:
            self._send({"unsafe": str(error)})
            return
        except Exception as error:
            self._send({"refused": f"{type(error).__name__}: {error}"})
            return
        self._send({"ready": True})
        while self.reader.peek(1):
            request, block = read_message(self.reader.read)
            self.ticket = request["ticket"]
            if request.get("as_nbgrader"):  # by which a notebook may leave out its slow parts
                os.environ["NBGRADER_EXECUTION"] = "autograde"
            if "test" in request:
                self._send(run_test(self.notebook, request))
            elif "source" in request:
                self._send(self.notebook.run(request))
            elif "differs" in request:
                self.notebook.function(request["differs"])
                self._send({"differs": self.notebook.states.differs(request["differs"])})
            else:
                self._call(request, block)

    def _enter(self, setup: dict[str, Any]) -> None:
        self.depth = setup["limits"]["value_depth"]
        scratch = setup["scratch"]
        os.chdir(scratch)
        os.environ.update(HOME=scratch, TMPDIR=scratch)
        tempfile.tempdir = scratch
        imports.install(scratch)
        sys.stdout, sys.stderr = Stream("stdout"), Stream("stderr")
        sys.breakpointhook = lambda *args, **kwargs: None
        os.dup2(1, 2)  # 1 is the null device, and 2 is the warm parent's log
        faulthandler.enable(os.open(CRASH_FILE, os.O_WRONLY | os.O_CREAT, 0o644))
        seeding.reseed(setup["seed"])
        self.notebook = Notebook(self.shell, setup["tasks"])

    def _send(self, tree: dict[str, Any], packer: Packer | None = None) -> None:
        tree = {**tree, "ticket": self.ticket, "noticed": notices.take()}
        self.channel.sendall((packer or Packer(self.depth)).message(tree))

    def _call(self, request: dict[str, Any], block: memoryview) -> None:
        function = self.notebook.function(request["name"], request["at_self_check"])
        if function is None:
            self._send({"fault": {"kind": "missing", "message": "", "where": ""}, "index": 0})
            return
        inputs = Unpacker(block, self.depth, function=self._proxy)
        outputs = Packer(self.depth)
        stand_ins = {name: revived(f) for name, f in inputs.unpack(request["stand_ins"]).items()}
        if request["trial"]:
            function = with_edits(function, request["trial"])
        self.calling = True
        with self.notebook.relays.testing(request["name"], stand_ins, request["shielded"]):
            reply = call_batch(self._watched(function), request, inputs, outputs)
        if not request["trial"]:
            changed = {position for call in reply.get("changed", ()) for position in call}
            self.notebook.relays.note_changes(request["name"], changed)
        with self.turn:
            self.calling = False
            self._send(reply, outputs)

    def _watched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            try:
                return function(*arguments)
            except Exception as error:
                lost = self.notebook.lost_names if isinstance(error, NameError) else ""
                notices.lacking(cause_of(error) or lost)
                raise

        return call

    def _proxy(self, number: int) -> Callable[..., Any]:
        return functools.partial(self._call_back, number)

    def _call_back(self, number: int, /, *args: Any, **kwargs: Any) -> Any:
        """Run a function that the grader passed in. Its code stays in the grader's process."""
        packer = Packer(self.depth, functions=[])
        with self.turn:
            if not self.calling:
                raise RuntimeError("this function was supplied for a call that has ended")
            self._send({"callback": number, "arguments": packer.pack((args, kwargs))}, packer)
            reply, block = read_message(self.reader.read)
        if "error" in reply:
            raise ValueError(reply["error"])
        return Unpacker(block, self.depth).unpack(reply["value"])
