"""The data with each learner's boundary, or the current row where the data cannot be drawn."""

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL
from arowviz.frames.curves import edges
from arowviz.frames.frame import CLASS_SHAPES, Frame, Key, Layer, Ring, area, class_tone, dots, line, linear_axis, ring
from arowviz.frames.plane import SAMPLE_ROWS, Plane, default_pair, is_dense, leads
from arowviz.frames.row import current_row
from arowviz.frames.scene import Moment, Track
from arowviz.frames.selection import LAST_STAGE

RECENT = 250  # rows on screen
MOST_DIMENSIONS = 32
MOST_KEYS = 4
_BREAK = np.full((2, 1), np.nan)


def data_and_boundary(moment: Moment) -> Frame:
    track = moment.focus
    data = track.run.data
    if track.run.final.regression and data.n_features == 1:
        return fitted_line(moment, track)
    if track.run.final.regression or not (
        data.n_features == 2 or (2 < data.n_features <= MOST_DIMENSIONS and is_dense(track))
    ):
        return current_row(moment)
    pair = default_pair(track)
    return on_plane(moment, track.slow("plane", None, lambda: Plane(track, pair)))


def on_plane(moment: Moment, plane: Plane) -> Frame:
    track = moment.focus
    layers, boundaries, keys = {}, {}, []
    for other in moment.scene.tracks:
        if other.run.final.regression or not other.shares_columns(track):
            continue
        grid = other.kept("grid", plane, lambda other=other: other.run.final.encode(plane.grid))  # type: ignore[misc]
        learner = other.after(moment.t) if moment.chosen.stage == LAST_STAGE else other.before(moment.t)
        ahead = leads(learner.activations(grid).decision)
        if other is track:
            regions = [plane.region(lead) for lead in ahead[: len(CLASS_SHAPES)]]
            layers = {f"region {code}": area(region, class_tone(code), 0.09) for code, region in enumerate(regions)}
        outlines = [part for lead in ahead[len(ahead) == 2 :] for part in (plane.outline(lead), _BREAK)]
        boundaries[f"boundary {other.index}"] = line(np.hstack(outlines), other.tone, 2.5, other.dash)
        keys.append(Key(other.name, "", other.tone, other.dash))
    points, now, class_keys = scatter(track, plane, moment.t)
    hint = (
        "A projection: other features are at their mean."
        if plane.is_projection
        else "The latest rows. The ring marks this round's."
    )
    return Frame(track.name, hint, keys + class_keys, plane.x, plane.y, layers | points | boundaries, ring=now)


def _rounds_on_screen(track: Track, t: int) -> tuple[np.ndarray, np.ndarray]:
    """The zero-based rounds played most recently, and those to come while there is room."""
    t = track.clamp(t)
    return np.arange(max(0, t - RECENT), t), np.arange(t, min(RECENT, len(track.run.data), len(track.run)))


def scatter(track: Track, plane: Plane, t: int) -> tuple[dict[str, Layer], Ring | None, list[Key]]:
    """The recent rows by class, the ring on the current one, and the classes' legend."""
    run = track.run
    played, coming = _rounds_on_screen(track, t)
    both = plane.place(run.rows[np.concatenate((played, coming))])
    places, n_classes = both[:, : len(played)], len(run.final.classes_)
    layers = {"coming": dots(both[:, len(played) :], "muted", 4, alpha=0.3)}
    codes = run.labels[played] if n_classes else np.full(len(played), NO_LABEL)
    for code, shape in enumerate(CLASS_SHAPES[:n_classes]):
        own = (codes % len(CLASS_SHAPES) == code) & (codes != NO_LABEL)
        layers[f"class {code}"] = dots(places[:, own], class_tone(code), 6 + (shape != "circle"), shape, 0.8)
    layers["unlabelled"] = dots(places[:, codes == NO_LABEL], "muted", 5, alpha=0.8)
    wrong = n_classes and len(played) and run.rounds["mistake"][played[-1]]
    keys = [
        Key(f"class {track.class_name(code, 10)}", "", class_tone(code), CLASS_SHAPES[code])
        for code in range(n_classes * (n_classes <= MOST_KEYS))
    ]
    return layers, ring(places, "mistake" if wrong else "ink", 17), keys


def fitted_line(moment: Moment, track: Track) -> Frame:
    run = track.run

    def place(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return run.data.X[rows].toarray()[:, 0], run.batch.labels[rows]

    sample = track.kept("sample", None, lambda: place(edges(0, len(run.data) - 1, SAMPLE_ROWS)))
    x, y = linear_axis(track.feature_name(0), sample[0]), linear_axis("Label", sample[1])
    played, coming = (place(run.rows[rounds]) for rounds in _rounds_on_screen(track, moment.t))
    ends = Dataset([[x.low], [x.high]], [0, 0])
    layers = {"coming": dots(coming, "muted", 4, alpha=0.3), "played": dots(played, class_tone(0), 5, alpha=0.7)}
    keys = []
    for other in moment.scene.tracks:
        if other.run.final.regression and other.shares_columns(track):
            layers[f"fit {other.index}"] = line(
                ([x.low, x.high], other.after(moment.t).predict(ends)), other.tone, 2.5, other.dash
            )
            keys.append(Key(other.name, "", other.tone, other.dash))
    return Frame(
        track.name,
        "The latest rows. The ring marks this round's.",
        keys,
        x,
        y,
        layers,
        ring=ring(played, size=17),
        title="Data and fit",
    )
