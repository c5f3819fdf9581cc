"""A titled card that shows a chart and follows a playhead."""

import json
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import panel as pn
import param
from bokeh import events
from panel.custom import Child

from arowviz.export.figures import FORMATS, write_frame
from arowviz.frames import theme
from arowviz.frames.card import card_words
from arowviz.frames.charts import Chart, chart_named
from arowviz.frames.frame import Frame, Pick
from arowviz.runs.run import Run
from arowviz.views.component import STATIC, Component, Displayed, download, script
from arowviz.views.playhead import Playhead
from arowviz.views.plot import Plot

ALONE_HEIGHT = 300


class Card(Component):
    """Its words change without a new layout of the page, and are never read as markup.

    It also draws the curtain and the ring, so that a moving cursor does not repaint the plot.
    """

    words = param.String(doc="JSON, which Panel and Bokeh pass on far faster than a dict.")
    plot = Child()

    _esm = script(theme.STATIC / "card.js", STATIC / "view.js")
    _stylesheets = theme.stylesheets(theme.STATIC / "card.css")


class View(Displayed, pn.viewable.Viewer):
    """One chart, by name. It follows a Playhead or, given a Run, shows its last round."""

    def __init__(self, source: Playhead | Run, chart: str | Chart = "margin") -> None:
        super().__init__()
        self.chart = chart_named(chart) if isinstance(chart, str) else chart
        self.playhead = source if isinstance(source, Playhead) else Playhead(source, round=len(source))
        self.on_pick: Callable[[Pick], object] = self.playhead.pick
        self.on_tap: Callable[[float, float], object] = self._go_to
        self._plot = Plot() if self.chart.plotted else None
        pane = self._plot and pn.pane.Bokeh(self._plot.figure, sizing_mode="stretch_both", margin=0)
        self.card = Card(plot=pane, margin=0)
        self.card.on_msg(lambda event: self._handle(event.data))
        self.shown = Frame()
        if self._plot:
            self._plot.figure.on_event(events.Tap, lambda event: self.shown.x and self.on_tap(event.x, event.y))
            self._plot.figure.on_event(events.SelectionGeometry, self._dragged)
        self.follow()

    def follow(self, on: bool = True) -> None:
        """Start or stop following the playhead. A view out of sight should cost nothing."""
        self.playhead.follow(self.refresh, on)

    def refresh(self) -> None:
        moment = self.playhead.moment
        frame = moment and self.playhead.when_ready(lambda: self.chart.frame(moment))
        if frame is None and moment and moment.scene.live and self.shown.title:
            return  # a stream would flicker
        self.shown = frame = frame or Frame(
            note="Working…" if moment else "Waiting for the first round…", title=self.chart.title
        )
        if self._plot and frame.x:
            self._plot.draw(frame, self.playhead.dark)
        self.card.words = json.dumps(card_words(frame) | {"dark": self.playhead.dark})
        if not pn.state.curdoc or not pn.state.curdoc.session_context:
            pn.io.push_notebook(self.card)

    def _handle(self, message: dict[str, Any]) -> None:
        match message:
            case {"pick": [str(kind), int(value)]}:
                self.on_pick(Pick(kind, value))
            case {"save": format} if format in FORMATS and not self.shown.note:
                frame, name = self.shown, re.sub(r"\W+", "-", self.shown.title.lower())
                self.playhead.worker.submit(
                    lambda: download(f"{name}.{format}", lambda file: write_frame(frame, file, format)),
                    lambda job: self.card._send_msg(job.result()),
                )

    def _go_to(self, x: float, y: float) -> None:
        frame, moment = self.shown, self.playhead.moment
        if frame.points and frame.x and frame.y:
            offsets = np.array([point[:2] for point in frame.points]) - (x, y)
            spans = [axis.high - axis.low for axis in (frame.x, frame.y)]
            self.on_pick(frame.points[np.hypot(*(offsets / spans).T).argmin()][2])
        elif moment and self.chart.round_at:
            t = self.chart.round_at(moment, x - moment.scene.forgotten * (frame.curtain is not None), y)
            if t is not None:
                self.playhead.seek(moment.scene.forgotten + t)
        elif frame.curtain is not None:
            self.playhead.seek(x)

    def _dragged(self, event: Any) -> None:
        if event.final:
            self.playhead.zoom_to(event.geometry["x0"], event.geometry["x1"])

    def __panel__(self) -> Card:
        self.card.param.update(height=ALONE_HEIGHT, sizing_mode="stretch_width")  # in a tab, the grid sizes the card
        return self.card
