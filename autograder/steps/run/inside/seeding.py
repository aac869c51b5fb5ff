"""Makes any source of randomness repeatable on a regrade, yet fresh from call to call.

Global and unseeded generators follow the engine's seed. A seed that the student fixes inside a
function is mixed with a per-call salt, so that this one mistake cannot spoil the checks of
mean and spread. The check that repeats differ runs without the salt, and catches it.
"""

import numbers
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

_salt: int | None = None
_seed_numpy = np.random.seed
_seed_python = random.seed
_RandomState = np.random.RandomState


def reseed(seed: int) -> None:
    _seed_numpy(seed % 2**32)
    _seed_python(seed)


def set_salt(salt: int | None) -> None:
    global _salt
    _salt = salt


def _mixed(seed: Any) -> Any:
    if seed is None:
        return random.getrandbits(32)
    if _salt is not None and isinstance(seed, numbers.Integral):
        return hash((int(seed), _salt)) % 2**32
    return seed


class _AnyRandomState(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _RandomState)


class _SaltedRandomState(np.random.RandomState, metaclass=_AnyRandomState):
    """SciPy builds one of these from `random_state=0`."""

    def __init__(self, seed: Any = None) -> None:
        super().__init__(_mixed(seed))


def _salted(original: Any) -> Any:
    def seeded(seed: Any = None, *args: Any, **kwargs: Any) -> Any:
        return original(_mixed(kwargs.pop("a", seed)), *args, **kwargs)  # random.seed calls it `a`

    return seeded


REPLACEMENTS: list[tuple[Any, str, Any]] = [
    (np.random, "default_rng", _salted(np.random.default_rng)),
    (np.random, "seed", _salted(_seed_numpy)),
    (np.random, "RandomState", _SaltedRandomState),
    (np.random.bit_generator, "randbits", random.getrandbits),  # feeds PCG64() and its kin
    (random, "seed", _salted(_seed_python)),
]


def install() -> None:
    """For good, so only in the student's process."""
    for module, name, replacement in REPLACEMENTS:
        setattr(module, name, replacement)


@contextmanager
def borrowed() -> Iterator[None]:
    """For a known answer in the grader's process, whose functions are put back afterwards."""
    originals = [(module, name, getattr(module, name)) for module, name, _ in REPLACEMENTS]
    install()
    try:
        yield
    finally:
        for module, name, original in originals:
            setattr(module, name, original)
