"""A Gaussian over functions, held as its stored update rounds."""

import copy
from typing import Any, Self

import numpy as np

from arowviz.data.plain import require, to_rows
from arowviz.data.rows import Rows
from arowviz.learners.base import NotFinite
from arowviz.learners.gaussian.forms import Batch, Gaussian
from arowviz.learners.gaussian.kernels import dual
from arowviz.learners.gaussian.kernels.rules import Rule
from arowviz.learners.model import with_room

MOST_LOSS = 1e12  # a row's kernel with itself, over its variance plus r. Margins are then off by about 0.001


class Dual(Gaussian):
    """The store only grows at its end, so a copy shares it: its own first append reallocates."""

    form = "kernel"
    has_weights = False
    most_loss = np.inf  # for a restored model, whose rounds must replay whatever they were

    def __init__(self, shape: dual.Kernel, limit: int, n_features: int, n_classes: int, intercept: bool) -> None:
        super().__init__(n_features, n_classes, intercept, regression=False)
        self.shape, self.limit, self.size = shape, limit, 0
        self.most_loss = MOST_LOSS
        self._store = dual.Store(Rows.of([0], [], []), np.empty(0, dual.STORED), np.empty(0), np.empty(0))
        self._mixture: np.ndarray | None = None

    @property
    def store(self) -> dual.Store:
        """The part of the store that is in use."""
        (starts, columns, values), rounds, factor, whitened = self._store
        n, entries = self.size, starts[self.size]
        rows = Rows(starts[: n + 1], columns[:entries], values[:entries])
        return dual.Store(rows, rounds[:n], factor[: n * (n + 1) // 2], whitened[:n])

    @property
    def mixture(self) -> np.ndarray:
        """The mean function's coefficient on each stored round."""
        if self._mixture is None:
            self._mixture = dual.solve_mixture(self._store, self.size)
        return self._mixture

    @property
    def nbytes(self) -> int:
        return 1000

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._store = self.store
        return twin

    def state(self) -> dict[str, Any]:
        rows, rounds, factor, whitened = self.store
        stored = {name: rounds[name] for name in dual.STORED.names or ()}
        return {"form": self.form, "kernel": self.shape, "rows": rows, "factor": factor, "whitened": whitened, **stored}

    def restore(self, state: dict[str, Any]) -> None:
        rows, (kind, gamma, degree) = to_rows(state["rows"], self.n_features), state["kernel"]
        self.shape, self.size = dual.Kernel(int(kind), float(gamma), int(degree)), rows.n_rows
        self.most_loss = Dual.most_loss
        rounds = np.zeros(n := self.size, dual.STORED)
        for name in dual.STORED.names or ():
            rounds[name] = state[name]
        require(n <= self.limit and np.isin([rounds["own"], rounds["rival"]], range(self.task.vectors)).all())
        factor, whitened = state["factor"].reshape(n * (n + 1) // 2), state["whitened"].reshape(n)
        self._store = dual.Store(rows, rounds, factor.astype(np.float64), whitened.astype(np.float64))

    def round_cost(self, row_length: float) -> float:
        return 1e6  # it grows with the store; checkpoints are free, so they may as well be close

    def learn(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> int:
        (starts, columns, values), rounds, factor, whitened = self._store
        n = min(self.size + len(order), self.limit)
        entries = int(starts[self.size] + (batch.rows.starts[order + 1] - batch.rows.starts[order]).sum())
        rows = Rows(with_room(starts, n + 1), with_room(columns, entries), with_room(values, entries))
        self._store = dual.Store(
            rows, with_room(rounds, n), with_room(factor, n * (n + 1) // 2), with_room(whitened, n)
        )
        self._mixture = None
        limits = self.size, self.limit, self.most_loss, self.n_features
        played, self.size, blurred = dual.learn(
            rule, self.task, self.shape, self._store, *limits, *batch[:2], order, trace
        )
        if blurred:
            what = "the features need scaling down, or r raising: the kernel's values lost their digits"
            raise NotFinite.after(played, order[played], what)
        if played < len(order) and self.size == self.limit:
            raise ValueError(
                f"the kernel form has reached its limit of {self.limit:,} stored rounds; "
                "use fewer rows or raise max_stored"
            )
        return played

    def scores(self, rows: Rows, order: np.ndarray) -> np.ndarray:
        return dual.score(self.task, self.shape, self._store, self.mixture, self.n_features, rows, order)

    def factor(self) -> np.ndarray:
        """The lower Cholesky factor of the stored rounds' Gram matrix plus r times the identity."""
        square = np.zeros((self.size, self.size))
        square[np.tri(self.size, dtype=bool)] = self.store.factor
        return square

    def variances_by_size(self, rows: Rows, order: np.ndarray, mixes: np.ndarray) -> np.ndarray:
        """The variance of each row's scores, combined by its line of `mixes`, after 0, 1, 2... stored rounds."""
        from scipy.linalg import solve_triangular

        between, own = dual.similarities(self.task, self.shape, self._store, self.size, self.n_features, rows, order)
        stored = self.store.rounds
        between *= mixes[:, stored["own"]] - (self.task.vectors > 1) * mixes[:, stored["rival"]]
        explained = np.cumsum(solve_triangular(self.factor(), between.T, lower=True) ** 2, axis=0)
        prior = own * (mixes**2).sum(axis=1)
        return np.vstack((prior, np.maximum(prior - explained, 1e-16 * prior)))

    def squared_length(self, r: float) -> float:
        """Of the mean in feature space: ν'Kν, where CC' = K + rI and C'ν is the whitened mean."""
        whitened = self.store.whitened
        return max(0.0, float(whitened @ whitened - r * self.mixture @ self.mixture))

    def _widen(self, n_features: int) -> None:
        """Stored rows are sparse, so new features need no room."""

    def _negate(self) -> None:
        self._replace(whitened=-self.store.whitened)

    def _split(self) -> None:
        # A pair's constraints have twice the kernel of a single vector's.
        store = self.store
        rounds = store.rounds.copy()
        rounds["own"], rounds["rival"] = 1, 0
        self._replace(rounds=rounds, factor=store.factor * np.sqrt(2), whitened=store.whitened / np.sqrt(2))

    def _place(self, vectors: int, places: np.ndarray) -> None:
        rounds = self.store.rounds.copy()
        rounds["own"], rounds["rival"] = places[rounds["own"]], places[rounds["rival"]]
        self._replace(rounds=rounds)

    def _replace(self, **arrays: np.ndarray) -> None:
        self._store, self._mixture = self.store._replace(**arrays), None  # type: ignore[arg-type]
