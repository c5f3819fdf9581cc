"""Mistakes by target: along the run as a strip, and up to the cursor as a matrix."""

import numpy as np

from arowviz.frames.activations import NO_TARGETS, classifier_track
from arowviz.frames.curves import edges, over_rounds
from arowviz.frames.frame import Axis, Frame, Key, Layer, image, ring, text
from arowviz.frames.scene import Moment, Track
from arowviz.words import number, percent

MOST_CLASSES, MOST_NUMBERED, MOST_NAMES = 30, 8, 10
STRIP_BUCKETS = 100
BLOCK = 1 << 14  # rounds between stored running totals


class Tally:
    """Each round as a cell (label, prediction). The last line and column gather what is not shown."""

    def __init__(self, track: Track) -> None:
        run, n_classes = track.run, len(track.run.final.classes_)
        sizes = np.bincount(run.labels[run.labels >= 0], minlength=n_classes)
        shown = np.sort(np.argsort(-sizes, kind="stable")[:MOST_CLASSES])
        place = np.full(n_classes + 1, len(shown), np.int16)  # the extra item serves the code -1
        place[shown] = np.arange(len(shown))
        self.lines, columns = place[run.labels], place[run.rounds["prediction"]]
        self.size = max(len(shown), int(self.lines.max()) + 1, int(columns.max()) + 1)
        self.names = [*(track.class_name(code, 10) for code in shown), "other" if len(shown) < n_classes else "none"]
        self.cells = self.lines * np.int16(self.size) + columns
        blocks = [self._count(first, first + BLOCK) for first in range(0, len(run), BLOCK)]
        self._totals = np.cumsum([0 * blocks[0], *blocks], axis=0)

    def _count(self, start: int, stop: int) -> np.ndarray:
        return np.bincount(self.cells[start:stop], minlength=self.size**2)

    def up_to(self, t: int) -> np.ndarray:
        return (self._totals[t // BLOCK] + self._count(t // BLOCK * BLOCK, t)).reshape(self.size, self.size)

    def axis(self, label: str, downwards: bool, most: int = MOST_NAMES) -> Axis:
        named = range(0, self.size, -(-self.size // most))
        return Axis(
            label, 0, self.size, {self.size - i - 0.5 if downwards else i + 0.5: self.names[i] for i in named}, True
        )


def _tally(track: Track) -> Tally:
    return track.slow("tally", None, lambda: Tally(track))


def confusion(moment: Moment) -> Frame:
    track = classifier_track(moment)
    if track is None:
        return Frame(note=NO_TARGETS)
    tally, t = _tally(track), track.clamp(moment.t)
    counts, size = tally.up_to(t), tally.size
    shares = np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(min=1)) * np.where(np.eye(size), 0.55, -0.55)
    lines, columns = np.divmod(np.arange(size**2 * (size <= MOST_NUMBERED)), size)
    line_now, column_now = np.divmod(tally.cells[max(t - 1, 0) : t], size)
    layers = {
        "cells": image(shares[::-1], (0, size), (0, size), track.tone, "mistake"),
        "counts": text(columns + 0.5, size - 0.5 - lines, [number(n, 4) for n in counts[lines, columns]], "ink"),
    }
    now = ring((column_now + (0.15 if size <= MOST_NUMBERED else 0.5), size - 0.5 - line_now), size=9)
    right = int(np.trace(counts))
    keys = [
        Key("agree", f"{right:,}", track.tone, "band"),
        Key("differ", f"{t - right:,}", "mistake", "band"),
        Key("this round", "", "ink", "ring"),
    ]
    x = tally.axis("Prediction", False, 5 if max(map(len, tally.names)) > 4 else MOST_NAMES)
    y = tally.axis("Label", True)
    return Frame(track.name, "So far. A tie may agree. Click a cell to visit it.", keys, x, y, layers, ring=now)


def round_in_cell(moment: Moment, x: float, y: float) -> int | None:
    """The cell's last round before the cursor or, if there is none, its last of all."""
    track = classifier_track(moment)
    if track is None or not (0 <= x < (tally := _tally(track)).size and 0 < y <= tally.size):
        return None
    rounds = np.flatnonzero(tally.cells == int(tally.size - y) * tally.size + int(x)) + 1
    return int(rounds[np.searchsorted(rounds, moment.t) - 1]) if len(rounds) else None


def heat_strip(moment: Moment) -> Frame:
    track = classifier_track(moment)
    if track is None:
        return Frame(note=NO_TARGETS)
    tally, (low, high) = _tally(track), map(track.clamp, moment.window)

    def build() -> dict[str, Layer]:
        cuts = edges(low, high, STRIP_BUCKETS)
        n = max(len(cuts) - 1, 1)
        cells = tally.lines[low:high].astype(np.int64) * n + np.repeat(np.arange(len(cuts) - 1), np.diff(cuts))
        seen = np.bincount(cells, minlength=tally.size * n).reshape(-1, n)
        wrong = np.bincount(cells, track.run.rounds["mistake"][low:high], tally.size * n).reshape(-1, n)
        shares = np.where(wrong > 0, -0.15 - 0.85 * wrong / seen.clip(min=1), 0.25 * (seen > 0))
        return {"strip": image(shares[::-1], (low + 0.5, high + 0.5), (0, tally.size), track.tone, "mistake")}

    t = track.clamp(moment.t)
    keys = [
        Key("no mistake", "", track.tone, "band"),
        Key("mistakes", percent(track.mistakes[t] / max(moment.scene.forgotten + t, 1)), "mistake", "band"),
    ]
    hint = "Darker is a larger share of mistakes. Click to go there."
    return over_rounds(
        moment,
        tally.axis("Label", True),
        track.kept("strip", moment.window, build),
        keys,
        subject=track.name,
        hint=hint,
    )


def round_in_strip(moment: Moment, x: float, y: float) -> int | None:
    """The nearest round with that label, or a mistake on it if the clicked cell has one."""
    track = classifier_track(moment)
    if track is None:
        return None
    rounds = np.flatnonzero(_tally(track).lines == int(_tally(track).size - y)) + 1
    near = np.abs(rounds - x) <= max(0.5, (moment.window[1] - moment.window[0]) / STRIP_BUCKETS / 2)
    wrong = near & track.run.rounds["mistake"][rounds - 1]
    rounds = rounds[wrong] if wrong.any() else rounds
    return int(rounds[np.abs(rounds - x).argmin()]) if len(rounds) else None
