"""A frame as a figure for a paper. Dashes and shapes tell its marks apart in grey."""

import textwrap
import threading
import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from arowviz.export.tables import format_of, frame_table, write_table
from arowviz.frames.charts import chart_named
from arowviz.frames.frame import DASHES, Axis, Frame, Key, Layer, Table
from arowviz.frames.scene import Scene, settled
from arowviz.frames.theme import colour, shaded_pixels
from arowviz.runs.run import Run
from arowviz.saving import PathLike, replacing

FORMATS = ("svg", "pdf", "png", "csv")
COLUMN_INCHES, MAX_INCHES = 3.4, 200  # the widest page that PDF allows
_MARKERS = {
    "circle": "o",
    "triangle": "^",
    "square": "s",
    "diamond": "D",
    "inverted_triangle": "v",
    "hex": "h",
    "star": "*",
    "plus": "P",
    "x": "x",
    "tick": "|",
    "ring": "o",
    "box": "s",
}
_STYLE = {
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # names from the data may hold dollar signs
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
}
_DRAWING = threading.Lock()  # Matplotlib's settings are global


def save_chart(
    runs: Run | Sequence[Run], chart: str, path: PathLike, round: int | None = None, width: float = COLUMN_INCHES
) -> None:
    """Write a chart at a round, by default the last, as .svg, .pdf or .png, or its numbers as .csv.

    `width` is in inches.
    """
    if not 0 < width <= MAX_INCHES:
        raise ValueError(f"the width must be above 0 and at most {MAX_INCHES} inches, not {width:g}")
    format, scene = format_of(path, FORMATS), Scene([runs] if isinstance(runs, Run) else runs)
    t = scene.total if round is None else max((track.run for track in scene.tracks), key=len).local(round, first=0)
    frame = settled(lambda: chart_named(chart).frame(scene.at(t)))
    with replacing(path) as file:
        write_frame(frame, file, format, width)


def write_frame(frame: Frame, file: BinaryIO, format: str, width: float = COLUMN_INCHES) -> None:
    if frame.note:
        raise ValueError(f"there is nothing to draw: {frame.note}")
    if format == "csv":
        write_table(frame_table(frame), file, format)
        return
    import matplotlib
    from matplotlib.figure import Figure

    with _DRAWING, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        lines = len(frame.table.rows) + frame.table.lead.count("\n") if frame.table else 0
        figure = Figure((width, max(0.75 * width * (not lines), 0.9 + 0.17 * lines)), layout="constrained")
        figure.suptitle(
            " · ".join(filter(None, (frame.title, frame.subject))), x=0.02, ha="left", fontsize=8, weight="bold"
        )
        if frame.pictures:
            for axes, picture in zip(
                figure.subplots(1, len(frame.pictures), squeeze=False)[0], frame.pictures, strict=True
            ):
                axes.imshow(
                    shaded_pixels(picture.shares, picture.tone, picture.opposite, False), interpolation="nearest"
                )
                axes.set(xticks=[], yticks=[], xlabel=picture.caption)
        elif frame.x:
            _plot(figure.subplots(), frame)
        elif frame.table:
            _table(figure.subplots(), frame.table)
        else:
            words = [textwrap.fill("".join(piece for piece, _ in frame.passage), int(17 * width))] * bool(frame.passage)
            figure.text(
                0.02,
                0.88,
                "\n".join(words + [f"{s.heading}\n   " + "\n   ".join(s.lines) for s in frame.steps]),
                va="top",
            )
        if keys := [key for key in frame.keys if key.tone]:
            longest = max(len(key.label) for key in keys)
            columns = max(1, int(17 * width / (longest + 8)))
            figure.legend(
                list(map(_handle, keys)),
                [key.label for key in keys],
                loc="outside lower center",
                ncols=columns,
                frameon=False,
            )
        figure.savefig(file, format=format)


def _ink(tone: str) -> str:
    return colour(tone, dark=False)


def _handle(key: Key) -> Any:
    from matplotlib.lines import Line2D
    from matplotlib.patches import Patch

    if key.shape == "band":
        return Patch(color=_ink(key.tone), alpha=0.5, linewidth=0)
    if key.shape in DASHES:
        return Line2D([], [], color=_ink(key.tone), linestyle=key.shape, linewidth=1.1)
    filled = "none" if key.shape in ("ring", "box") else _ink(key.tone)
    return Line2D(
        [], [], color=_ink(key.tone), linestyle="", marker=_MARKERS[key.shape], markersize=4, markerfacecolor=filled
    )


def _plot(axes: Any, frame: Frame) -> None:
    assert frame.x and frame.y
    for order, layer in enumerate(frame.layers.values()):
        _layer(axes, layer, order)
    if frame.ring:
        axes.plot(
            frame.ring.x,
            frame.ring.y,
            "o",
            color=_ink(frame.ring.tone),
            markersize=0.5 * frame.ring.size,
            markerfacecolor="none",
            zorder=99,
        )
    # A page has no curtain, so the axis of rounds ends at the cursor.
    cut = frame.curtain is not None and frame.x.low < frame.curtain < frame.x.high
    x = frame.x._replace(high=frame.curtain + 0.5) if cut and frame.curtain else frame.x
    for side, axis, limit in ((axes.xaxis, x, axes.set_xlim), (axes.yaxis, frame.y, axes.set_ylim)):
        _axis(side, axis)
        limit(axis.low, axis.high)
    if frame.x.ticks == {}:
        axes.set_axis_off()


def _axis(side: Any, axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    side.set_label_text(axis.label)
    if axis.ticks is None:
        side.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        side.set_ticks(list(axis.ticks), list(axis.ticks.values()))


def _layer(axes: Any, layer: Layer, order: int) -> None:
    from matplotlib.patches import PathPatch
    from matplotlib.path import Path

    data, style, look = layer.data, layer.style, {"color": _ink(layer.tone), "zorder": order}
    stroke = {
        "linewidth": 0.55 * style.get("line_width", 1),
        "linestyle": style.get("line_dash", "solid"),
        "alpha": style.get("line_alpha", 1),
    }
    match layer.kind:
        case "line":
            axes.plot(data["x"], data["y"], **stroke, **look)
        case "segments":
            for y0, y1, width in zip(data["y0"], data["y1"], data["line_width"], strict=True):
                axes.plot([style["x0"], style["x1"]], [y0, y1], **stroke | {"linewidth": 0.55 * width}, **look)
        case "band":
            axes.fill_between(data["x"], data["y1"], data["y2"], alpha=style["fill_alpha"], linewidth=0, **look)
        case "area":
            xy = np.column_stack((data["x"], data["y"])).astype(float)
            breaks = np.isnan(xy).any(axis=1)
            codes = np.where(np.roll(breaks, 1) | (np.arange(len(xy)) == 0), Path.MOVETO, Path.LINETO)
            if not breaks.all():
                axes.add_patch(
                    PathPatch(Path(xy[~breaks], codes[~breaks]), alpha=style["fill_alpha"], linewidth=0, **look)
                )
        case "dots":
            marks = {
                "marker": _MARKERS[style["marker"]],
                "linewidths": 0.6 * (style["marker"] == "x"),
                "alpha": style["fill_alpha"],
            }
            axes.scatter(data["x"], data["y"], (0.55 * style["size"]) ** 2, **marks, **look)
        case "text":
            for x, y, words in zip(data["x"], data["y"], data["text"], strict=True):
                axes.annotate(
                    words,
                    (x, y),
                    (0.6 * style["x_offset"], 0),
                    textcoords="offset points",
                    ha=style["text_align"],
                    va="center",
                    fontsize=0.55 * int(style["text_font_size"].removesuffix("px")),
                    **look,
                )
        case "image":
            extent = (data["x"][0], data["x"][0] + data["dw"][0], data["y"][0], data["y"][0] + data["dh"][0])
            pixels = shaded_pixels(data["shares"], layer.tone, data["opposite"], False)
            axes.imshow(pixels, extent=extent, origin="lower", aspect="auto", interpolation="nearest", zorder=order)


def _table(axes: Any, table: Table) -> None:
    rows, bars = table.rows, table.high > table.low
    n_cells = len(rows[0].cells) if rows else 0
    axes.set(ylim=(len(rows) - 0.5, -1.5), title=table.lead)
    axes.set_yticks(range(len(rows)), [f"{row.label[:44]} {row.mark}".strip() for row in rows])
    axes.tick_params(left=False, bottom=bars, labelbottom=bars)
    axes.spines[["left", *["bottom"] * (not bars)]].set_visible(False)
    if bars:
        axes.barh(
            range(len(rows)),
            [row.end - row.start for row in rows],
            0.6,
            [row.start for row in rows],
            color=[_ink(row.tone) for row in rows],
        )
        axes.set_xlim(table.low, table.high)
    headings = table.headings[len(table.headings) - n_cells :] if table.headings else []
    for height, cells in enumerate([headings, *(row.cells for row in rows)], -1):
        for place, cell in enumerate(cells):
            anchor, offset = (1, 36 * (place + 1)) if bars else ((place + 1) / n_cells, 0)
            axes.annotate(
                cell, (anchor, height), (offset, 0), ("axes fraction", "data"), "offset points", ha="right", va="center"
            )
