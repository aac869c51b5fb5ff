"""What is slow to make and the same for every course. It can be deleted at any time."""

import hashlib
from collections.abc import Callable
from pathlib import Path

import platformdirs

from autograder.base.files import made_once


def user_cache() -> Path:
    return platformdirs.user_cache_path("bayeslab")


def cached(kind: str, key: bytes, make: Callable[[], bytes]) -> bytes:
    """`key` holds all that the content depends on."""
    try:
        user_cache().mkdir(mode=0o700, parents=True, exist_ok=True)
        return made_once(user_cache() / kind / hashlib.sha256(key).hexdigest(), make)
    except OSError:  # a service may have no home to write to
        return make()
