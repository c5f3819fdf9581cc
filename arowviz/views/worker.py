"""Work off the event loop, with the answer delivered back on it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

import panel as pn
from panel.io.state import set_curdoc

Post = Callable[[Callable[[], object]], object]


def home() -> Post | None:
    """A function by which any thread can have a call made where this one was made.

    None where there is no event loop to return to, as in a plain script.
    """
    document = pn.state.curdoc
    try:
        on_loop: Any = asyncio.get_running_loop().call_soon_threadsafe
    except RuntimeError:
        on_loop = None
    if document is None or not document.session_context:
        return on_loop

    def with_document(call: Callable[[], object]) -> None:
        with set_curdoc(document):
            if pn.state.loaded:
                call()
            else:  # Panel would drop the changes, although the browser may already have the document
                pn.state.onload(call)

    def schedule(call: Callable[[], object]) -> object:
        # Bokeh models may change only under the document's lock, which a next-tick callback holds.
        return document.session_context and document.add_next_tick_callback(partial(with_document, call))

    # Scheduled from another thread, a callback can be lost among the events that Panel is holding.
    return partial(on_loop, schedule) if on_loop else schedule


class Worker:
    """One job at a time, on a thread of its own."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "arowviz")

    def submit(self, job: Callable[[], Any], then: Callable[[Future[Any]], object], patience: float = 0) -> bool:
        """Call `then` with the finished job. Returns whether that has happened within `patience` seconds."""
        post, future = home(), self._thread.submit(job)
        if wait([future], patience if post else None).done:
            then(future)
            return True
        assert post
        future.add_done_callback(lambda done: done.cancelled() or post(partial(then, done)))
        return False

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
