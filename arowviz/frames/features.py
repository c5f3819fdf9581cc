"""Single weights: the strongest, the least certain, one's history and the rounds that taught it."""

import numpy as np

from arowviz.frames.curves import over_rounds
from arowviz.frames.frame import Axis, Bar, Frame, Key, Layer, Pick, Table, band, line, linear_axis, ring
from arowviz.frames.row import doubling, label_width
from arowviz.frames.scene import Moment, Track
from arowviz.runs import features
from arowviz.runs.replay import Replay
from arowviz.words import count, number, shorten

MOST_ROWS, MOST_TEACHERS = 20, 7
NO_WEIGHTS = "No learner here has a weight for each feature."


def weighted_track(moment: Moment) -> Track | None:
    return moment.first(lambda track: track.run.final.model_.has_weights and track.run.final.n_features_in_ > 0)


def _code(track: Track, moment: Moment) -> int | None:
    n_classes = len(track.run.final.classes_)
    return None if n_classes <= 2 else min(moment.chosen.target, n_classes - 1)


def _subject(track: Track, code: int | None) -> str:
    return track.name if code is None else f"{track.name} · class {track.class_name(code)}"


def _found(track: Track, search: str) -> np.ndarray:
    if not search.strip():
        return track.kept("all columns", None, lambda: np.arange(track.run.final.n_features_in_))
    names = track.slow("names", None, lambda: features.searchable(track.run))
    return track.slow("search", search, lambda: features.matching(names, search))


def _largest(values: np.ndarray) -> np.ndarray:
    top = np.argpartition(-values, MOST_ROWS)[:MOST_ROWS] if len(values) > MOST_ROWS else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]


def chosen_column(track: Track, moment: Moment) -> int:
    """The feature picked or, failing that, the one found that ends furthest from zero, in deviations if it has any."""
    chosen, code = moment.chosen, _code(track, moment)
    if chosen.feature is not None and (column := track.run.final.vocabulary_.get(chosen.feature)) is not None:
        return column
    if not len(columns := _found(track, chosen.search)):
        raise ValueError(f"no feature's name holds {shorten(chosen.search)!r}")

    def surest() -> int:
        weights, variances = features.weights(track.run.final, columns, code).T
        return int(columns[(abs(weights) / np.sqrt(np.nan_to_num(variances, nan=1).clip(min=1e-300))).argmax()])

    return track.slow("surest", (chosen.search, code), surest)


def _listing(moment: Moment, by_variance: bool) -> Frame:
    track = weighted_track(moment)
    if track is None or (by_variance and not track.has_covariance):
        return Frame(note=f"{track.name} keeps no variance for its weights." if track else NO_WEIGHTS)
    code, chosen, columns = _code(track, moment), chosen_column(track, moment), _found(track, moment.chosen.search)
    key = (moment.t, code, moment.chosen.search)
    weights, variances = track.kept("weights", key, lambda: features.weights(track.after(moment.t), columns, code)).T
    top = _largest(np.where(variances < 1, variances, -1) if by_variance else np.abs(weights))
    deviations = np.nan_to_num(np.sqrt(variances[top]))
    rows = [
        Bar(
            track.feature_name(columns[i]),
            [number(weights[i]), number(deviation, 2)][: 1 + track.has_covariance],
            track.tone,
            0,
            weights[i],
            zone=(weights[i] - deviation, weights[i] + deviation),
            pick=Pick("feature", int(columns[i])),
            chosen=bool(columns[i] == chosen),
        )
        for i, deviation in zip(top, deviations, strict=True)
    ]
    reach, rest = doubling(np.abs(weights[top]) + deviations), len(columns) - len(top)
    table = Table(
        ["Feature", "", "Weight", "±"][: 3 + track.has_covariance],
        rows,
        -reach,
        reach,
        foot=f"and {rest:,} more" * bool(rest),
        label_width=label_width(track),
    )
    hint = "Of the weights taught so far." if by_variance else "Click one to follow it."
    return Frame(_subject(track, code), hint + " Grey: one deviation." * track.has_covariance, table=table)


def strongest(moment: Moment) -> Frame:
    return _listing(moment, by_variance=False)


def least_certain(moment: Moment) -> Frame:
    return _listing(moment, by_variance=True)


def weight_history(moment: Moment) -> Frame:
    if (track := weighted_track(moment)) is None:
        return Frame(note=NO_WEIGHTS)
    code, column = _code(track, moment), chosen_column(track, moment)
    past = track.slow("weight history", (column, code), lambda: features.weight_history(track.run, column, code))

    def build() -> tuple[dict[str, Layer], Axis]:
        rounds, values = past.within(moment.window)
        mean, deviation = values[:, 0], np.nan_to_num(np.sqrt(values[:, 1]))
        layers = {
            "doubt": band(rounds, mean - deviation, mean + deviation, track.tone, 0.18),
            "zero": line((moment.window, [0, 0]), "muted", 1),
            "weight": line((rounds, mean), track.tone),
        }
        return layers, linear_axis("Weight", mean - deviation, mean + deviation, 0)

    layers, y = track.kept("weight curve", (column, code, moment.window), build)
    now, variance = features.weights(track.after(moment.t), np.array([column]), code)[0]
    keys = [Key(track.feature_name(column), number(now), track.tone)]
    keys += [Key("one deviation", number(np.sqrt(variance), 2), track.tone, "band")] * track.has_covariance
    hint = "Sampled along the run. The ring is exact."
    return over_rounds(
        moment, y, layers, keys, subject=_subject(track, code), ring=ring(([moment.t], [now])), hint=hint
    )


def teachers(moment: Moment) -> Frame:
    if (track := weighted_track(moment)) is None:
        return Frame(note=NO_WEIGHTS)
    code, column, run = _code(track, moment), chosen_column(track, moment), track.run
    rounds = track.slow("teachers", (column, code), lambda: features.teaching_rounds(run, column, code))
    so_far = int(np.searchsorted(rounds, moment.t, side="right"))
    if not so_far:
        return Frame(note=f"No row with {track.feature_name(column)} has led to an update yet.")
    replay, known = track.kept("changes", (column, code), lambda: (Replay(run), dict[int, tuple[float, float]]()))
    latest = rounds[max(so_far - MOST_TEACHERS, 0) : so_far].tolist()
    changes = {t: known.get(t) or features.weight_change(replay, t, column, code) for t in latest}
    known.clear()
    known.update(changes)
    rows = [
        Bar(
            f"{run.forgotten.rounds + t:,}"
            + ("" if run.data.texts is None else f"  {shorten(run.data.texts[run.row(t)], 60)}"),
            [shorten(track.label_name(t), 7), number(after - before, 2)],
            track.tone,
            0,
            after - before,
            pick=Pick("round", t),
            chosen=t == moment.t,
        )
        for t, (before, after) in reversed(changes.items())
    ]
    reach = doubling(np.array([row.end for row in rows]))
    foot = f"and {count(so_far - len(rows), 'earlier update')}" * (so_far > len(rows))
    table = Table(
        ["Round", "", "Label", "Change"],
        rows,
        -reach,
        reach,
        foot=foot,
        label_width=9 if run.data.texts is None else 40,
    )
    return Frame(track.feature_name(column), "The latest updates on rows that have it. Click to go there.", table=table)
