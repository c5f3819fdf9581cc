"""Every round of one learner on one stream."""

import html
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import decode
from arowviz.data.order import Shuffle, check_seed, choose_order, stretches
from arowviz.errors import Progress
from arowviz.learners.base import Learner
from arowviz.learners.classifier import Classifier
from arowviz.runs.bound import mistake_bound
from arowviz.runs.checkpoints import Checkpoints
from arowviz.words import count, number, percent

if TYPE_CHECKING:
    import pandas as pd


class Stream(NamedTuple):
    """Data, and how it is presented."""

    data: Dataset
    shuffle: Shuffle
    seed: int
    noise: float


class Run:
    """Made by `record`. Rounds are numbered from 1, and round 0 is the untrained state.

    A run keeps a few numbers a round and some checkpoints. Any other state is replayed from those.
    """

    def __init__(self, learner: Learner, stream: Stream, test: Dataset | None, progress: Progress | None) -> None:
        # The flips get a generator of their own, since the seed alone may also have made the data.
        data = stream.data.with_noise(stream.noise, np.random.default_rng([check_seed(stream.seed), 1]))
        self.stream, self.data, self.test = stream, data, test
        self.order, self.notes = choose_order(data, stream.shuffle, stream.seed)
        self.final = learner.untrained()  # never handed out, so that the run cannot be changed
        self.batch = self.final.begin(data)
        self.notes += self.final.notes_
        self.checkpoints = Checkpoints(self.final.model_, data.X.nnz / max(len(data), 1), learner.passes * len(data))
        self.stretch = self.final.stretch_length(data)
        self.rounds = self._record(progress)  # one record a round, of the learner's `trace_dtype`

    def _record(self, progress: Progress | None) -> np.ndarray:
        learner, most, t = self.final, self.final.passes * len(self.data), 0
        rounds = np.empty(most, learner.trace_dtype)
        while t < most and not learner.model_.finished:
            due = self.checkpoints.rounds[-1] + self.checkpoints.spacing(learner.model_)
            rows = next(stretches(self.order, t, most, min(self.stretch, due - t) if due > t else self.stretch))
            learner.learn(self.batch, rows, rounds[t:])
            t += len(rows)
            self.checkpoints.offer(t, learner.model_)
            if progress:
                progress(t / most)
        return rounds[:t]

    def __len__(self) -> int:
        return len(self.rounds)

    @cached_property
    def learner(self) -> Learner:
        """The learner after the last round."""
        return self.at(len(self))

    def at(self, t: int) -> Learner:
        """An independent learner that has played rounds 1 to `t`."""
        self.check_round(t, first=0)
        start, model = self.checkpoint_before(t)
        learner = self.final.with_model(model.copy())
        self.replay(learner, start, t)
        return learner

    def checkpoint_before(self, t: int) -> tuple[int, Any]:
        return (t, self.final.model_) if t == len(self) else self.checkpoints.before(t)

    def replay(self, learner: Learner, start: int, stop: int) -> None:
        """Take a learner that has played `start` rounds on to `stop`."""
        scratch = np.empty(min(self.stretch, stop - start), learner.trace_dtype)
        for rows in stretches(self.order, start, stop, self.stretch):
            learner.learn(self.batch, rows, scratch)

    def check_round(self, t: int, first: int = 1) -> None:
        if not isinstance(t, Integral) or not first <= t <= len(self):
            raise IndexError(f"the round must be a whole number from {first} to {len(self):,}, not {t!r}")

    def row(self, t: int) -> int:
        """The row of the data in round `t`."""
        return int(self.order[(t - 1) % len(self.order)])

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of the data in each round."""
        return self.order if len(self) == len(self.order) else np.resize(self.order, len(self))

    @cached_property
    def labels(self) -> np.ndarray:
        """Each round's label, as its place in the learner's classes."""
        return self.final.codes_of(self.data)[self.rows]

    @cached_property
    def trace(self) -> "pd.DataFrame":
        """A row for each round. Prediction, margin and variance are those before the round's update."""
        import pandas as pd

        labels = self.data.y[self.rows]
        columns: dict[str, Any] = {"row": self.rows.astype(np.int64), "label": labels}
        if self.final.regression:
            columns["prediction"] = labels.astype(np.float64) + self.rounds["margin"]
            columns["error"] = self.rounds["margin"]
        else:
            columns["prediction"] = decode(self.rounds["prediction"], self.final.classes_)
        columns |= {name: self.rounds[name] for name in self.final.trace_columns}
        if self.data.clean_codes is not None:
            columns["flipped"] = (self.data.clean_codes != self.data.codes)[self.rows]
        return pd.DataFrame(columns, index=pd.RangeIndex(1, len(self) + 1, name="round"))

    def activations(self, t: int) -> "pd.DataFrame":
        """What each target made of round `t`'s row, before its label was known."""
        import pandas as pd

        self.check_round(t)
        learner = self.at(t - 1)
        if not isinstance(learner, Classifier):
            raise ValueError(f"{learner.title} predicts a number, so it has no targets")
        found = learner.activations(self.batch, np.array([self.row(t)], np.uint32))
        columns = {
            "activation": found.activation[0],
            "threshold": found.threshold,
            "sigmoid": found.sigmoid[0],
            "softmax": found.softmax[0],
        }
        table = pd.DataFrame(columns, index=pd.Index(learner.classes_, name="target", tupleize_cols=False))
        return table[table["activation"] > -np.inf]

    def bound(self, u: Any = None, scale: float = 1.0) -> "pd.DataFrame":
        """The mistakes so far, an upper bound on them and its terms, after each round.

        `u` is the comparator: "final" (the default), "true", "svm", "corollary", or weights shaped
        like `coef_`, with the intercept as an optional last column. `attrs["kind"]` is "Theorem 2"
        for AROW's full and kernel forms, and "certificate" wherever that theorem does not hold.
        """
        return mistake_bound(self, u, scale).table()

    @cached_property
    def test_score(self) -> float | None:
        """The final accuracy (R² for regression) on the test data, if there is any."""
        return None if self.test is None else self.final.score(self.test)

    def summary(self) -> list[str]:
        lines = [f"{self.final.title} on {self.data.summary()}", *self.data.notes, *self.notes]
        rounds = count(len(self), "round")
        if self.final.regression:
            error = np.sqrt(np.mean(self.rounds["margin"] ** 2)) if len(self) else np.nan
            lines.append(f"{rounds}, with a root mean squared error of {number(error)}")
        else:
            mistakes, updates = (int(self.rounds[name].sum()) for name in ("mistake", "update"))
            share = percent(mistakes / max(len(self), 1))
            lines.append(f"{rounds}, {count(mistakes, 'mistake')} ({share}), {count(updates, 'update')}")
        if self.test is not None and self.test_score is not None:
            score = f"R² {number(self.test_score)}" if self.final.regression else f"accuracy {self.test_score:.2%}"
            lines.append(f"Test {score} on {count(len(self.test), 'row')} of {self.test.name}")
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.summary())

    def _repr_html_(self) -> str:
        first, *rest = map(html.escape, self.summary())
        return "<br>".join((f"<b>{first}</b>", *rest))


def record(
    learner: Learner,
    data: Dataset,
    shuffle: Shuffle = "auto",
    seed: int = 0,
    noise: float = 0.0,
    test: Dataset | None = None,
    progress: Progress | None = None,
) -> Run:
    """Train a fresh copy of `learner` on `data`, keeping every round.

    "auto" shuffles only rows that are grouped by label. `noise` is the share of training labels to
    flip. `progress` is told the share done, and cancels by raising.
    """
    if not isinstance(learner, Learner):
        raise TypeError(f"record takes a learner such as arowviz.AROW(), not {learner!r}")
    if not isinstance(data, Dataset) or not isinstance(test, Dataset | None):
        raise TypeError("record takes its rows as a Dataset: use arowviz.Dataset(X, y) or arowviz.load(path)")
    return Run(learner, Stream(data, shuffle, seed, noise), test, progress)
