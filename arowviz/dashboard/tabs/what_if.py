"""The What if tab: forks, and points placed by hand."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from arowviz.dashboard import controls
from arowviz.dashboard.address import MOST_FORKS, read_fork
from arowviz.dashboard.recipe import Feed
from arowviz.dashboard.tabs.tab import Page, Tab
from arowviz.frames.boundary import RECENT
from arowviz.frames.canvas import Points, canvas
from arowviz.frames.charts import Chart
from arowviz.frames.scene import MAX_RUNS, Track
from arowviz.learners.catalogue import settings_of
from arowviz.runs.explain import rival_of

EDITS = MOVE, RELABEL, REMOVE = ("move a point", "relabel a point", "remove a point")
MOST_ADDED_CLASSES = 8


class WhatIfTab(Tab):
    layout = "half-first"

    def __init__(self, page: Page) -> None:
        self._track: Track | None = None
        self._points: Points | None = None
        self._placed: object = None  # the data that `_points` became
        self._held: int | None = None
        super().__init__(page)
        self.views[0].on_tap = self._tapped

    def make_charts(self) -> Sequence[str | Chart]:
        return [
            Chart("Data and boundary", lambda moment: canvas(moment, self._points, self._held)),
            "fork",
            "recent-error",
        ]

    def make_tools(self) -> list[Any]:
        self._flip = controls.action("Flip label", self._flip_label)
        self._setting = controls.choice("Or set", [], lambda _: None)
        self._value = controls.narrow(controls.entry("to", lambda _: None))
        self._tool = controls.choice("Click to", [], lambda _: self._hold(None))
        self._setting.widget.styles = self._tool.widget.styles = {"--input": "116px"}
        return [
            self._flip,
            controls.action("Drop row", lambda: self._fork("drop", "")),
            self._setting.widget,
            self._value.widget,
            controls.action("Fork", self._fork_setting),
            self._tool.widget,
            controls.action("Blank canvas", self._blank),
        ]

    def sync(self) -> None:
        if not (moment := self.playhead.moment) or moment.focus is self._track:
            return
        self._track = track = moment.focus
        if track.run.stream.data is not self._placed:
            self._points, self._held = Points.of(track), None
        learner, chosen = track.run.final, self._setting.widget.value
        settings = [*(name for name in settings_of(type(learner)) if name in learner.adjustable()), "label"]
        self._setting.show(chosen if chosen in settings else settings[0], options=settings)
        self._flip.visible = not learner.regression
        self._show_tools()

    def _show_tools(self) -> None:
        classes = self._points.classes[:MOST_ADDED_CLASSES] if self._points else []
        options: dict[str, Any] = {f"add class {label}": place for place, label in enumerate(classes)}
        options |= {edit: edit for edit in EDITS}
        chosen = self._tool.widget.value
        self._tool.show(
            chosen if chosen in options.values() and classes else next(iter(options.values())),
            options=options,
            visible=bool(classes),
        )

    def _flip_label(self) -> None:
        """To the wrong class that the learner likes best."""
        if moment := self.playhead.moment:
            track, t = moment.focus, max(moment.focus.clamp(moment.t), 1)
            self._fork("label", str(track.run.final.classes_[rival_of(track.run, t, track.before(t))[1]]))

    def _fork_setting(self) -> None:
        self._fork(self._setting.widget.value, self._value.widget.value_input or self._value.widget.value)

    def _fork(self, change: str, text: str) -> None:
        if not self.recorder.runs:
            return
        recipe, recipes = self.recorder.shown, list(self.recorder.runs)
        try:
            if self.playhead.round == 0:
                raise ValueError("go to the round at which to fork first")
            if len(recipes) >= MAX_RUNS:
                raise ValueError(f"the dashboard shows at most {MAX_RUNS} runs; remove one first")
            if sum(len(r.forks) for r in recipes) + len(recipe.forks) >= MOST_FORKS:
                raise ValueError(f"the runs may hold up to {MOST_FORKS} forks between them; remove one first")
            fork = read_fork(recipe, self.playhead.round, change, text)
        except ValueError as error:
            self.recorder.refuse(str(error))
        else:
            self.recorder.record([*recipes, replace(recipe, forks=(*recipe.forks, fork))])

    def _blank(self) -> None:
        self._points, self._held = Points.blank(), None
        self._show_tools()
        self.playhead.redraw()

    def _hold(self, place: int | None) -> None:
        self._held = place
        self.playhead.redraw()

    def _tapped(self, x: float, y: float) -> None:
        if (points := self._points) is None:
            return
        tool, t = self._tool.widget.value, min(self.playhead.round, len(points.labels))
        near = points.nearest(x, y, np.arange(max(0, t - RECENT), min(max(t, RECENT), len(points.labels))))
        if self._held is not None:
            self._place(points.removed(self._held).added(self._held, x, y, points.labels[self._held]), t)
        elif isinstance(tool, int):
            # While a recording is under way the cursor lags, and quick clicks must still come in order.
            t = len(points.labels) if self.playhead.round >= self.playhead.total else t
            self._place(points.added(t, x, y, points.classes[tool]), t + 1)
        elif near is not None and tool == MOVE:
            self._hold(near)
        elif near is not None and tool == RELABEL:
            self._place(points.relabelled(near), t)
        elif near is not None:
            self._place(points.removed(near), t - (near < t))

    def _place(self, points: Points, t: int) -> None:
        self._points, self._held = points, None
        if not points.labels:
            self.playhead.redraw()
            return
        self._placed = data = points.dataset()
        self.recorder.feed_with(Feed(data, self.recorder.feed.rows, shuffle=False), lambda: self.playhead.seek(t))
