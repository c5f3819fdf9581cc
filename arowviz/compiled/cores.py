"""Two calls at once, even if they last only milliseconds."""

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Result = TypeVar("Result")
_current_core = ctypes.PyDLL(None).sched_getcpu if sys.platform == "linux" else None


def has_second_core() -> bool:
    """By Numba's count, which joblib lowers in its workers."""
    return numba.config.NUMBA_NUM_THREADS > 1  # type: ignore[attr-defined]


def _keep_off(parity: int) -> None:
    """Linux wakes a thread on its waker's core if the machine has been busy, and leaves it there for milliseconds."""
    if _current_core:
        with contextlib.suppress(OSError):  # there is no other core, or a sandbox forbids it
            os.sched_setaffinity(0, {core for core in os.sched_getaffinity(0) if core % 2 != parity})


@functools.cache
def _pool(process: int, parity: int) -> ThreadPoolExecutor:
    """Kept, as starting a thread takes half a millisecond. A forked process inherits none that runs."""
    return ThreadPoolExecutor(None, "arowviz core", _keep_off, (parity,))


def on_two_cores(first: Callable[[], Result], second: Callable[[], Result]) -> list[Result]:
    """Their results. `second` runs in this thread and so starts sooner: it should be the longer."""
    try:
        pending = _pool(os.getpid(), _current_core() % 2 if _current_core else 0).submit(first)
    except RuntimeError:  # the main thread has ended, and pools take no more work
        return [first(), second()]
    later = second()
    return [pending.result(), later]
