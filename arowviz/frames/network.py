"""SNoW's two layers for the current row, and the growth of its links."""

from typing import Any

import numpy as np

from arowviz.frames.activations import TRUE, WINNER, labels_now, leading_targets
from arowviz.frames.curves import over_rounds
from arowviz.frames.frame import DASHES, Axis, Frame, Key, Layer, class_tone, dots, line, linear_axis, text
from arowviz.frames.scene import Moment, Track
from arowviz.learners.snow.kernels.layout import DISCARDED, ELIGIBLE, PENDING
from arowviz.learners.snow.learner import SNoW
from arowviz.runs.replay import history
from arowviz.words import count, number

NO_NETWORK = "Only SNoW has a network of links. Add it to see this."
MOST_FEATURES, MOST_TARGETS, MOST_LINES = 16, 6, 8
LEFT, RIGHT = 0.38, 0.73


def snow_track(moment: Moment) -> Track | None:
    return moment.first(lambda track: isinstance(track.run.final, SNoW))


def _spread(n: int) -> np.ndarray:
    """Heights from the top, evenly spaced and centred."""
    return 0.53 + (np.arange(n)[::-1] - (n - 1) / 2) * min(0.92 / max(n, 1), 0.26)


def _links(network: Any, columns: np.ndarray) -> dict[str, np.ndarray]:
    links = network.links_of(columns)
    return {
        "id": links.owner * len(network.nodes) + links.node,
        "owner": links.owner,
        "target": network.nodes["target"][links.node],
        "state": links.state,
        "weight": network.weights(links) * (links.state == ELIGIBLE),
        "updates": links.updates,
        "initial": network.nodes["initial_weight"][links.node],
    }


def _changes(before: dict[str, np.ndarray], after: dict[str, np.ndarray]) -> np.ndarray:
    """For each link after the round: 1 if an update raised its weight, -1 if one lowered it, else 0."""
    _, old, new = np.intersect1d(before["id"], after["id"], return_indices=True)
    weight, updates = after["initial"].copy(), np.zeros(len(after["id"]))
    weight[new] = np.where(before["state"][old] == ELIGIBLE, before["weight"][old], weight[new])
    updates[new] = before["updates"][old]
    return np.sign(after["weight"] - weight) * (after["updates"] > updates)


def _target_name(track: Track, code: int) -> str:
    """A bare number would look like the activation under it."""
    name = track.class_name(code, 11)
    return name if isinstance(track.run.final.classes_[code], str) else f"class {name}"


def _dashes(codes: list[int]) -> dict[int, str]:
    """Classes that share a colour differ in their dashes."""
    tones = [class_tone(code) for code in codes]
    return {code: DASHES[(code + tones[:i].count(tones[i])) % len(DASHES)] for i, code in enumerate(codes)}


def network(moment: Moment) -> Frame:
    track = snow_track(moment)
    if track is None:
        return Frame(note=NO_NETWORK)
    t, row, batch = moment.t, track.row(moment.t), track.run.batch
    learner, labels = track.before(t), labels_now(track, t)
    found = learner.activations(batch, row)
    written, values = batch.entries.entries(row[0])
    columns, which = np.unique(
        np.append(written.astype(np.int64), [-1] * learner.fixed_feature).astype(np.int64), return_inverse=True
    )
    strengths = np.bincount(which, np.append(values, [1] * learner.fixed_feature), len(columns))
    links = _links(track.after(t).model_, columns)
    change = _changes(_links(learner.model_, columns), links)
    # With negative strengths a promotion lowers a weight, so go by the effect on the activation.
    change *= np.sign(strengths[links["owner"]])

    updated = np.unique(links["target"][change != 0]).tolist()
    targets = leading_targets(found, [*labels, *found.winner[found.winner >= 0].tolist(), *updated], MOST_TARGETS)
    on_screen = np.isin(links["target"], targets)
    influence = np.bincount(
        links["owner"], (np.abs(links["weight"] * strengths[links["owner"]]) + 1e-300) * on_screen, len(columns)
    )
    shown = np.sort(np.argsort(-influence, kind="stable")[:MOST_FEATURES])
    on_screen &= np.isin(links["owner"], shown)
    feature_y, target_y = _spread(len(shown)), _spread(len(targets))
    heaviest = np.abs(links["weight"][on_screen]).max(initial=0) or 1

    def wires(chosen: np.ndarray, tone: str, dash: str = "solid", alpha: float = 0.85) -> Layer:
        chosen = chosen & on_screen
        ends = {
            "y0": feature_y[np.searchsorted(shown, links["owner"][chosen])],
            "y1": target_y[np.searchsorted(targets, links["target"][chosen])],
            "line_width": 0.8 + 4 * np.abs(links["weight"][chosen]) / heaviest,
        }
        return Layer("segments", tone, ends, {"x0": LEFT, "x1": RIGHT, "line_dash": dash, "line_alpha": alpha})

    # Beside each feature stands its weight into the true label's cloud.
    into = np.bincount(links["owner"], links["weight"] * np.isin(links["target"], labels[:1]), len(columns))
    linked = np.bincount(
        links["owner"], (links["state"] == ELIGIBLE) * np.isin(links["target"], labels[:1]), len(columns)
    )
    names = [
        ("fixed" if columns[i] < 0 else track.feature_name(columns[i], 14))
        + f": {number(into[i], 2)}" * bool(linked[i])
        for i in shown
    ]
    marks = [TRUE * (code in labels) + WINNER * int(t > 0 and code == found.winner[0]) for code in targets]
    captions = [
        f"{_target_name(track, code)}\n{number(found.activation[0, code])} {mark}"
        for code, mark in zip(targets, marks, strict=True)
    ]
    eligible, running = links["state"] == ELIGIBLE, np.count_nonzero(found.activation[0] > -np.inf)
    hidden = [
        count(n, noun)
        for n, noun in ((len(columns) - len(shown), "lighter feature"), (running - len(targets), "weaker target"))
        if n
    ]
    layers = {
        "pending": wires(links["state"] == PENDING, "muted", "dashed", 0.6),
        "discarded": wires(links["state"] == DISCARDED, "mistake", "dotted", 0.6),
        "eligible": wires(eligible & (change == 0), "muted", alpha=0.4),
        "demoted": wires(eligible & (change < 0), "term1"),
        "promoted": wires(eligible & (change > 0), track.tone),
        "features": dots((np.full(len(shown), LEFT), feature_y), "ink", 6),
        "targets": dots((np.full(len(targets), RIGHT), target_y), "ink", 16),
        "feature names": text(np.full(len(shown), LEFT), feature_y, names, "ink", "right", -9),
        "target names": text(np.full(len(targets), RIGHT), target_y, captions, "ink", "left", 14),
        "hidden": text([0.5], [0.025], ["Not shown: " + " and ".join(hidden) if hidden else ""], "muted"),
    }
    tallies = [
        ("eligible", eligible, "muted", "solid"),
        ("pending", links["state"] == PENDING, "muted", "dashed"),
        ("discarded", links["state"] == DISCARDED, "mistake", "dotted"),
        ("promoted", change > 0, track.tone, "solid"),
        ("demoted", change < 0, "term1", "solid"),
    ]
    keys = [Key(label, f"{np.count_nonzero(chosen):,}", tone, dash) for label, chosen, tone, dash in tallies]
    hint = "Width is weight; numbers are weights into the label."
    return Frame(track.name, hint, keys, Axis("", 0, 1, {}), Axis("", 0, 1, {}), layers)


def link_growth(moment: Moment) -> Frame:
    track = snow_track(moment)
    if track is None:
        return Frame(note=NO_NETWORK)
    run = track.run
    past = track.slow("links", None, lambda: history(run, lambda learner: learner.model_.eligible_links()))
    largest = np.sort(np.argsort(-past.values.max(axis=0), kind="stable")[:MOST_LINES]).tolist()
    dashes = _dashes(largest)

    def build() -> tuple[dict[str, Layer], Axis]:
        rounds, values = past.within(moment.window)
        y = linear_axis("Eligible links", values[:, largest], 0, pad=0.15)
        ends = np.arange(len(run.data), len(run), len(run.data))
        layers = {
            "passes": line((np.repeat(ends, 3), np.tile([y.low, y.high, np.nan], len(ends))), "muted", 1, "dashed")
        }
        starts = np.append(0, ends)[: 6 * (0 < len(ends) < 6)]
        layers["names"] = text(
            starts,
            np.full(len(starts), 0.95 * y.high),
            [f"pass {i + 1}" for i in range(len(starts))],
            "muted",
            "left",
            4,
        )
        return layers | {
            f"target {code}": line((rounds, values[:, code]), class_tone(code), 1.5, dashes[code]) for code in largest
        }, y

    layers, y = track.kept("link growth", moment.window, build)
    network = track.after(moment.t).model_
    if network.nbytes <= 4 << 20:  # quick enough for every frame
        now, keys = network.eligible_links(), []
    else:
        place = np.searchsorted(past.rounds, moment.t, side="right") - 1
        now, keys = past.values[place], [Key("at round", f"{past.rounds[place]:,}")]
    keys += [Key(f"{track.class_name(code, 8)}:", f"{now[code]:,}", class_tone(code), dashes[code]) for code in largest]
    part = f" · {MOST_LINES} largest of {len(now):,}" * (len(now) > MOST_LINES)
    return over_rounds(moment, y, layers, keys, subject=track.name + part, hint="Links form in the first pass only.")
