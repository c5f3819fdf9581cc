"""Works in the background. The runs on screen stay until new ones are whole."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

import panel as pn
import param

from arowviz.dashboard.cooking import Kitchen, Meal
from arowviz.dashboard.recipe import Feed, Recipe
from arowviz.errors import Progress
from arowviz.frames.charts import prepared
from arowviz.frames.scene import Scene
from arowviz.runs.run import Run
from arowviz.views.playhead import Playhead
from arowviz.views.worker import Worker, home

REPORT_EVERY = 0.1  # seconds


class Cancelled(Exception):
    pass


class Recorder(param.Parameterized):
    recipes = param.List(doc="What is on screen or, while recording, what is about to be.")
    progress = param.Number(default=None, doc="The share done, or None when idle.")
    doing = param.String()
    error = param.String(doc="Why the last change was refused.")
    failure = param.Parameter(doc="The last recipes that could not be recorded, and the error.")

    def __init__(self, playhead: Playhead, runs: Sequence[Run] = (), stocked: Kitchen | None = None) -> None:
        self.kitchen = stocked or Kitchen()
        if runs:
            self.kitchen.runs = {Recipe.of(run): run for run in runs}
        super().__init__(recipes=list(self.runs))
        self._playhead, self._worker, self._jobs = playhead, Worker(), dict[str, threading.Event]()
        self._side_worker = Worker()

    @property
    def runs(self) -> dict[Recipe, Run]:
        return self.kitchen.runs

    @property
    def feed(self) -> Feed:
        return self.recipes[0].feed

    @property
    def shown(self) -> Recipe:
        """The recipe of the run in focus."""
        recipes = list(self.runs)
        return recipes[min(self._playhead.focus, len(recipes) - 1)]

    def meal(self) -> Meal:
        return self.kitchen.meal(self.shown.feed)

    def feed_with(self, feed: Feed, then: Callable[[], object] = lambda: None) -> None:
        """The same learners on other data. Forks were of the old data, so they go."""
        learners = dict.fromkeys(recipe.learner for recipe in self.recipes)
        lost = ["forks"] * any(recipe.forks for recipe in self.recipes)
        lost += ["corrections"] * bool(self.feed.corrections and feed.labelling != self.feed.labelling)
        self.record([Recipe(learner, feed) for learner in learners], then)
        if lost and not self.error:
            self.error = f"The {' and '.join(lost)} were of the old rows, so they are not applied to these."

    def change_feed(self, **changes: Any) -> None:
        feed = replace(self.feed, **changes)
        self.feed_with(feed if feed.labelling == self.feed.labelling else replace(feed, corrections=()))

    def record(self, recipes: Sequence[Recipe], then: Callable[[], object] = lambda: None) -> None:
        """Replace any recording under way. `then` is called once the runs are on screen."""
        kitchen = Kitchen(self.kitchen)

        def job(report: Progress) -> Scene | None:
            kitchen.cook(recipes, report)
            runs = list(kitchen.runs.values())
            if stopped := next((run.stopped for run in runs if run.stopped and not len(run)), ""):
                raise ValueError(stopped)
            return prepared(runs, lambda: report(1))

        def finish(scene: Scene | None) -> None:
            self.kitchen, self.failure = kitchen, None
            self._playhead.show(list(self.runs.values()), scene)
            self._show_runs()
            then()

        def fail(error: BaseException) -> None:
            self._show_runs()
            self.failure = recipes, error

        self.param.update(recipes=list(recipes), error="")
        self._start("Recording", self._worker, job, finish, fail)

    def work(
        self,
        doing: str,
        job: Callable[[Progress], Any],
        finish: Callable[[Any], object],
        midway: Callable[[], object] = lambda: None,
    ) -> None:
        """Do something other than recording, with the same progress bar and Cancel button."""
        self._start(doing, self._side_worker, job, finish, lambda _: None, midway)

    def _start(
        self,
        doing: str,
        worker: Worker,
        job: Callable[[Progress], Any],
        finish: Callable[[Any], object],
        fail: Callable[[BaseException], object],
        midway: Callable[[], object] = lambda: None,
    ) -> None:
        if doing in self._jobs:
            self._jobs[doing].set()
        stop = self._jobs[doing] = threading.Event()
        post, reported, drawn = home(), time.monotonic(), True

        def show_progress(share: float) -> None:
            nonlocal drawn, reported
            if not stop.is_set():
                self.param.update(progress=share, doing=doing)
                midway()
            drawn, reported = True, time.monotonic()

        def report(share: float) -> None:
            nonlocal drawn
            if stop.is_set():
                raise Cancelled
            if post and drawn and time.monotonic() - reported > REPORT_EVERY:
                drawn = False
                post(partial(show_progress, share))

        def begin() -> Any:
            report(0)  # it may have been replaced while it waited
            return job(report)

        def done(future: Future[Any]) -> None:
            if stop.is_set():
                return
            stop.set()
            del self._jobs[doing]
            with pn.io.hold():
                self.param.update(progress=0 if self._jobs else None, doing=next(iter(self._jobs), ""))
                if error := future.exception():
                    if not isinstance(error, ValueError | MemoryError):
                        logging.getLogger("arowviz").error("%s failed", doing, exc_info=error)
                    self.error = str(error) or type(error).__name__
                    fail(error)
                else:
                    finish(future.result())

        self.param.update(progress=0, doing=doing)
        worker.submit(begin, done)

    def _show_runs(self) -> None:
        self.recipes = list(self.runs) or self.recipes
        self.param.trigger("recipes")  # the runs behind equal recipes may be new

    def cancel(self) -> None:
        """Stop all work, and go back to what is on screen."""
        while self._jobs:
            self._jobs.popitem()[1].set()
        self.progress = None
        self._show_runs()

    def refuse(self, error: str) -> None:
        """Report a bad setting, and have the forms show the good ones again."""
        self.error = error
        self.param.trigger("recipes")

    def close(self) -> None:
        for stop in self._jobs.values():
            stop.set()
        self._worker.close()
        self._side_worker.close()
