"""The Experiments tab: a sweep, whose every mark opens its run."""

import re
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from arowviz.analysis.studies import binary_tasks
from arowviz.analysis.sweep import Sweep, mean_ranks
from arowviz.dashboard import controls
from arowviz.dashboard.data_form import FeedSettings
from arowviz.dashboard.recipe import Recipe
from arowviz.dashboard.tabs.tab import Page, Tab
from arowviz.data.dataset import Dataset
from arowviz.data.samples import SAMPLES, sample
from arowviz.export.tables import write_table
from arowviz.frames.charts import Chart
from arowviz.frames.experiments import CHARTS, Results
from arowviz.frames.frame import Frame, Pick
from arowviz.learners.catalogue import parse_setting
from arowviz.words import number

FIRST_GRIDS = "arow:r=0.1|1|10|100|1000 pa:C=0.001|0.01|0.1|1"
MAX_RUNS, MAX_ROUNDS = 20_000, 2_000_000_000
MAX_LEARNERS, MAX_LEVELS = 6, 10
REDRAW_EVERY = 0.7  # seconds
SETS: dict[str, Callable[[Dataset], Any]] = {
    "the data on screen": lambda data: data,
    "each pair of its classes": lambda data: binary_tasks([data]),
    "the offline samples": lambda _: [sample(name) for name, one in SAMPLES.items() if one.offline],
}
IDLE = {
    "Learning curves": "Press Run. Each learner's error appears here, with a band over the repeats.",
    "Error against a setting": "Which value is best, and whether the grid is wide enough.",
    "Noise by setting": "How the best value moves as noise rises.",
    "Head to head": "One learner against another. Click any mark to open its run.",
    "Mean ranks": "Who wins at each level of noise.",
}
REPEATS = {f"{n} {kind}": {kind: n} for kind, sizes in (("seeds", (3, 5, 10, 20)), ("folds", (5, 10))) for n in sizes}


def _bounded_sweep(grids: list[str], sets: Any, levels: list[str], repeats: dict[str, int]) -> Sweep:
    if len(grids) > MAX_LEARNERS or len(levels) > MAX_LEVELS:
        raise ValueError(f"the dashboard sweeps up to {MAX_LEARNERS} learners and {MAX_LEVELS} levels of noise")
    sweep = Sweep(grids, sets, [parse_setting(FeedSettings.param.noise, level) for level in levels], **repeats)
    rows = sum(len(sweep.data[trial.data]) for trial in sweep.trials)
    if len(sweep) > MAX_RUNS or rows * sum(one.learner.passes for one in sweep.entrants) > MAX_ROUNDS:
        raise ValueError(
            f"that is over the dashboard's limit of {MAX_RUNS:,} runs or {MAX_ROUNDS:,} rounds; use arowviz sweep"
        )
    return sweep


class ExperimentsTab(Tab):
    def __init__(self, page: Page) -> None:
        self._sweep: Sweep | None = None
        self._frames: dict[str, Frame] = {}  # drawn when results come in, not on every round
        self._drawn_at, self._asked = 0.0, object()
        super().__init__(page)
        for view in self.views:
            view.on_pick = self._open_run

    def make_charts(self) -> Sequence[Chart]:
        return [Chart(title, partial(self._frame, title), title != "Mean ranks") for title in CHARTS]

    def _frame(self, title: str, _: object) -> Frame:
        return self._frames.get(title) or Frame(note=IDLE[title])

    def make_form(self) -> list[Any]:
        self._grids, self._noise = (
            controls.entry(label, lambda _: None) for label in ("Learners and grids", "Noise levels")
        )
        self._sets, self._repeats = (
            controls.choice(label, list(options), lambda _: None)
            for label, options in (("Data sets", SETS), ("Repeats", REPEATS))
        )
        self._grids.show(FIRST_GRIDS)
        self._noise.show("0 0.1 0.2")
        buttons = [
            controls.action("Run", self._start),
            *(controls.action(name, partial(self._export, name)) for name in ("Runs as CSV", "Ranks as LaTeX")),
        ]
        hint = controls.note("A space between learners, and | between values.")
        grids = controls.stack(self._grids.widget, kind="wide")
        return [
            controls.heading("Learners and grids"),
            grids,
            hint,
            *(c.widget for c in (self._noise, self._sets, self._repeats)),
            controls.stack(*buttons, kind="buttons"),
        ]

    def make_tools(self) -> list[Any]:
        self._shown = [
            controls.choice(label, [], lambda _: self._redraw()) for label in ("Show", "against", "at noise")
        ]
        return [control.widget for control in self._shown]

    def sync(self) -> None:
        self.tools.visible = self._sweep is not None

    def _start(self) -> None:
        if not self.recorder.runs:
            return
        feed, data = self.recorder.shown.feed, self.recorder.meal().chosen
        sets, repeats = SETS[self._sets.widget.value], REPEATS[self._repeats.widget.value]
        grids, levels = self._grids.widget.value.split(), re.split(r"[\s,]+", self._noise.widget.value.strip())
        asked = (feed, sets, grids, levels, repeats)
        if feed.synthetic and data.clean_codes is not None:  # test labels must be clean
            data = data.with_codes(data.clean_codes)
            data.clean_codes = None

        def job(progress: Any) -> None:
            sweep = _bounded_sweep(grids, sets(data), levels, repeats)
            if self._sweep is not None and self._asked == asked:  # go on from where it was cancelled
                sweep.results = self._sweep.results
            self._sweep, self._asked = sweep, asked
            sweep.run(progress=progress)

        self.recorder.work("Sweeping", job, lambda _: self._redraw(), self._fill_in)

    def _fill_in(self) -> None:
        if time.monotonic() - self._drawn_at > REDRAW_EVERY:
            self._redraw()

    def _redraw(self) -> None:
        if self._sweep is None:
            return
        results = Results.of(self._sweep, *(control.widget.value for control in self._shown))
        self._shown[0].show(results.learner, options=self._sweep.names)
        self._shown[1].show(
            results.rival, options=[n for n in self._sweep.names if n != results.learner], visible=bool(results.rival)
        )
        self._shown[2].show(results.noise, options={f"{number(100 * level)}%": level for level in self._sweep.noise})
        for title, draw in CHARTS.items():
            try:
                self._frames[title] = draw(results)
            except ValueError as error:
                self._frames[title] = Frame(note=f"{error}.")
        self._drawn_at = time.monotonic()
        self.playhead.redraw()

    def _open_run(self, pick: Pick) -> None:
        if (sweep := self._sweep) is not None and 0 <= pick.value < len(sweep):
            self.recorder.work(
                "Opening the run",
                lambda _: Recipe.of(sweep.record(pick.value)),
                lambda recipe: self.recorder.record([recipe], lambda: self.page.open("Overview")),
            )

    def _export(self, name: str) -> None:
        if self._sweep is None:
            self.recorder.refuse("run a sweep first")
        elif name.endswith("CSV"):
            self.page.send_file("sweep.csv", partial(write_table, self._sweep.table(), format="csv"))
        else:
            self.page.send_file("ranks.tex", partial(write_table, mean_ranks(self._sweep.table()), format="tex"))
