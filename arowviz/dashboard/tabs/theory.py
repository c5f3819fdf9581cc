"""The Confidence and Bound tabs."""

import math
from typing import Any

import param

from arowviz.dashboard import controls
from arowviz.dashboard.tabs.tab import Tab
from arowviz.frames.bound import bounded_track
from arowviz.frames.ellipse import plane_of
from arowviz.frames.margin import gaussian_track
from arowviz.frames.plane import PRINCIPAL, default_pair
from arowviz.frames.scene import Track
from arowviz.frames.selection import Comparator, Slice
from arowviz.runs.comparators import COMPARATORS, available, by_name

OWN_WEIGHTS = "Your weights"


class ConfidenceTab(Tab):
    charts, layout = ("weight-space", "data-space", "covariance", "eigenvalues", "frequency"), "two-over-three"

    def make_tools(self) -> list[Any]:
        self._track: Track | None = None
        self._plane = controls.choice("Plane", ["two features", PRINCIPAL], self._changed)
        self._plane.widget.styles = {"--input": "170px"}
        self._axes = [controls.narrow(controls.entry(label, self._changed)) for label in ("Across", "Up")]
        self._classes = [controls.narrow(controls.choice(label, [], self._changed)) for label in ("Class", "against")]
        return [control.widget for control in (self._plane, *self._axes, *self._classes)]

    def sync(self) -> None:
        track = self.playhead.moment and gaussian_track(self.playhead.moment)
        if (
            track
            and track is not self._track
            and (track.run.data.n_features < 2 or self.playhead.when_ready(lambda: bool(default_pair(track))))
        ):
            self._track = track
            self._show(track, self.playhead.chosen.slice)
        self.tools.visible = bool(track and self._track)

    def _show(self, track: Track, chosen: Slice) -> None:
        learner, planar = track.run.final, track.run.data.n_features >= 2
        principal = planar and plane_of(track, chosen) == PRINCIPAL
        self._plane.show(PRINCIPAL if principal else "two features", visible=planar)
        pair = chosen.axes if isinstance(chosen.axes, tuple) else default_pair(track) if planar else ()
        for i, control in enumerate(self._axes):
            control.show(learner.vocabulary_[pair[i]] if pair else "", visible=planar and not principal)
        several = len(learner.classes_) > 2
        names = {track.class_name(code, 200): code for code in range(len(learner.classes_) * several)}
        for control, code in zip(self._classes, chosen.classes, strict=True):
            control.show(code if several else None, options=names, visible=several)

    def _changed(self, _: object) -> None:
        track = self.playhead.moment and gaussian_track(self.playhead.moment)
        if not (track and self._track):  # pressed before the controls were filled in, or as they went
            return
        vocabulary, names = track.run.data.vocabulary, [c.widget.value.strip() for c in self._axes]
        columns, unseen = vocabulary.find(names)
        classes = tuple(control.widget.value for control in self._classes)
        if unseen and len(vocabulary) >= 2:
            self.recorder.refuse(f"there is no feature called {unseen[0]!r}")
        elif (names[0] == names[1] and len(vocabulary) >= 2) or (None not in classes and classes[0] == classes[1]):
            self.recorder.refuse("choose two that differ")
        else:
            axes = PRINCIPAL if self._plane.widget.value == PRINCIPAL else tuple(columns.tolist())
            self.playhead.choose(slice=Slice(axes, Slice().classes if None in classes else classes))
        self._show(self._track, self.playhead.chosen.slice)


class _Scale(param.Parameterized):
    scale = param.Number(
        default=1,
        bounds=(0, math.inf),
        inclusive_bounds=(False, False),
        softbounds=(0.01, 10),
        doc="At a scale near zero the bound merely restates the mistakes.",
    )


def _typed_weights(text: str, track: Track) -> tuple[tuple[float, ...], ...]:
    pairs = [item.rpartition("=") for item in text.split(",") if item.strip()] if "=" in text else []
    rows = [] if pairs else text.translate(str.maketrans(",[]()", "     ")).split(";")
    try:
        named = {name.strip(): float(weight) for name, _, weight in pairs}
        weights = tuple(tuple(map(float, row.split())) for row in rows if row.strip())
    except ValueError:
        raise ValueError(
            "the weights must be numbers, with a semicolon between classes, or name=number pairs"
        ) from None
    return (tuple(by_name(track.run, named).tolist()),) if named else weights


class BoundTab(Tab):
    charts = ("formula", "bound", "gap", "root-terms", "linear-terms", "trade-off")

    def make_tools(self) -> list[Any]:
        self._track: Track | None = None
        self._choice = controls.choice("Comparator", [], self._choose)
        self._weights = controls.entry("Weights", self._type, "1, −1  or  name=1, …")
        self._scale = controls.Field(_Scale.param.scale, lambda scale: self._set(scale=scale), self.recorder.refuse)
        return [self._choice.widget, self._weights.widget, self._scale.view]

    def sync(self) -> None:
        track = self.playhead.moment and bounded_track(self.playhead.moment)
        self.tools.visible = bool(track)
        if not track or track is self._track:
            return
        names, (u, scale) = available(track.run), self.playhead.chosen.comparator
        same_data = self._track and self._track.run.data.n_features == track.run.data.n_features
        own = not isinstance(u, str) and same_data and len(names) > 1
        self._track, u = track, u if own or u in names else "final"
        options = {COMPARATORS[name]: name for name in names} | ({OWN_WEIGHTS: OWN_WEIGHTS} if len(names) > 1 else {})
        self._choice.show(OWN_WEIGHTS if own else u, options=options)
        self._weights.widget.visible = bool(own)
        self._scale.show(scale)
        self.playhead.choose(comparator=Comparator(u, scale))

    def _choose(self, name: str) -> None:
        self._weights.widget.visible = name == OWN_WEIGHTS
        if name == OWN_WEIGHTS:
            self._type(self._weights.widget.value)
        else:
            self._set(u=name)

    def _type(self, text: str) -> None:
        if not self._track:
            return
        try:
            weights = _typed_weights(text.replace("−", "-"), self._track)
        except ValueError as error:
            self.recorder.refuse(str(error))
        else:
            self.recorder.error = ""
            self._set(u=weights)

    def _set(self, **changes: Any) -> None:
        self.playhead.choose(comparator=self.playhead.chosen.comparator._replace(**changes))
        self._scale.show(self.playhead.chosen.comparator.scale)
