"""What the forms describe: data, how it is presented, a learner, and any forks."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from arowviz.analysis.corrections import Decision
from arowviz.data.dataset import Dataset
from arowviz.data.order import Shuffle
from arowviz.learners.base import Learner
from arowviz.learners.gaussian.arow import AROW, AROWRegressor
from arowviz.learners.snow.learner import SNoW
from arowviz.runs.run import Run
from arowviz.words import listing

SAMPLE = "sample:"


@dataclass(frozen=True)
class Files:
    paths: tuple[Path, ...]
    options: tuple[tuple[str, Any], ...] = ()  # for `load`, with `kinds` as pairs
    upload: Any = field(default=None, compare=False)  # keeps an uploaded file on disk

    @property
    def name(self) -> str:
        return listing((path.name for path in self.paths), 2)

    @property
    def arguments(self) -> dict[str, Any]:
        return {name: dict(value) if name == "kinds" else value for name, value in self.options}

    def read_with(self, **changes: Any) -> "Files":
        """None takes an option away."""
        options = {
            name: tuple(v.items()) if isinstance(v, dict) else v for name, v in (self.arguments | changes).items()
        }
        kept = [(name, value) for name, value in sorted(options.items()) if value not in (None, "", (), "auto")]
        return Files(self.paths, tuple(kept), self.upload)


Source = str | Files | Dataset | Run
"""A synthetic stream's name, SAMPLE and a sample's name, files, rows in hand, or the rows of a live run."""


@dataclass(frozen=True)
class Feed:
    source: Source = "blobs"
    rows: int = 1000
    noise: float = 0.0
    shuffle: Shuffle = "auto"
    seed: int = 0
    classes: tuple[str, ...] = ()  # to keep; none keeps all
    versus: str = ""  # the class to set against the rest
    held_out: float = 0.0
    test: Dataset | Files | None = None
    corrections: tuple[Decision, ...] = ()

    @property
    def synthetic(self) -> bool:
        return isinstance(self.source, str) and not self.source.startswith(SAMPLE)

    @property
    def labelling(self) -> "Feed":
        """Only what decides which rows there are and how they are labelled."""
        seeded = self.synthetic or self.noise or self.held_out
        return replace(self, shuffle="auto", seed=self.seed if seeded else 0, test=None, corrections=())

    def with_source(self, source: Source) -> "Feed":
        """Noise that was set for a synthetic stream must not slip into real labels, nor an order into other rows."""
        feed = Feed(source, self.rows, self.noise, seed=self.seed)
        return feed if feed.synthetic else replace(feed, noise=0.0)


FIRST_FEED = Feed(noise=0.05)


class Fork(NamedTuple):
    round: int
    change: str  # "label", "drop" or a setting
    value: Any


@dataclass(frozen=True)
class Recipe:
    """One run to be. Its learner is never changed in place, so an equal recipe means an equal run."""

    learner: Learner
    feed: Feed
    forks: tuple[Fork, ...] = ()

    @classmethod
    def of(cls, run: Run) -> "Recipe":
        tape = run.tape
        data, shuffle, seed, noise = tape.stream
        learner = type(tape.final)(**tape.phases[0].params)
        return cls(learner, Feed(data if tape.planned else run, Feed.rows, noise, shuffle, seed, test=tape.test))


def first_stream(learner: Learner) -> str:
    return "line" if learner.regression else "blobs"


def default_learners(regression: bool = False) -> list[Learner]:
    # One pass each, so that the two runs end together.
    return [AROWRegressor()] if regression else [AROW(), SNoW(passes=1)]
