"""Play, step and seek, with the timeline and the round in words."""

import json
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from arowviz.frames.sentence import describe, describe_row, timeline
from arowviz.views.playhead import FASTEST, Playhead
from arowviz.views.theme import STATIC, stylesheets


class Transport(JSComponent):
    """The browser asks for each frame of playback, so a slow or hidden page builds no backlog."""

    state = param.String(doc="JSON, which Panel and Bokeh pass on far faster than a dict.")
    strips = param.Dict()
    answered = param.Integer(default=0, doc="The number of the last request that has been drawn.")
    whole_page = param.Boolean(default=False, doc="Whether keys work anywhere on the page.")

    _esm = (STATIC / "transport.js").read_text(encoding="utf-8")
    _stylesheets = stylesheets(STATIC / "transport.css")

    def __init__(self, playhead: Playhead, **params: Any) -> None:
        super().__init__(strips={}, **{"margin": 0, "sizing_mode": "stretch_width", **params})
        self._playhead = playhead
        playhead.follow(self._refresh)

    def _refresh(self) -> None:
        playhead, moment = self._playhead, self._playhead.moment
        state = {"round": 0, "total": playhead.total, "playing": playhead.playing, "speed": playhead.speed}
        if moment:
            focus, t = moment.focus, moment.t
            strips = focus.kept(
                "timeline",
                None,
                lambda: {"span": len(focus.run) / playhead.total, "shares": timeline(focus, playhead.total)},
            )
            if strips is not self.strips:
                self.strips = strips
            state |= {
                "round": t,
                "zoom": playhead.zoom and list(playhead.zoom),
                "focus": focus.index,
                "row": describe_row(focus, t),
                "lines": [[track.name, track.tone, *describe(track, t)] for track in moment.scene.tracks],
            }
        self.state = json.dumps(state)

    def _handle_msg(self, message: dict[str, Any]) -> None:
        playhead, value = self._playhead, message.get("value")
        with pn.io.hold():
            match message["action"], value:
                case "frame", _:
                    playhead.tick()
                case "play", bool():
                    playhead.playing = value and playhead.total > 0
                case "toggle", _:
                    playhead.playing = not playhead.playing and playhead.total > 0
                case "step", int():
                    playhead.step(value)
                case "seek", int() | float():
                    playhead.seek(value)
                case "speed", int() | float():
                    playhead.speed = min(max(value, 1), FASTEST)
                case "focus", int():
                    playhead.focus = max(value, 0)
                case "unzoom", _:
                    playhead.zoom = None
            self.answered = message["number"]
