"""Calls one function on a batch of inputs. Students' functions and known answers share this."""

from collections.abc import Callable
from typing import Any

from autograder.base.clock import cpu_limit
from autograder.base.formulas import revived
from autograder.base.wire import Packer, Unpacker, WireError
from autograder.steps.run.inside import data, faults, figures, seeding

WATCHED_CALLS = 80  # for changed arguments: all of a domain's cases, but not every repeat


def call_batch(
    function: Callable[..., Any], request: dict[str, Any], inputs: Unpacker, outputs: Packer
) -> dict[str, Any]:
    """The packed values, or the fault and the index of the call that met it."""
    values: list[Any] = []
    changed: list[list[int]] = []
    seeding.reseed(request["seed"])
    try:
        with cpu_limit(request["cpu"]):
            for call in request["calls"]:
                arguments = tuple(map(revived, inputs.unpack(call)))
                before = data.copied(arguments) if len(values) < WATCHED_CALLS else ()
                seeding.set_salt(request["seed"] + len(values) if request["salted"] else None)
                if request["plots"]:
                    value = figures.drawn_by(function, arguments)
                else:
                    value = function(*arguments)
                values.append(outputs.pack(value))
                if before:
                    kept = map(data.same, before, arguments)
                    changed.append([position for position, same in enumerate(kept) if not same])
    except WireError as error:
        fault = {"kind": "value", "message": str(error), "where": ""}
        return {"fault": fault, "index": len(values)}
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):
            raise
        return {"fault": faults.describe(error), "index": len(values)}
    finally:
        seeding.set_salt(None)
    return {"values": values, "changed": changed}
