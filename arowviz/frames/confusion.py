"""Mistakes by target: along the run as a strip, and up to the cursor as a matrix."""

import numpy as np

from arowviz.frames.activations import NO_TARGETS, classifier_track
from arowviz.frames.curves import edges, over_rounds
from arowviz.frames.frame import FONT_SIZE, Axis, Frame, Key, Layer, image, line, text
from arowviz.frames.scene import Moment, Track
from arowviz.words import number, percent

MOST_CLASSES, MOST_NUMBERED, MOST_NAMES = 30, 8, 10
STRIP_BUCKETS = 100
LINE_WIDTH = 490  # characters across a line of the matrix, times their font size in pixels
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
        pooled = n_classes > len(shown)
        self.names = [*(track.class_name(code, 10) for code in shown), "others" if pooled else "none"]
        self.subject = track.name + f" · {len(shown)} commonest of {n_classes:,}" * pooled
        self.cells = self.lines * np.int16(self.size) + columns
        self.differs = run.labels != run.rounds["prediction"]  # can hold on the diagonal too, in the pooled cell
        blocks = [self._count(first, first + BLOCK) for first in range(0, len(run), BLOCK)]
        self._totals = np.cumsum([0 * blocks[0], *blocks], axis=0)

    def _count(self, start: int, stop: int) -> np.ndarray:
        return np.bincount(2 * self.cells[start:stop] + self.differs[start:stop], minlength=2 * self.size**2)

    def up_to(self, t: int) -> np.ndarray:
        """By line and column: the rounds that agree, and those that differ."""
        counts = self._totals[t // BLOCK] + self._count(t // BLOCK * BLOCK, t)
        return counts.reshape(self.size, self.size, 2).transpose(2, 0, 1)

    def outline(self, t: int) -> tuple[np.ndarray, np.ndarray]:
        """Around the cell of round t, and just inside the axes, which would clip it."""
        down, across = np.divmod(self.cells[max(t - 1, 0) : t, None], self.size)
        x, y = across + np.array([0, 1, 1, 0, 0]), self.size - down - np.array([0, 0, 1, 1, 0])
        x, y = x.clip(0.003 * self.size, 0.997 * self.size), y.clip(0.007 * self.size, 0.993 * self.size)
        return x.ravel(), y.ravel()

    def axis(self, label: str, downwards: bool, most: int = MOST_NAMES) -> Axis:
        step = -(-self.size // most)
        named = range((self.size - 1) % step * (self.size == len(self.names)), self.size, step)  # "others" is named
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
    (agree, differ), size = tally.up_to(t), tally.size
    counts = agree + differ
    shares = np.sqrt(np.where(differ, differ, agree) / counts.sum(axis=1, keepdims=True).clip(min=1))
    shares *= np.where(differ, -0.55, 0.55)
    lines, columns = np.divmod(np.arange(size**2 * (size <= MOST_NUMBERED)), size)
    numbers = [number(n, 4) for n in counts[lines, columns]]
    font = min(FONT_SIZE, LINE_WIDTH // (size * max(map(len, numbers), default=1)))
    layers = {
        "cells": image(shares[::-1], (0, size), (0, size), track.tone, "mistake"),
        "counts": text(columns + 0.5, size - 0.5 - lines, numbers, "ink", size=font),
        "this round": line(tally.outline(t), "ink", 1.5),
    }
    keys = [
        Key("agree", f"{agree.sum():,}", track.tone, "band"),
        Key("differ", f"{differ.sum():,}", "mistake", "band"),
        Key("this round", "", "ink", "box"),
    ]
    longest = max(map(len, tally.names[:size]))
    x = tally.axis("Prediction", False, MOST_NAMES if longest <= 4 else 5 if longest <= 7 else 4)
    y = tally.axis("Label", True)
    return Frame(tally.subject, "So far. A tie may agree. Click a cell to visit it.", keys, x, y, layers)


def round_in_cell(moment: Moment, x: float, y: float) -> int | None:
    """The cell's last round before the cursor or, if there is none, its last of all."""
    track = classifier_track(moment)
    if track is None or not (0 <= x < (tally := _tally(track)).size and 0 < y <= tally.size):
        return None
    inside = tally.cells == int(tally.size - y) * tally.size + int(x)
    rounds = np.flatnonzero(inside & tally.differs if tally.differs[inside].any() else inside) + 1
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
        subject=tally.subject,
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
