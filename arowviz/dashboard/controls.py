"""Panel's widgets in this page's style. Each reports what the user does, and not what code sets."""

import html
import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import panel as pn
import param

from arowviz.frames.theme import stylesheets
from arowviz.learners.catalogue import parse_setting

STATIC = Path(__file__).parent / "static"
STYLE = stylesheets(STATIC / "controls.css")
_LOOK: dict[str, Any] = {"stylesheets": STYLE, "margin": 0, "sizing_mode": "stretch_width"}


class Control:
    """A widget whose value code can `show` without that counting as a change."""

    def __init__(self, widget: Any, changed: Callable[[Any], object], event: str = "value") -> None:
        self.widget, self._showing = widget, False
        widget.param.watch(lambda change: self._showing or changed(change.new), event)

    def show(self, value: Any, **params: Any) -> None:
        self._showing = True
        try:
            self.widget.param.update(value=value, **params)
        finally:
            self._showing = False


def choice(label: str, options: Any, changed: Callable[[Any], object]) -> Control:
    return Control(pn.widgets.Select(label=label, options=options, **_LOOK), changed)


def entry(label: str, changed: Callable[[str], object], placeholder: str = "") -> Control:
    return Control(pn.widgets.TextInput(label=label, placeholder=placeholder, max_length=100_000, **_LOOK), changed)


def slider(low: float, high: float, step: float, changed: Callable[[float], object]) -> Control:
    widget = pn.widgets.FloatSlider(start=low, end=high, step=step, show_value=False, tooltips=False, **_LOOK)
    return Control(widget, changed, "value_throttled")


def button(label: str, clicked: Callable[[], object]) -> Any:
    return pn.widgets.Button(label=label, on_click=lambda _: clicked(), stylesheets=STYLE, margin=0)


def action(label: str, clicked: Callable[[], object]) -> Any:
    """A button with a frame, for something that changes the runs."""
    widget = button(label, clicked)
    widget.css_classes = ["action"]
    return widget


def narrow(control: Control) -> Control:
    control.widget.css_classes = ["narrow"]
    return control


def note(words: str) -> Any:
    return pn.pane.HTML(notes_markup([words]), **_LOOK)


def heading(words: str) -> Any:
    return pn.pane.HTML(f"<h3>{html.escape(words)}</h3>", **_LOOK)


def notes_markup(notes: Sequence[str]) -> str:
    return f"<p>{html.escape(' '.join(notes))}</p>"


def heading_markup(name: str, tone: str) -> str:
    return f'<h3 class="learner"><i style="background: var(--{tone})"></i>{html.escape(name)}</h3>'


def stack(*parts: Any, kind: str = "stack") -> Any:
    return pn.Column(*parts, css_classes=[kind], **_LOOK)


class Field:
    """The control for one declared setting. Numbers are typed, so that a bad one gets a message."""

    def __init__(
        self, setting: param.Parameter, changed: Callable[[Any], object], refuse: Callable[[str], object]
    ) -> None:
        def typed(text: str) -> None:
            try:
                value = parse_setting(setting, text)
            except ValueError as error:
                refuse(str(error))
            else:
                changed(value)

        self._typed, self._slider = isinstance(setting, param.Number), None
        if isinstance(setting, param.Boolean):
            self._control = choice(setting.label, {"on": True, "off": False}, changed)
        elif isinstance(setting, param.Selector):
            self._control = choice(setting.label, dict(setting.names) or list(setting.objects), changed)
        else:
            self._control = entry(setting.label, typed, "auto" * setting.allow_None)
            if setting.softbounds:
                low, high = map(math.log10, setting.softbounds)
                self._slider = slider(low, high, 0.1, lambda power: changed(float(f"{10**power:.2g}")))
        self._control.widget.description = setting.doc
        self.view = (
            stack(self._control.widget, self._slider.widget, kind="sliding") if self._slider else self._control.widget
        )

    def show(self, value: Any) -> None:
        self._control.show(("" if value is None else f"{value:.12g}") if self._typed else value)
        if self._slider:
            place = min(max(math.log10(value), self._slider.widget.start), self._slider.widget.end)
            self._slider.show(place)
