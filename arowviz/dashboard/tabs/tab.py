"""What all tabs have in common."""

from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, ClassVar, Protocol

import panel as pn

from arowviz.dashboard import controls
from arowviz.dashboard.recorder import Recorder
from arowviz.frames.charts import OVERVIEW, Chart
from arowviz.views.playhead import Playhead
from arowviz.views.view import View


class Page(Protocol):
    playhead: Playhead
    recorder: Recorder

    def open(self, name: str) -> None: ...

    def send_file(self, name: str, write: Callable[[BinaryIO], object]) -> None: ...


class Tab:
    """A grid of views, drawn only while it is open."""

    charts: ClassVar[Sequence[str]] = OVERVIEW
    layout: ClassVar[str] = "even"  # a class in controls.css

    def __init__(self, page: Page) -> None:
        self.page, self.playhead, self.recorder = page, page.playhead, page.recorder
        self.keys: dict[str, Callable[[], object]] = {}
        tools, form = self.make_tools(), self.make_form()
        self.tools = controls.stack(*tools, kind="tools")
        self.tools.visible = bool(tools)
        self.views = [View(self.playhead, chart) for chart in self.make_charts()]
        cards = [controls.stack(*form, kind="form")] * bool(form) + [view.card for view in self.views]
        self.grid = pn.Column(*cards, css_classes=["grid", self.layout], stylesheets=controls.STYLE, margin=0)

    def make_charts(self) -> Sequence[str | Chart]:
        return self.charts

    def make_tools(self) -> list[Any]:
        """The controls above the grid."""
        return []

    def make_form(self) -> list[Any]:
        """The controls in the grid's first card."""
        return []

    def sync(self) -> None:
        """Fit the controls to the runs, before the views are drawn."""

    def follow(self, on: bool) -> None:
        for view in self.views:
            view.follow(False)
        self.playhead.follow(self.sync, on)
        for view in self.views:
            view.follow(on)

    def close(self) -> None:
        """Let go of whatever outlives the page."""


class TargetsTab(Tab):
    charts, layout = ("network", "targets", "confusion", "strip", "links"), "tall-first"
