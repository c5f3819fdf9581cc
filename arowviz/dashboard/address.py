"""The screen as a URL's query, and back again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import param

from arowviz.dashboard.data_form import FILE, FeedSettings
from arowviz.dashboard.files import confined
from arowviz.dashboard.recipe import SAMPLE, Feed, Files, Fork, Recipe
from arowviz.data.samples import SAMPLES
from arowviz.data.synthetic import STREAMS
from arowviz.frames.scene import MAX_RUNS
from arowviz.learners.base import finite
from arowviz.learners.catalogue import describe_settings, make_learner, parse_setting, settings_of
from arowviz.views.playhead import FASTEST
from arowviz.words import shorten

T = TypeVar("T")
Query = dict[str, list[str]]
MOST_FORKS = 20
UNSAVED = "unsaved"
_FEED_FIELDS = ("rows", "noise", "shuffle", "seed", "held_out")
_READING = ("label", "format", "targets", "confusion", "scale", "decimal", "sheet", "header")


class _Cursor(param.Parameterized):
    round = param.Integer(bounds=(0, 2**53), label="round")
    speed = param.Number(default=1, bounds=(1, FASTEST), label="speed")
    focus = param.Integer(bounds=(0, MAX_RUNS - 1), label="focus")


class Wanted(NamedTuple):
    """What a query asks for. The parts that are bad are left out, and named in `problems`."""

    recipes: list[Recipe]
    cursor: dict[str, Any]
    problems: list[str]


def _data_query(feed: Feed, folders: list[Path], first: Feed) -> Query:
    source, query = feed.source, Query()
    if isinstance(source, Files):
        inside = [source.paths[0].relative_to(f).as_posix() for f in folders if source.paths[0].is_relative_to(f)]
        launched = isinstance(first.source, Files) and source.paths == first.source.paths
        query["data"] = [] if launched else [FILE + inside[0]] if inside else [UNSAVED]
        query |= {name: [str(source.arguments.get(name, ""))] for name in _READING}
        query["kind"] = [f"{column}={kind}" for column, kind in source.arguments.get("kinds", {}).items()]
    else:
        query["data"] = [source] if isinstance(source, str) else [] if source is first.source else [UNSAVED]
    query |= {name: [str(getattr(feed, name))] for name in (*_FEED_FIELDS, "versus")}
    return query | {"class": list(feed.classes)}


def to_query(recipes: Sequence[Recipe], first: Sequence[Recipe], folders: list[Path]) -> Query:
    """Only what differs from the `first` screen."""
    usual, now = (_data_query(some[0].feed, folders, first[0].feed) for some in (first, recipes))
    if now["data"] != usual["data"]:
        usual = _data_query(first[0].feed.with_source(recipes[0].feed.source), folders, first[0].feed) | {"data": []}
        usual |= {name: [""] for name in _READING} | {"kind": []}
    query = {name: values for name, values in now.items() if values != usual.get(name) and values}
    if [(r.learner, r.forks) for r in recipes] != [(r.learner, r.forks) for r in first]:
        query["learner"] = [describe_settings(recipe.learner) for recipe in recipes]
        query["fork"] = [
            f"{i}:{fork.round}:{fork.change}={fork.value}" for i, r in enumerate(recipes) for fork in r.forks
        ]
    return query


class _Reader:
    """A query, and what has been found wrong with it."""

    def __init__(self, query: Query) -> None:
        self.query, self.problems = query, list[str]()

    def attempt(self, name: str, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except ValueError as error:
            self.problems.append(f"{name} in the address: {error}")
            return None

    def texts(self, names: Sequence[str]) -> dict[str, str]:
        """Of a key that is given several times, the last counts."""
        return {name: self.query[name][-1] for name in names if self.query.get(name)}

    def settings(self, declared: type[param.Parameterized], names: Sequence[str]) -> dict[str, Any]:
        values = {
            name: self.attempt(name, partial(parse_setting, declared.param[name], text))
            for name, text in self.texts(names).items()
        }
        return {name: value for name, value in values.items() if value is not None}


def from_query(query: Query, first: Sequence[Recipe], folders: list[Path]) -> Wanted:
    reader = _Reader(query)
    feed = _feed(reader, first[0].feed, folders)
    recipes = _recipes(reader, first, feed) if feed else list(first)
    return Wanted(recipes, reader.settings(_Cursor, ("round", "speed", "focus")), reader.problems)


def _feed(reader: _Reader, feed: Feed, folders: list[Path]) -> Feed | None:
    """None if the data is not there, since the other keys are about that data."""
    query = reader.query
    if query.get("data"):
        if (source := reader.attempt("data", partial(_source, query["data"][-1], folders))) is None:
            return None
        feed = feed.with_source(source)
    changes: dict[str, Any] = reader.settings(FeedSettings, _FEED_FIELDS) | reader.texts(["versus"])
    if isinstance(feed.source, Files):
        options: dict[str, Any] = reader.texts(_READING)
        if "header" in options:
            options["header"] = {"True": True, "False": False}.get(options["header"])
        if query.get("kind"):
            options["kinds"] = dict(item.rpartition("=")[::2] for item in query["kind"])
        changes["source"] = feed.source.read_with(**options)
    return replace(feed, classes=tuple(query.get("class", feed.classes)), **changes)


def _recipes(reader: _Reader, first: Sequence[Recipe], feed: Feed) -> list[Recipe]:
    recipes = list(first) if feed == first[0].feed else [Recipe(recipe.learner, feed) for recipe in first]
    if descriptions := reader.query.get("learner"):
        recipes = reader.attempt("learner", partial(_learners, descriptions, recipes)) or recipes
    for text in reader.query.get("fork", ()):
        recipes = reader.attempt("fork", partial(_forked, text, recipes)) or recipes
    return recipes


def _source(text: str, folders: list[Path]) -> str | Files:
    if text == UNSAVED:
        raise ValueError(
            "an upload or hand-placed points cannot be kept in a link; open the file again, or save the run"
        )
    if text.startswith(FILE):
        return Files((confined(text.removeprefix(FILE), folders),))
    if text not in (*STREAMS, *(SAMPLE + name for name in SAMPLES)):
        raise ValueError(f"there is no data called {shorten(text)!r}; choose from {', '.join(STREAMS)} or {SAMPLE}NAME")
    return text


def _learners(descriptions: list[str], recipes: list[Recipe]) -> list[Recipe]:
    if len(descriptions) > MAX_RUNS:
        raise ValueError(f"the dashboard shows at most {MAX_RUNS} learners")
    # A fork and its parent share a learner, and a user's own learner can be named but not made.
    learners = {describe_settings(recipe.learner): recipe.learner for recipe in recipes}
    for description in descriptions:
        learners[description] = learners.get(description) or make_learner(description)
    return [Recipe(learners[description], recipes[0].feed) for description in descriptions]


def _forked(text: str, recipes: list[Recipe]) -> list[Recipe]:
    index, t, change = [*text.split(":", 2), "", ""][:3]
    if sum(len(recipe.forks) for recipe in recipes) >= MOST_FORKS:
        raise ValueError(f"there may be up to {MOST_FORKS} forks")
    if not (index.isdecimal() and t.isdecimal()):
        raise ValueError(f"a fork is written LEARNER:ROUND:CHANGE, such as 0:25:r=10, not {shorten(text)!r}")
    if (place := int(index)) >= len(recipes):
        raise ValueError(f"there is no learner {place}; they are numbered from 0")
    fork = read_fork(recipes[place], int(t), *change.partition("=")[::2])
    return [replace(recipe, forks=(*recipe.forks, fork)) if i == place else recipe for i, recipe in enumerate(recipes)]


def read_fork(recipe: Recipe, t: int, change: str, text: str) -> Fork:
    settings = settings_of(type(recipe.learner))
    if change == "drop":
        return Fork(t, change, True)
    if change == "label":
        numeric = recipe.learner.regression
        return Fork(t, change, parse_setting(finite(0.0, "", label="label"), text) if numeric else text)
    if change not in settings:
        raise ValueError(f"{recipe.learner.title} has no setting {shorten(change)!r}")
    return Fork(t, change, parse_setting(settings[change], text))
