"""Training a new network whose rounds nobody watches."""

from functools import partial

import numpy as np

from arowviz.compiled.cores import has_second_core, on_two_cores
from arowviz.learners.snow.kernels.layout import Batch, Reading, Training
from arowviz.learners.snow.network import Network

# With fewer of either, a second core saves less than joining the halves costs.
FEWEST_NODES = 4
FEWEST_ENTRIES = 300_000


class Fitting:
    """For nodes that go by their own thresholds. They learn the same apart as together, so each core can take half."""

    def __init__(self, network: Network, n_entries: int, separable: bool) -> None:
        """`separable` says that nothing but `play` will touch the links until `finish`."""
        worthwhile = len(network.nodes) >= FEWEST_NODES and n_entries >= max(FEWEST_ENTRIES, network.n_features)
        self._network = network
        self._halves = network.halves() if separable and worthwhile and has_second_core() else []

    def play(self, reading: Reading, training: Training, batch: Batch, rows: np.ndarray) -> int:
        network, arguments = self._network, (reading, training, None, batch, rows, None)
        if not self._halves:
            return network.play(*arguments)
        played = min(on_two_cores(*(partial(half.play, *arguments) for half in self._halves)))
        np.concatenate([half.nodes for half in self._halves], out=network.nodes)
        network.rounds += played
        return played

    def finish(self) -> None:
        if self._halves:
            self._network.store.join([half.store for half in self._halves])
