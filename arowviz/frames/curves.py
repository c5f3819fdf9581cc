"""Curves over rounds, reduced to about a point a pixel."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from arowviz.frames.frame import Axis, Frame, Key, Layer, band, dots, line, linear_axis, log10, log_axis
from arowviz.frames.scene import Moment, Track
from arowviz.words import number

BUCKETS = 300
MOST_DOTS = 1000
BLOCK = 128


class Envelope(NamedTuple):
    x: np.ndarray
    low: np.ndarray
    mean: np.ndarray
    high: np.ndarray


class Curve(NamedTuple):
    """A total with a value for each round from 0."""

    label: str
    values: np.ndarray
    tone: str
    dash: str = "solid"
    width: float = 2


def edges(low: int, high: int, buckets: int = BUCKETS) -> np.ndarray:
    """Whole rounds from `low` to `high`, about evenly spaced."""
    return np.unique(np.linspace(low, high, buckets + 1).round().astype(np.int64))


def envelope(values: np.ndarray, window: tuple[int, int], buckets: int = BUCKETS) -> Envelope:
    """The least, mean and greatest value in each bucket of rounds. `values[0]` is round 1's."""
    low, high = (min(end, len(values)) for end in window)
    return _reduced(values, edges(low, high, buckets))


def _reduced(values: np.ndarray, cuts: np.ndarray) -> Envelope:
    part, starts = np.ascontiguousarray(values[cuts[0] : cuts[-1]]), cuts[:-1] - cuts[0]
    known = ~np.isnan(part)
    with np.errstate(invalid="ignore"):
        mean = np.add.reduceat(np.where(known, part, 0), starts) / np.add.reduceat(known, starts, dtype=np.int64)
    return Envelope(
        (cuts[:-1] + 1 + cuts[1:]) / 2, np.fmin.reduceat(part, starts), mean, np.fmax.reduceat(part, starts)
    )


def quick_envelope(track: Track, field: str, window: tuple[int, int], buckets: int) -> Envelope:
    """The same for a trace field. A long window is read from blocks of rounds, so its cost does not grow with it."""
    values = track.run.rounds[field]
    low, high = map(track.clamp, window)
    if high - low < 4 * BLOCK * buckets:
        return envelope(values, window, buckets)
    blocks = track.kept(
        f"blocks of {field}", None, lambda: _reduced(values, np.append(np.arange(0, len(values), BLOCK), len(values)))
    )
    span = (low // BLOCK, -(-high // BLOCK))
    least, mean, most = (envelope(part, span, buckets) for part in blocks[1:])
    return Envelope((mean.x - 0.5) * BLOCK, least.low, mean.mean, most.high)


def round_axis(moment: Moment) -> Axis:
    low, high = moment.window
    return Axis("Round", low, high + 0.015 * (high - low))


def over_rounds(moment: Moment, y: Axis, layers: dict[str, Layer], keys: list[Key], **rest: Any) -> Frame:
    return Frame(x=round_axis(moment), y=y, layers=layers, keys=keys, curtain=moment.t, **rest)


def each_round(
    track: Track, field: str, window: tuple[int, int], transform: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> tuple[dict[str, Layer], np.ndarray]:
    """A dot a round while they can be told apart, then an envelope. Also returns the values to fit."""
    values, (low, high) = track.run.rounds[field], map(track.clamp, window)
    few = high - low <= MOST_DOTS
    outline = quick_envelope(track, field, (0, 0) if few else window, BUCKETS // 2)
    trend = quick_envelope(track, field, window, min(60, max(1, (high - low) // 10)))
    rounds = np.arange(low + 1, high + 1 if few else 0)
    shown = transform(values[rounds - 1])
    wrong = track.run.rounds["mistake"][rounds - 1] & (not track.run.final.regression)
    size = 5 if high - low <= 300 else 3.5
    least, greatest = transform(outline.low), transform(outline.high)
    known = np.isfinite(least + greatest)
    layers = {
        "range": band(outline.x[known], least[known], greatest[known], track.tone, 0.25),
        "right": dots((rounds[~wrong], shown[~wrong]), track.tone, size, alpha=0.55),
        "wrong": dots((rounds[wrong], shown[wrong]), "mistake", size + 1.5, "x"),
        "trend": line((trend.x, transform(trend.mean)), track.tone),
    }
    return layers, np.concatenate((shown, least, greatest))


def totals(
    moment: Moment, owner: Track, name: str, label: str, curves: Sequence[Curve], log: bool = False, **words: str
) -> Frame:
    """A frame of running totals, with each one's value at the cursor in the legend."""

    def build() -> tuple[dict[str, Layer], Axis]:
        layers = {}
        for index, curve in reversed(list(enumerate(curves))):  # the first is drawn on top
            rounds = edges(*(min(end, len(curve.values) - 1) for end in moment.window))
            y = log10(curve.values[rounds]) if log else curve.values[rounds]
            layers[f"curve {index}"] = line((rounds, y), curve.tone, curve.width, curve.dash)
        heights = [layer.data["y"] for layer in layers.values()]
        return layers, log_axis(label, *heights) if log else linear_axis(label, *heights)

    key = (moment.window, tuple(_Same(curve.values) for curve in curves))
    layers, y = owner.kept(name, key, build)
    now = [curve.values[min(moment.t, len(curve.values) - 1)] for curve in curves]
    keys = [Key(curve.label, number(value), curve.tone, curve.dash) for curve, value in zip(curves, now, strict=True)]
    return over_rounds(moment, y, layers, keys, **words)


class _Same:
    """Compares arrays by identity."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Same) and self.array is other.array

    def __hash__(self) -> int:
        return id(self.array)
