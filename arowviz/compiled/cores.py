"""Two calls at once, even if they last only milliseconds."""

import contextlib
import functools
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Result = TypeVar("Result")


def has_second_core() -> bool:
    """By Numba's count, which joblib lowers in its workers."""
    return numba.config.NUMBA_NUM_THREADS > 1  # type: ignore[attr-defined]


def _keep_to(side: int) -> None:
    """Linux wakes a thread on its waker's core if the machine has been busy, and leaves it there for milliseconds."""
    if hasattr(os, "sched_setaffinity"):
        with contextlib.suppress(OSError):  # there is no such core, or a sandbox forbids it
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[side::2])


@functools.cache
def _pool(process: int, side: int) -> ThreadPoolExecutor:
    """Kept, as starting a thread takes half a millisecond. A forked process inherits none that runs."""
    return ThreadPoolExecutor(None, "arowviz core", _keep_to, (side,))


def on_two_cores(first: Callable[[], Result], second: Callable[[], Result]) -> list[Result]:
    if not threading.main_thread().is_alive():  # pools then take no more work
        return [first(), second()]
    pending = [_pool(os.getpid(), side).submit(call) for side, call in enumerate((first, second))]
    return [one.result() for one in pending]
