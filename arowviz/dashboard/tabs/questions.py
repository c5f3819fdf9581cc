"""The Round, Features and Race tabs."""

from typing import Any

from arowviz.dashboard import controls
from arowviz.dashboard.tabs.tab import Tab
from arowviz.frames.features import weighted_track
from arowviz.frames.margin import usual_column
from arowviz.frames.race import rival_of
from arowviz.frames.selection import LAST_STAGE
from arowviz.runs.report import trace_columns
from arowviz.views.playhead import DISAGREEMENT

MOST_CLASSES = 2000


class RoundTab(Tab):
    charts, layout = ("arithmetic", "data", "shares", "changes", "decisions"), "two-over-three"

    def make_tools(self) -> list[Any]:
        self._motion = controls.choice("Motion", {"a round a step": False, "slow: four stages": True}, self._slow)
        return [self._motion.widget]

    def _slow(self, on: bool) -> None:
        self.playhead.param.update(
            slow=on, chosen=self.playhead.chosen._replace(stage=0 if on and self.playhead.round else LAST_STAGE)
        )

    def follow(self, on: bool) -> None:
        if not on and self.playhead.slow:  # the other tabs show whole rounds
            self._motion.show(False)
            self._slow(False)
        super().follow(on)


class FeaturesTab(Tab):
    charts, layout = ("strongest", "weight", "least-certain", "teachers"), "wide-second"

    def make_tools(self) -> list[Any]:
        self._shown: object = None
        self._search = controls.entry("Search", self._find, "part of a name")
        self._search.widget.param.watch(lambda change: self._find(change.new), "value_input")
        self._class = controls.choice("Class", [], lambda code: self.playhead.choose(target=code))
        return [self._search.widget, self._class.widget]

    def _find(self, text: str) -> None:
        if text != self.playhead.chosen.search:
            self.playhead.choose(search=text, feature=None)

    def sync(self) -> None:
        track = self.playhead.moment and weighted_track(self.playhead.moment)
        if track and track is not self._shown:
            self._shown, n_classes = track, min(len(track.run.final.classes_), MOST_CLASSES)
            options = {track.class_name(code, 200): code for code in range(n_classes)}
            self._class.show(min(self.playhead.chosen.target, n_classes - 1), options=options, visible=n_classes > 2)


class RaceTab(Tab):
    charts = ("error", "recent-error", "held-out", "standings", "disagreements", "trace")

    def make_tools(self) -> list[Any]:
        choose, jump = self.playhead.choose, self.playhead.jump
        self._shown: object = None
        self._labels = controls.narrow(
            controls.choice("Labels", {"noisy": False, "clean": True}, lambda on: choose(clean=on))
        )
        self._rival = controls.choice("Rival", [], lambda index: choose(rival=index))
        self._column = controls.choice("Trace", [], lambda name: choose(column=name))
        self._jumps = [
            controls.action("Previous disagreement", lambda: jump(DISAGREEMENT, backwards=True)),
            controls.action("Next disagreement", lambda: jump(DISAGREEMENT)),
        ]
        return [self._labels.widget, self._rival.widget, *self._jumps, self._column.widget]

    def sync(self) -> None:
        if not (moment := self.playhead.moment) or moment.focus is self._shown:
            return
        self._shown = focus = moment.focus
        rival = rival_of(moment.scene, focus, moment.chosen.rival)
        others = {track.name: track.index for track in moment.scene.tracks if track is not focus}
        columns = [
            name for name, column in trace_columns(focus.run).items() if column.dtype != bool and name != "error"
        ]
        self._labels.show(moment.chosen.clean, visible=focus.run.flipped is not None)
        self._rival.show(rival and rival.index, options=others, visible=rival is not None)
        self._column.show(
            moment.chosen.column if moment.chosen.column in columns else usual_column(columns), options=columns
        )
        for button in self._jumps:
            button.visible = rival is not None
