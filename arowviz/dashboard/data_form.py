"""The form for the data and how it is presented."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import param

from arowviz.dashboard import controls
from arowviz.dashboard.files import Upload, confined, offered
from arowviz.dashboard.recipe import SAMPLE, Files, Source
from arowviz.dashboard.recorder import Recorder
from arowviz.data.samples import SAMPLES
from arowviz.data.synthetic import STREAMS
from arowviz.runs.run import Run

MAX_ROWS = 10_000_000
OWN, FILE = "own", "file:"


class FeedSettings(param.Parameterized):
    rows = param.Integer(default=1, bounds=(1, MAX_ROWS))
    noise = param.Number(bounds=(0, 1), label="Label noise", doc="The share of labels to flip, such as 0.1.")
    shuffle = param.Selector(
        objects={"auto": "auto", "as given": False, "shuffled": True},
        label="Order",
        doc="Auto shuffles only rows that are grouped by label.",
    )
    seed = param.Integer(bounds=(0, 2**32))
    passes = param.Integer(default=1, bounds=(1, 100))
    held_out = param.Number(bounds=(0, 0.9), label="Share held out", doc="Rows kept from training, such as 0.2.")


class DataForm:
    def __init__(self, recorder: Recorder, folders: list[Path], opened: Callable[[], object]) -> None:
        """`opened` is called when a file has been read."""
        self._recorder, self._folders, self._opened = recorder, folders, opened
        self._own: Any = None  # the last data of the user's, kept so that they can go back to it
        self._options = {stream.title: name for name, stream in STREAMS.items()}
        self._options |= {one.title + " (download)" * (not one.offline): SAMPLE + name for name, one in SAMPLES.items()}
        self._options |= {f"./{name}": FILE + name for name in offered(folders)}
        self._source = controls.choice("Source", [], self._choose)
        self._path = controls.entry("Path", self._open_path, "Or type a path")
        self.upload = Upload(self._use, recorder.refuse)
        self._fields = {
            name: controls.Field(FeedSettings.param[name], partial(self._change, name), recorder.refuse)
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
        if not (recipes := self._recorder.recipes):
            return
        feed, options = self._recorder.feed, self._options
        own = self._own if isinstance(feed.source, str) else feed.source
        if recipes[0] in self._recorder.runs:
            self._own = own
        if own is not None:
            name = "Live stream" if isinstance(own, Run) else own.name
            options = {name + "\N{NO-BREAK SPACE}" * (name in options): OWN} | options
        self._source.show(feed.source if feed.source in options.values() else OWN, options=options)
        for name, field in self._fields.items():
            field.show(max(recipe.learner.passes for recipe in recipes) if name == "passes" else getattr(feed, name))
        self._fields["rows"].view.visible = feed.synthetic
        self._fields["noise"].view.visible = not recipes[0].learner.regression

    def _change(self, name: str, value: Any) -> None:
        if name == "passes":
            learners = {r.learner: r.learner.untrained().set_params(passes=value) for r in self._recorder.recipes}
            self._recorder.record(
                [replace(recipe, learner=learners[recipe.learner]) for recipe in self._recorder.recipes]
            )
        else:
            self._recorder.change_feed(**{name: value})

    def _choose(self, name: str) -> None:
        if name.startswith(FILE):
            self._open_path(name.removeprefix(FILE))
        else:
            self._use(self._own if name == OWN else name)

    def _open_path(self, text: str) -> None:
        if text.strip():
            self._path.show("")
            try:
                self._use(Files((confined(text, self._folders),)))
            except ValueError as error:
                self._recorder.refuse(str(error))

    def _use(self, source: Source) -> None:
        new_file = isinstance(source, Files) and source is not self._own
        self._recorder.feed_with(self._recorder.feed.with_source(source), lambda: new_file and self._opened())
