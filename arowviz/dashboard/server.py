"""A server that only this machine can reach."""

import functools
import logging
import socket
from collections.abc import Callable
from typing import Any

import panel as pn
from bokeh.server.views.ws import WSHandler
from tornado.websocket import WebSocketClosedError

ADDRESS = "127.0.0.1"


def free_port(wanted: int = 0) -> int:
    """`wanted`, or any free port if that is 0. Raises OSError if it is taken."""
    with socket.create_server((ADDRESS, wanted)) as probe:
        return probe.getsockname()[1]


def _worth_logging(record: logging.LogRecord) -> bool:
    """Closing a page during playback is no error."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


@functools.cache
def send_without_delay() -> None:
    """Bokeh writes a message in parts, and TCP would now and then hold the last one back for 40 ms."""
    opened = WSHandler.open

    @functools.wraps(opened)
    def open_(handler: Any, *arguments: Any, **named: Any) -> Any:
        handler.set_nodelay(True)
        return opened(handler, *arguments, **named)

    WSHandler.open = open_  # type: ignore[method-assign,assignment]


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
