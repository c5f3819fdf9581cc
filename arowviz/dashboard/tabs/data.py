"""The Data tab: what was understood of the data, and the controls that correct it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from arowviz.dashboard import controls
from arowviz.dashboard.data_form import FeedSettings
from arowviz.dashboard.files import Upload
from arowviz.dashboard.recipe import Feed, Files
from arowviz.dashboard.tabs.tab import Tab
from arowviz.data.dataset import Dataset
from arowviz.data.preparation import KINDS
from arowviz.data.readers.detect import FORMATS
from arowviz.errors import DataError
from arowviz.frames import preview
from arowviz.frames.charts import Chart
from arowviz.frames.frame import Frame
from arowviz.frames.scene import Moment

AUTO = {"auto": "auto"}
MOST_OPTIONS = 1000


class _Unread(NamedTuple):
    files: Files
    feed: Feed
    error: DataError


class DataTab(Tab):
    layout = "tall-first"

    def make_charts(self) -> Sequence[Chart]:
        def drawn(draw: Callable[[Dataset], Frame]) -> Callable[[Moment], Frame]:
            def frame(moment: Moment) -> Frame:
                if unread := self._unread():
                    return Frame(note=f"{unread.files.name} has not been read yet. Answer on the left.")
                return moment.focus.slow(draw.__name__, None, lambda: draw(moment.focus.run.stream.data))

            return frame

        parts = {
            "What was read": preview.facts,
            "Class balance": preview.balance,
            "Columns": preview.columns,
            "First rows": preview.first_rows,
        }
        return [Chart(title, drawn(draw), False) for title, draw in parts.items()]

    def make_form(self) -> list[Any]:
        def option(name: str) -> Callable[[Any], None]:
            return lambda value: self._read_with(**{name: value})

        self._reading = {
            "format": controls.choice("Format", AUTO | {name: name for name in FORMATS}, option("format")),
            "label": controls.choice("Label column", AUTO, option("label")),
            "header": controls.choice("Header", AUTO | {"first row": True, "none": False}, option("header")),
            "decimal": controls.choice("Decimal mark", AUTO | {"point": ".", "comma": ","}, option("decimal")),
            "scale": controls.choice("Scale numbers", {"to at most 1": "auto", "no": "none"}, option("scale")),
            "sheet": controls.entry("Sheet", option("sheet"), "the largest"),
            "targets": controls.entry("SNoW targets", option("targets"), "such as 0-3,6"),
            "confusion": controls.entry("Confusion set", option("confusion"), "such as their/there"),
        }
        self._column = controls.choice("Treat the column", [], lambda _: self._show())
        self._kind = controls.choice("as", ["label", *KINDS], self._set_kind)
        change = self.recorder.change_feed
        self._classes = controls.entry(
            "Keep classes",
            lambda text: change(classes=tuple(filter(None, map(str.strip, text.split(","))))),
            "all, or such as 3, 5",
        )
        self._versus = controls.choice("Against the rest", [], lambda name: change(versus=name))
        self._held_out = controls.Field(FeedSettings.param.held_out, self._test_on, self.recorder.refuse)
        self._test = Upload(
            lambda files: self._test_on(0.0, files),
            self.recorder.refuse,
            purpose="Test file",
            prompt="Or open a test file…",
        )
        self._file_part = controls.stack(
            controls.heading("Reading"), *(c.widget for c in (*self._reading.values(), self._column, self._kind))
        )
        self.recorder.param.watch(lambda *_: self._show(), ["recipes", "failure"])
        self.recorder.param.watch(lambda _: self.playhead.redraw(), "failure")
        self._show()
        task = (self._classes.widget, self._versus.widget, controls.heading("Testing"), self._held_out.view, self._test)
        return [self._file_part, controls.heading("Task"), *task]

    def close(self) -> None:
        self._test.close()

    def _unread(self) -> _Unread | None:
        """A new file that could not be read as it was."""
        if not self.recorder.failure or not self.recorder.runs:
            return None
        (recipe, *_), error = self.recorder.failure
        source, shown = recipe.feed.source, self.recorder.shown.feed.source
        new = isinstance(source, Files) and not (isinstance(shown, Files) and shown.paths == source.paths)
        return _Unread(source, recipe.feed, error) if new and isinstance(error, DataError) else None

    def _show(self) -> None:
        if not self.recorder.runs:
            return
        unread, feed, loaded = self._unread(), self.recorder.shown.feed, self.recorder.meal().loaded
        files = unread.files if unread else feed.source
        self._file_part.visible = isinstance(files, Files)
        if isinstance(files, Files):
            self._show_reading(files.arguments, loaded, unread)
        classes = [] if loaded.continuous else list(map(str, loaded.classes[:MOST_OPTIONS].tolist()))
        self._classes.show(", ".join(feed.classes))
        self._versus.show(feed.versus, options={"(no class)": ""} | {name: name for name in classes})
        self._held_out.show((unread.feed if unread else feed).held_out)

    def _show_reading(self, arguments: dict[str, Any], loaded: Dataset, unread: _Unread | None) -> None:
        preparation = None if unread else loaded.preparation
        format, columns = (preparation.format, preparation.columns) if preparation else ("", [])
        names = getattr(unread.error, "columns", []) if unread else [column.name for column in columns]
        shown = {
            "format": True,
            "label": bool(names),
            "sheet": format in ("", "xlsx"),
            "targets": format in ("", "snow"),
            "confusion": format in ("", "text"),
        }
        labels = [*names[:MOST_OPTIONS], *filter(None, [arguments.get("label")])]
        self._reading["label"].show("auto", options=AUTO | {name: name for name in labels})
        for name, control in self._reading.items():
            blank = "" if name in ("sheet", "targets", "confusion") else "auto"
            control.show(arguments.get(name, blank), visible=shown.get(name, bool(unread or columns)))
        kinds = {column.name: column.kind for column in columns[:MOST_OPTIONS]}
        chosen = self._column.widget.value if self._column.widget.value in kinds else next(iter(kinds), None)
        self._column.show(chosen, options=list(kinds), visible=bool(kinds))
        self._kind.show(kinds.get(chosen or "", "label"), visible=bool(kinds))

    def _test_on(self, held_out: float, test: Files | None = None) -> None:
        """While a new file awaits an answer, this is for that file and not for the data on screen."""
        if unread := self._unread():
            self.recorder.feed_with(replace(unread.feed, held_out=held_out, test=test))
        else:
            self.recorder.change_feed(held_out=held_out, test=test)

    def _set_kind(self, kind: str) -> None:
        files, column = self.recorder.shown.feed.source, self._column.widget.value
        if isinstance(files, Files):
            self._read_with(
                **{"label": column} if kind == "label" else {"kinds": files.arguments.get("kinds", {}) | {column: kind}}
            )

    def _read_with(self, **changes: Any) -> None:
        feed = unread.feed if (unread := self._unread()) else self.recorder.shown.feed
        if isinstance(feed.source, Files):
            self.recorder.feed_with(
                replace(feed, source=feed.source.read_with(**changes), classes=(), versus="", corrections=())
            )
