"""A round in words, and the whole run as a strip."""

from typing import Any

import numpy as np

from arowviz.frames.curves import envelope
from arowviz.frames.scene import Track
from arowviz.learners.gaussian.forms import Diagonal
from arowviz.learners.gaussian.learner import RuleLearner
from arowviz.learners.snow.learner import SNoW
from arowviz.runs.explain import margin_mix
from arowviz.words import count, number, percent

TIMELINE_BUCKETS = 250


def describe_row(track: Track, t: int) -> str:
    if t == 0:
        return "Press Play, or step with the arrow keys."
    run = track.run
    t = track.clamp(t)
    row, data = run.row(t), run.data
    words = f"Row {data.row_number(row):,} is labelled {track.label_name(t)}"
    if run.flipped is not None and run.flipped[t - 1]:
        words += ", which is noise"
    return words + (f" (pass {(t - 1) // len(data) + 1})." if len(run) > len(data) else ".")


def describe(track: Track, t: int) -> tuple[str, str]:
    """The round's outcome in a word, and what the learner did about it."""
    run = track.run
    if t == 0:
        return "", "Waiting for its first row."
    if t > len(run):
        return "", run.stopped or f"Finished after {count(run.forgotten.rounds + len(run), 'round')}."
    entry = run.rounds[t - 1]
    outcome = "Mistake" if entry["mistake"] else "Right"
    facts = f"margin {number(entry['margin'])}"
    if run.final.regression:
        outcome, facts = "", f"Error {number(entry['margin'])}"
    elif entry["mistake"] and entry["margin"] != 0:
        facts = f"predicted {track.class_name(entry['prediction'])}, {facts}"
    if isinstance(run.final, SNoW):
        return outcome, f"{facts}; {_snow_update(entry)}."
    if not isinstance(run.final, RuleLearner):
        return outcome, f"{facts}."
    if track.has_covariance:
        facts += f", variance {number(entry['variance'])}"
    if not entry["update"]:
        return outcome, f"{facts}, so nothing changes."
    shrinking = f" and {percent(_variance_lost(track, t))} less variance here" if track.has_covariance else ""
    return outcome, f"{facts}, so a step of {number(entry['alpha'])}{shrinking}."


def _snow_update(entry: Any) -> str:
    changes = [
        f"{count(int(entry[field]), noun)} {verb}"
        for field, noun, verb in (
            ("new_links", "link", "made eligible"),
            ("promotions", "node", "promoted"),
            ("demotions", "node", "demoted"),
        )
        if entry[field]
    ]
    return ", ".join(changes) or ("its features are counted" if entry["update"] else "no weight changes")


def _variance_lost(track: Track, t: int) -> float:
    """The share by which the update cut the variance on its own row."""
    entry = track.run.rounds[t - 1]
    if not isinstance(track.run.final.model_, Diagonal):
        return float(entry["beta"] * entry["variance"])
    before, model = track.before(t), track.after(t).model_  # in this order, the second goes on from the first
    columns, values = track.run.batch.rows.entries(track.run.row(t))
    squares, mix = np.append(values**2, model.task.bias), margin_mix(track.run, t, before, model.task.vectors)
    left = squares @ model.variances(np.append(columns.astype(np.int64), -1)) @ mix**2
    return max(0.0, float(1 - left / entry["variance"]))


def timeline(track: Track, total: int) -> dict[str, list[float]]:
    """For equal stretches of the run, the share of rounds that update, are mistakes or have a flipped label."""
    run = track.run
    flags = {"updates": run.rounds["update"]}
    if not run.final.regression:
        flags["mistakes"] = run.rounds["mistake"]
    if run.flipped is not None:
        flags["flipped labels"] = run.flipped
    buckets = max(1, TIMELINE_BUCKETS * len(run) // total) if len(run) > TIMELINE_BUCKETS else len(run)
    return {name: envelope(flag, (0, len(run)), buckets).mean.round(3).tolist() for name, flag in flags.items()}
