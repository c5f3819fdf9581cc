"""A quantity of the learner's state, sampled along a run in one replay."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from arowviz.frames.curves import edges
from arowviz.runs.replay import Replay
from arowviz.runs.run import Run

SAMPLES = 160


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
    early = np.geomspace(1, total, samples * 3 // 4).round().astype(np.int64)
    return np.union1d(early, edges(0, total, samples // 4))


def history(run: Run, measure: Callable[[Any], np.ndarray], samples: int = SAMPLES) -> History:
    rounds, replay = sample_rounds(len(run), samples), Replay(run)
    return History(rounds, np.array([measure(replay.at(t)) for t in rounds.tolist()]))
