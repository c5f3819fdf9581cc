"""Each round's margin and variance."""

import numpy as np

from arowviz.frames.curves import each_round, over_rounds, round_axis
from arowviz.frames.frame import Axis, Frame, Key, Layer, area, line, linear_axis, log10, log_axis, ring
from arowviz.frames.scene import Moment, Track
from arowviz.learners.snow.kernels.predict import NEVER_SEEN
from arowviz.words import number

NO_COVARIANCE = "No learner here keeps a covariance. Add AROW to see this."


def gaussian_track(moment: Moment) -> Track | None:
    return moment.first(lambda track: track.has_covariance)


def _now(track: Track, field: str, t: int) -> tuple[list[int], np.ndarray, list[Key]]:
    """The cursor's round and value, for a ring, and the legend."""
    rounds = [t] if 1 <= t <= len(track.run) else []
    values = track.run.rounds[field][np.array(rounds, int) - 1]
    now = number(values[0]) if rounds else "–"
    return rounds, values, [Key("this round", now, "ink", "ring"), Key("local mean", "", track.tone)]


def margin(moment: Moment) -> Frame:
    track = moment.focus
    regression = track.run.final.regression

    def build() -> tuple[dict[str, Layer], Axis]:
        layers, values = each_round(track, "margin", moment.window)
        # Naive Bayes' stand-in for "never seen" would flatten every real margin.
        y = linear_axis(
            "Error" if regression else "Margin", values[~np.isclose(np.abs(values), -NEVER_SEEN, 0.01)], -0.1, 0.1
        )
        left, right = round_axis(moment)[1:3]
        below = 0 if regression else y.low
        wrong_side = area(([left, right, right, left], [0, 0, below, below]), "mistake", 0.06)
        return {"wrong side": wrong_side, "zero": line(([left, right], [0, 0]), "muted", 1), **layers}, y

    layers, y = track.kept("margin", moment.window, build)
    rounds, values, keys = _now(track, "margin", moment.t)
    if regression:
        title, hint = "Error", "Prediction minus label, before the update."
    else:
        title, hint = "", "The right class's lead. Zero or less is a mistake."
        keys.append(Key("mistake", "", "mistake", "x" if len(layers["right"].data["x"]) else "band"))
    return over_rounds(moment, y, layers, keys, subject=track.name, ring=ring((rounds, values)), title=title, hint=hint)


def reported(moment: Moment, place: int) -> Frame:
    """In place of a view of the covariance, a number that the user's own learner reports."""
    names = [name for name, field in moment.focus.run.final.traced().items() if name != field]
    return trace_column(moment, names[place]) if place < len(names) else Frame(note=NO_COVARIANCE)


def usual_column(names: list[str]) -> str:
    return "alpha" if "alpha" in names else names[-1]


def trace_column(moment: Moment, name: str = "") -> Frame:
    track, title = moment.focus, name
    fields = {
        name: field for name, field in track.run.final.traced().items() if track.run.rounds.dtype[field].kind != "b"
    }
    name = name or (moment.chosen.column if moment.chosen.column in fields else usual_column(list(fields)))

    def build() -> tuple[dict[str, Layer], Axis]:
        layers, values = each_round(track, fields[name], moment.window)
        return layers, linear_axis(name, values)

    layers, y = track.kept(f"column {title}", (name, moment.window), build)
    rounds, values, keys = _now(track, fields[name], moment.t)
    hint = "As the learner reported it in each round."
    return over_rounds(
        moment,
        y,
        layers,
        keys,
        subject=track.name,
        ring=ring((rounds, values)),
        hint=hint,
        title=title or f"Trace: {name}",
    )


def confidence(moment: Moment) -> Frame:
    track = gaussian_track(moment)
    if track is None:
        return reported(moment, 0)

    def build() -> tuple[dict[str, Layer], Axis]:
        layers, values = each_round(track, "variance", moment.window, log10)
        return layers, log_axis("Variance", values)

    layers, y = track.kept("confidence", moment.window, build)
    rounds, values, keys = _now(track, "variance", moment.t)
    return over_rounds(
        moment,
        y,
        layers,
        keys,
        subject=track.name,
        ring=ring((rounds, log10(values))),
        hint="The score's variance on each row. Lower is surer.",
    )
