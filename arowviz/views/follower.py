"""Keeps a scene up with runs that grow."""

import threading
import time
from collections.abc import Callable, Sequence

import panel as pn

from arowviz.frames.charts import prepared
from arowviz.frames.scene import Scene
from arowviz.runs.run import Run
from arowviz.views.worker import home

LEAST_REST = 0.25  # seconds
REST_PER_WORK = 6  # so that the user's loop keeps most of the interpreter
LONGEST_WAIT = 30


class Follower:
    """Has a thread only while the runs are growing."""

    def __init__(self, show: Callable[[Scene], object]) -> None:
        self._show, self._runs, self._lengths = show, list[Run](), list[int]()
        self._stopped = False
        self._busy, self._changed = threading.Lock(), threading.Event()
        # A notebook's loop stands still while a cell runs, so there the thread draws by itself.
        self._post = home() if pn.state.curdoc and pn.state.curdoc.session_context else None

    def watch(self, runs: Sequence[Run], scene: Scene | None) -> None:
        for run in self._runs:
            run.watchers = tuple(watcher for watcher in run.watchers if watcher != self._wake)
        self._runs, self._lengths = list(runs), scene.lengths if scene else [0] * len(runs)
        self._stopped = bool(scene and scene.stopped)
        for run in runs:
            run.watchers += (self._wake,)
        self._changed.set()
        if self._behind():
            self._wake()

    def _behind(self) -> bool:
        lengths = list(map(len, self._runs))
        return all(lengths) and (lengths != self._lengths or self._stopped != any(run.stopped for run in self._runs))

    def _wake(self) -> None:
        if self._busy.acquire(blocking=False):
            threading.Thread(target=self._keep_up, name="arowviz follower", daemon=True).start()

    def _keep_up(self) -> None:
        try:
            while (runs := self._runs) and self._behind():  # closing takes the runs away at any moment
                self._changed.clear()
                began = time.monotonic()
                self._deliver(runs)
                self._changed.wait(max(LEAST_REST, REST_PER_WORK * (time.monotonic() - began)))
        finally:
            self._busy.release()
        if self._behind():  # it grew just as this thread was leaving
            self._wake()

    def _deliver(self, runs: list[Run]) -> None:
        scene, drawn = prepared(runs), threading.Event()

        def show() -> None:
            try:
                if runs is self._runs:
                    self._lengths, self._stopped = scene.lengths, bool(scene.stopped)
                    self._show(scene)
            finally:
                drawn.set()

        if self._post is None:
            show()
        else:
            self._post(show)
            drawn.wait(LONGEST_WAIT)
