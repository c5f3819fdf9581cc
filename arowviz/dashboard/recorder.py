"""Records in the background. The runs on screen stay until new ones are whole."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

import panel as pn
import param

from arowviz.dashboard.recipe import Recipe, cook
from arowviz.frames.scene import Scene, settled
from arowviz.frames.sentence import describe
from arowviz.runs.run import Run
from arowviz.views.overview import OVERVIEW
from arowviz.views.playhead import Playhead
from arowviz.views.worker import Worker, home

REPORT_EVERY = 0.1  # seconds


class Cancelled(Exception):
    pass


class Recorder(param.Parameterized):
    recipes = param.List(doc="What is on screen or, while recording, what is about to be.")
    progress = param.Number(default=None, doc="The share recorded, or None when idle.")
    error = param.String(doc="Why the last change was refused.")

    def __init__(self, playhead: Playhead, runs: Sequence[Run] = ()) -> None:
        self.runs = {Recipe.of(run): run for run in runs}
        super().__init__(recipes=list(self.runs))
        self._playhead, self._worker, self._stop = playhead, Worker(), threading.Event()

    def record(self, recipes: Sequence[Recipe], cleanup: Callable[[], object] = lambda: None) -> None:
        """Replace any recording under way. `cleanup` is called once the recipes' files have been read."""
        self._stop.set()
        stop = self._stop = threading.Event()
        post, reported, on_screen = home(), time.monotonic(), self.runs

        def show_progress(share: float) -> None:
            if not stop.is_set():
                self.progress = share

        def report(share: float) -> None:
            nonlocal reported
            if stop.is_set():
                raise Cancelled
            if post and time.monotonic() - reported > REPORT_EVERY:
                reported = time.monotonic()
                post(partial(show_progress, share))

        def job() -> tuple[dict[Recipe, Run], Scene]:
            try:
                report(0)
                runs = cook(recipes, on_screen, report)
            finally:
                cleanup()
            return runs, prepared(list(runs.values()), lambda: report(1))

        self.param.update(recipes=list(recipes), progress=0, error="")
        self._worker.submit(job, partial(self._finish, stop))

    def cancel(self, error: str = "") -> None:
        """Go back to what is on screen."""
        self._stop.set()
        self.param.update(recipes=list(self.runs) or self.recipes, progress=None, error=error)
        self.param.trigger("recipes")  # the runs behind equal recipes may be new

    def refuse(self, error: str) -> None:
        """Report a bad setting, and have the forms show the good ones again."""
        self.error = error
        self.param.trigger("recipes")

    def close(self) -> None:
        self._stop.set()
        self._worker.close()

    def _finish(self, stop: threading.Event, job: Future[tuple[dict[Recipe, Run], Scene]]) -> None:
        if stop.is_set():
            return
        with pn.io.hold():
            if error := job.exception():
                if not isinstance(error, ValueError | MemoryError):
                    logging.getLogger("arowviz").error("Recording failed", exc_info=error)
                self.cancel(str(error) or type(error).__name__)
            else:
                self.runs, scene = job.result()
                self._playhead.show(scene)
                self.cancel(self.error)


def prepared(runs: Sequence[Run], check: Callable[[], object] = lambda: None) -> Scene:
    """A scene whose Overview is ready to draw, so that nothing is computed or compiled on the event loop."""
    scene = Scene(runs)
    for track in scene.tracks:
        moment = scene.at(1, track.index)
        describe(track, 1)
        for view in OVERVIEW:
            check()
            settled(partial(view.frame, moment))
    return scene
