"""Lets a command's process keep the memory that it frees."""

import ctypes
import platform

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # glibc's numbers for its settings


def keep_freed_memory() -> None:
    """On a CPU, XLA takes its working memory anew at each call. By default glibc hands that back
    to the kernel, and faulting it in again takes a quarter of the time.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_ARENA_MAX, 1)  # other arenas cannot hold large blocks
        mallopt(_MMAP_THRESHOLD, 2**27)
        mallopt(_TRIM_THRESHOLD, 2**28)
