"""The cursor that views share."""

import threading
import time
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import numpy as np
import panel as pn
import param

from arowviz.frames.frame import Pick
from arowviz.frames.race import rival_of
from arowviz.frames.scene import Moment, Pending, Scene
from arowviz.frames.selection import LAST_STAGE, Selection, Slice
from arowviz.runs.breakpoints import Breakpoint, disagreeing, hits, nearest
from arowviz.runs.run import Run
from arowviz.views.follower import Follower
from arowviz.views.worker import Worker

T = TypeVar("T")
FASTEST = 1e8
SLOW_MOTION = 0.8  # stages a second
LONGEST_TICK = 0.25  # seconds; a tab that was hidden resumes where it was
PATIENCE = 0.05  # seconds for which a frame waits for a slow result, in place of a placeholder
DISAGREEMENT = Breakpoint("disagreement")


class Playhead(param.Parameterized):
    """Which runs are shown, and at which round. Setting any of this redraws the views that follow it."""

    scene = param.ClassSelector(class_=Scene)
    round = param.Integer(default=0, bounds=(0, None))
    playing = param.Boolean(default=False)
    speed = param.Number(default=20, bounds=(1, FASTEST), doc="Rounds a second.")
    focus = param.Integer(default=0, bounds=(0, None), doc="The run that single-learner views prefer.")
    zoom = param.NumericTuple(default=None, length=2, doc="The rounds that curves show, if not those so far.")
    chosen = param.ClassSelector(class_=Selection, default=Selection())
    slow = param.Boolean(default=False, doc="Step and play through the four stages of each round.")
    until = param.ClassSelector(class_=Breakpoint, doc="Where playback pauses.")
    following = param.Boolean(default=True, doc="Whether the cursor moves to the head when a run grows.")
    problem = param.String(doc="Why the last search found nothing.")
    dark = param.Boolean(default=False)

    def __init__(self, *runs: Run, **params: Any) -> None:
        super().__init__(**params)
        self._followers: list[Callable[[], None]] = []
        self.worker, self._follower, self._drawing = Worker(), Follower(self._grown), threading.RLock()
        self._waiting: set[Hashable] = set()
        self._ticked, self._owed = 0.0, 0.0
        if runs:
            self.show(runs, Scene(runs) if all(runs) else None)

    @property
    def first(self) -> int:
        """The earliest round that can be shown: 0, unless a stream has forgotten some."""
        return self.scene.forgotten if self.scene else 0

    @property
    def total(self) -> int:
        return self.first + self.scene.total if self.scene else 0

    @property
    def moment(self) -> Moment | None:
        if not (scene := self.scene):
            return None
        first, focus = scene.forgotten, min(self.focus, len(scene.tracks) - 1)
        zoom = self.zoom and (self.zoom[0] - first, self.zoom[1] - first)
        return scene.at(min(max(self.round - first, 0), scene.total), focus, zoom, self.chosen)

    def show(self, runs: Sequence[Run], scene: Scene | None) -> None:
        """Change the runs and keep the cursor. `scene` is None while a live run has no round."""
        self._follower.watch(runs, scene)
        if scene:
            self._grown(scene)

    def _grown(self, scene: Scene) -> None:
        first, total = scene.forgotten, scene.forgotten + scene.total
        zoom = self.zoom if self.zoom and first <= self.zoom[0] and self.zoom[1] <= total else None
        t = total if self.following and scene.live else min(max(self.round, first + bool(first)), total)
        other_data = not scene.live and self.scene and self.scene.tracks[0].run.data.X is not scene.tracks[0].run.data.X
        chosen = self.chosen._replace(slice=Slice()) if other_data else self.chosen
        with self._drawing:
            self.param.update(
                chosen=chosen, scene=scene, round=t, focus=min(self.focus, len(scene.tracks) - 1), zoom=zoom
            )

    def follow(self, draw: Callable[[], None], on: bool = True) -> None:
        """Call `draw` now and after every change, or stop calling it."""
        self._followers = [other for other in self._followers if other != draw] + [draw] * on
        if on:
            draw()

    def choose(self, **changes: Any) -> None:
        self.chosen = self.chosen._replace(**changes)

    def pick(self, pick: Pick) -> None:
        moment = self.moment
        track = moment and moment.first(lambda track: track.run.final.model_.has_weights)
        if pick.kind == "round":
            self.seek(self.first + pick.value)
        elif pick.kind == "feature" and track and 0 <= pick.value < track.run.final.n_features_in_:
            self.choose(feature=track.run.final.vocabulary_[pick.value])

    def seek(self, t: float, **others: Any) -> None:
        t = int(min(max(t, self.first + bool(self.first)), self.total) + 0.5)
        self.param.update({"round": t, "problem": "", "chosen": self.chosen._replace(stage=LAST_STAGE)} | others)

    def pause(self) -> None:
        self.param.update(playing=False, following=False)

    def step(self, by: int) -> None:
        self._advance(by, playing=False)

    def _advance(self, by: int, playing: bool) -> None:
        t, stage = self.round + by, LAST_STAGE
        if self.slow:
            place = self.round * (LAST_STAGE + 1) + self.chosen.stage + by
            t, stage = divmod(min(max(place, LAST_STAGE), self.total * (LAST_STAGE + 1) + LAST_STAGE), LAST_STAGE + 1)
        if playing and self.until and (stop := self._search(self.until)) and stop <= t:
            t, playing = stop, False
        ended = t >= self.total and stage == LAST_STAGE
        self.seek(
            t, playing=playing and not ended, chosen=self.chosen._replace(stage=stage), problem=self.problem * playing
        )

    def jump(self, condition: Breakpoint, backwards: bool = False) -> None:
        """Go to the next round, or the previous, that meets `condition` in the run in focus."""
        self.problem = ""
        if (t := self._search(condition, backwards)) is not None:
            self.seek(t, playing=False)
        elif not self.problem:
            self.problem = f"there is none {'before' if backwards else 'after'} this round"

    def _search(self, condition: Breakpoint, backwards: bool = False) -> int | None:
        if not (moment := self.moment):
            return None
        track, rival = moment.focus, rival_of(moment.scene, moment.focus, self.chosen.rival)

        def find() -> np.ndarray:
            if condition.kind != DISAGREEMENT.kind:
                return np.flatnonzero(hits(track.run, condition)) + 1
            if rival is None:
                raise ValueError("there is no second classifier")
            return np.flatnonzero(disagreeing(track.run, rival.run)) + 1

        try:
            t = nearest(track.kept("breakpoint", (condition, rival), find), moment.t, backwards)
        except ValueError as error:
            self.problem = str(error)
            return None
        return t and self.first + t

    def zoom_to(self, one: float, other: float) -> None:
        low, high = max(self.first, int(min(one, other))), min(self.total, int(max(one, other)) + 1)
        if high - low >= 2:
            self.zoom = (low, high)

    def tick(self, now: float | None = None) -> None:
        """Advance by the time since the last tick. A slow screen drops frames, never rounds."""
        if not self.playing:
            return
        now = time.monotonic() if now is None else now
        self._owed += (SLOW_MOTION if self.slow else self.speed) * min(now - self._ticked, LONGEST_TICK)
        self._ticked, whole = now, int(self._owed)
        self._owed -= whole
        self._advance(whole, playing=True)

    @param.depends("playing", watch=True)
    def _start(self) -> None:
        if self.playing:
            self._ticked, self._owed = time.monotonic(), 1.0  # the first round comes at once
            if self.round >= self.total and self.chosen.stage == LAST_STAGE and not (self.scene and self.scene.live):
                self.round = self.first

    @param.depends("round", watch=True)
    def _moved(self) -> None:
        with param.discard_events(self):
            self.following = self.round >= self.total

    @param.depends(
        "scene",
        "round",
        "playing",
        "speed",
        "focus",
        "zoom",
        "chosen",
        "slow",
        "following",
        "problem",
        "dark",
        watch=True,
    )
    def redraw(self) -> None:
        with self._drawing, pn.io.hold():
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

        ready = self.worker.submit(pending.compute, done, 0 if self._waiting else PATIENCE)
        if not ready:
            self._waiting.add(pending.key)
        return ready

    def close(self) -> None:
        """Stop drawing, following and all threads."""
        self._followers.clear()
        self.playing = False
        self._follower.watch((), None)
        self.worker.close()
