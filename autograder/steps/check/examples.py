"""Hypothesis's examples for a check: generated once, and stored."""

import io
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from autograder.base.limits import KEPT_DEPTH
from autograder.base.user_cache import user_cache
from autograder.base.wire import Packer, Unpacker, read_message

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

# Gives the content that is stored under a name, making it if there is none.
Keep = Callable[[str, Callable[[], bytes]], bytes]

EXAMPLES = 25


def marking_examples(strategy: "SearchStrategy[Any]", key: int, keep: Keep) -> list[Any]:
    """Smallest first. What Hypothesis draws shifts with what is imported, so they are kept."""
    content = keep(f"{key:032x}", partial(_generate, strategy, key))
    tree, block = read_message(io.BytesIO(content).read)
    return sorted(Unpacker(block, KEPT_DEPTH).unpack(tree["examples"]), key=size_of)


def _generate(strategy: "SearchStrategy[Any]", key: int) -> bytes:
    from hypothesis import HealthCheck, Phase, Verbosity, configuration, given, seed, settings

    configuration.set_hypothesis_home_dir(user_cache() / "hypothesis")  # not the working folder
    examples: list[Any] = []

    @seed(key)
    @settings(
        max_examples=EXAMPLES,
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    @given(strategy)
    def collect(example: Any) -> None:
        examples.append(example)

    collect()
    packer = Packer(KEPT_DEPTH)
    return packer.message({"examples": packer.pack(examples)})


def size_of(example: Any) -> int:
    packer = Packer(KEPT_DEPTH)
    return len(packer.message(packer.pack(example)))
