"""Tunes glibc's allocator: each new page costs a fault, which is dear in a virtual machine."""

import ctypes

from autograder.base.limits import MB

M_TRIM_THRESHOLD, M_TOP_PAD, M_MMAP_THRESHOLD = -1, -2, -3
HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # read only as a program starts


def keep_freed_memory() -> None:
    """Or a loop over large arrays gives its memory back, and faults it in again, each time."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_THRESHOLD, 32 * MB)
        mallopt(M_TRIM_THRESHOLD, 64 * MB)
        mallopt(M_TOP_PAD, 4 * MB)
