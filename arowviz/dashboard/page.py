"""The whole dashboard."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import panel as pn
import param
from panel.custom import Child

from arowviz.dashboard import controls
from arowviz.dashboard.address import read_address, write_address
from arowviz.dashboard.data_form import DataForm
from arowviz.dashboard.files import allowed_folders
from arowviz.dashboard.learner_form import LearnerForm
from arowviz.dashboard.recipe import FIRST_FEED, Recipe, default_learners
from arowviz.dashboard.recorder import Recorder, prepared
from arowviz.dashboard.server import serve
from arowviz.dashboard.tabs import TABS, Tab
from arowviz.runs.run import Run
from arowviz.views.component import Component
from arowviz.views.playhead import Playhead
from arowviz.views.theme import stylesheets
from arowviz.views.transport import Transport

NOTEBOOK_HEIGHT = 780


class Shell(Component):
    sidebar = Child()
    transport = Child()
    tools = Child()
    body = Child()
    tabs = param.List()
    tab = param.String()
    status = param.Dict()
    dark = param.Boolean()
    whole_page = param.Boolean()

    _esm = (controls.STATIC / "shell.js").read_text(encoding="utf-8")
    _stylesheets = stylesheets(controls.STATIC / "shell.css")


class Dashboard(pn.viewable.Viewer):
    """Plays up to six runs on one cursor. Without any, AROW and SNoW stand ready on a noisy 2-D stream.

    Show it in a notebook cell, with `.show()`, or with `.servable()` under `panel serve`.
    A browser can open by path only the files under `folders`. `recipes` are runs yet to be recorded.
    """

    def __init__(
        self, *runs: Run, folders: Iterable[str | os.PathLike[str]] = (), recipes: Sequence[Recipe] = ()
    ) -> None:
        super().__init__()
        self._folders = allowed_folders(folders)
        self.playhead = Playhead()
        if runs:
            self.playhead.show(prepared(runs))
        self.recorder = Recorder(self.playhead, runs)
        if not runs:
            self.recorder.record(recipes or [Recipe(learner, FIRST_FEED) for learner in default_learners()])
        self._data_form = DataForm(self.recorder, self._folders)
        self.tabs: dict[str, Tab] = {}
        self.shell = Shell(
            sidebar=controls.stack(self._data_form.view, LearnerForm(self.recorder).view, kind="sections"),
            transport=Transport(self.playhead),
            tools=pn.Row(margin=0),
            body=pn.Column(css_classes=["fill"], stylesheets=controls.STYLE, margin=0),
            tabs=list(TABS),
            margin=0,
            sizing_mode="stretch_width",
        )
        self._fill_page(True)
        self.shell.on_msg(lambda event: self._handle(event.data))
        self.recorder.param.watch(lambda *_: self._show_status(), ["progress", "error"])
        self.playhead.param.watch(lambda *_: self._show_status(), ["scene", "dark"])
        self._show_status()
        self.open(next(iter(TABS)))
        if pn.state.curdoc and pn.state.curdoc.session_context:
            pn.state.on_session_destroyed(lambda _: self.close())
            read_address(self.playhead, self.recorder.refuse)
            write_address(self.playhead)

    def open(self, name: str) -> None:
        """Switch to the tab `name`."""
        if name not in TABS:
            raise ValueError(f"there is no tab called {name!r}; choose from {', '.join(TABS)}")
        with pn.io.hold():
            if name not in self.tabs:
                self.tabs[name] = TABS[name](self.playhead, self.recorder.refuse)
            for other, tab in self.tabs.items():
                tab.follow(other == name)
            self.shell.tab = name
            self.shell.tools.objects, self.shell.body.objects = ([self.tabs[name].tools], [self.tabs[name].grid])

    def show(self, title: str | None = None, port: int = 0, open: bool = True, threaded: bool = False) -> Any:
        """Serve on 127.0.0.1 and open a browser. Each page gets its own cursor and settings."""
        runs, folders = list(self.recorder.runs.values()), self._folders
        return serve(lambda: Dashboard(*runs, folders=folders), port, open, threaded, title or "arowviz")

    def close(self) -> None:
        """Stop the dashboard's threads and delete any unfinished upload."""
        self.playhead.close()
        self.recorder.close()
        self._data_form.upload.discard()

    def _handle(self, message: dict[str, Any]) -> None:
        match message:
            case {"tab": str(name)}:
                self.open(name)
            case {"dark": bool(dark)}:
                self.playhead.dark = dark
            case {"cancel": True}:
                self.recorder.cancel()
            case {"dismiss": True}:
                self.recorder.error = ""

    def _show_status(self) -> None:
        scene, recorder = self.playhead.scene, self.recorder
        summary = scene.tracks[0].run.data.summary() if scene else ""
        status = {"summary": summary, "progress": recorder.progress, "error": recorder.error}
        self.shell.param.update(status=status, dark=self.playhead.dark)

    def _fill_page(self, whole: bool) -> None:
        self.shell.whole_page = self.shell.transport.whole_page = whole
        self.shell.styles = {"height": "100vh" if whole else f"{NOTEBOOK_HEIGHT}px"}

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Any:
        if not pn.extension._loaded:
            pn.extension()
        self._fill_page(False)
        return super()._repr_mimebundle_(include, exclude)

    def __panel__(self) -> Shell:
        return self.shell
