"""Points in a plane that the user places by hand."""

from typing import Any, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import label_array, sorted_classes
from arowviz.frames.boundary import data_and_boundary, on_plane
from arowviz.frames.frame import Axis, Frame, dots
from arowviz.frames.plane import Plane
from arowviz.frames.scene import Moment, Track

NAME = "Your points"
BLANK_AXES = Axis("x1", -3, 3), Axis("x2", -2, 2)
MOST_POINTS = 100_000


class Points(NamedTuple):
    xy: np.ndarray
    labels: list[Any]
    classes: list[Any]
    axes: tuple[Axis, Axis]

    @classmethod
    def blank(cls) -> "Points":
        return cls(np.empty((0, 2)), [], [-1, 1], BLANK_AXES)

    @classmethod
    def of(cls, track: Track) -> "Points | None":
        """The track's rows in the order played, if they lie in a plane."""
        run, data = track.run, track.run.data
        if data.n_features != 2 or run.final.regression or len(data) > MOST_POINTS or data.examples:
            return None
        plane, rows = track.kept("own plane", None, lambda: Plane(track, (0, 1))), run.order[: len(data)]
        return cls(data.X[rows].toarray(), data.y[rows].tolist(), data.classes.tolist(), (plane.x, plane.y))

    def dataset(self) -> Dataset:
        data = Dataset(self.xy, label_array(self.labels), [axis.label for axis in self.axes], NAME)
        data.classes = sorted_classes(self.classes)
        return data

    def nearest(self, x: float, y: float, among: np.ndarray) -> int | None:
        """The point of `among` under a click, if one is near."""
        offsets = (self.xy[among] - (x, y)) / [axis.high - axis.low for axis in self.axes]
        distances = np.hypot(*offsets.T)
        return int(among[distances.argmin()]) if len(among) and distances.min() < 0.05 else None

    def added(self, place: int, x: float, y: float, label: Any) -> "Points":
        return self._replace(
            xy=np.insert(self.xy, place, (x, y), axis=0), labels=[*self.labels[:place], label, *self.labels[place:]]
        )

    def removed(self, place: int) -> "Points":
        return self._replace(
            xy=np.delete(self.xy, place, axis=0), labels=self.labels[:place] + self.labels[place + 1 :]
        )

    def relabelled(self, place: int) -> "Points":
        following = self.classes[(self.classes.index(self.labels[place]) + 1) % len(self.classes)]
        return self.removed(place).added(place, self.xy[place, 0], self.xy[place, 1], following)


def canvas(moment: Moment, points: Points | None, held: int | None) -> Frame:
    """The axes hold still while points are edited. `held` is the point that is being moved."""
    if points is None:
        return data_and_boundary(moment)
    if not points.labels:
        return Frame("", "Click to place the first point.", [], *points.axes, {"none": dots(([], []), "muted")})
    track = moment.focus
    if track.run.data.n_features != 2:  # the first point is still being recorded
        return Frame(note="Working…")
    frame = on_plane(
        moment, track.kept("canvas", points.axes[0][:3] + points.axes[1][:3], lambda: Plane(track, (0, 1), points.axes))
    )
    frame.layers["held"] = dots(points.xy[[] if held is None else [held]].T, "ink", 14, "x")
    frame.hint = (
        "Click to edit the points; choose how above." if held is None else "Now click where the point should go."
    )
    return frame
