"""Training on files larger than memory: one after another in chunks, or side by side and merged."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from arowviz.analysis.workers import completed
from arowviz.data.dataset import Dataset
from arowviz.data.labels import class_codes, sorted_classes
from arowviz.data.load import chunks
from arowviz.data.order import stretches
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError, Progress, part_of
from arowviz.learners.base import Learner
from arowviz.learners.gaussian.arow import AROW, AROWRegressor
from arowviz.learners.gaussian.forms import Full
from arowviz.runs.checkpoints import Checkpoints
from arowviz.runs.run import Run
from arowviz.runs.tape import Forgotten, Phase, Stream, Tape
from arowviz.saving import PathLike


class Trained(NamedTuple):
    learner: Learner
    rounds: int
    mistakes: int
    updates: int

    def as_run(self, name: str) -> Run:
        """A run that has forgotten all its rounds. It can be saved, predict and go on learning."""
        learner = self.learner.with_model(self.learner.model_.copy())
        width, classes = learner.n_features_in_, learner.classes_
        data = Dataset.unchecked(sparse.csr_matrix((0, width)), learner.vocabulary_.copy(), "named", classes[:0], name)
        data.classes, data.continuous = classes, learner.regression
        tape = Tape(
            stream=Stream(data, shuffle=False, seed=0, noise=0.0),
            given=data,
            test=None,
            order=np.empty(0, np.uint32),
            planned=None,
            phases=(Phase(0, learner.get_params(), classes, {}),),
            final=learner,
            rounds=np.empty(0, learner.trace_dtype),
            checkpoints=Checkpoints(learner.model_, 0, 0),
            notes=tuple(learner.notes_),
            forgotten=Forgotten(self.rounds, self.mistakes, self.updates),
        )
        return Run(tape)


def train_streaming(
    learner: Learner, paths: Sequence[PathLike], format: str | None = None, progress: Progress | None = None
) -> Trained:
    """A fresh copy of `learner`, trained on sparse files in their own order. Only a chunk is in memory at a time."""
    learner, totals, reads = learner.untrained(), np.zeros(3, np.int64), [*paths] * learner.passes
    for done, path in enumerate(reads):
        for data in chunks(Path(path), format, progress and part_of(progress, done, len(reads))):
            data.source = "dicts"  # later chunks may bring any number of features
            batch = learner.admit(data) if hasattr(learner, "model_") else learner.begin(data, whole=False)
            trace = np.empty(learner.stretch_length(data), learner.trace_dtype)
            for rows in stretches(np.arange(len(data), dtype=np.uint32), 0, len(data), len(trace)):
                learner.learn(batch, rows, trace)
                totals += [len(rows), *(int(trace[name][: len(rows)].sum()) for name in ("mistake", "update"))]
    if not totals[0]:
        raise DataError("the file has no rows", Path(paths[0]).name)
    learner.notes_.append("The rows were streamed in chunks, in the order of the files.")
    return Trained(learner, *totals.tolist())


def train_shards(
    learner: Learner, paths: Sequence[PathLike], format: str | None = None, scheduler: Any = None
) -> Trained:
    """AROW on each file at once, merged. Workers open the files themselves, at the same paths."""
    if type(learner) not in (AROW, AROWRegressor):
        raise ValueError(f"only AROW's shards can be merged, not {learner.title}'s")
    tasks = [(0, place, str(Path(path).expanduser().resolve()), format) for place, path in enumerate(paths)]
    by_place = dict(completed(_shard, tasks, {0: learner.untrained()}, None, scheduler))
    shards = [by_place[place] for place in range(len(tasks))]
    totals = np.sum([shard[1:] for shard in shards], axis=0).tolist()
    return Trained(merge([shard.learner for shard in shards]), *totals)


def _shard(learner: Learner, place: int, path: str, format: str | None) -> tuple[int, Trained]:
    return place, train_streaming(learner, [path], format)


def merge(learners: Sequence[Any]) -> Learner:
    """One AROW from several, weighted by precision. The prior is counted once, and features line up by name."""
    first, vocabulary = learners[0], Vocabulary()
    if len({(type(one), one.model_.form, one.fit_intercept) for one in learners}) > 1:
        raise ValueError("learners to merge must be of one kind, with the same covariance form and intercept")
    places = [np.append(0, vocabulary.add(one.feature_names_).astype(np.int64) + 1) for one in learners]
    classes = sorted_classes([label for one in learners for label in one.classes_.tolist()])
    if len(classes) > 2 and any(len(one.classes_) < 2 for one in learners):
        raise ValueError(
            "a shard with a single class cannot be merged; shuffle the rows before cutting them into shards"
        )
    merged = first.with_model(first.model_.copy())
    merged.grow(len(vocabulary), classes)
    merged.vocabulary_, model = vocabulary, merged.model_
    vectors, full = model.task.vectors, isinstance(model, Full)
    size = (len(vocabulary) + 1) * vectors
    precision, pull = np.eye(size) if full else np.ones(size), np.zeros(size)
    for one, slots in zip(learners, places, strict=True):
        shard = one.model_.copy()
        shard.resize(one.n_features_in_, len(classes), class_codes(one.classes_, classes))
        own, state = (slots[:, None] * vectors + np.arange(vectors)).ravel(), shard.state()
        if full:
            inverse = np.linalg.inv(state["root"])
            precision[np.ix_(own, own)] += inverse.T @ inverse - np.eye(len(own))
            pull[own] += inverse.T @ (inverse @ state["means"].ravel())
        else:
            precision[own] += 1 / state["variances"].ravel() - 1
            pull[own] += (state["means"] / state["variances"]).ravel()
    if full:
        root = np.linalg.inv(np.linalg.cholesky(precision)).T
        model.restore({"means": (root @ (root.T @ pull)).reshape(-1, vectors), "root": root})
    else:
        model.restore(
            {"means": (pull / precision).reshape(-1, vectors), "variances": (1 / precision).reshape(-1, vectors)}
        )
    merged.notes_.append(
        f"{len(learners)} shards were trained apart and merged by precision. This is not the sequential run."
    )
    return merged
