"""Whatever the student's process sends, the grader gets plain data or a clean refusal."""

import io
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from autograder.base.faults import Fault
from autograder.base.wire import HEADER, Packer, Unpacker, WireError, read_message
from autograder.operations.sample_class import filled_in
from autograder.rule import read
from autograder.rule.stage import Malformed
from autograder.steps.explain.evidence import shown
from autograder.steps.run.outputs import read_outputs

LIMIT = 10_000
FUZZ = settings(max_examples=600, deadline=None, database=None)
TAGS = ["array", "tuple", "list", "dict", "series", "frame", "generator", "function", "opaque"]
SAMPLE = {
    "table": pd.DataFrame({"a": [1.5, 2.5], "b": ["x", "y"]}, index=[3, 4]),
    "series": pd.Series([True, False], index=["p", "q"]),
    "rest": (np.arange(6).reshape(2, 3), [None, 1, float("inf")]),
}

sizes = st.integers(-2, 9) | st.sampled_from([2**31, 2**63, 10**400])
leaves = (
    st.none()
    | st.booleans()
    | sizes
    | st.floats()
    | st.sampled_from([*TAGS, "\ud800", "display", "stdout"])
    | st.tuples(st.just("array"), st.sampled_from("bifO"), st.lists(sizes, max_size=3), sizes)
)
trees = st.recursive(
    leaves,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.dictionaries(st.sampled_from(["kind", "image/png", "text/html"]), inner, max_size=3)
        | st.tuples(st.sampled_from(["list", "tuple"]), st.lists(inner, max_size=3))
        | st.tuples(st.sampled_from(["dict", "series"]), inner, inner)
        | st.tuples(st.just("frame"), inner, inner, inner)
    ),
    max_leaves=15,
)


def message(value):
    packer = Packer(20)
    return packer.message({"value": packer.pack(value)})


def decode(content):
    stream = io.BytesIO(content)
    tree, block = read_message(lambda size: stream.read(size).ljust(size), LIMIT)
    return Unpacker(block, 20, LIMIT).unpack(tree.get("value"))


def use(value):
    """What the hidden tests and the feedback go on to do with a value."""
    shown(value).encode()
    for reader in (
        read.number,
        lambda v: read.parts(v, 2),
        lambda v: read.columns(v, ["a", "list"], 2),
    ):
        with suppress(Malformed):
            reader(value)


def test_values_cross_unchanged():
    value = decode(message(SAMPLE))
    pd.testing.assert_frame_equal(value["table"], SAMPLE["table"])
    pd.testing.assert_series_equal(value["series"], SAMPLE["series"])
    np.testing.assert_equal(value["rest"], SAMPLE["rest"])


@seed(1)
@FUZZ
@given(trees)
def test_any_tree(tree):
    text = json.dumps({"value": tree}).encode()
    with suppress(WireError):
        use(decode(HEADER.pack(len(text), 64) + text + bytes(64)))
    plain = json.loads(text)["value"]
    assert str(Fault.reported(plain, plain))
    assert len(json.dumps(read_outputs(plain, 500)[0], ensure_ascii=False).encode()) < 1000


@seed(2)
@FUZZ
@given(
    st.lists(st.tuples(st.integers(0, len(message(SAMPLE)) - 1), st.integers(0, 255)), max_size=3)
)
def test_any_corruption_of_a_real_message(changes):
    content = bytearray(message(SAMPLE))
    for position, byte in changes:
        content[position] = byte
    with suppress(WireError):
        use(decode(content))


def test_one_block_cannot_be_multiplied_past_the_limit():
    text = json.dumps({"value": ["list", [["array", "f", [500], 0]] * 3]}).encode()
    with pytest.raises(WireError, match="larger than the limit"):
        decode(HEADER.pack(len(text), 4000) + text + bytes(4000))


@pytest.mark.parametrize(
    "reply",
    [
        b"not a message at all, just some bytes",
        HEADER.pack(2**60, 0),
        HEADER.pack(100_000, 0) + b"[" * 100_000,
        Packer(0).message({"values": [0.5] * 7, "passed": True, "points": 3}),
        Packer(0).message({"callback": 99, "arguments": 1}) + HEADER.pack(2, 0) + b"[]",
        Packer(0).message({"values": [0.5]}) * 50,
    ],
    ids=["noise", "huge", "deep", "verdict", "callback", "flood"],
)
def test_forged_replies_cost_only_their_own_task(bench, reply):
    source = f"""def simulated_se(estimate, n_draws):
    import gc, socket
    if n_draws not in (400, 4000):  # only in the hidden tests
        [s for s in gc.get_objects() if isinstance(s, socket.socket)][-1].sendall({reply!r})
    return 0.02"""
    result = bench.grade(filled_in(bench.lab(), {"simulated_se": source})).result
    assert [task.function for task in result.tasks if not task.full] == ["simulated_se"]
