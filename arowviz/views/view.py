"""A titled card that shows a frame and follows a playhead."""

import json
from typing import Any, ClassVar

import panel as pn
import param
from bokeh import events
from panel.custom import Child

from arowviz.frames.frame import Axis, Frame, Table
from arowviz.frames.scene import Moment
from arowviz.runs.run import Run
from arowviz.views.component import Component
from arowviz.views.playhead import Playhead
from arowviz.views.plot import Plot
from arowviz.views.theme import STATIC, stylesheets


class Card(Component):
    """Its words change without a new layout of the page, and are never read as markup.

    It also draws the curtain and the ring, so that a moving cursor does not repaint the plot.
    """

    words = param.String(doc="JSON, which Panel and Bokeh pass on far faster than a dict.")
    plot = Child()

    _esm = (STATIC / "card.js").read_text(encoding="utf-8")
    _stylesheets = stylesheets(STATIC / "card.css")


class View(pn.viewable.Viewer):
    """Follows a Playhead or, given a Run, shows its last round."""

    title: ClassVar[str]
    plotted: ClassVar[bool] = True  # False if every frame is a table

    def __init__(self, source: Playhead | Run) -> None:
        super().__init__()
        self.playhead = source if isinstance(source, Playhead) else Playhead(source, round=len(source))
        self._plot = Plot() if self.plotted else None
        pane = self._plot and pn.pane.Bokeh(self._plot.figure, sizing_mode="stretch_both", margin=0)
        self.card = Card(plot=pane, margin=0)
        self.shown = Frame()
        if self._plot:
            self._plot.figure.on_event(events.Tap, self._tapped)
            self._plot.figure.on_event(events.SelectionGeometry, self._dragged)
        self.follow()

    def frame(self, moment: Moment) -> Frame:
        raise NotImplementedError

    def round_at(self, moment: Moment, x: float, y: float) -> float | None:
        """Where a click on the plot leads."""
        return None if self.shown.curtain is None else x

    def follow(self, on: bool = True) -> None:
        """Start or stop following the playhead. A view out of sight should cost nothing."""
        self.playhead.follow(self.refresh, on)

    def refresh(self) -> None:
        moment = self.playhead.moment
        try:
            frame = moment and self.playhead.when_ready(lambda: self.frame(moment))
        except ValueError as error:
            frame = Frame(note=sentence_case(str(error)))
        self.shown = frame = frame or Frame(note="Working…")
        if self._plot and frame.x:
            self._plot.draw(frame, self.playhead.dark)
        words = {
            "title": frame.title or self.title,
            "subject": frame.subject,
            "hint": frame.hint,
            "note": frame.note,
            "keys": [list(key) for key in frame.keys],
            "table": frame.table and _laid_out(frame.table),
            "curtain": None if frame.curtain is None else _share(frame.curtain + 0.5, frame.x),
            "ring": frame.ring and [_share(frame.ring.x, frame.x), _share(frame.ring.y, frame.y), *frame.ring[2:]],
        }
        self.card.words = json.dumps(words)
        if not pn.state.curdoc or not pn.state.curdoc.session_context:
            pn.io.push_notebook(self.card)

    def _tapped(self, event: Any) -> None:
        moment = self.playhead.moment
        if moment and self.shown.x and (t := self.round_at(moment, event.x, event.y)) is not None:
            self.playhead.seek(t)

    def _dragged(self, event: Any) -> None:
        if event.final:
            self.playhead.zoom_to(event.geometry["x0"], event.geometry["x1"])

    def __panel__(self) -> Card:
        return self.card


def sentence_case(message: str) -> str:
    return message[:1].upper() + message[1:] + "." * (not message.endswith("."))


def _share(value: float, axis: Axis | None) -> float:
    assert axis
    return (value - axis.low) / (axis.high - axis.low)


def _laid_out(table: Table) -> dict[str, Any]:
    """The table with its bars as percentages of their column."""

    def place(value: float) -> float:
        return round(100 * min(max(float(value - table.low) / (table.high - table.low), 0), 1), 1)

    bars = table.high > table.low
    rows = [
        {"label": row.label, "mark": row.mark, "cells": row.cells, "tone": row.tone}
        | ({"bar": [place(value) for value in (row.start, row.end, *(row.zone or (0, 0)))]} if bars else {})
        for row in table.rows
    ]
    return {
        "headings": table.headings,
        "rows": rows,
        "lead": table.lead,
        "foot": table.foot,
        "width": table.label_width,
    }
