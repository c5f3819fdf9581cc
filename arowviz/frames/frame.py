"""The vocabulary of a frame. Colours are named by role, as "tones", and the screen chooses them."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from arowviz.words import number

CLASS_SHAPES = ("circle", "triangle", "square", "diamond", "inverted_triangle", "hex", "star", "plus")
DASHES = ("solid", "dashed", "dotted", "dashdot")
FONT_SIZE = 11  # pixels


class Axis(NamedTuple):
    label: str
    low: float
    high: float
    ticks: dict[float, str] | None = None  # None is evenly spaced numbers; empty is no axis
    categorical: bool = False


@dataclass(frozen=True, eq=False)
class Layer:
    """Marks of one kind and one tone. A layer that is the same object as last frame is not sent again."""

    kind: Literal["line", "area", "band", "dots", "segments", "text", "image"]
    tone: str
    data: dict[str, Any]
    style: dict[str, Any] = field(default_factory=dict)


class Key(NamedTuple):
    """A legend entry with its value at the cursor. `shape` is a dash, a marker or "band"."""

    label: str
    value: str = ""
    tone: str = ""
    shape: str = "solid"


class Ring(NamedTuple):
    """Marks the current round on a plot."""

    x: float
    y: float
    tone: str
    size: float


class Pick(NamedTuple):
    """What a click chooses: a "round", a "feature", a "suspect" or a sweep's "cell"."""

    kind: str
    value: int


class Picture(NamedTuple):
    """Shares from −1 to 1 shade from the `opposite` tone through nothing to `tone`. Row 0 is at the top."""

    caption: str
    shares: np.ndarray
    tone: str
    opposite: str = "mistake"


class Step(NamedTuple):
    heading: str
    lines: list[str]
    current: bool = False


class Bar(NamedTuple):
    """A table row. The bar runs from `start` to `end`, on the table's scale."""

    label: str
    cells: list[str]
    tone: str = ""
    start: float = 0
    end: float = 0
    mark: str = ""
    zone: tuple[float, float] | None = None  # shaded behind the bar
    pick: Pick | None = None
    chosen: bool = False


class Table(NamedTuple):
    headings: list[str]  # for the label, the bar and each cell
    rows: list[Bar]
    low: float = 0
    high: float = 0  # equal to `low` if there are no bars
    lead: str = ""
    foot: str = ""
    label_width: int = 14  # in characters; it should not change from round to round


@dataclass
class Frame:
    """What one view shows at one moment: a plot, a table, text, pictures, steps, or a note on why it has none."""

    subject: str = ""
    hint: str = ""
    keys: list[Key] = field(default_factory=list)
    x: Axis | None = None
    y: Axis | None = None
    layers: dict[str, Layer] = field(default_factory=dict)
    curtain: float | None = None  # on an axis of rounds, what lies beyond this is still to come
    ring: Ring | None = None
    table: Table | None = None
    passage: list[tuple[str, float]] = field(default_factory=list)  # pieces of text, shaded from −1 to 1
    pictures: list[Picture] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    points: list[tuple[float, float, Pick]] = field(default_factory=list)  # a click picks the nearest
    note: str = ""
    title: str = ""  # in place of the view's own


def class_tone(code: int) -> str:
    return f"class{code % len(CLASS_SHAPES)}"


def line(xy: Any, tone: str, width: float = 2, dash: str = "solid", alpha: float = 1) -> Layer:
    """NaN breaks the line."""
    return Layer("line", tone, {"x": xy[0], "y": xy[1]}, {"line_width": width, "line_dash": dash, "line_alpha": alpha})


def band(x: Any, low: Any, high: Any, tone: str, alpha: float) -> Layer:
    return Layer("band", tone, {"x": x, "y1": low, "y2": high}, {"fill_alpha": alpha})


def area(xy: Any, tone: str, alpha: float) -> Layer:
    """NaN separates outlines; one that runs the other way round is a hole."""
    return Layer("area", tone, {"x": xy[0], "y": xy[1]}, {"fill_alpha": alpha, "line_alpha": 0})


def dots(xy: Any, tone: str, size: float = 5, shape: str = "circle", alpha: float = 1) -> Layer:
    style = {
        "size": size,
        "marker": shape,
        "fill_alpha": alpha,
        "line_alpha": alpha * (shape == "x"),
        "line_width": 1.5,
    }
    return Layer("dots", tone, {"x": xy[0], "y": xy[1]}, style)


def ring(xy: Any, tone: str = "ink", size: float = 12) -> Ring | None:
    """A ring at the last of these points, if there is one."""
    x, y = xy
    return Ring(float(x[-1]), float(y[-1]), tone, size) if len(x) and math.isfinite(x[-1] + y[-1]) else None


def text(
    x: Any, y: Any, words: list[str], tone: str, align: str = "center", offset: int = 0, size: int = FONT_SIZE
) -> Layer:
    style = {"text_align": align, "text_baseline": "middle", "text_font_size": f"{size}px", "x_offset": offset}
    return Layer("text", tone, {"x": x, "y": y, "text": words}, style)


def image(shares: np.ndarray, x: tuple[float, float], y: tuple[float, float], tone: str, opposite: str = "") -> Layer:
    """`shares` from −1 to 1 shade from the `opposite` tone through nothing to `tone`. Row 0 is at y[0]."""
    place = {"x": [x[0]], "y": [y[0]], "dw": [x[1] - x[0]], "dh": [y[1] - y[0]]}
    return Layer("image", tone, {"shares": shares, "opposite": opposite or tone, **place})


def linear_axis(label: str, *values: Any, pad: float = 0.06) -> Axis:
    """An axis that holds all the finite `values`."""
    low, high = _extent(values, (0, 1))
    margin = pad * (high - low) or abs(high) / 2 or 1
    return Axis(label, low if low == 0 < high else low - margin, high + margin)


def log_axis(label: str, *logarithms: Any) -> Axis:
    """An axis for values given as their base-10 logarithms."""
    low, high = _extent(logarithms, (0, 0))
    margin = max(0.06 * (high - low), 0.05, (0.7 - (high - low)) / 2)
    low, high = low - margin, high + margin
    step, factors = math.ceil((high - low) / 5), (1, 2, 5) if high - low < 1.6 else (1,)
    powers = range(math.floor(low / step) * step, math.ceil(high) + 1, step)
    ticks = {power + math.log10(factor): _power(factor, power) for power in powers for factor in factors}
    return Axis(f"{label} (log)", low, high, {place: name for place, name in ticks.items() if low <= place <= high})


def log10(values: Any) -> np.ndarray:
    """NaN where there is no logarithm."""
    values = np.asarray(values, np.float64)
    return np.log10(np.where(values > 0, values, np.nan))


def _power(factor: int, power: int) -> str:
    return number(factor * 10.0**power) if -4 < power < 4 else f"{factor}e{power}".replace("-", "−")


def _extent(values: tuple[Any, ...], default: tuple[float, float]) -> tuple[float, float]:
    joined = np.concatenate([np.ravel(part) for part in values]).astype(np.float64)
    joined = joined[np.isfinite(joined)]
    return (float(joined.min()), float(joined.max())) if len(joined) else default
