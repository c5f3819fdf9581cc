"""A Bokeh figure that draws any frame, and sends only what has changed."""

from typing import Any

import numpy as np
from bokeh import models

from arowviz.frames.frame import Axis, Frame, Layer
from arowviz.frames.theme import FONT, colour, shaded_pixels

_GLYPHS = {
    "line": (models.Line, ("line_color",)),
    "segments": (models.Segment, ("line_color",)),
    "area": (models.Patch, ("fill_color",)),
    "band": (models.VArea, ("fill_color",)),
    "dots": (models.Scatter, ("fill_color", "line_color")),
    "text": (models.Text, ("text_color",)),
    "image": (models.ImageRGBA, ()),
}
# The unit is shared by all the ticks, and used only while they stay short in it.
_SHORT_NUMBERS = """
const top = Math.max(...ticks.map(Math.abs)), gap = Math.abs(ticks[1] - ticks[0]) || top
const [unit, suffix] = top >= 1e6 && gap >= 1e4 ? [1e6, "M"] : top >= 1e4 && gap >= 100 ? [1e3, "k"] : [1, ""]
const plain = (tick / unit).toLocaleString("en", {maximumSignificantDigits: 9})
const text = tick == 0 ? "0" : top >= 1e9 || top < 1e-3 ? tick.toExponential(1) : plain + suffix
return text.replaceAll("-", "−")
"""


class Plot:
    def __init__(self) -> None:
        # Fixed borders and explicit ranges: a change of either would lay out the whole page again.
        self.figure = models.Plot(
            x_range=models.Range1d(),
            y_range=models.Range1d(),
            sizing_mode="stretch_both",
            toolbar_location=None,
            min_border_left=58,
            min_border_right=14,
            min_border_top=6,
            min_border_bottom=0,
            outline_line_color=None,
            background_fill_color=None,
            border_fill_color=None,
            lod_threshold=None,
        )
        self._sides = [_Side(self.figure, dimension) for dimension in (0, 1)]
        self._zoom = models.BoxSelectTool(dimensions="width", renderers=[], continuous=False)
        self.figure.renderers = [models.Span(visible=False)]  # Bokeh warns of a plot with nothing in it
        self.figure.toolbar = models.Toolbar(tools=[self._zoom], active_drag=None)
        self._drawn: dict[str, Layer] = {}
        self._renderers: dict[str, Any] = {}
        self._dark: bool | None = None
        self._over_rounds = False

    def draw(self, frame: Frame, dark: bool) -> None:
        assert frame.x and frame.y
        if _outline(frame.layers) != _outline(self._drawn) or dark != self._dark:
            self._rebuild(frame.layers, dark)
        for name, layer in frame.layers.items():
            old, renderer = self._drawn[name], self._renderers[name]
            if layer is old:
                continue
            if (layer.tone, layer.style) != (old.tone, old.style):
                renderer.glyph.update(**_style(layer, dark))
            if not all(np.array_equal(column, old.data[key]) for key, column in layer.data.items()):
                renderer.data_source.data = _columns(layer, dark)
        self._drawn = frame.layers
        for side, axis in zip(self._sides, (frame.x, frame.y), strict=True):
            side.draw(axis)
        if self._over_rounds != (frame.curtain is not None):
            self._over_rounds = not self._over_rounds
            self.figure.toolbar.active_drag = self._zoom if self._over_rounds else None

    def _rebuild(self, layers: dict[str, Layer], dark: bool) -> None:
        self._renderers = {}
        for name, layer in layers.items():
            columns = _columns(layer, dark)
            glyph = _GLYPHS[layer.kind][0](**{key: key for key in columns}, **_style(layer, dark))
            self._renderers[name] = models.GlyphRenderer(
                glyph=glyph, data_source=models.ColumnDataSource(columns), name=name
            )
        self.figure.renderers = list(self._renderers.values())
        self._drawn, self._dark = layers, dark
        self._zoom.overlay.update(fill_color=colour("accent", dark), fill_alpha=0.15, line_color=None)
        for side in self._sides:
            side.paint(dark)


class _Side:
    """One axis, with its range and grid."""

    def __init__(self, figure: Any, dimension: int) -> None:
        self._range = figure.y_range if dimension else figure.x_range
        self._even = {
            "ticker": models.BasicTicker(desired_num_ticks=4, num_minor_ticks=0),
            "formatter": models.CustomJSTickFormatter(code=_SHORT_NUMBERS),
        }
        self._named = {
            "ticker": models.FixedTicker(),
            # Names pass as data, because Bokeh reads TeX in label overrides.
            "formatter": models.CustomJSTickFormatter(
                code="return names[places.indexOf(tick)]", args={"names": [], "places": []}
            ),
        }
        self._axis = models.LinearAxis(
            **self._even,
            axis_label_text_font=FONT,
            axis_label_text_font_size="11px",
            axis_label_text_font_style="normal",
            axis_label_standoff=5,
            major_label_text_font=FONT,
            major_label_text_font_size="10.5px",
            major_label_standoff=5,
            major_tick_line_color=None,
        )
        self._axis.update(major_tick_in=0, major_tick_out=0)
        self._grid = models.Grid(dimension=dimension, axis=self._axis)
        figure.add_layout(self._axis, "left" if dimension else "below")
        figure.add_layout(self._grid)
        self._figure, self._drawn = figure, Axis("", 0, 1)

    def draw(self, axis: Axis) -> None:
        if axis == self._drawn:
            return
        self._range.update(start=axis.low, end=axis.high)
        if axis.ticks:
            self._named["ticker"].ticks = list(axis.ticks)
            self._named["formatter"].args = {"names": list(axis.ticks.values()), "places": list(axis.ticks)}
        shown = axis.ticks != {}
        label = axis.label.replace("$$", "$\u200b$").replace("\\", "\\\u200b")  # or Bokeh would read it as TeX
        self._axis.update(**self._named if axis.ticks else self._even, axis_label=label, visible=shown)
        self._grid.visible = shown and not axis.categorical
        if not shown:
            self._figure.update(min_border_left=0, min_border_right=0)
        self._drawn = axis

    def paint(self, dark: bool) -> None:
        muted = colour("muted", dark)
        self._axis.update(
            axis_label_text_color=muted, major_label_text_color=muted, axis_line_color=colour("rule", dark)
        )
        self._grid.grid_line_color = colour("grid", dark)


def _outline(layers: dict[str, Layer]) -> list[tuple[str, str]]:
    return [(name, layer.kind) for name, layer in layers.items()]


def _style(layer: Layer, dark: bool) -> dict[str, Any]:
    font = {"text_font": {"value": FONT}} if layer.kind == "text" else {}
    return dict.fromkeys(_GLYPHS[layer.kind][1], colour(layer.tone, dark)) | font | layer.style


def _columns(layer: Layer, dark: bool) -> dict[str, Any]:
    if layer.kind != "image":
        return {key: column if key == "text" else np.asarray(column, np.float64) for key, column in layer.data.items()}
    data = dict(layer.data)
    pixels = shaded_pixels(data.pop("shares"), layer.tone, data.pop("opposite"), dark)
    return data | {"image": [pixels.view(np.uint32)[..., 0]]}
