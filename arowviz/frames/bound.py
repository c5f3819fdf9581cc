"""Mistakes against their bound, its terms, and the gap between the two."""

from collections.abc import Callable

import numpy as np

from arowviz.frames.curves import Curve, edges, over_rounds, totals
from arowviz.frames.frame import Axis, Bar, Frame, Key, Layer, Table, band, line, linear_axis, log10, log_axis, ring
from arowviz.frames.scene import Moment, Track
from arowviz.frames.selection import Comparator
from arowviz.runs.bound import THEOREM, Bound, mistake_bound, roots_against_r
from arowviz.runs.constraints import has_bound
from arowviz.words import number, sentence_case

NO_BOUND = "Mistake bounds are for AROW and its baselines. Add one to see this."
GAPS = {"gap_hinge": "hinge", "gap_cauchy_schwarz": "Cauchy–Schwarz", "gap_potential": "potential"}


def bounded_track(moment: Moment) -> Track | None:
    return moment.first(lambda track: has_bound(track.run))


def _bound(track: Track, comparator: Comparator) -> Bound:
    slot = "bound" if comparator == Comparator() else "chosen bound"
    return track.slow(slot, comparator, lambda: mistake_bound(track.run, *comparator))


def _subject(track: Track, bound: Bound) -> str:
    return f"{track.name} · {bound.kind}"


def _bound_curve(bound: Bound) -> Curve:
    return Curve("bound" if bound.kind == THEOREM else bound.kind, bound.columns["bound"], "ink", "dashed")


def _verdict(bound: Bound, t: int) -> str:
    theorem = bound.kind == THEOREM
    if bound.columns["bound"][t] > t > 0:
        return (
            "Above the number of rounds, so it says nothing yet."
            if theorem
            else "Not Theorem 2, and above the number of rounds."
        )
    if not bound.length:
        return "At a comparator of zero it only restates the mistakes."
    if theorem:
        return "Theorem 2 keeps the mistakes under the dashed line."
    return "Theorem 2 does not apply; this holds after the fact."


def mistakes(moment: Moment) -> Frame:
    """Every learner's mistakes, and one learner's bound with its terms."""
    classifiers = [track for track in moment.scene.tracks if not track.run.final.regression]
    if not classifiers:
        curves = [Curve(track.name, track.mistakes, track.tone, track.dash) for track in moment.scene.tracks]
        hint = "Regression has no mistakes to count or bound."
        return totals(moment, moment.focus, "errors", "Squared error", curves, title="Total squared error", hint=hint)
    curves = [Curve(track.name, track.mistakes, track.tone, track.dash, 2.5) for track in classifiers]
    track = bounded_track(moment)
    try:
        if track is None:
            raise ValueError("no learner here has a mistake bound")
        bound = _bound(track, Comparator())
    except ValueError as error:
        return totals(moment, moment.focus, "mistakes", "Mistakes", curves, hint=sentence_case(str(error)))
    terms = [
        Curve("roots", bound.product, "term0", "dotted", 1.5),
        Curve("+ hinge", bound.columns["hinge"], "term1", "dashdot", 1.5),
        Curve("− other updates", bound.columns["margin_updates"], "term2", "solid", 1),
    ]
    curves += [_bound_curve(bound), *terms]
    hint = _verdict(bound, track.clamp(moment.t))
    return totals(moment, track, "mistakes", "Count", curves, subject=_subject(track, bound), hint=hint)


def against_bound(moment: Moment, track: Track, bound: Bound) -> Frame:
    rounds = track.kept("round numbers", None, lambda: np.arange(len(track.run) + 1, dtype=np.int32))
    curves = [Curve("mistakes", bound.columns["mistakes"], track.tone, width=2.5), _bound_curve(bound)]
    hint = _verdict(bound, track.clamp(moment.t))
    return totals(
        moment, track, "against bound", "Count", [*curves, Curve("rounds", rounds, "muted", "dotted", 1)], hint=hint
    )


def formula(moment: Moment, track: Track, bound: Bound) -> Frame:
    now = {name: number(column[track.clamp(moment.t)], 4) for name, column in bound.columns.items()}
    theorem = bound.kind == THEOREM
    symbol, inside = (
        ("(L + U)", f"({now['log_det']} + {now['margin_updates']})") if theorem else ("Q", now["potential"])
    )
    lead = (
        f"M ≤ √a · √{symbol} + G − U\n"
        f"{now['mistakes']} ≤ √{now['norm']} · √{inside} + {now['hinge']} − {now['margin_updates']}\n"
        f"{now['mistakes']} ≤ {now['bound']}"
    )
    rows = [
        Bar("M  mistakes", [now["mistakes"]]),
        Bar("U  updates that were not mistakes", [now["margin_updates"]]),
        Bar("a  the comparator's norm on the updates", [now["norm"]]),
        Bar("L  log-determinant of the precision", [now["log_det"]])
        if theorem
        else Bar("Q  squared length of the summed updates", [now["potential"]]),
        Bar("G  the comparator's hinge loss", [now["hinge"]]),
    ]
    name = bound.comparator
    hint = f"Comparator: {name[0].lower() + name[1:]}, of length {number(bound.length)}; r = {number(bound.r)}."
    return Frame(table=Table([], rows, lead=lead), hint=hint)


def gap(moment: Moment, track: Track, bound: Bound) -> Frame:
    def build() -> tuple[dict[str, Layer], Axis]:
        rounds = edges(*map(track.clamp, moment.window))
        tops = np.cumsum([np.zeros(len(rounds)), *(bound.columns[name][rounds] for name in GAPS)], axis=0)
        layers = {name: band(rounds, tops[i], tops[i + 1], f"term{i}", 0.7) for i, name in enumerate(GAPS)}
        return layers, linear_axis("Bound − mistakes", tops)

    layers, y = track.kept("gap", (moment.window, bound), build)
    now = [bound.columns[name][track.clamp(moment.t)] for name in GAPS]
    keys = [Key(label, number(round(now[i], 6)), f"term{i}", "band") for i, label in enumerate(GAPS.values())]
    return over_rounds(moment, y, layers, keys, hint="What each step of the proof gives away, stacked.")


def root_terms(moment: Moment, track: Track, bound: Bound) -> Frame:
    curves = [Curve("norm a", bound.columns["norm"], "term0")]
    if bound.kind == THEOREM:
        curves += [
            Curve("L + U", bound.columns["potential"], "term1", "dashed"),
            Curve("log-det L", bound.columns["log_det"], "term2", "dotted"),
        ]
    else:
        curves += [Curve("summed updates Q", bound.columns["potential"], "term1", "dashed")]
    return totals(moment, track, "root terms", "Value", curves, hint="The bound multiplies the roots of the first two.")


def linear_terms(moment: Moment, track: Track, bound: Bound) -> Frame:
    curves = [
        Curve("hinge G", bound.columns["hinge"], "term1"),
        Curve("margin updates U", bound.columns["margin_updates"], "term2", "dashed"),
    ]
    return totals(moment, track, "linear terms", "Total", curves, hint="The bound adds G and takes U away.")


def trade_off(moment: Moment, track: Track, bound: Bound) -> Frame:
    def build() -> tuple[dict[str, Layer], Axis, Axis, np.ndarray]:
        r = bound.r * np.logspace(-3, 6, 91)
        rising, falling = roots_against_r(track.run, bound, r)
        own = np.array([rising[30], falling[30]])
        # As changes from the run's own r, so that both directions show on one axis.
        up, down = (100 * (root - root[30]) / (root[30] or 1) for root in (rising, falling))
        layers = {"rising": line((log10(r), up), "term0"), "falling": line((log10(r), down), "term1", dash="dashed")}
        y = linear_axis("Change (%)", up.clip(max=2 * np.abs(down).max()), down)
        return layers, log_axis("r", log10(r)), y, own

    layers, x, y, own = track.slow("trade-off", bound, build)
    second = "√(L + U)" if bound.kind == THEOREM else "√Q"
    keys = [
        Key("√a", number(own[0]), "term0"),
        Key(second, number(own[1]), "term1", "dashed"),
        Key("this run", "", "ink", "ring"),
    ]
    return Frame(
        x=x,
        y=y,
        layers=layers,
        keys=keys,
        ring=ring((log10([bound.r]), [0])),
        hint="At the last round, with this run's updates held fixed.",
    )


def bound_frame(draw: Callable[[Moment, Track, Bound], Frame], moment: Moment) -> Frame:
    """One of the frames above, for the first learner that has a bound."""
    track = bounded_track(moment)
    if track is None:
        return Frame(note=NO_BOUND)
    bound = _bound(track, moment.chosen.comparator)
    frame = draw(moment, track, bound)
    frame.subject = _subject(track, bound)
    return frame
