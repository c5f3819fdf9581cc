"""A learner that follows a cursor along a run."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arowviz.learners.base import Learner
from arowviz.runs.tape import Tape

SAMPLES = 160
QUICK_ROUNDS = 20_000


class Replay:
    """Plays on from the state in hand where it can, so a step forward costs one round."""

    def __init__(self, run: Tape) -> None:
        self._run, self._round, self._learner = run, 0, run.at(0)

    def at(self, t: int, beside: "Replay | None" = None) -> Learner:
        """Like `Run.at`, but with every class from the start, and only lent: the next call changes it.

        The state of the replay `beside` serves as one more checkpoint.
        """
        run = self._run
        start, model = run.checkpoint_before(t)
        if beside and start < beside._round <= t:
            start, model = beside._round, beside._learner.model_
        if not start - run.checkpoints.spacing(model) // 4 <= self._round <= t or t == len(run) > self._round:
            self._round, self._learner = start, run.restored(start, model)
        run.replay(self._learner, self._round, t)
        self._round, learner = t, self._learner
        if len(learner.classes_) < len(run.final.classes_):
            learner = learner.with_model(learner.model_.copy())
            learner.grow(learner.n_features_in_, run.final.classes_)
        return learner


class History(NamedTuple):
    rounds: np.ndarray
    values: np.ndarray  # a row for each of `rounds`

    def within(self, window: tuple[int, int]) -> "History":
        """The samples in `window`, and the nearest beyond each end."""
        first = max(np.searchsorted(self.rounds, window[0], side="right") - 1, 0)
        part = slice(first, np.searchsorted(self.rounds, window[1]) + 1)
        return History(self.rounds[part], self.values[part])


def sample_rounds(total: int, samples: int = SAMPLES) -> np.ndarray:
    """Dense early on, where the state changes fastest, and even after that."""
    early = np.geomspace(1, max(total, 1), samples * 3 // 4).round().clip(max=total)
    return np.union1d(early, np.linspace(0, total, samples // 4 + 1).round()).astype(np.int64)


def history(run: Tape, measure: Callable[[Any], Any], samples: int = SAMPLES) -> History:
    """A quantity of the learner's state along a run. Late samples move to checkpoints, which need no replay."""
    rounds, replay = sample_rounds(len(run), samples), Replay(run)
    stored = np.array([run.checkpoint_before(t)[0] for t in rounds.tolist()])
    rounds = np.unique(np.where((rounds > QUICK_ROUNDS) & (stored > 0.7 * rounds), stored, rounds))
    return History(rounds, np.array([measure(replay.at(t)) for t in rounds.tolist()]))
