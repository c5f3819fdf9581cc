"""The current row's features, by their share of the margin."""

import numpy as np

from arowviz.frames.frame import Bar, Frame, Key, Table
from arowviz.frames.scene import Moment, Track
from arowviz.words import count, number

MOST_ROWS = 7


def contest(track: Track, t: int) -> tuple[int, int]:
    """The codes of the row's label and of the wrong class that scores best."""
    row = track.row(t)
    label = int(track.run.labels[max(track.clamp(t), 1) - 1])
    decision = track.before(t).activations(track.run.batch, row).decision[0].copy()
    decision[label] = -np.inf
    return label, int(decision.argmax())


def margin_mix(track: Track, t: int, vectors: int) -> np.ndarray:
    """The combination of weight vectors whose score is the round's margin, or for regression its prediction."""
    if track.run.final.regression:
        return np.ones(1)
    label, rival = contest(track, t)
    if vectors == 1:
        return np.array([2.0 * label - 1])
    return np.eye(vectors)[label] - np.eye(vectors)[rival]


def current_row(moment: Moment) -> Frame:
    track, t = moment.focus, moment.t
    run, row, model = track.run, int(track.row(t)[0]), track.before(t).model_
    columns, values = run.data.rows.entries(row)
    columns = columns.astype(np.int64)
    shares, heading = values, "Value"
    if model.has_weights:
        terms = model.terms(columns, values)
        shares = terms @ margin_mix(track, t, terms.shape[1])
        heading = "Share of the prediction" if run.final.regression else "Share of the margin"
    chosen = np.argsort(-np.abs(shares), kind="stable")[:MOST_ROWS]
    rows = [
        Bar(
            track.feature_name(columns[i]),
            [number(values[i]), number(shares[i])][: 1 + model.has_weights],
            track.tone if shares[i] >= 0 or run.final.regression or not model.has_weights else "mistake",
            0,
            shares[i],
        )
        for i in chosen
    ]
    reach = 2.0 ** np.ceil(np.log2(np.abs(shares).max(initial=0) or 1))  # in doublings, so that bars hold their scale
    label = (
        number(run.batch.labels[row])
        if run.final.regression
        else track.class_name(run.labels[max(track.clamp(t), 1) - 1])
    )
    keys = [Key("row", f"{row:,}"), Key("label", label), Key("features", f"{len(columns):,}")]
    foot = f"and {count(len(columns) - len(chosen), 'smaller one')}" if len(columns) > len(chosen) else ""
    headings = ["Feature", heading if model.has_weights else "", "Value", "Share"][: 3 + model.has_weights]
    table = Table(headings, rows, -reach, reach, foot=foot if len(columns) else "This row is empty.")
    hint = (
        "Bars to the left argue against the label."
        if model.has_weights and not run.final.regression
        else "The row's largest terms."
    )
    return Frame(track.name, hint, keys, table=table, title="This row" if t else "The first row")
