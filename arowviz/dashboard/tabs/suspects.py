"""The Suspects tab: review rows whose labels are probably wrong."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from arowviz.analysis.suspects import judge
from arowviz.dashboard import controls
from arowviz.dashboard.tabs.tab import Page, Tab
from arowviz.errors import DataError
from arowviz.export.tables import write_table
from arowviz.frames.charts import Chart
from arowviz.frames.frame import Frame, Pick
from arowviz.frames.suspects import Review


class SuspectsTab(Tab):
    layout = "wide-first"

    def __init__(self, page: Page) -> None:
        self._reviews: dict[object, Review | str] = {}  # those with decisions are kept, so that none is lost
        self._data: object = None
        super().__init__(page)
        self.views[0].on_pick = self._picked

    @property
    def review(self) -> Review | None:
        found = self._reviews.get(self._data)
        return found if isinstance(found, Review) else None

    def make_charts(self) -> Sequence[Chart]:
        def drawn(draw: Callable[[Review], Frame]) -> Callable[[object], Frame]:
            def frame(_: object) -> Frame:
                found = self._reviews.get(self._data, "the rows are being judged")
                if isinstance(found, str):
                    raise ValueError(found)
                return draw(found)

            return frame

        return [
            Chart("Suspect rows", drawn(Review.listing), False),
            Chart("Evidence", drawn(Review.evidence), False),
            Chart("All the scores", drawn(Review.spread)),
        ]

    def make_tools(self) -> list[Any]:
        def decide(action: Callable[[Review], object], by: int = 1) -> Callable[[], None]:
            def act() -> None:
                if review := self.review:
                    action(review)
                    review.move(by)
                    self.playhead.redraw()

            return act

        self.keys = {
            "k": decide(lambda review: review.corrections.keep(review.row)),
            "r": decide(lambda review: review.corrections.relabel(review.row, review.suggestion(review.row))),
            "d": decide(lambda review: review.corrections.drop(review.row)),
            "u": decide(Review.undo, 0),
            "n": decide(lambda _: None),
            "p": decide(lambda _: None, -1),
        }
        buttons = [
            controls.action(f"{name} ({name[0]})", self.keys[name[0].lower()])
            for name in ("Keep", "Relabel", "Drop", "Undo")
        ]
        return [
            *buttons,
            controls.action("Replay with corrections", self._replay),
            controls.action("Export corrections", self._export),
        ]

    def sync(self) -> None:
        if not self.recorder.runs:
            return
        feed = self.recorder.shown.feed
        if (key := feed.labelling) == self._data:
            return
        self._reviews = {old: r for old, r in self._reviews.items() if isinstance(r, Review) and r.corrections.history}
        self._data, meal = key, self.recorder.meal()

        def job(progress: Any) -> Review | str:
            try:
                return Review(judge(meal.noisy(feed.seed), progress=progress))
            except DataError as error:
                return error.cause

        def finish(review: Review | str) -> None:
            self._reviews[key] = review
            self.playhead.redraw()

        if key not in self._reviews:
            self.recorder.work("Judging the rows", job, finish)

    def follow(self, on: bool) -> None:
        if self._data not in self._reviews:  # it may have been cancelled
            self._data = None
        super().follow(on)

    def _picked(self, pick: Pick) -> None:
        if review := self.review:
            review.move(pick.value - review.place)
            self.playhead.redraw()

    def _replay(self) -> None:
        if review := self.review:
            self.recorder.feed_with(
                replace(self.recorder.shown.feed, corrections=tuple(review.corrections.by_row.values()))
            )

    def _export(self) -> None:
        if review := self.review:
            decided = review.corrections.table()
            self.page.send_file("corrections.csv", lambda file: write_table(decided, file, "csv"))
