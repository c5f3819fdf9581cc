"""Recipes become runs. Whatever the runs on screen have in common with them is used again."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from arowviz.analysis.corrections import Corrections
from arowviz.dashboard.recipe import SAMPLE, Feed, Files, Recipe, default_learners
from arowviz.data.dataset import Dataset
from arowviz.data.load import load
from arowviz.data.samples import sample
from arowviz.data.selection import hold_out, keep_classes, one_against_rest
from arowviz.data.synthetic import STREAMS, synthetic
from arowviz.errors import Progress, part_of
from arowviz.runs.recording import with_flips
from arowviz.runs.run import Run, open_run, record
from arowviz.runs.storage import is_run

T = TypeVar("T")
MAX_ROUNDS = 50_000_000  # over all the learners
MAX_SYNTHETIC_VALUES = 200_000_000


class Meal(NamedTuple):
    """A feed's data at each stage."""

    loaded: Dataset
    chosen: Dataset  # the training rows of the classes chosen
    test: Dataset | None
    noise: float  # still to be added to `chosen`

    def noisy(self, seed: int) -> Dataset:
        return with_flips(self.chosen, self.noise, seed)


class Kitchen:
    """Made from the one before it, of which it keeps only what it uses."""

    def __init__(self, earlier: "Kitchen | None" = None) -> None:
        self.runs: dict[Recipe, Run] = {}
        self._kept: dict[Hashable, Any] = {}
        self._old_runs, self._old = (earlier.runs, earlier._kept) if earlier else ({}, {})

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._kept:
            self._kept[key] = self._old[key] if key in self._old else make()
        return self._kept[key]

    def meal(self, feed: Feed, progress: Progress = lambda _: None) -> Meal:
        identity = _identity(feed)
        loaded = self._once(("loaded", identity), lambda: _loaded(feed, progress))
        choices = (identity, feed.classes, feed.versus, feed.held_out and (feed.held_out, feed.seed), feed.test)
        chosen, test = self._once(("chosen", choices), lambda: _chosen(loaded, feed))
        return Meal(loaded, chosen, test, 0.0 if feed.synthetic else feed.noise)  # a synthetic stream brings its own

    def cook(self, recipes: Sequence[Recipe], progress: Progress) -> None:
        source = recipes[0].feed.source
        if isinstance(source, Files) and is_run(source.paths[0]):
            run = open_run(source.paths[0])
            self.runs = {Recipe.of(run): run}
            return
        meals = {
            feed: self.meal(feed, part_of(progress, 0, len(recipes) + 1))
            for feed in dict.fromkeys(r.feed for r in recipes)
        }
        continuous = meals[recipes[0].feed].chosen.continuous
        new_data = all(old.feed.source != source for old in self._old_runs)
        unsuited = any(recipe.learner.regression != continuous for recipe in recipes)
        if new_data and unsuited and (self._old_runs or continuous):
            recipes = [Recipe(learner, recipes[0].feed) for learner in default_learners(continuous)]
        rounds = sum(len(meals[r.feed].chosen) * r.learner.passes for r in recipes if r not in self._old_runs)
        if rounds > MAX_ROUNDS:
            raise ValueError(f"that would be {rounds:,} rounds, and the dashboard's limit is {MAX_ROUNDS:,}")
        for index, recipe in enumerate(recipes):
            self.runs[recipe] = self._run(recipe, meals[recipe.feed], part_of(progress, index + 1, len(recipes) + 1))
        self._old_runs, self._old = {}, {}

    def _run(self, recipe: Recipe, meal: Meal, progress: Progress) -> Run:
        feed = recipe.feed
        if (run := self.runs.get(recipe, self._old_runs.get(recipe))) is not None:
            return run
        if recipe.forks:
            *earlier, (t, change, value) = recipe.forks
            parent = self._run(replace(recipe, forks=tuple(earlier)), meal, progress)
            if not parent.first_round <= t <= len(parent):
                raise ValueError(f"there is no round {t:,} to fork at")
            return parent.fork(t, progress=progress, **{change: value})
        data, noise = meal.chosen, meal.noise
        if feed.corrections:
            data, noise = self._once(("corrected", feed), lambda: _corrected(meal, feed)), 0.0
        return record(recipe.learner, data, feed.shuffle, feed.seed, noise, meal.test, progress)


def _identity(feed: Feed) -> Hashable:
    """All that the loaded rows depend on."""
    if feed.synthetic:
        return feed.source, feed.rows, feed.noise, feed.seed
    return (feed.source, len(feed.source)) if isinstance(feed.source, Run) else feed.source


def _loaded(feed: Feed, progress: Progress) -> Dataset:
    source = feed.source
    if isinstance(source, Files):
        return load(source.paths, progress=progress, **source.arguments)
    if not isinstance(source, str):
        return source if isinstance(source, Dataset) else source.tape.stream.data
    if not feed.synthetic:
        return sample(source.removeprefix(SAMPLE))
    if source in STREAMS and feed.rows > (most := MAX_SYNTHETIC_VALUES // STREAMS[source].width):
        raise ValueError(f"the dashboard makes up to {most:,} rows of this stream")
    return synthetic(source, feed.rows, 0.0 if source == "line" else feed.noise, feed.seed)


def _chosen(loaded: Dataset, feed: Feed) -> tuple[Dataset, Dataset | None]:
    def task(data: Dataset) -> Dataset:
        data = keep_classes(data, feed.classes) if feed.classes else data
        return one_against_rest(data, feed.versus) if feed.versus else data

    if feed.test is not None:
        return task(loaded), task(load(feed.test.paths, like=loaded) if isinstance(feed.test, Files) else feed.test)
    return hold_out(task(loaded), feed.held_out, feed.seed) if feed.held_out else (task(loaded), None)


def _corrected(meal: Meal, feed: Feed) -> Dataset:
    corrections = Corrections(meal.noisy(feed.seed))
    corrections.history = list(feed.corrections)
    return corrections.applied()
