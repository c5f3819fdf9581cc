"""SNoW's kernels, bound to the buffers of a single row."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from arowviz.compiled import bound
from arowviz.data.rows import Rows
from arowviz.learners.one_row import OneRow
from arowviz.learners.snow.kernels import predict, train
from arowviz.learners.snow.kernels.layout import Batch, Predictions, Reading, Training, Work
from arowviz.learners.snow.network import Network


class RowCalls:
    """Good for as long as the settings, and the network's arrays, stay the same."""

    def __init__(self, network: Network, reading: Reading, training: Training, aim: int | None, one: OneRow) -> None:
        label, anyone = Rows.of([0, 1], [0], [np.nan]), Rows.of([0, 0], [], [])
        self.batch = Batch(one.rows, label, anyone, np.empty(0, np.int32), np.full(network.n_classes, -1))
        self._links, self._clouds, self._finished = network.store.arrays, network.clouds, network.finished
        self._reading, self._training, self._aim, self._trace = reading, training, aim, one.trace
        self._row = self.batch, one.order, Work.sized(network.clouds, len(one.rows.columns), boolean=False)
        self._out = Predictions.blank(1, network.n_classes)

    def suits(self, network: Network) -> bool:
        return (
            self._links is network.store.arrays
            and self._clouds is network.clouds
            and self._finished == network.finished
        )

    @cached_property
    def learn(self) -> Callable[[], tuple[int, int]]:
        """As `train.learn`, in incremental mode."""
        settings = self._reading, self._training
        return bound(train.learn, self._links, self._clouds, *settings, *self._row, self._aim, self._trace)

    @cached_property
    def _predict(self) -> Callable[[], None]:
        return bound(predict.predict, self._links, self._clouds, self._reading, *self._row, self._out)

    def winners(self) -> np.ndarray:
        self._predict()
        return self._out.winner
