"""Several learners on one stream, and a fork beside the run that it came from."""

import numpy as np

from arowviz.frames.curves import Curve, edges, over_rounds, totals
from arowviz.frames.frame import Axis, Bar, Frame, Key, Layer, Table, line, linear_axis
from arowviz.frames.row import doubling
from arowviz.frames.scene import Moment, Scene, Track
from arowviz.runs.breakpoints import disagreeing
from arowviz.runs.report import held_out_error, running_loss, windowed
from arowviz.words import number, percent


def _entrants(moment: Moment) -> list[Track]:
    return [track for track in moment.scene.tracks if track.run.final.regression == moment.focus.run.final.regression]


def _totals(track: Track, clean: bool) -> np.ndarray:
    known = clean and track.run.flipped is not None
    return track.kept("clean mistakes", None, lambda: running_loss(track.run, clean=True)) if known else track.mistakes


def _rate(track: Track, value: float) -> str:
    return "–" if np.isnan(value) else number(value) if track.run.final.regression else percent(value)


def _error_axis(track: Track, *values: np.ndarray) -> Axis:
    return linear_axis("Mean squared error" if track.run.final.regression else "Error (%)", 0, *values)


def _window(moment: Moment) -> int:
    """A round number near a tenth of the run."""
    return max(10, int(float(f"{moment.scene.total / 10:.1g}")))


def _rates(moment: Moment, window: int | None) -> Frame:
    tracks, clean, focus = _entrants(moment), moment.chosen.clean, moment.focus
    factor = 1 if focus.run.final.regression else 100

    def rate(track: Track, rounds: np.ndarray) -> np.ndarray:
        counts = _totals(track, clean)
        if window is None and counts[0]:  # the totals of a stream carry on over what it has forgotten
            return counts[rounds] / (rounds + moment.scene.forgotten)
        return windowed(counts, rounds, window or len(counts))

    def build() -> tuple[dict[str, Layer], Axis]:
        layers, settled = {}, []
        for track in tracks:
            rounds = edges(*map(track.clamp, moment.window))
            layers[f"run {track.index}"] = line(
                (rounds, values := factor * rate(track, rounds)), track.tone, 2, track.dash
            )
            settled.append(values[rounds >= min(rounds[-1] // 20, 200)])  # the first rounds would flatten the rest
        return layers, _error_axis(focus, *settled)

    layers, y = focus.kept(f"rates {window}", (moment.window, clean), build)
    keys = [Key(t.name, _rate(t, rate(t, np.array([t.clamp(moment.t)]))[0]), t.tone, t.dash) for t in tracks]
    against = "" if focus.run.flipped is None else f", against the {'clean' if clean else 'noisy'} labels"
    hint = f"Over the last {window:,} rounds{against}." if window else f"Over all the rounds so far{against}."
    return over_rounds(moment, y, layers, keys, hint=hint)


def cumulative(moment: Moment) -> Frame:
    return _rates(moment, None)


def recent(moment: Moment) -> Frame:
    return _rates(moment, _window(moment))


def held_out(moment: Moment) -> Frame:
    tracks = [track for track in _entrants(moment) if track.run.test is not None]
    if not tracks:
        return Frame(note="There is no test data. Hold some out, or give a test file, on the Data tab.")
    pasts = [track.slow("held out", None, lambda track=track: held_out_error(track.run)) for track in tracks]  # type: ignore[misc]
    factor = 1 if moment.focus.run.final.regression else 100

    def build() -> tuple[dict[str, Layer], Axis]:
        parts = [past.within(moment.window) for past in pasts]
        layers = {
            f"run {t.index}": line((p.rounds, factor * p.values), t.tone, 2, t.dash)
            for t, p in zip(tracks, parts, strict=True)
        }
        return layers, _error_axis(moment.focus, *(factor * p.values[p.rounds >= p.rounds[-1] // 50] for p in parts))

    layers, y = moment.focus.kept("held-out curves", moment.window, build)
    now = [past.values[np.searchsorted(past.rounds, moment.t, side="right") - 1] for past in pasts]
    keys = [
        Key(track.name, _rate(track, value), track.tone, track.dash) for track, value in zip(tracks, now, strict=True)
    ]
    return over_rounds(moment, y, layers, keys, hint="On rows that no learner trains on, at a sample of rounds.")


def standings(moment: Moment) -> Frame:
    tracks, regression = _entrants(moment), moment.focus.run.final.regression
    noisy = any(track.run.flipped is not None for track in tracks)
    counts = np.array([[_totals(t, clean)[t.clamp(moment.t)] for clean in (False, True)[: 1 + noisy]] for t in tracks])
    lengths = counts[:, -1 if moment.chosen.clean else 0]
    rows = [
        Bar(t.name, [number(n, 4) for n in own], t.tone, 0, length)
        for t, own, length in zip(tracks, counts, lengths, strict=True)
    ]
    headings = ["Learner", "", *(("Noisy", "Clean") if noisy else ["Total"])]
    hint = (
        "Squared error so far."
        if regression
        else "Mistakes so far" + (", against both sets of labels." if noisy else ".")
    )
    return Frame(
        hint=hint, table=Table(headings, rows, 0, doubling(lengths), label_width=2 + max(len(t.name) for t in tracks))
    )


def rival_of(scene: Scene, focus: Track, wanted: int | None) -> Track | None:
    others = [track for track in scene.tracks if track is not focus and not track.run.final.regression]
    return next((track for track in others if track.index == wanted), others[0] if others else None)


def disagreements(moment: Moment) -> Frame:
    one, other = moment.focus, rival_of(moment.scene, moment.focus, moment.chosen.rival)
    if other is None or one.run.final.regression:
        return Frame(note="Add a second classifier to see where the two disagree.")

    def build() -> list[Curve]:
        differ = disagreeing(one.run, other.run)
        right = [differ & (t.run.rounds["prediction"] == t.run.labels)[: len(differ)] for t in (one, other)]
        counts = [np.append(np.int32(0), np.cumsum(flags, dtype=np.int32)) for flags in (differ, *right)]
        wins = [Curve(f"{t.name} right", n, t.tone, t.dash) for t, n in zip((one, other), counts[1:], strict=True)]
        return [Curve("all", counts[0], "ink", "dotted", 1.5), *wins]

    curves = one.slow("disagreements", other, build)
    return totals(
        moment, one, "disagreement curves", "Count", curves, hint="Rounds in which the two predict differently."
    )


def fork_effect(moment: Moment) -> Frame:
    tracks = moment.scene.tracks
    pairs = [
        (fork, max(parents, key=lambda t: len(t.run.phases)))
        for fork in tracks
        if (parents := [t for t in tracks if fork.run.forked_from(t.run)])
    ]
    if not pairs:
        return Frame(
            note="Flip this round's label, drop its row or change a setting, and the two histories appear here."
        )

    def build() -> list[Curve]:
        lengths = [min(len(fork.mistakes), len(parent.mistakes)) for fork, parent in pairs]
        return [
            Curve(f.name, f.mistakes[:n] - p.mistakes[:n], f.tone, f.dash)
            for (f, p), n in zip(pairs, lengths, strict=True)
        ]

    owner = pairs[-1][0]
    label = "Extra squared error" if owner.run.final.regression else "Extra mistakes"
    return totals(
        moment, owner, "fork curves", label, owner.kept("fork effects", None, build), hint=owner.run.notes[-1]
    )
