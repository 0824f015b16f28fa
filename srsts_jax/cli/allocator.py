"""How a command's process manages its memory."""

import ctypes
import gc
import mmap
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8  # glibc's numbers for its settings
_KEPT = 2**29
_TRIM_SECONDS = 20


@contextmanager
def no_collections() -> Iterator[None]:
    """For imports. Their many objects stay, so Python need never search them for garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def keep_freed_memory() -> None:
    """On a CPU, XLA takes its working memory anew at each call. By default glibc hands that back
    to the kernel, and faulting it in again takes a quarter of the time.
    """
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    libc.malloc.restype = ctypes.c_void_p
    libc.mallopt(_ARENA_MAX, 1)  # other arenas cannot hold large blocks
    libc.mallopt(_MMAP_THRESHOLD, 2 * _KEPT)
    libc.mallopt(_TRIM_THRESHOLD, 2 * _KEPT)
    if block := libc.malloc(_KEPT):  # untouched, so it takes no memory yet
        start = ctypes.c_void_p(block - block % mmap.PAGESIZE)
        libc.madvise(start, ctypes.c_size_t(_KEPT), mmap.MADV_HUGEPAGE)
        libc.free(ctypes.c_void_p(block))
    libc.mallopt(_MMAP_THRESHOLD, _KEPT // 4)
    threading.Thread(target=_keep_trimming, args=(libc,), daemon=True).start()


def _keep_trimming(libc: ctypes.CDLL) -> None:
    """Small blocks split the gaps that large ones leave, so idle memory would pile up."""
    while True:
        time.sleep(_TRIM_SECONDS)
        libc.malloc_trim(ctypes.c_size_t(_KEPT))
