"""The Gaussian on a plane: its ellipse in weight space, and its band of doubt in data space."""

from typing import Any

import numpy as np

from arowviz.frames.boundary import fitted_line, scatter
from arowviz.frames.frame import Axis, Frame, Key, area, band, dots, line, linear_axis
from arowviz.frames.margin import NO_COVARIANCE, gaussian_track
from arowviz.frames.plane import PRINCIPAL, Plane, default_pair, is_dense
from arowviz.frames.scene import Moment, Track
from arowviz.frames.selection import Slice
from arowviz.learners.gaussian.kernel_form import Dual
from arowviz.runs.explain import margin_mix
from arowviz.runs.replay import history
from arowviz.words import number

_TURN = np.linspace(0, 2 * np.pi, 73)
_CIRCLE = np.array([np.cos(_TURN), np.sin(_TURN)])


def plane_of(track: Track, chosen: Slice) -> tuple[int, int] | str:
    """By default the two features that matter most, unless most rows would lack them."""
    return chosen.axes or (default_pair(track) if is_dense(track) or track.run.data.n_features == 2 else PRINCIPAL)


def mix_of(track: Track, chosen: Slice) -> np.ndarray:
    vectors = np.arange(track.run.final.model_.task.vectors)
    return np.ones(1) if len(vectors) == 1 else (vectors == chosen.classes[0]) * 1.0 - (vectors == chosen.classes[1])


def subject_of(track: Track, chosen: Slice) -> str:
    if track.run.final.model_.task.vectors == 1:
        return track.name
    return f"{track.name} · {' against '.join(track.class_name(code, 8) for code in chosen.classes)}"


def _plane(track: Track, chosen: Slice) -> Plane:
    axes = plane_of(track, chosen)
    return track.slow("chosen plane", axes, lambda: Plane(track, axes))


def _moments(model: Any, columns: np.ndarray, directions: np.ndarray, mix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of the weights on `columns`, along each of `directions`."""
    used = directions.any(axis=0)
    columns, directions = columns[used], directions[:, used]
    return directions @ model.means(columns) @ mix, model.covariance(columns, mix, directions)


def _outline(mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The ellipse one standard deviation from the mean."""
    variances, directions = np.linalg.eigh(covariance)
    return mean[:, None] + (directions * np.sqrt(variances.clip(min=0))) @ _CIRCLE


class _SlopeAndIntercept:
    """The plane of a lone feature's two weights."""

    columns, basis, is_projection = np.array([0, -1]), np.eye(2), False

    def __init__(self, track: Track) -> None:
        self._X, self.names = track.run.data.X, [track.feature_name(0), "the intercept"]

    def place(self, rows: np.ndarray) -> np.ndarray:
        return np.vstack((self._X[rows].toarray()[:, 0], np.ones(len(rows))))


def _is_line(track: Track) -> bool:
    return track.run.data.n_features == 1 and track.run.final.has_constant


def _unsuitable(track: Track | None) -> str:
    return NO_COVARIANCE if track is None else "A plane needs two features." * (track.run.data.n_features < 2)


def weight_space(moment: Moment) -> Frame:
    track, chosen = gaussian_track(moment), moment.chosen.slice
    if track is None or (_unsuitable(track) and not _is_line(track)):
        return Frame(note=_unsuitable(track))
    if isinstance(track.run.final.model_, Dual):
        return Frame(note="A kernel's weights have no axes to draw them on. See its doubt in data space.")
    plane = track.kept("line", None, lambda: _SlopeAndIntercept(track)) if _is_line(track) else _plane(track, chosen)
    mix, t = mix_of(track, chosen), track.clamp(moment.t)

    def moments(learner: Any) -> tuple[np.ndarray, np.ndarray]:
        return _moments(learner.model_, plane.columns, plane.basis, mix)

    past = track.slow(
        "ellipses", (plane, chosen), lambda: history(track.run, lambda learner: _outline(*moments(learner)))
    )
    # The view closes in only when the axis of rounds steps, so it holds still in between.
    since = past.values[past.rounds >= min(moment.window[1] // 4, t) * (moment.window[1] > 100)]
    (mean, covariance), before = moments(track.after(t)), moments(track.before(t))
    x, y = (linear_axis(f"Weight on {name}", since[:, side], pad=0.15) for side, name in enumerate(plane.names))
    path, outline = past.values[past.rounds <= t, :, :-1].mean(axis=2).T, _outline(mean, covariance)
    constraint = _constraint(track, t, plane, mix, before[0], x, y)
    layers = {
        "path": line(np.column_stack((path, mean)), "muted", 1, alpha=0.6),
        "before": line(_outline(*before), "muted", 1.5, "dashed"),
        "inside": area(outline, track.tone, 0.18),
        "now": line(outline, track.tone),
        "constraint": line(constraint, "ink", 1.5, "dotted"),
        "mean": dots(mean[:, None], track.tone, 7),
    }
    aim = "exact fit" if track.run.final.regression else "margin of 1"
    missing = "out of view" if constraint.size else "not in this plane"
    keys = [
        Key("mean", ", ".join(map(number, mean)), track.tone, "circle"),
        Key("its path", "", "muted"),
        Key("before", "", "muted", "dashed"),
        Key(aim, "" if _crosses(constraint, x, y) or not t else missing, "ink", "dotted"),
    ]
    hint = "One deviation around the mean" + (", projected." if plane.is_projection else ".")
    return Frame(subject_of(track, chosen), hint, keys, x, y, layers)


def _crosses(ends: np.ndarray, x: Axis, y: Axis) -> bool:
    """Whether the line through two points has corners of the plot on both its sides."""
    if not ends.size:
        return False
    (a, b), (across, up) = ends[:, 0], ends[:, 1] - ends[:, 0]
    sides = [
        (corner_x - a) * up - (corner_y - b) * across for corner_x in (x.low, x.high) for corner_y in (y.low, y.high)
    ]
    return min(sides) < 0 < max(sides)


def _constraint(
    track: Track, t: int, plane: Plane | _SlopeAndIntercept, mix: np.ndarray, mean: np.ndarray, x: Axis, y: Axis
) -> np.ndarray:
    """The line of weights at which the round's aim is just met, with all other weights as they were."""
    if t == 0:
        return np.empty((2, 0))
    own = margin_mix(track.run, t, track.before(t), len(mix))
    sign = own @ mix / (mix @ mix)
    normal = sign * plane.place(track.row(t))[:, 0]
    if abs(sign) != 1 or not normal.any():  # the round is about other classes or other features
        return np.empty((2, 0))
    shortfall = (0 if track.run.final.regression else 1) - track.run.rounds["margin"][t - 1]
    nearest, along = (mean + shortfall * normal / (normal @ normal), normal[::-1] * [1, -1] / np.linalg.norm(normal))
    return nearest[:, None] + np.outer(along, [-2, 2]) * np.hypot(x.high - x.low, y.high - y.low)


def _fit_with_doubt(moment: Moment, track: Track) -> Frame:
    frame, model = fitted_line(moment, track), track.after(moment.t).model_
    assert frame.x
    points = np.column_stack((np.linspace(frame.x.low, frame.x.high, 60), np.full(60, model.task.bias)))
    mean, covariance = _moments(model, _SlopeAndIntercept.columns, np.eye(2), np.ones(1))
    fit, deviation = points @ mean, np.sqrt(((points @ covariance) * points).sum(axis=1).clip(min=0))
    frame.layers = {"doubt": band(points[:, 0], fit - deviation, fit + deviation, track.tone, 0.2), **frame.layers}
    frame.hint = "Shaded: one deviation around the fit."
    return frame


def data_space(moment: Moment) -> Frame:
    track, chosen = gaussian_track(moment), moment.chosen.slice
    if track and track.run.final.regression and track.run.data.n_features == 1:
        return _fit_with_doubt(moment, track)
    if track is None or _unsuitable(track):
        return Frame(note=_unsuitable(track))
    plane, mix = _plane(track, chosen), mix_of(track, chosen)
    final, model = track.run.final.model_, track.after(moment.t).model_
    if isinstance(final, Dual):
        rows, order = plane.grid.rows, np.arange(len(plane.grid), dtype=np.uint32)
        by_size = track.slow(
            "doubt", (plane, chosen), lambda: final.variances_by_size(rows, order, np.tile(mix, (len(order), 1)))
        )
        score, variance = model.scores(rows, order) @ mix, by_size[model.size]
    else:
        directions = np.column_stack((np.vstack((plane.origin, plane.basis)), [final.task.bias, 0, 0]))
        mean, covariance = _moments(model, np.append(plane.columns, -1), directions, mix)
        points = np.column_stack((np.ones(len(plane.points)), plane.points))
        score, variance = points @ mean, ((points @ covariance) * points).sum(axis=1).clip(min=0)
    deviation = np.sqrt(variance)
    # Two signed edges stay exact when the band is thinner than the grid; |score| would not.
    outer, inner = plane.region(score + deviation), plane.region(score - deviation)
    doubt = np.hstack((outer, np.full((2, 1), np.nan), inner[:, ::-1]))
    points_seen, now, keys = scatter(track, plane, moment.t)
    keys += [Key("to come", "", "muted", "circle")] * bool(points_seen["coming"].data["x"].size)
    layers = {"doubt": area(doubt, track.tone, 0.2), **points_seen, "boundary": line(plane.outline(score), track.tone)}
    hint = "Shaded: the score is within a deviation of zero." + " A projection." * plane.is_projection
    if not layers["boundary"].data["x"].size:
        hint = "No boundary in view. " + hint
    return Frame(
        subject_of(track, chosen), hint, [Key("boundary", "", track.tone), *keys], plane.x, plane.y, layers, ring=now
    )
