"""What a run has recorded so far. It never changes, so any thread may read it."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import class_codes
from arowviz.data.order import Shuffle
from arowviz.learners.base import Learner
from arowviz.learners.model import Model
from arowviz.runs.checkpoints import Checkpoints


class Stream(NamedTuple):
    """Data, and how it is presented."""

    data: Dataset
    shuffle: Shuffle
    seed: int
    noise: float


class Phase(NamedTuple):
    """What holds from round `start` + 1 on. A fork begins a phase, and so does a new class."""

    start: int
    params: dict[str, Any]
    classes: np.ndarray
    edits: dict[int, Any]  # labels by row, in place of the data's
    dropped: bool = False  # whether the row that was due has been taken out

    def enter(self, learner: Learner) -> None:
        learner.adjust(self.params)
        learner.grow(learner.n_features_in_, self.classes)
        if self.dropped:
            learner.skip_row()


class Forgotten(NamedTuple):
    """Totals over the rounds that an endless stream has let go."""

    rounds: int = 0
    mistakes: int = 0
    updates: int = 0


@dataclass(frozen=True, eq=False)
class Tape:
    """A few numbers a round and some checkpoints, from which any state is replayed.

    Its rounds count from the first that is not forgotten. Round 0 is the state before that.
    """

    stream: Stream
    given: Dataset  # with any noise, but without a fork's edits
    test: Dataset | None
    order: np.ndarray  # rows, read round and round
    planned: int | None  # the rounds to play unless the learner finishes first; None once rows have streamed in
    phases: tuple[Phase, ...]
    final: Learner  # never handed out
    rounds: np.ndarray  # of the learner's `trace_dtype`
    checkpoints: Checkpoints
    notes: tuple[str, ...] = ()
    forgotten: Forgotten = Forgotten()  # noqa: RUF009
    stopped: str = ""  # why the run ended early
    batches: dict[int, Any] = field(default_factory=dict)  # by phase; the latest few

    def __len__(self) -> int:
        return len(self.rounds)

    @cached_property
    def data(self) -> Dataset:
        return self.given.with_labels(self.phases[-1].edits)

    @cached_property
    def batch(self) -> Any:
        """The data as the final learner reads it."""
        return self.batch_of(len(self.phases) - 1)

    def batch_of(self, index: int) -> Any:
        if (batch := self.batches.get(index)) is None:
            phase = self.phases[index]
            batch = self._learner(phase, self.final.model_).encode(self.given.with_labels(phase.edits))
            for old in list(self.batches)[:-2]:
                self.batches.pop(old, None)
            self.batches[index] = batch
        return batch

    def phase_at(self, t: int) -> int:
        """The phase in which round `t` was played."""
        return max(sum(phase.start < t for phase in self.phases) - 1, 0)

    def local(self, t: int, first: int = 1) -> int:
        """Our number for the run's round `t`."""
        gone = self.forgotten.rounds
        if isinstance(t, Integral) and first <= t < gone + first:
            raise IndexError(f"round {t:,} is gone: the stream has forgotten the rounds before {gone + 1:,}")
        if not isinstance(t, Integral) or not gone + first <= t <= gone + len(self):
            raise IndexError(
                f"the round must be a whole number from {gone + first:,} to {gone + len(self):,}, not {t!r}"
            )
        return int(t) - gone

    def at(self, t: int) -> Learner:
        start, model = self.checkpoint_before(t)
        learner = self.restored(start, model)
        self.replay(learner, start, t)
        return learner

    def meeting(self, t: int) -> Learner:
        """The learner as it meets round t's row, with that round's settings and classes."""
        learner = self.at(t - 1)
        self.enter(learner, t - 1)
        return learner

    def enter(self, learner: Learner, played: int) -> None:
        for phase in self.phases[1:]:
            if phase.start == played:
                phase.enter(learner)

    def checkpoint_before(self, t: int) -> tuple[int, Model]:
        return (t, self.final.model_) if t == len(self) else self.checkpoints.before(t)

    def restored(self, t: int, model: Model) -> Learner:
        """A learner with a copy of the checkpoint after round `t`, and with room for every feature."""
        phase = self.phases[-1 if model is self.final.model_ else self.phase_at(t)]
        learner = self._learner(phase, model.copy())
        learner.model_.resize(learner.n_features_in_, len(phase.classes), np.arange(len(phase.classes)))
        return learner

    def _learner(self, phase: Phase, model: Model) -> Learner:
        learner = self.final.with_model(model, phase.params)
        learner.classes_ = phase.classes
        return learner

    def replay(self, learner: Learner, start: int, stop: int) -> None:
        """Take a learner that has played `start` rounds on to `stop`."""
        longest = learner.stretch_length(self.given)
        scratch = np.empty(min(longest, stop - start), learner.trace_dtype)
        while start < stop:
            self.enter(learner, start)
            end = min(stop, start + longest, *(phase.start for phase in self.phases if phase.start > start))
            learner.learn(self.batch_of(self.phase_at(end)), self.rows[start:end], scratch)
            self.checkpoints.offer(start := end, learner.model_)  # an opened run has none yet

    def row(self, t: int) -> int:
        """The row of the data in round `t`."""
        return int(self.rows[t - 1])

    @cached_property
    def rows(self) -> np.ndarray:
        """The row of the data in each round."""
        return self.order[: len(self)] if len(self) <= len(self.order) else np.resize(self.order, len(self))

    @cached_property
    def y(self) -> np.ndarray:
        """Each round's label."""
        y = self.data.y[self.rows]
        for row in self.phases[-1].edits:
            for t in np.flatnonzero(self.rows == row).tolist():
                y[t] = self.phases[self.phase_at(t + 1)].edits.get(row, self.given.y[row])
        return y

    @cached_property
    def labels(self) -> np.ndarray:
        """Each round's label, as its place in the final learner's classes."""
        if self.phases[-1].edits:
            return class_codes(self.y, self.final.classes_)
        return self.final.codes_of(self.data)[self.rows]

    @cached_property
    def clean_labels(self) -> np.ndarray | None:
        """The same before any noise, where that is known."""
        if (clean := self.data.clean_codes) is None:
            return None
        return np.append(class_codes(self.data.classes, self.final.classes_), -1)[clean][self.rows]

    @cached_property
    def flipped(self) -> np.ndarray | None:
        return None if self.clean_labels is None else self.clean_labels != self.labels

    def forked_from(self, other: "Tape") -> bool:
        shared = sum(ours is theirs for ours, theirs in zip(self.phases, other.phases, strict=False))
        return self.given is other.given and shared == len(other.phases) < len(self.phases)

    @property
    def title(self) -> str:
        return self.final.title
