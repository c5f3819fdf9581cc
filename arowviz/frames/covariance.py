"""The covariance as a matrix, and each feature's variance against how often it occurs."""

import numpy as np

from arowviz.frames.curves import edges
from arowviz.frames.ellipse import mix_of, subject_of
from arowviz.frames.frame import Axis, Frame, Key, dots, image, log10, log_axis
from arowviz.frames.margin import NO_COVARIANCE, gaussian_track
from arowviz.frames.scene import Moment, Track
from arowviz.learners.gaussian.forms import Full, Linear
from arowviz.words import number

MOST_CELLS, MOST_NAMES = 40, 8
MOST_FEATURES = 1000


def _unsuitable(track: Track | None) -> str:
    if track is None:
        return NO_COVARIANCE
    if not isinstance(track.run.final.model_, Linear):
        return "The kernel form keeps no variance for each feature."
    return "There are no features." * (track.run.data.n_features == 0)


def heatmap(moment: Moment) -> Frame:
    track, chosen = gaussian_track(moment), moment.chosen.slice
    if track is None or _unsuitable(track):
        return Frame(note=_unsuitable(track))
    model = track.after(moment.t).model_
    columns = np.sort(track.commonest[:MOST_CELLS])
    columns = np.append(columns, -1) if model.task.bias else columns
    size = len(columns)
    covariance = model.covariance(columns, mix_of(track, chosen), np.eye(size))
    largest = np.abs(covariance).max()
    shares = np.sign(covariance) * np.sqrt(np.abs(covariance) / largest)  # so that weak terms show beside the diagonal

    def ticks(most: int, place: np.ndarray) -> dict[float, str]:
        named = edges(0, size - 1, min(most, size) - 1)
        return {float(place[i]): track.feature_name(columns[i], 10).removeprefix("feature ") for i in named}

    x = Axis("Feature", 0, size, ticks(MOST_NAMES // 2, np.arange(size) + 0.5), True)
    y = Axis("Feature", 0, size, ticks(MOST_NAMES, size - 0.5 - np.arange(size)), True)
    keys = [Key("positive, up to", number(largest, 2), track.tone, "band"), Key("negative", "", "term1", "band")]
    hint = (
        "Off the diagonal: weights that are uncertain together."
        if isinstance(model, Full)
        else "A diagonal form keeps nothing off the diagonal."
    )
    layers = {"cells": image(shares[::-1], (0, size), (0, size), track.tone, "term1")}
    part = f" · {MOST_CELLS} commonest" * (model.n_features > MOST_CELLS)
    return Frame(subject_of(track, chosen) + part, hint, keys, x, y, layers)


def variance_by_frequency(moment: Moment) -> Frame:
    track, chosen = gaussian_track(moment), moment.chosen.slice
    if track is None or _unsuitable(track):
        return Frame(note=_unsuitable(track))
    mix = mix_of(track, chosen)
    weights = mix**2 / (mix @ mix)

    def sample() -> tuple[np.ndarray, Axis, Axis]:
        used = track.commonest[: np.count_nonzero(track.frequency)]
        ranks = np.geomspace(1, len(used), MOST_FEATURES).astype(int) - 1 if len(used) > MOST_FEATURES else slice(None)
        columns = np.unique(used[ranks])
        final = track.run.final.model_.variances(columns) @ weights
        return (
            columns,
            log_axis("Rows with it in all the data", log10(track.frequency[columns])),
            log_axis("Variance", log10(final), 0),
        )

    columns, x, y = track.slow("frequency sample", chosen.classes, sample)
    if len(np.unique(track.frequency[columns])) < 2:
        return Frame(note="Every feature is equally common here. Try sparse data.")
    model = track.after(moment.t).model_
    active = track.run.data.rows.entries(track.row(moment.t)[0])[0][: MOST_FEATURES * (moment.t > 0)].astype(np.int64)

    def place(some: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return log10(track.frequency[some]), log10(model.variances(some) @ weights)

    layers = {
        "all": dots(place(columns), track.tone, 4, alpha=0.45),
        "active": dots(place(active), "ink", 7, "diamond"),
    }
    keys = [Key("a feature", "", track.tone, "circle"), Key("in this row", "", "ink", "diamond")]
    return Frame(
        subject_of(track, chosen), "Rare features stay uncertain, so they keep large steps.", keys, x, y, layers
    )
