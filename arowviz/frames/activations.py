"""What each target makes of the current row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arowviz.frames.curves import edges
from arowviz.frames.frame import Bar, Frame, Key, Table, class_tone
from arowviz.frames.scene import Moment, Track
from arowviz.learners.classifier import Activations
from arowviz.learners.snow.algorithm import TITLES
from arowviz.learners.snow.kernels.layout import BAYES
from arowviz.learners.snow.kernels.predict import NEVER_SEEN
from arowviz.learners.snow.learner import SNoW
from arowviz.words import count, number

NO_TARGETS = "Regression predicts one number, so it has no targets."
MOST_ROWS = 8
TRUE, WINNER = "✓", "★"


def classifier_track(moment: Moment) -> Track | None:
    return moment.first(lambda track: not track.run.final.regression)


def labels_now(track: Track, t: int) -> list[int]:
    """The codes of the row's labels, which are not known before round 1."""
    if t == 0:
        return []
    if track.run.data.examples and isinstance(track.run.final, SNoW):
        return track.run.batch.labels.entries(track.row(t)[0])[0].tolist()
    return [int(track.run.labels[track.clamp(t) - 1])]


def leading_targets(found: Activations, labels: list[int], most: int) -> list[int]:
    """The labels and the strongest other targets, in class order so that rows hold still."""
    ranked = np.argsort(-found.decision[0], kind="stable")[:most].tolist()
    running = [code for code in dict.fromkeys([*labels, *ranked]) if found.activation[0, code] > -np.inf]
    return sorted(running[:most])


def _scale(track: Track) -> tuple[float, float]:
    """A range that holds most activations, early and late."""

    def build() -> tuple[float, float]:
        run: Any = track.run
        rows, ends = edges(0, len(run.data) - 1, 200).astype(np.uint32), [0.0]
        for learner in (run.at(len(run) // 10), run.final):
            found = learner.activations(run.batch, rows)
            values = found.activation[np.isfinite(found.activation) & (found.activation > NEVER_SEEN / 2)]
            ends += [*np.nan_to_num(found.threshold), *(np.quantile(values, [0.02, 0.98]) if len(values) else ())]
        pad = 0.1 * (max(ends) - min(ends)) or 1
        return min(ends) - pad, max(ends) + pad

    return track.slow("activation scale", None, build)


def _bars(track: Track, t: int, most: int, prefix: str = "") -> tuple[Activations, dict[int, Bar], str]:
    learner, labels = track.before(t), labels_now(track, t)
    found = learner.activations(track.run.batch, track.row(t))
    bars = {}
    for code in leading_targets(found, labels, most):
        threshold, activation = float(found.threshold[code]), float(found.activation[0, code])
        above, below = learner.separators if isinstance(learner, SNoW) else (0, 0)
        mark = TRUE * (code in labels) + WINNER * int(t > 0 and code == found.winner[0])
        zone = (threshold - below, threshold + above) if above or below else None
        if np.isnan(threshold):  # as with naive Bayes, whose bars then grow from the left
            threshold, zone = _scale(track)[0], None
        tone = track.tone if prefix else class_tone(code)
        bars[code] = Bar(prefix + track.class_name(code), [number(activation)], tone, threshold, activation, mark, zone)
    hidden = np.count_nonzero(found.activation[0] > -np.inf) - len(bars)
    return found, bars, f"and {count(hidden, 'weaker target')}" if hidden else ""


def _table(
    moment: Moment, rows_of: Callable[[Track, str], tuple[list[Bar], str]], headings: list[str], hint: str
) -> Frame:
    """Every learner's targets if there is room, otherwise those of the one in focus."""
    focus = classifier_track(moment)
    if focus is None:
        return Frame(note=NO_TARGETS)
    tracks = [track for track in moment.scene.tracks if not track.run.final.regression]
    if sum(len(track.run.final.classes_) * _rows_each(track) for track in tracks) > MOST_ROWS:
        tracks = [focus]
    scales, rows, foot = [_scale(track) for track in tracks], [], ""
    for track in tracks:
        own, foot = rows_of(track, f"{track.name}: " * (len(tracks) > 1))
        rows += own
    keys = [Key(f"{TRUE} label"), Key(f"{WINNER} predicted")]
    keys += [Key("threshold", "", "ink", "tick")] * any(map(_has_thresholds, tracks))
    keys += [Key("separator", "", "muted", "band")] * any(bar.zone for bar in rows)
    width = max(_label_width(track) + len(track.name) * (len(tracks) > 1) for track in tracks)
    table = Table(headings, rows, np.min(scales), np.max(scales), foot=foot, label_width=width)
    return Frame(focus.name * (len(tracks) == 1), hint, keys, table=table)


def _has_thresholds(track: Track) -> bool:
    learner = track.run.final
    return not isinstance(learner, SNoW) or bool((learner.model_.nodes["rule"] != BAYES).any())


def _rows_each(track: Track) -> int:
    """A target takes one row and, if it is a cloud, one for each of its nodes."""
    learner = track.run.final
    nodes = int(np.diff(learner.model_.clouds.starts).max()) if isinstance(learner, SNoW) else 1
    return 1 + nodes * (nodes > 1)


def _label_width(track: Track) -> int:
    codes = range(len(track.run.final.classes_))
    longest = track.kept("longest class name", None, lambda: max(len(track.class_name(code)) for code in codes))
    return max(longest + 6, 17 * (_rows_each(track) > 1))


def brief(moment: Moment) -> Frame:
    def rows_of(track: Track, prefix: str) -> tuple[list[Bar], str]:
        _, bars, foot = _bars(track, moment.t, MOST_ROWS, prefix)
        return list(bars.values()), foot

    focus = classifier_track(moment)
    hint = (
        "Each bar runs from threshold to activation." if focus and _has_thresholds(focus) else "The longest bar wins."
    )
    return _table(moment, rows_of, ["Target", "", "Activation"], hint)


def detailed(moment: Moment) -> Frame:
    """With sigmoid and softmax, and under each cloud its nodes' votes."""

    def rows_of(track: Track, prefix: str) -> tuple[list[Bar], str]:
        found, bars, foot = _bars(track, moment.t, max(2, MOST_ROWS // _rows_each(track)), prefix)
        softmax, rows = found.softmax[0], []
        for code, bar in bars.items():
            rows.append(bar._replace(cells=[*bar.cells, f"{found.sigmoid[0, code]:.3f}", f"{softmax[code]:.3f}"]))
            if _rows_each(track) > 1:
                rows += _votes(track.before(moment.t), track, moment.t, code)
        return rows, foot

    hint = "Sigmoid and softmax rank; neither is a probability."
    return _table(moment, rows_of, ["Target", "", "Raw", "Sigmoid", "Softmax"], hint)


def _votes(learner: SNoW, track: Track, t: int, code: int) -> list[Bar]:
    network, work = learner.model_, learner.evaluate(track.run.batch, track.row(t))[-1]
    members = network.clouds.members[network.clouds.starts[code] : network.clouds.starts[code + 1]]
    total, rows = network.nodes["confidence"][members].sum(), []
    for index in members:
        node, output = network.nodes[index], work.outputs[index]
        label = f"  {node['confidence'] / total:.0%} {TITLES[network.algorithms[node['algorithm']].rule]}"
        start = 0 if node["rule"] == BAYES else float(node["threshold"])
        rows.append(Bar(label, [number(output), f"{work.votes[index]:.3f}", ""], "muted", start, output))
    return rows
