"""What is slow to make and the same for every course. It can be deleted at any time."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import platformdirs

from autograder.base.files import made_once


def user_cache() -> Path:
    return platformdirs.user_cache_path("bayeslab")


def cache_folder(kind: str) -> Path | None:
    """None where it cannot be written: a service may have no home."""
    with suppress(OSError):
        user_cache().mkdir(mode=0o700, parents=True, exist_ok=True)
        (user_cache() / kind).mkdir(exist_ok=True)
    return user_cache() / kind if os.access(user_cache() / kind, os.W_OK) else None


def cached(kind: str, key: bytes, make: Callable[[], bytes]) -> bytes:
    """`key` holds all that the content depends on."""
    folder = cache_folder(kind)
    return made_once(folder / hashlib.sha256(key).hexdigest(), make) if folder else make()
