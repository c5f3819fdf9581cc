"""The cursor that views share."""

import time
from collections.abc import Callable, Hashable
from typing import TypeVar

import panel as pn
import param

from arowviz.frames.scene import Moment, Pending, Scene
from arowviz.runs.run import Run
from arowviz.views.worker import Worker

T = TypeVar("T")
FASTEST = 1e8
LONGEST_TICK = 0.25  # seconds; a tab that was hidden resumes where it was
PATIENCE = 0.05  # seconds for which a frame waits for a slow result, in place of a placeholder


class Playhead(param.Parameterized):
    """Which runs are shown, and at which round. Setting any of this redraws the views that follow it."""

    scene = param.ClassSelector(class_=Scene)
    round = param.Integer(default=0, bounds=(0, None))
    playing = param.Boolean(default=False)
    speed = param.Number(default=20, bounds=(1, FASTEST), doc="Rounds a second.")
    focus = param.Integer(default=0, bounds=(0, None), doc="The run that single-learner views prefer.")
    zoom = param.NumericTuple(default=None, length=2, doc="The rounds that curves show, if not those so far.")
    dark = param.Boolean(default=False)

    def __init__(self, *runs: Run, **params: object) -> None:
        super().__init__(scene=Scene(runs) if runs else None, **params)
        self._followers: list[Callable[[], None]] = []
        self._worker = Worker()
        self._waiting: set[Hashable] = set()
        self._ticked, self._owed = 0.0, 0.0

    @property
    def total(self) -> int:
        return self.scene.total if self.scene else 0

    @property
    def moment(self) -> Moment | None:
        return self.scene and self.scene.at(
            min(self.round, self.total), min(self.focus, len(self.scene.tracks) - 1), self.zoom
        )

    def show(self, scene: Scene) -> None:
        """Change the runs and keep the cursor."""
        zoom = self.zoom if self.zoom and self.zoom[1] <= scene.total else None
        focus = min(self.focus, len(scene.tracks) - 1)
        self.param.update(scene=scene, round=min(self.round, scene.total), focus=focus, zoom=zoom)

    def follow(self, draw: Callable[[], None], on: bool = True) -> None:
        """Call `draw` now and after every change, or stop calling it."""
        self._followers = [other for other in self._followers if other != draw] + [draw] * on
        if on:
            draw()

    def seek(self, t: float) -> None:
        self.round = int(min(max(t, 0), self.total) + 0.5)

    def step(self, by: int) -> None:
        self.playing = False
        self.seek(self.round + by)

    def zoom_to(self, one: float, other: float) -> None:
        low, high = max(0, int(min(one, other))), min(self.total, int(max(one, other)) + 1)
        if high - low >= 2:
            self.zoom = (low, high)

    def tick(self, now: float | None = None) -> None:
        """Advance by the time since the last tick. A slow screen drops frames, never rounds."""
        if not self.playing:
            return
        now = time.monotonic() if now is None else now
        self._owed += self.speed * min(now - self._ticked, LONGEST_TICK)
        self._ticked, whole = now, int(self._owed)
        self._owed -= whole
        t = min(self.round + whole, self.total)
        self.param.update(round=t, playing=t < self.total)

    @param.depends("playing", watch=True)
    def _start(self) -> None:
        if self.playing:
            self._ticked, self._owed = time.monotonic(), 1.0  # the first round comes at once
            if self.round >= self.total:
                self.round = 0

    @param.depends("scene", "round", "playing", "speed", "focus", "zoom", "dark", watch=True)
    def redraw(self) -> None:
        with pn.io.hold():
            for follow in self._followers:
                follow()

    def when_ready(self, draw: Callable[[], T]) -> T | None:
        """`draw()`, or None if it must wait for a slow result. The views are redrawn when that is in."""
        while True:
            try:
                return draw()
            except Pending as pending:
                if pending.key in self._waiting or not self._compute(pending):
                    return None

    def _compute(self, pending: Pending) -> bool:
        def done(_: object) -> None:
            if pending.key in self._waiting:
                self._waiting.remove(pending.key)
                self.redraw()

        ready = self._worker.submit(pending.compute, done, 0 if self._waiting else PATIENCE)
        if not ready:
            self._waiting.add(pending.key)
        return ready

    def close(self) -> None:
        self._followers.clear()
        self.playing = False
        self._worker.close()
