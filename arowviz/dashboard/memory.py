"""Giving a server's memory back to the system once its pages have gone."""

import ctypes
import gc
import platform
import sys
import threading

RELEASE_AFTER = 2  # seconds
_ARENA_MAX = -8  # glibc's number for that option
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_releasing = threading.Lock()


def share_one_heap() -> None:
    """glibc would give each page's threads a heap of their own, whose end it does not trim."""
    if _GLIBC:
        _GLIBC.mallopt(_ARENA_MAX, 1)


def release_memory_soon() -> None:
    """A page's runs are in cycles, which an idle server would never collect."""
    if _releasing.acquire(blocking=False):
        timer = threading.Timer(RELEASE_AFTER, _release)
        timer.daemon = True
        timer.start()


def _release() -> None:
    _releasing.release()
    gc.collect()
    if pyarrow := sys.modules.get("pyarrow"):
        pyarrow.default_memory_pool().release_unused()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
