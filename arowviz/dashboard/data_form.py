"""The form for the data and how it is presented."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import param

from arowviz.dashboard import controls
from arowviz.dashboard.files import Upload, confined
from arowviz.dashboard.recipe import Recipe
from arowviz.dashboard.recorder import Recorder
from arowviz.data.dataset import Dataset
from arowviz.data.synthetic import STREAMS

MAX_ROWS = 10_000_000
OWN = "own"


class _Settings(param.Parameterized):
    rows = param.Integer(default=1, bounds=(1, MAX_ROWS))
    noise = param.Number(bounds=(0, 1), label="Label noise", doc="The share of labels to flip, such as 0.1.")
    shuffle = param.Selector(
        objects={"auto": "auto", "as given": False, "shuffled": True},
        label="Order",
        doc="Auto shuffles only rows that are grouped by label.",
    )
    seed = param.Integer(bounds=(0, 2**32))
    passes = param.Integer(default=1, bounds=(1, 100))


class DataForm:
    def __init__(self, recorder: Recorder, folders: list[Path]) -> None:
        self._recorder, self._folders = recorder, folders
        self._own: Dataset | None = None  # the last file, kept so that the user can go back to it
        self._source = controls.choice("Source", [], self._choose)
        self._path = controls.entry("Path", self._open_path, "Or type a path")
        self.upload = Upload(self._use, recorder.refuse)
        self._fields = {
            name: controls.Field(_Settings.param[name], partial(self._change, name), recorder.refuse)
            for name in ("rows", "noise", "shuffle", "seed", "passes")
        }
        self.view = controls.stack(
            controls.heading("Data"),
            controls.stack(self._source.widget, kind="wide"),
            self.upload,
            *[controls.stack(self._path.widget, kind="wide")] * bool(folders),
            *(field.view for field in self._fields.values()),
        )
        recorder.param.watch(lambda _: self._show(), "recipes")
        self._show()

    def _show(self) -> None:
        if not self._recorder.recipes:
            return
        feed = self._recorder.recipes[0].feed
        if isinstance(feed.source, Dataset):
            self._own = feed.source
        options = {stream.title: name for name, stream in STREAMS.items()}
        if own := feed.source if isinstance(feed.source, Path) else self._own:
            options = {own.name + "\N{NO-BREAK SPACE}" * (own.name in options): OWN} | options
        self._source.show(feed.source if isinstance(feed.source, str) else OWN, options=options)
        for name, field in self._fields.items():
            field.show(
                max(r.learner.passes for r in self._recorder.recipes) if name == "passes" else getattr(feed, name)
            )
        self._fields["rows"].view.visible = isinstance(feed.source, str)
        self._fields["noise"].view.visible = not self._recorder.recipes[0].learner.regression

    def _change(self, name: str, value: Any) -> None:
        recipes = self._recorder.recipes
        if name == "passes":
            self._recorder.record([replace(r, learner=r.learner.untrained().set_params(passes=value)) for r in recipes])
        else:
            self._recorder.record([replace(r, feed=replace(r.feed, **{name: value})) for r in recipes])

    def _choose(self, name: str) -> None:
        self._use(self._own if name == OWN and self._own else name)

    def _open_path(self, text: str) -> None:
        if text.strip():
            self._path.show("")
            try:
                self._use(confined(text, self._folders))
            except ValueError as error:
                self._recorder.refuse(str(error))

    def _use(self, source: str | Path | Dataset, cleanup: Callable[[], object] = lambda: None) -> None:
        feed = self._recorder.recipes[0].feed
        # Noise that was set for a synthetic stream must not slip into the user's own labels.
        feed = replace(feed, source=source, test=None, noise=feed.noise if isinstance(source, str) else 0.0)
        self._recorder.record([Recipe(recipe.learner, feed) for recipe in self._recorder.recipes], cleanup)
