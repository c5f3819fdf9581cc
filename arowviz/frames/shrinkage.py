"""How the weights' variances, and the covariance's eigenvalues, fall over a run."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arowviz.frames.curves import edges, over_rounds
from arowviz.frames.frame import DASHES, Axis, Frame, Key, Layer, band, line, log10, log_axis
from arowviz.frames.margin import NO_COVARIANCE, gaussian_track, reported
from arowviz.frames.scene import Moment, Track
from arowviz.learners.gaussian.forms import Full
from arowviz.learners.gaussian.kernel_form import Dual
from arowviz.runs.replay import History, history, sample_rounds
from arowviz.words import number

MOST_WEIGHTS = 4000
MOST_NAMED = 3
PROBES = 64
MOST_EIGENVALUES, EIGENVALUE_LINES = 2000, 24
_QUARTILES = np.linspace(0, 1, 5)


def weight_columns(track: Track, most: int) -> np.ndarray:
    """The intercept and the features or, of too many, an even sample from commonest to rarest."""
    task, columns = track.run.final.model_.task, track.commonest
    room = max(2, most // task.vectors - 1)
    chosen = np.sort(columns if len(columns) <= room else columns[edges(0, len(columns) - 1, room - 1)])
    return np.append(chosen, -1) if task.bias else chosen


def _summary(variances: np.ndarray) -> np.ndarray:
    """Few variances as they are, and many as their extremes and quartiles."""
    flat = variances.ravel()
    return flat if len(flat) <= MOST_NAMED else np.sort(flat)[(_QUARTILES * (len(flat) - 1)).round().astype(int)]


def _probe_variances(track: Track) -> Callable[[int], np.ndarray]:
    """The kernel form has no weights, so follow the variance on a few fixed rows, as a share of the prior's."""
    run, model = track.run, track.run.final.model_
    rounds = edges(0, min(len(run), len(run.data)) - 1, PROBES - 1)
    mixes = np.eye(model.task.vectors)[run.labels[rounds] if model.task.vectors > 1 else 0 * rounds]
    variances = model.variances_by_size(run.batch.rows, run.rows[rounds], mixes)
    shares = np.divide(variances, variances[0], np.ones_like(variances), where=variances[0] > 0)
    sizes = np.concatenate(([0], np.cumsum(run.rounds["update"])))
    return lambda t: np.quantile(shares[sizes[track.clamp(t)]], _QUARTILES)


def shrinkage(moment: Moment) -> Frame:
    track = gaussian_track(moment)
    if track is None:
        return reported(moment, 1)
    model, names = track.run.final.model_, None
    if isinstance(model, Dual):
        at = track.slow("probes", None, lambda: _probe_variances(track))
        rounds = sample_rounds(len(track.run))
        past = track.kept("variances", None, lambda: History(rounds, np.array([at(t) for t in rounds])))
        now, hint = at(moment.t), "The share of its first variance that a row keeps."
    else:
        columns = track.slow("weight columns", None, lambda: weight_columns(track, MOST_WEIGHTS))
        if not len(columns):
            return Frame(note="There are no weights.")

        def measure(learner: Any) -> np.ndarray:
            return _summary(learner.model_.variances(columns))

        past, now = (track.slow("variances", None, lambda: history(track.run, measure)), measure(track.after(moment.t)))
        hint = "Each weight starts at 1 and firms up with use."
        if len(columns) < model.n_features:
            hint = f"A sample of {len(columns) * model.task.vectors:,} weights, each starting at 1."
        if len(now) <= MOST_NAMED:
            names = [track.feature_name(column, 12) for column in np.repeat(columns, model.task.vectors)]

    shown = (
        list(zip(names, range(3), DASHES, strict=False))
        if names
        else [("least", 0, "dotted"), ("median", 2, "solid"), ("most", 4, "dashed")]
    )

    def build() -> tuple[dict[str, Layer], Axis]:
        rounds, values = past.within(moment.window)
        logs = log10(values)
        layers = {} if names else {"middle half": band(rounds, logs[:, 1], logs[:, 3], track.tone, 0.2)}
        layers |= {f"line {place}": line((rounds, logs[:, place]), track.tone, 2, dash) for _, place, dash in shown}
        return layers, log_axis("Variance", logs)

    layers, y = track.kept("shrinkage", moment.window, build)
    keys = [Key(name, number(now[place], 2), track.tone, dash) for name, place, dash in shown]
    return over_rounds(moment, y, layers, keys, subject=track.name, hint=hint)


def spectrum(model: Full) -> np.ndarray:
    """The covariance's eigenvalues, largest first. Singular values of the root keep the small ones accurate."""
    unused = 0 if model.task.bias else model.task.vectors
    return np.linalg.svd(model.root[unused:, unused:], compute_uv=False) ** 2


def eigenvalues(moment: Moment) -> Frame:
    track = gaussian_track(moment)
    if track is None:
        return Frame(note=NO_COVARIANCE)
    model = track.run.final.model_
    if isinstance(model, Dual):
        return Frame(note="A kernel's covariance has no finite list of eigenvalues.")
    if not isinstance(model, Full):
        frame = shrinkage(moment)
        frame.hint = "A diagonal's eigenvalues are its variances."
        return frame
    size = model.table.size
    if size > MOST_EIGENVALUES or not model.n_features + model.task.bias:
        return Frame(note=f"Eigenvalues are shown for 1 to {MOST_EIGENVALUES:,} weights.")
    samples = int(np.clip(4e9 / size**3, 8, 160))  # a few seconds at most
    past = track.slow(
        "eigenvalues", None, lambda: history(track.run, lambda learner: spectrum(learner.model_), samples)
    )

    def build() -> tuple[dict[str, Layer], Axis]:
        rounds, values = past.within(moment.window)
        logs = log10(values)
        inner = logs[:, edges(0, logs.shape[1] - 1, EIGENVALUE_LINES)[1:-1]].T
        breaks = np.full((len(inner), 1), np.nan)
        others = (np.hstack((np.tile(rounds, (len(inner), 1)), breaks)).ravel(), np.hstack((inner, breaks)).ravel())
        layers = {
            "others": line(others, track.tone, 1, alpha=0.45),
            "largest": line((rounds, logs[:, 0]), track.tone),
            "smallest": line((rounds, logs[:, -1]), track.tone, dash="dashed"),
        }
        return layers, log_axis("Eigenvalue", logs)

    layers, y = track.kept("eigenvalue lines", moment.window, build)
    if size <= 64:  # quick enough for every frame
        now, keys = spectrum(track.after(moment.t).model_), []
    else:
        place = np.searchsorted(past.rounds, moment.t, side="right") - 1
        now, keys = past.values[place], [Key("at round", f"{past.rounds[place]:,}")]
    keys += [Key("largest", number(now[0], 2), track.tone), Key("smallest", number(now[-1], 2), track.tone, "dashed")]
    return over_rounds(
        moment, y, layers, keys, subject=track.name, hint="The variance along each axis of the ellipsoid."
    )
