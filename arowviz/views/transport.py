"""Play, step, seek and breakpoints, with the timeline and the round in words."""

import json
from typing import Any

import panel as pn
import param
from panel.custom import JSComponent

from arowviz.frames.scene import Moment
from arowviz.frames.selection import LAST_STAGE
from arowviz.frames.sentence import describe, describe_row, timeline
from arowviz.frames.theme import stylesheets
from arowviz.runs.breakpoints import KINDS, Breakpoint
from arowviz.runs.explanation import STAGES
from arowviz.runs.report import trace_columns
from arowviz.views.component import STATIC, Displayed
from arowviz.views.playhead import DISAGREEMENT, FASTEST, Playhead

_KIND_NAMES = {"feature": "use of a feature", "above": "column above", "below": "column below"}


class Transport(Displayed, JSComponent):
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
        state = {name: getattr(playhead, name) for name in ("first", "total", "playing", "speed", "slow", "problem")}
        self.state = json.dumps(state | (self._state(moment) if moment else {"round": 0}))

    def _state(self, moment: Moment) -> dict[str, Any]:
        scene, focus, t, stage = moment.scene, moment.focus, moment.t, moment.chosen.stage
        strips = focus.kept(
            "timeline", None, lambda: {"span": len(focus.run) / scene.total, "shares": timeline(focus, scene.total)}
        )
        if strips is not self.strips:
            self.strips = strips
        kinds = [*KINDS, *[DISAGREEMENT.kind] * (len(scene.tracks) > 1)]
        gone = f" The rounds before {scene.forgotten + 1:,} are forgotten." * bool(scene.forgotten)
        under_way = ("", f"Slow motion: {STAGES[stage]}.")
        return {
            "round": scene.forgotten + t,
            "following": scene.live and self._playhead.following,
            "zoom": self._playhead.zoom,
            "focus": focus.index,
            "row": f"{gone} {describe_row(focus, t) * (stage == LAST_STAGE)}".strip(),
            "lines": [
                [track.name, track.tone, *(describe(track, t) if stage == LAST_STAGE else under_way)]
                for track in scene.tracks
            ],
            "kinds": {kind: _KIND_NAMES.get(kind, kind) for kind in kinds},
            "columns": {name: name for name, column in trace_columns(focus.run).items() if column.dtype != bool},
        }

    def _handle_msg(self, message: dict[str, Any]) -> None:
        playhead, value = self._playhead, message.get("value")
        moving = playhead.playing or (playhead.following and playhead.scene and playhead.scene.live)
        with pn.io.hold():
            match message["action"], value:
                case "frame", _:
                    playhead.tick()
                case ("play", True) | ("toggle", _) if value or not moving:
                    playhead.param.update(playing=playhead.total > 0, following=playhead.round >= playhead.total)
                case "play" | "toggle", _:
                    playhead.pause()
                case "step", int():
                    playhead.step(value)
                case "go", int() | float():
                    playhead.seek(value, playing=False, following=value >= playhead.total)
                case "seek", int() | float():
                    playhead.seek(value)
                case "speed", int() | float():
                    playhead.speed = min(max(value, 1), FASTEST)
                case "focus", int():
                    playhead.focus = max(value, 0)
                case "unzoom", _:
                    playhead.zoom = None
                case "next" | "previous" as action, [str(), str(), int() | float()]:
                    playhead.jump(Breakpoint(*value), backwards=action == "previous")
                case "until", None | [str(), str(), int() | float()]:
                    playhead.param.update(until=value and Breakpoint(*value), problem="")
            self.answered = message["number"]
