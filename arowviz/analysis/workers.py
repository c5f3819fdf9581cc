"""The same tasks on local threads or on a Dask cluster. Kernels release the GIL, so threads use every core."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

ATTEMPTS = 3
Task = tuple[Any, ...]  # a key of the shared inputs, then the function's other arguments


def completed(
    work: Callable[..., Any], tasks: Sequence[Task], shared: Mapping[Any, Any], jobs: int | None, scheduler: Any
) -> Iterator[Any]:
    """Each task's result as it comes in. Leaving the loop cancels the rest."""
    if scheduler is not None:
        yield from _on_cluster(work, tasks, shared, scheduler)
        return
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs!r}")
    pool = ThreadPoolExecutor(jobs or os.cpu_count(), "arowviz")
    try:
        for future in as_completed([pool.submit(work, shared[key], *rest) for key, *rest in tasks]):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_cluster(
    work: Callable[..., Any], tasks: Sequence[Task], shared: Mapping[Any, Any], scheduler: Any
) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise ValueError("a scheduler needs Dask: install arowviz[dask]") from None
    with contextlib.ExitStack() as stack:
        client = (
            stack.enter_context(distributed.Client(scheduler, timeout=10)) if isinstance(scheduler, str) else scheduler
        )
        # Inputs go to each worker once. If all their copies die with the workers, they are sent again.
        for _ in range(ATTEMPTS):
            placed = {
                key: client.scatter([shared[key]], broadcast=True, hash=False)[0] for key in {task[0] for task in tasks}
            }
            futures = {client.submit(work, placed[task[0]], *task[1:], pure=False): task for task in tasks}
            stack.callback(client.cancel, list(futures))
            tasks = []
            for future in distributed.as_completed(futures):
                if future.cancelled():
                    tasks.append(futures[future])
                else:
                    yield future.result()
            if not tasks:
                return
    raise OSError(f"the cluster lost {len(tasks):,} tasks {ATTEMPTS} times")
