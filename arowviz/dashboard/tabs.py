"""The tabs: which views each holds, and the controls that they share."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar

import panel as pn
import param

from arowviz.dashboard import controls
from arowviz.frames.bound import Comparator, bounded_track
from arowviz.frames.ellipse import Slice, gaussian_track
from arowviz.frames.plane import PRINCIPAL, default_pair
from arowviz.frames.scene import Track
from arowviz.runs.comparators import COMPARATORS, available
from arowviz.views.bound import BOUND
from arowviz.views.confidence import CONFIDENCE
from arowviz.views.overview import OVERVIEW
from arowviz.views.playhead import Playhead
from arowviz.views.targets import TARGETS
from arowviz.views.view import View

OWN_WEIGHTS = "Your weights"


class Tab:
    """A grid of views, drawn only while it is open."""

    kinds: ClassVar[Sequence[type[View]]] = OVERVIEW
    layout: ClassVar[str] = "even"  # a class in controls.css

    def __init__(self, playhead: Playhead, refuse: Any) -> None:
        self.playhead, self._refuse = playhead, refuse
        self.views: list[Any] = [kind(playhead) for kind in self.kinds]
        cards = [view.card for view in self.views]
        self.grid = pn.Column(*cards, css_classes=["grid", self.layout], stylesheets=controls.STYLE, margin=0)
        self.tools = controls.stack(*self.make_tools(), kind="tools")

    def make_tools(self) -> list[Any]:
        return []

    def sync(self) -> None:
        """Fit the tools to the runs, before the views are drawn."""

    def follow(self, on: bool) -> None:
        self.playhead.follow(self.sync, on)
        for view in self.views:
            view.follow(on)

    def share(self, name: str, value: Any) -> None:
        for view in self.views:
            setattr(view, name, value)


class TargetsTab(Tab):
    kinds, layout = TARGETS, "tall-first"


class ConfidenceTab(Tab):
    kinds, layout = CONFIDENCE, "two-over-three"

    def make_tools(self) -> list[Any]:
        self._track: Track | None = None
        self._plane = controls.choice("Plane", ["two features", PRINCIPAL], self._changed)
        self._axes = [controls.entry(label, self._changed) for label in ("Across", "Up")]
        self._classes = [controls.choice(label, [], self._changed) for label in ("Class", "against")]
        for control in (*self._axes, *self._classes):
            control.widget.css_classes = ["narrow"]
        return [control.widget for control in (self._plane, *self._axes, *self._classes)]

    def sync(self) -> None:
        track = self.playhead.moment and gaussian_track(self.playhead.moment)
        self.tools.visible = bool(track)
        if not track or track is self._track:
            return
        if not self._track or self._track.run.data.X is not track.run.data.X:
            self.share("slice", Slice())
        if track.run.data.n_features < 2 or self.playhead.when_ready(lambda: bool(default_pair(track))):
            self._track = track
            self._show(track, self.views[0].slice)

    def _show(self, track: Track, chosen: Slice) -> None:
        learner, planar = track.run.final, track.run.data.n_features >= 2
        principal = planar and chosen.plane_of(track) == PRINCIPAL
        self._plane.show(PRINCIPAL if principal else "two features", visible=planar)
        pair = chosen.axes if isinstance(chosen.axes, tuple) else default_pair(track) if planar else ()
        for i, control in enumerate(self._axes):
            control.show(learner.vocabulary_[pair[i]] if pair else "", visible=planar and not principal)
        several = len(learner.classes_) > 2
        names = {track.class_name(code, 200): code for code in range(len(learner.classes_) * several)}
        for control, code in zip(self._classes, chosen.classes, strict=True):
            control.show(code if several else None, options=names, visible=several)

    def _changed(self, _: object) -> None:
        assert self._track
        vocabulary, names = self._track.run.data.vocabulary, [c.widget.value.strip() for c in self._axes]
        columns, unseen = vocabulary.find(names)
        classes = tuple(control.widget.value for control in self._classes)
        if unseen and len(vocabulary) >= 2:
            self._refuse(f"there is no feature called {unseen[0]!r}")
        elif (names[0] == names[1] and len(vocabulary) >= 2) or classes[0] == classes[1] is not None:
            self._refuse("choose two that differ")
        else:
            axes = PRINCIPAL if self._plane.widget.value == PRINCIPAL else tuple(columns.tolist())
            self.share("slice", Slice(axes, Slice().classes if None in classes else classes))
        self._show(self._track, self.views[0].slice)
        self.playhead.redraw()


class _Scale(param.Parameterized):
    scale = param.Number(
        default=1,
        bounds=(0, math.inf),
        inclusive_bounds=(False, False),
        softbounds=(0.01, 10),
        doc="At a scale near zero the bound merely restates the mistakes.",
    )


class BoundTab(Tab):
    kinds = BOUND

    def make_tools(self) -> list[Any]:
        self._track: Track | None = None
        self._choice = controls.choice("Comparator", [], self._choose)
        self._weights = controls.entry("Weights", self._type, "1, −1; a row for each class")
        self._scale = controls.Field(_Scale.param.scale, lambda scale: self._set(scale=scale), self._refuse)
        return [self._choice.widget, self._weights.widget, self._scale.view]

    def sync(self) -> None:
        track = self.playhead.moment and bounded_track(self.playhead.moment)
        self.tools.visible = bool(track)
        if not track or track is self._track:
            return
        names, (u, scale) = available(track.run), self.views[0].comparator
        same_data = self._track and self._track.run.data.n_features == track.run.data.n_features
        own = not isinstance(u, str) and same_data and len(names) > 1
        self._track, u = track, u if own or u in names else "final"
        options = {COMPARATORS[name]: name for name in names} | ({OWN_WEIGHTS: OWN_WEIGHTS} if len(names) > 1 else {})
        self._choice.show(OWN_WEIGHTS if own else u, options=options)
        self._weights.widget.visible = bool(own)
        self._scale.show(scale)
        self.share("comparator", Comparator(u, scale))

    def _choose(self, name: str) -> None:
        self._weights.widget.visible = name == OWN_WEIGHTS
        if name == OWN_WEIGHTS:
            self._type(self._weights.widget.value)
        else:
            self._set(u=name)

    def _type(self, text: str) -> None:
        rows = text.replace("−", "-").translate(str.maketrans(",[]()", "     ")).split(";")
        try:
            weights = tuple(tuple(map(float, row.split())) for row in rows if row.strip())
        except ValueError:
            self._refuse("the weights must be numbers, with a semicolon between classes")
        else:
            self._set(u=weights)

    def _set(self, **changes: Any) -> None:
        self.share("comparator", self.views[0].comparator._replace(**changes))
        self._scale.show(self.views[0].comparator.scale)
        self.playhead.redraw()


TABS: dict[str, type[Tab]] = {"Overview": Tab, "Confidence": ConfidenceTab, "Bound": BoundTab, "Targets": TargetsTab}
