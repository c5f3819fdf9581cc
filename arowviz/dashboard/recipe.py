"""What the forms describe, and how that becomes runs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arowviz.data.dataset import Dataset
from arowviz.data.load import load
from arowviz.data.order import Shuffle, check_seed
from arowviz.data.synthetic import synthetic
from arowviz.errors import Progress
from arowviz.learners.base import Learner
from arowviz.learners.gaussian.arow import AROW, AROWRegressor
from arowviz.learners.snow.learner import SNoW
from arowviz.runs.run import Run, record

MAX_ROUNDS = 50_000_000


@dataclass(frozen=True)
class Feed:
    """The data and how it is presented. `source` is a synthetic stream's name, a file, or rows in hand."""

    source: str | Path | Dataset = "blobs"
    rows: int = 1000
    noise: float = 0.0
    shuffle: Shuffle = "auto"
    seed: int = 0
    test: Dataset | None = None


FIRST_FEED = Feed(noise=0.05)


@dataclass(frozen=True)
class Recipe:
    """One run to be. Its learner is never changed in place, so an equal recipe means an equal run."""

    learner: Learner
    feed: Feed

    @classmethod
    def of(cls, run: Run) -> "Recipe":
        data, shuffle, seed, noise = run.stream
        return cls(run.final.untrained(), Feed(data, Feed.rows, noise, shuffle, seed, run.test))

    def check(self) -> None:
        """Raise now what recording would raise before its first round."""
        feed, data = _open(self.feed, lambda _: None, {})
        check_seed(feed.seed)
        self.learner.untrained().begin(data.with_noise(0 if isinstance(feed.source, str) else feed.noise))


def first_stream(learner: Learner) -> str:
    return "line" if learner.regression else "blobs"


def default_learners(regression: bool = False) -> list[Learner]:
    # One pass each, so that the two runs end together.
    return [AROWRegressor()] if regression else [AROW(), SNoW(passes=1)]


def cook(recipes: Sequence[Recipe], done: dict[Recipe, Run], progress: Progress) -> dict[Recipe, Run]:
    """A run for each recipe, taken from `done` where it can be. Files in the recipes become their rows."""
    feeds = {
        feed: _open(feed, lambda share: progress(share / 3), done) for feed in dict.fromkeys(r.feed for r in recipes)
    }
    new_data = any(recipe.feed.source not in [old.feed.source for old in done] for recipe in recipes)
    feed, data = feeds[recipes[0].feed]
    if new_data and any(recipe.learner.regression != data.continuous for recipe in recipes) and done:
        recipes = [Recipe(learner, recipes[0].feed) for learner in default_learners(data.continuous)]
    runs = {}
    for index, recipe in enumerate(recipes):
        feed, data = feeds[recipe.feed]
        if (rounds := len(data) * recipe.learner.passes) > MAX_ROUNDS:
            raise ValueError(f"that would be {rounds:,} rounds, and the dashboard's limit is {MAX_ROUNDS:,}")

        def report(share: float, index: int = index) -> None:
            progress((1 + 2 * (index + share) / len(recipes)) / 3)

        noise = 0.0 if isinstance(feed.source, str) else feed.noise  # a synthetic stream brings its own
        run = done.get(recipe) or record(recipe.learner, data, feed.shuffle, feed.seed, noise, feed.test, report)
        runs[replace(recipe, feed=feed)] = run
    return runs


def _open(feed: Feed, progress: Progress, done: dict[Recipe, Run]) -> tuple[Feed, Dataset]:
    for recipe, run in done.items():
        if recipe.feed == feed:
            return feed, run.stream.data
    if isinstance(feed.source, str):
        return feed, synthetic(feed.source, feed.rows, 0.0 if feed.source == "line" else feed.noise, feed.seed)
    data = feed.source if isinstance(feed.source, Dataset) else load(feed.source, progress=progress)
    return replace(feed, source=data), data
