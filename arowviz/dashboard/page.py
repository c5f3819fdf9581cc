"""The whole dashboard."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, BinaryIO
from urllib.parse import parse_qs, urlencode

import panel as pn
import param
from panel.custom import Child

from arowviz.dashboard import controls
from arowviz.dashboard.address import Query, from_query, to_query
from arowviz.dashboard.code import python_code
from arowviz.dashboard.cooking import Kitchen
from arowviz.dashboard.data_form import DataForm
from arowviz.dashboard.exports import EXPORTS
from arowviz.dashboard.files import allowed_folders
from arowviz.dashboard.learner_form import LearnerForm
from arowviz.dashboard.lessons import LESSONS
from arowviz.dashboard.memory import release_memory_soon, share_one_heap
from arowviz.dashboard.recipe import FIRST_FEED, Recipe, default_learners
from arowviz.dashboard.recorder import Recorder
from arowviz.dashboard.server import send_without_delay, serve
from arowviz.dashboard.tabs import TABS, Tab
from arowviz.errors import Unclear
from arowviz.frames.charts import prepared
from arowviz.frames.scene import check_runs
from arowviz.frames.selection import Selection
from arowviz.frames.theme import stylesheets
from arowviz.runs.run import Run
from arowviz.views.component import Component, Displayed, download, script
from arowviz.views.playhead import Playhead
from arowviz.views.transport import Transport
from arowviz.words import shorten

NOTEBOOK_HEIGHT = 780
COPY_CODE = "Copy as Python"


class Shell(Component):
    sidebar = Child()
    transport = Child()
    tools = Child()
    body = Child()
    tabs = param.List(default=list(TABS))
    lessons = param.List(default=list(LESSONS))
    exports = param.List(default=[*EXPORTS, COPY_CODE])
    tab = param.String()
    status = param.Dict()
    dark = param.Boolean()
    whole_page = param.Boolean()

    _esm = script(controls.STATIC / "shell.js")
    _stylesheets = stylesheets(controls.STATIC / "shell.css")


class Dashboard(Displayed, pn.viewable.Viewer):
    """Plays up to six runs on one cursor. Without any, AROW and SNoW stand ready on a noisy 2-D stream.

    Show it in a notebook cell, with `.show()`, or with `.servable()` under `panel serve`.
    A browser can open by path only the files under `folders`. `recipes` are runs yet to be
    recorded, and `stocked` has any data that is loaded for them.
    """

    def __init__(
        self,
        *runs: Run,
        folders: Iterable[str | os.PathLike[str]] = (),
        recipes: Sequence[Recipe] = (),
        stocked: Kitchen | None = None,
    ) -> None:
        super().__init__()
        if served := bool(pn.state.curdoc and pn.state.curdoc.session_context):
            share_one_heap()
            send_without_delay()
        self._folders, self._lesson = allowed_folders(folders), ""
        self.playhead, self.tabs = Playhead(), dict[str, Tab]()
        if runs:
            check_runs(runs)
            self.playhead.show(runs, prepared(runs) if all(runs) else None)
        self.recorder = Recorder(self.playhead, runs, stocked)
        self._first = (
            list(self.recorder.runs) or list(recipes) or [Recipe(one, FIRST_FEED) for one in default_learners()]
        )
        self.recorder.recipes = self._first
        self._data_form = DataForm(self.recorder, self._folders, lambda: self.open("Data"))
        self.shell = Shell(
            sidebar=controls.stack(
                self._data_form.view, LearnerForm(self.recorder, self.playhead).view, kind="sections"
            ),
            transport=Transport(self.playhead),
            tools=pn.Row(margin=0, sizing_mode="stretch_width"),
            body=pn.Column(css_classes=["fill"], stylesheets=controls.STYLE, margin=0),
            margin=0,
            sizing_mode="stretch_width",
        )
        self._fill_page(True)
        self.shell.on_msg(lambda event: self._handle(event.data))
        self.recorder.param.watch(lambda *_: self._show_status(), ["progress", "doing", "error"])
        self.recorder.param.watch(self._ask_if_unclear, "failure")
        self.playhead.param.watch(lambda *_: self._show_status(), ["scene", "dark"])
        self.playhead.param.watch(self._say_if_stopped, "scene")
        arguments = pn.state.session_args if served else {}
        self._location = None
        self.go({name: [value.decode(errors="replace") for value in values] for name, values in arguments.items()})
        if served:
            self._location = pn.state.location
            pn.state.on_session_destroyed(lambda _: self.close())
            pn.state.on_session_destroyed(lambda _: release_memory_soon())
            self.playhead.param.watch(lambda *_: self._write_address(), ["round", "speed", "playing", "focus"])
            self.recorder.param.watch(lambda *_: self._write_address(), "recipes")

    def open(self, name: str) -> None:
        """Switch to the tab `name`."""
        if name not in TABS:
            raise ValueError(f"there is no tab called {shorten(name)!r}; choose from {', '.join(TABS)}")
        with pn.io.hold():
            for tab in self.tabs.values():
                tab.follow(False)
            if name not in self.tabs:
                self.tabs[name] = TABS[name](self)
            self.tabs[name].follow(True)
            self.shell.tab = name
            self.shell.tools.objects, self.shell.body.objects = [self.tabs[name].tools], [self.tabs[name].grid]
            self._show_status()
            self._write_address()

    def go(self, query: Query) -> None:
        """Show what an address asks for. What is wrong with it gets a message, and the rest is still done."""
        recipes, cursor, problems = from_query(query, self._first, self._folders)
        tab, recorder = query.get("tab", ["Overview"])[-1], self.recorder
        if tab not in TABS:
            tab, problems = "Overview", [*problems, f"tab in the address: there is no tab called {shorten(tab)!r}"]

        def arrive() -> None:
            self.playhead.param.update({name: value for name, value in cursor.items() if name != "round"})
            if "round" in cursor:
                self.playhead.seek(cursor["round"], playing=False)

        def fall_back(change: Any) -> None:
            if change.new and not recorder.runs and recipes != self._first and change.new[0] == recipes:
                recorder.record(self._first)
                recorder.error = f"the address cannot be shown: {change.new[1]}"

        if recipes == list(recorder.runs):
            arrive()
        else:
            if not recorder.runs:
                recorder.param.watch(fall_back, "failure")
            recorder.record(recipes, arrive)
        self.open(tab)
        if problems:
            recorder.error = "; ".join(problems)

    def send_file(self, name: str, write: Callable[[BinaryIO], object]) -> None:
        self.recorder.work(f"Writing {name}", lambda _: download(name, write), self.shell._send_msg)

    def show(self, title: str | None = None, port: int = 0, open: bool = True, threaded: bool = False) -> Any:
        """Serve on 127.0.0.1 and open a browser. Each page gets its own cursor and settings."""
        runs, folders = list(self.recorder.runs.values()), self._folders
        self.close()
        return serve(lambda: Dashboard(*runs, folders=folders), port, open, threaded, title or "arowviz")

    def close(self) -> None:
        """Stop the dashboard's threads and delete its uploads."""
        parts: list[Any] = [self.playhead, self.recorder, self._data_form.upload, *self.tabs.values()]
        for part in parts:
            part.close()

    def _handle(self, message: dict[str, Any]) -> None:
        runs = self.recorder.runs
        match message:
            case {"tab": str(name)}:
                self.open(name)
            case {"dark": bool(dark)}:
                self.playhead.dark = dark
            case {"cancel": True}:
                self.recorder.cancel()
            case {"dismiss": True}:
                self.recorder.error = ""
            case {"key": str(key)} if key in self.tabs[self.shell.tab].keys:
                self.tabs[self.shell.tab].keys[key]()
            case {"lesson": str(name)}:
                self._lesson = name if name in LESSONS else ""
                if self._lesson:
                    self.playhead.param.update(focus=0, zoom=None, chosen=Selection())
                    self.go(parse_qs(f"seed=0&shuffle=auto&{LESSONS[name].query}"))
                self._show_status()
            case {"export": name} if name == COPY_CODE and runs:
                self.shell._send_msg({"code": python_code(list(runs))})
            case {"export": str(name)} if name in EXPORTS and self.playhead.scene:
                file_name, write = EXPORTS[name]
                self.send_file(
                    file_name, partial(write, list(runs.values()), runs[self.recorder.shown], self.playhead.round)
                )

    def _say_if_stopped(self, change: Any) -> None:
        if change.new.stopped:
            self.recorder.error = change.new.stopped

    def _ask_if_unclear(self, change: Any) -> None:
        if change.new and isinstance(change.new[1], Unclear):
            self.open("Data")

    def _show_status(self) -> None:
        scene, recorder, tab = self.playhead.scene, self.recorder, self.tabs.get(self.shell.tab)
        status = {name: getattr(recorder, name) for name in ("progress", "doing", "error")}
        status["summary"] = scene.tracks[0].run.data.summary() if scene else ""
        status["lesson"] = self._lesson and [self._lesson, LESSONS[self._lesson].words]
        self.shell.param.update(status=status | {"keys": list(tab.keys) if tab else []}, dark=self.playhead.dark)

    def _write_address(self) -> None:
        """While paused, so that a reload returns to the same screen."""
        playhead = self.playhead
        if self._location and self.recorder.runs and not playhead.playing:
            cursor = {
                "tab": self.shell.tab,
                "round": playhead.round,
                "speed": f"{playhead.speed:.9g}",
                "focus": playhead.focus,
            }
            if playhead.following and playhead.scene and playhead.scene.live:
                del cursor["round"]
            query = to_query(list(self.recorder.runs), self._first, self._folders)
            query |= {name: [str(value)] for name, value in cursor.items() if value}
            self._location.search = "?" + urlencode(query, doseq=True, safe=":=,")

    def _fill_page(self, whole: bool) -> None:
        self.shell.whole_page = self.shell.transport.whole_page = whole
        self.shell.styles = {"height": "100vh" if whole else f"{NOTEBOOK_HEIGHT}px"}

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        self._fill_page(False)
        return super()._repr_mimebundle_(include, exclude)

    def __panel__(self) -> Shell:
        return self.shell
