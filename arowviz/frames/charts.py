"""Every chart of a run, by name."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from arowviz.frames import (
    activations,
    bound,
    boundary,
    confusion,
    covariance,
    ellipse,
    features,
    margin,
    network,
    race,
    row,
    shrinkage,
)
from arowviz.frames.frame import Frame
from arowviz.frames.scene import Moment, Scene, settled
from arowviz.frames.sentence import describe
from arowviz.runs.run import Run
from arowviz.words import sentence_case


class Chart(NamedTuple):
    title: str
    draw: Callable[[Moment], Frame]
    plotted: bool = True  # False if no frame of it has axes
    round_at: Callable[[Moment, float, float], float | None] | None = None  # where a click leads, if not to its x

    def frame(self, moment: Moment) -> Frame:
        """With a title, and with its rounds numbered as the run numbers them."""
        try:
            frame = self.draw(moment)
        except ValueError as error:
            frame = Frame(note=sentence_case(str(error)))
        gone = moment.scene.forgotten * (frame.curtain is not None)
        return replace(_shifted(frame, gone) if gone else frame, title=frame.title or self.title)


def _shifted(frame: Frame, by: int) -> Frame:
    assert frame.x and frame.curtain is not None
    layers = {
        name: replace(layer, data=layer.data | {"x": [x + by for x in layer.data["x"]]})
        for name, layer in frame.layers.items()
    }
    x = frame.x._replace(low=frame.x.low + by, high=frame.x.high + by)
    ring = frame.ring and frame.ring._replace(x=frame.ring.x + by)
    return replace(frame, x=x, layers=layers, curtain=frame.curtain + by, ring=ring)


def _of_bound(part: Callable[..., Frame]) -> Callable[[Moment], Frame]:
    return partial(bound.bound_frame, part)


CHARTS = {
    "data": Chart("Data and boundary", boundary.data_and_boundary),
    "margin": Chart("Margin", margin.margin),
    "confidence": Chart("Confidence", margin.confidence),
    "shrinkage": Chart("Covariance shrinkage", shrinkage.shrinkage),
    "mistakes": Chart("Mistakes and bound", bound.mistakes),
    "activations": Chart("Per-target activations", activations.brief, False),
    "arithmetic": Chart("Arithmetic", row.arithmetic, False),
    "shares": Chart("Each feature's share", row.shares, False),
    "changes": Chart("Weights before and after", row.weight_changes, False),
    "decisions": Chart("Activations", row.decisions, False),
    "weight-space": Chart("Weight space", ellipse.weight_space),
    "data-space": Chart("Data space", ellipse.data_space),
    "covariance": Chart("Covariance", covariance.heatmap),
    "eigenvalues": Chart("Eigenvalues", shrinkage.eigenvalues),
    "frequency": Chart("Variance against frequency", covariance.variance_by_frequency),
    "formula": Chart("This round's bound", _of_bound(bound.formula), False),
    "bound": Chart("Mistakes and bound", _of_bound(bound.against_bound)),
    "gap": Chart("The gap in three parts", _of_bound(bound.gap)),
    "root-terms": Chart("Under the roots", _of_bound(bound.root_terms)),
    "linear-terms": Chart("Outside the roots", _of_bound(bound.linear_terms)),
    "trade-off": Chart("What r trades", _of_bound(bound.trade_off)),
    "network": Chart("Network for this row", network.network),
    "targets": Chart("Activations", activations.detailed, False),
    "confusion": Chart("Confusion", confusion.confusion, round_at=confusion.round_in_cell),
    "strip": Chart("Targets by rounds", confusion.heat_strip, round_at=confusion.round_in_strip),
    "links": Chart("Link growth", network.link_growth),
    "strongest": Chart("Strongest weights", features.strongest, False),
    "least-certain": Chart("Least certain weights", features.least_certain, False),
    "weight": Chart("One weight's history", features.weight_history),
    "teachers": Chart("Rows that taught it", features.teachers, False),
    "error": Chart("Cumulative error", race.cumulative),
    "recent-error": Chart("Windowed error", race.recent),
    "held-out": Chart("Held-out error", race.held_out),
    "standings": Chart("Standings", race.standings, False),
    "disagreements": Chart("Disagreements", race.disagreements),
    "trace": Chart("Trace", margin.trace_column),
    "fork": Chart("What the fork changed", race.fork_effect),
}
OVERVIEW = ("data", "margin", "confidence", "shrinkage", "mistakes", "activations")


def chart_named(name: str) -> Chart:
    if name not in CHARTS:
        raise ValueError(f"there is no chart called {name!r}; choose from {', '.join(CHARTS)}")
    return CHARTS[name]


def prepared(runs: Sequence[Run], check: Callable[[], object] = lambda: None) -> Scene:
    """A scene whose Overview is ready to draw, so that nothing is computed or compiled on an event loop."""
    scene = Scene(runs)
    for track in scene.tracks:
        describe(track, 1)
        for name in OVERVIEW:
            check()
            for t in (scene.total, 1):
                settled(partial(CHARTS[name].frame, scene.at(t, track.index)))
    return scene
