"""Copies of a model along a run, within a memory budget."""

import copy
import threading
from bisect import bisect_right

from arowviz.learners.model import Model

BUDGET_BYTES = 256 << 20
LEAST_COST = 2e6  # about a millisecond of learning
COST_PER_BYTE = 2  # keeps copying to a small share of recording
PLENTY, BRISK_COST = 32, 4e6  # more checkpoints than this are worth having only while replay is slower than that
SPARING = 2.5  # and copies that are this much cheaper than need be are not worth sparing
_CHANGING = threading.Lock()  # replays on several threads may add checkpoints


class Checkpoints:
    """Round 0 and evenly spaced later rounds. When they outgrow the budget, every other one goes."""

    def __init__(self, untrained: Model, row_length: float, rounds: int, budget: int = BUDGET_BYTES) -> None:
        self.rounds, self.models = [0], [untrained.copy()]
        self._row_length, self._total, self._budget, self._thinning = row_length, rounds, budget, 1

    @property
    def nbytes(self) -> int:
        return sum(model.nbytes for model in self.models[1:])

    def spacing(self, model: Model) -> int:
        """The rounds from one checkpoint to the next."""
        round_cost = model.round_cost(self._row_length)
        thrifty = min(self._total * round_cost / PLENTY, BRISK_COST, SPARING * COST_PER_BYTE * model.nbytes)
        cost = max(LEAST_COST, COST_PER_BYTE * model.nbytes, thrifty)
        return self._thinning * max(64, int(cost / round_cost))

    def offer(self, t: int, model: Model) -> None:
        """Keep a copy of the model after round `t`, if one is due."""
        with _CHANGING:
            if t - self.rounds[-1] < self.spacing(model) or model.nbytes > self._budget:
                return
            self.rounds.append(t)
            self.models.append(model.copy())
            while self.nbytes > self._budget:
                del self.rounds[1::2], self.models[1::2]
                self._thinning *= 2

    def expect(self, rounds: int, row_length: float) -> None:
        """Tell the spacing that a stream has grown."""
        self._total, self._row_length = rounds, self._row_length or row_length

    def until(self, t: int) -> "Checkpoints":
        """Those up to round `t`, to go on from."""
        with _CHANGING:
            twin, kept = copy.copy(self), bisect_right(self.rounds, t)
            twin.rounds, twin.models = self.rounds[:kept], self.models[:kept]
            return twin

    def before(self, t: int) -> tuple[int, Model]:
        """The last checkpoint at or before round `t`. The model is ours: copy it before playing on."""
        with _CHANGING:
            place = bisect_right(self.rounds, t) - 1
            return self.rounds[place], self.models[place]
