"""The form for the learners, made from their declared settings."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from arowviz.dashboard import controls
from arowviz.dashboard.recipe import Recipe
from arowviz.dashboard.recorder import Recorder
from arowviz.frames.scene import MAX_RUNS
from arowviz.learners.base import Learner
from arowviz.learners.catalogue import LEARNERS, settings_of
from arowviz.views.playhead import Playhead
from arowviz.words import numbered

MAIN_SETTINGS = ("r", "covariance", "rule", "variant", "C", "phi", "kernel", "gamma", "threshold")
ADD = "Add a learner…"


class _Section:
    """One learner's main settings, and the others once they are asked for."""

    def __init__(
        self,
        kind: type[Learner],
        change: Callable[[str, Any], object],
        remove: Callable[[], object],
        refuse: Callable[[str], object],
    ) -> None:
        self.kind, self._change, self._refuse = kind, change, refuse
        self._settings = {name: setting for name, setting in settings_of(kind).items() if name != "passes"}
        self._fields: dict[str, controls.Field] = {}
        self._heading, self._remove = controls.heading(""), controls.button("Remove", remove)
        self._more, self._others = controls.button("More", self._toggle), controls.stack()
        self._others.visible, self._notes = False, controls.heading("")
        main = self._add_fields([name for name in MAIN_SETTINGS if name in self._settings])
        self._more.visible = len(main) < len(self._settings)
        self.view = controls.stack(
            controls.stack(self._heading, self._more, self._remove, kind="title"), *main, self._others, self._notes
        )

    def _add_fields(self, names: list[str]) -> list[Any]:
        for name in names:
            self._fields[name] = controls.Field(self._settings[name], partial(self._change, name), self._refuse)
        return [self._fields[name].view for name in names]

    def _toggle(self) -> None:
        if missing := [name for name in self._settings if name not in self._fields]:
            views = self._add_fields(missing)
            self._show_values()
            self._others.objects = views
        self._others.visible = not self._others.visible
        self._more.label = "Less" if self._others.visible else "More"

    def show(self, learner: Learner, name: str, index: int, alone: bool) -> None:
        self._learner = learner
        self._heading.object = controls.heading_markup(name, f"learner{index}")
        self._remove.visible = not alone
        self._show_values()

    def show_notes(self, notes: Sequence[str]) -> None:
        self._notes.object = controls.notes_markup(notes)

    def _show_values(self) -> None:
        for name, field in self._fields.items():
            field.show(getattr(self._learner, name))


class LearnerForm:
    def __init__(self, recorder: Recorder, playhead: Playhead) -> None:
        self._recorder, self._playhead = recorder, playhead
        self._sections: list[_Section] = []
        self._list = controls.stack(kind="sections")
        self._add = controls.choice(
            "", {ADD: ""} | {_menu_name(kind): name for name, kind in LEARNERS.items()}, self._append
        )
        self.view = controls.stack(
            controls.heading("Learners"), self._list, controls.stack(self._add.widget, kind="wide")
        )
        recorder.param.watch(lambda _: self._show(), "recipes")
        playhead.param.watch(lambda _: self._show_notes(), "scene")  # a stream settles them at its first rows
        self._show()

    def _show(self) -> None:
        recipes = self._recorder.recipes
        learners = [recipe.learner for recipe in recipes]
        old = dict(enumerate(self._sections))
        self._sections = [
            old[i]
            if i in old and old[i].kind is type(learner)
            else _Section(type(learner), partial(self._change, i), partial(self._remove, i), self._recorder.refuse)
            for i, learner in enumerate(learners)
        ]
        for i, name in enumerate(numbered([r.learner.title + " fork" * bool(r.forks) for r in recipes])):
            self._sections[i].show(learners[i], name, i, len(learners) == 1)
        self._show_notes()
        if self._sections != list(old.values()):
            self._list.objects = [section.view for section in self._sections]
        self._add.show("", disabled=len(learners) >= MAX_RUNS)

    def _show_notes(self) -> None:
        """While a run is being recorded, the old notes hold its place."""
        scene = self._playhead.scene
        tracks = dict(zip(self._recorder.runs, scene.tracks if scene else (), strict=False))
        for section, recipe in zip(self._sections, self._recorder.recipes, strict=False):
            if recipe in tracks:
                section.show_notes(tracks[recipe].run.notes)

    def _change(self, index: int, name: str, value: Any) -> None:
        recipes = list(self._recorder.recipes)
        recipes[index] = replace(recipes[index], learner=recipes[index].learner.untrained().set_params(**{name: value}))
        self._recorder.record(recipes)

    def _remove(self, index: int) -> None:
        if recipes := [recipe for i, recipe in enumerate(self._recorder.recipes) if i != index]:
            self._recorder.record(recipes)

    def _append(self, name: str) -> None:
        if name:
            first = self._recorder.recipes[0]
            self._recorder.record(
                [*self._recorder.recipes, Recipe(LEARNERS[name](passes=first.learner.passes), first.feed)]
            )


def _menu_name(kind: type[Learner]) -> str:
    longer = {
        "PassiveAggressive": "Passive-aggressive",
        "SecondOrderPerceptron": "Second-order perceptron",
        "SCW": "SCW",
    }
    return longer.get(kind.__name__) or kind().title
