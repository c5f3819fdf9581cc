"""A Gaussian with a full covariance."""

import copy
from typing import Any, Self

import numpy as np

from arowviz.compiled.lanes import LANES, aligned
from arowviz.learners.gaussian.forms import Batch, Linear
from arowviz.learners.gaussian.kernels import full
from arowviz.learners.gaussian.kernels.rules import Rule, compiled_for

MAX_FULL_WEIGHTS = 10_000
FEWEST_IN_BLOCK = 6  # a block costs the same however few rounds it has


def _blank_strips(size: int) -> np.ndarray:
    strips, width = -(-size // LANES), size + -size % full.TOGETHER
    blank = aligned(strips * width * LANES).reshape(strips, width, LANES)
    blank.fill(0)
    return blank


class Full(Linear):
    """A covariance over all the weights, ordered by slot and then by vector."""

    form = "full"
    limit = MAX_FULL_WEIGHTS
    remedy = 'use covariance="diagonal"'

    def __init__(self, blocked: bool, n_features: int, n_classes: int, intercept: bool, regression: bool) -> None:
        super().__init__(n_features, n_classes, intercept, regression)
        self._blocked = blocked
        self._mean = np.zeros((n_features + 1, self.task.vectors))
        self._strips, weights = _blank_strips(self._mean.size), np.arange(self._mean.size)
        self._strips[weights // LANES, weights, weights % LANES] = 1

    @property
    def root(self) -> np.ndarray:
        """An upper triangle. The covariance is root @ root.T."""
        return self._rows(np.arange(self._mean.size))

    def _rows(self, weights: np.ndarray) -> np.ndarray:
        return self._strips[weights // LANES, : self._mean.size, weights % LANES]

    def _set(self, mean: np.ndarray, root: np.ndarray) -> None:
        """Any square root will do."""
        if np.tril(root, -1).any():
            root = np.linalg.qr(root[::-1].T).R.T[::-1, ::-1]
        self._mean, self._strips, weights = mean, _blank_strips(mean.size), np.arange(mean.size)
        self._strips[weights // LANES, : mean.size, weights % LANES] = root

    @property
    def table(self) -> np.ndarray:
        return self._mean

    @property
    def nbytes(self) -> int:
        return self._mean.nbytes + self._strips.nbytes

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._mean, twin._strips = self._mean.copy(), _blank_strips(self._mean.size)
        twin._strips[:] = self._strips
        return twin

    def round_cost(self, row_length: float) -> float:
        size = self._mean.size
        return 200 + 20 * size + size**2 * (0.06 if self._blocked and self.task.vectors == 1 else 0.3)

    def learn(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> int:
        blocked = self._blocked and self.task.vectors == 1 and len(order) >= FEWEST_IN_BLOCK
        return compiled_for(full.learn, rule)(rule, self.task, self._mean, self._strips, blocked, *batch, order, trace)

    def state(self) -> dict[str, Any]:
        return {"form": self.form, "means": self._mean, "root": self.root}

    def restore(self, state: dict[str, Any]) -> None:
        self._mean[:] = state["means"]
        self._set(self._mean, state["root"].reshape(self._mean.size, self._mean.size))

    def root_rows(self, columns: np.ndarray) -> np.ndarray:
        """The rows of the square root, by column and weight vector."""
        return self._rows((columns[:, None] + 1).astype(np.int64) * self.task.vectors + np.arange(self.task.vectors))

    def variances(self, columns: np.ndarray) -> np.ndarray:
        rows = self.root_rows(columns)
        return np.einsum("ijk,ijk->ij", rows, rows)

    def covariance(self, columns: np.ndarray, mix: np.ndarray, directions: np.ndarray) -> np.ndarray:
        part = np.einsum("di,ik->dk", directions, np.einsum("ijk,j->ik", self.root_rows(columns), mix))
        return part @ part.T

    def _widen(self, n_features: int) -> None:
        self._embed(np.pad(self._mean, ((0, n_features - self.n_features), (0, 0))), np.arange(self._mean.size))

    def _negate(self) -> None:
        self._mean *= -1

    def _split(self) -> None:
        # The pair's difference inherits what was learned, and its sum keeps the prior.
        difference, total = np.array([[0.5, -0.5], [-0.5, 0.5]]), np.full((2, 2), 0.5)
        self._set(self._mean * [-0.5, 0.5], np.kron(self.root, difference) + np.kron(np.eye(self._mean.size), total))

    def _place(self, vectors: int, places: np.ndarray) -> None:
        mean = np.zeros((len(self._mean), vectors))
        mean[:, places] = self._mean
        self._embed(mean, (np.arange(len(mean))[:, None] * vectors + places).ravel())

    def _embed(self, mean: np.ndarray, old_weights: np.ndarray) -> None:
        root = np.eye(mean.size)
        root[np.ix_(old_weights, old_weights)] = self.root
        self._set(mean, root)
