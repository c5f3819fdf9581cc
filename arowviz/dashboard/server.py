"""A server that only this machine can reach."""

import gc
import logging
import socket
import threading
from collections.abc import Callable
from typing import Any

import panel as pn
from tornado.websocket import WebSocketClosedError

ADDRESS = "127.0.0.1"
RELEASE_AFTER = 2  # seconds
_releasing = threading.Lock()


def free_port(wanted: int = 0) -> int:
    """`wanted`, or any free port if that is 0. Raises OSError if it is taken."""
    with socket.create_server((ADDRESS, wanted)) as probe:
        return probe.getsockname()[1]


def _worth_logging(record: logging.LogRecord) -> bool:
    """Closing a page during playback is no error."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def release_memory_soon() -> None:
    """After a page has gone. Its runs are in cycles, which an idle server would never collect."""
    if _releasing.acquire(blocking=False):
        timer = threading.Timer(RELEASE_AFTER, _release)
        timer.daemon = True
        timer.start()


def _release() -> None:
    import pyarrow

    _releasing.release()
    gc.collect()
    for pool in (pyarrow.default_memory_pool(), pyarrow.system_memory_pool()):
        pool.release_unused()  # the second has the C library hand freed pages back


def serve(
    page: Callable[[], Any], port: int = 0, browser: bool = True, threaded: bool = False, title: str = "arowviz"
) -> Any:
    """Serve a new `page()` to each visitor. Left to itself, Panel would listen on every interface."""
    port = free_port(port)
    logging.getLogger("asyncio").addFilter(_worth_logging)
    print(f"arowviz is at http://{ADDRESS}:{port}/" + " (Ctrl-C stops it)" * (not threaded), flush=True)
    origins = [f"{host}:{port}" for host in (ADDRESS, "localhost")]
    return pn.serve(
        lambda: page().__panel__(),
        port=port,
        address=ADDRESS,
        websocket_origin=origins,
        show=browser,
        threaded=threaded,
        title=title,
        verbose=False,
    )
