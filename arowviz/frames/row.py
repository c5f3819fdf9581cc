"""One round close up: its row, its arithmetic, and the weights that it moves."""

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.frames import activations
from arowviz.frames.frame import Bar, Frame, Key, Pick, Picture, Step, Table
from arowviz.frames.scene import Moment, Track
from arowviz.frames.selection import LAST_STAGE
from arowviz.runs.explain import explain, margin_mix
from arowviz.runs.explanation import STAGES, Explanation
from arowviz.words import count, number, shorten

MOST_ROWS = 7
RECEIVE, PREDICT, REVEAL, UPDATE = range(len(STAGES))
NO_ROUND = "Nothing has happened yet. Step forward to round 1."


def explained(track: Track, t: int) -> Explanation:
    t = max(track.clamp(t), 1)
    return track.kept("explanation", t, lambda: explain(track.run, t, track.before(t), track.after(t)))


def doubling(values: np.ndarray) -> float:
    """A reach that holds `values` and moves only in doublings, so that bars keep their scale."""
    return 2.0 ** np.ceil(np.log2(np.nanmax(np.abs(values), initial=0) or 1))


def label_width(track: Track) -> int:
    """Room for the feature names, judged from a sample so that it holds still."""
    columns = range(0, track.run.final.n_features_in_, 1 + track.run.final.n_features_in_ // 100)
    return track.kept("label width", None, lambda: min(max([8, *(len(track.feature_name(j)) for j in columns)]), 20))


def scaled_passage(passage: list[tuple[str, float]]) -> list[tuple[str, float]]:
    reach = max((abs(share) for _, share in passage), default=0) or 1
    return [(piece, share / reach) for piece, share in passage] or [("(no text)", 0)]


def as_picture(columns: np.ndarray, values: np.ndarray, side: int) -> np.ndarray:
    """The intercept, and the features that SNoW derives, have no pixel."""
    pixels, placed = np.zeros(side**2), (columns >= 0) & (columns < side**2)
    pixels[columns[placed]] = values[placed]
    return (pixels / (np.abs(pixels).max() or 1)).reshape(side, side)


def row_picture(data: Dataset, row: int, side: int) -> Picture:
    """As it was before scaling, from its least value to its greatest."""
    scales = [c.scale for c in data.preparation.columns if c.kind == "number"] if data.preparation else 1
    pixels = data.X[row].toarray()[0] * scales
    return Picture("the row", ((pixels - pixels.min()) / (np.ptp(pixels) or 1)).reshape(side, side), "ink")


def _keys(track: Track, moment: Moment, found: Explanation) -> list[Key]:
    label = track.label_name(moment.t) if moment.chosen.stage >= REVEAL else "?"
    features = np.count_nonzero(found.columns >= 0)
    return [
        Key("row", f"{track.run.data.row_number(found.row):,}"),
        Key("label", label),
        Key("features", f"{features:,}"),
    ]


def current_row(moment: Moment) -> Frame:
    """As text or a picture if it is one, and otherwise as bars."""
    track, data = moment.focus, moment.focus.run.data
    if not data.is_text and not data.picture_side:
        return shares(moment, "This row" if moment.t else "The first row")
    found = explained(track, moment.t)
    shown = "share" in found.parts and moment.chosen.stage >= REVEAL
    frame = Frame(
        track.name,
        "As the learner receives it.",
        _keys(track, moment, found),
        title="This row" if moment.t else "The first row",
    )
    if shown:
        sides = ("raises it", "lowers it") if track.run.final.regression else ("for the label", "against")
        frame.keys[2:] = [Key(sides[0], "", "class0", "band"), Key(sides[1], "", "mistake", "band")]
        frame.hint = "Stronger shading is a larger share of the margin."
    if side := data.picture_side:
        frame.pictures = [row_picture(data, found.row, side)]
        if shown:
            t, columns = max(track.clamp(moment.t), 1), np.arange(side**2)
            means = track.before(t).model_.means(columns)
            weights = means @ margin_mix(track.run, t, track.before(t), means.shape[1])
            frame.pictures.append(Picture("weights", as_picture(columns, weights, side), "class0"))
            frame.pictures.append(
                Picture("their product", as_picture(found.columns, found.parts["share"], side), "class0")
            )
    else:
        frame.passage = scaled_passage([(piece, share * shown) for piece, share in found.passage])
    return frame


def _feature_rows(
    track: Track, found: Explanation, places: np.ndarray
) -> tuple[list[tuple[int, str, Pick | None]], str]:
    columns = found.columns[places[:MOST_ROWS]].tolist()
    rows = [
        (i, track.feature_name(j), Pick("feature", j) if j >= 0 else None)
        for i, j in zip(places, columns, strict=False)
    ]
    rest = len(places) - len(rows)
    return rows, f"and {count(rest, 'smaller one')}" if rest else "" if rows else "This row is empty."


def shares(moment: Moment, title: str = "") -> Frame:
    track = moment.focus
    found, regression = explained(track, moment.t), track.run.final.regression
    weighted = "share" in found.parts and moment.chosen.stage >= (PREDICT if regression else REVEAL)
    names = ["value", *(["share", "variance"][: 1 + ("variance" in found.parts and not title)] if weighted else [])]
    lengths = found.parts["share" if weighted else "value"]
    chosen, foot = _feature_rows(track, found, found.ranked)
    rows = [
        Bar(
            name,
            [number(found.parts[part][i]) for part in names],
            "mistake" if lengths[i] < 0 and weighted and not regression else track.tone,
            0,
            lengths[i],
            pick=pick,
        )
        for i, name, pick in chosen
    ]
    table = Table(
        ["Feature", "", *map(str.title, names)],
        rows,
        -doubling(lengths),
        doubling(lengths),
        foot=foot,
        label_width=label_width(track),
    )
    if weighted and not regression:
        hint = "Shares of the margin. Bars to the left argue against the label."
    else:
        hint = "The row's largest terms." if weighted else "The row's largest values."
    return Frame(track.name, hint, _keys(track, moment, found) if title else [], table=table, title=title)


def arithmetic(moment: Moment) -> Frame:
    if moment.t == 0:
        return Frame(note=NO_ROUND)
    found, stage = explained(moment.focus, moment.t), moment.chosen.stage
    steps = [
        Step(name.title(), found.steps[name] * (i <= stage), i == stage < LAST_STAGE) for i, name in enumerate(STAGES)
    ]
    hint = "m is the margin, v its variance, μ the weights and Σ their covariance."
    return Frame(
        moment.focus.name, hint if moment.focus.has_covariance else "m is the margin: the label's lead.", steps=steps
    )


def weight_changes(moment: Moment) -> Frame:
    track = moment.focus
    found = explained(track, moment.t)
    if moment.t == 0 or "before" not in found.parts:
        return Frame(note=NO_ROUND if moment.t == 0 else f"{track.name} has no weight for each feature.")
    before, done = found.parts["before"], moment.chosen.stage == UPDATE
    after = found.parts["after"] if done else before
    chosen, foot = _feature_rows(track, found, np.lexsort((-np.abs(before), -np.abs(found.parts["after"] - before))))
    rows = [
        Bar(name, [number(before[i]), number(after[i]) * done], track.tone, before[i], after[i], pick=pick)
        for i, name, pick in chosen
    ]
    reach = doubling(np.array([(before[i], found.parts["after"][i]) for i, _, _ in chosen]))
    several = len(track.run.final.classes_) > 2
    hint = (
        "The label's weights less its rival's, before and after."
        if several
        else "Each bar runs from the old weight to the new."
    )
    return Frame(
        track.name,
        hint,
        table=Table(["Feature", "", "Before", "After"], rows, -reach, reach, foot=foot, label_width=label_width(track)),
    )


def decisions(moment: Moment) -> Frame:
    """SNoW's nodes, or any other learner's activations."""
    track, stage = moment.focus, moment.chosen.stage
    if moment.t == 0 or stage < PREDICT:
        return Frame(note="No prediction yet.")
    if not (nodes := explained(track, moment.t).node_rows):
        frame = activations.brief(moment)
        if frame.table and stage < REVEAL:
            frame.table = frame.table._replace(
                rows=[row._replace(mark=row.mark.strip(activations.TRUE)) for row in frame.table.rows]
            )
        return frame
    shown, clouds = nodes[:MOST_ROWS], len({node["rule"] for node in nodes}) > 1
    rows = [
        Bar(
            shorten(node["target"], 14) + f" {node['rule']}" * clouds,
            [number(node["sum"]), number(node["threshold"]), node["decision"] * (stage == UPDATE)],
            "mistake" if stage >= REVEAL and node["fires"] != node["label"] else track.tone,
            np.nan_to_num(node["threshold"]),
            node["sum"],
            activations.TRUE * (node["label"] and stage >= REVEAL),
        )
        for node in shown
    ]
    ends = np.array([(row.start, row.end) for row in rows])
    foot = f"and {count(len(nodes) - len(shown), 'other node')}" * (len(nodes) > len(shown))
    table = Table(
        ["Node", "", "Sum", "Threshold", "Decision"],
        rows,
        -doubling(ends) * (ends.min() < 0),
        doubling(ends),
        foot=foot,
        label_width=8 + 10 * clouds,
    )
    return Frame(track.name, "A node on the wrong side of its threshold is updated.", table=table, title="Nodes")
