"""A Gaussian over the weights, with a diagonal or a full covariance."""

import copy
from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from arowviz.compiled import bound
from arowviz.compiled.lanes import LANES
from arowviz.compiled.memory import aligned
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels import contests, diagonal, full, separate
from arowviz.learners.gaussian.kernels.rounds import Task
from arowviz.learners.gaussian.kernels.rules import Rule, compiled_for
from arowviz.learners.model import Model, with_room

MAX_FULL_WEIGHTS = 10_000
MAX_DIAGONAL_WEIGHTS = 200_000_000
FEWEST_IN_BLOCK = 6  # a block costs the same however few rounds it has


class Batch(NamedTuple):
    rows: Rows
    labels: np.ndarray  # float64: class codes, or the numbers to predict
    importance: np.ndarray  # empty if every row counts once
    boolean: bool = False  # whether every value is known to be 1


def vectors_for(n_classes: int) -> int:
    return n_classes if n_classes > 2 else 1


class Gaussian(Model):
    """What the covariance forms share: how classes map to weight vectors."""

    form: str
    layout = 0  # rises whenever a call from `learning` or `ranking` goes stale

    def __init__(self, n_features: int, n_classes: int, intercept: bool, regression: bool) -> None:
        self.check_size(n_features, n_classes, intercept)
        self.n_features, self.n_classes = n_features, n_classes
        self.task = Task(vectors_for(n_classes), float(intercept), regression, n_classes == 1)

    @abstractmethod
    def learn(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> int: ...

    @abstractmethod
    def scores(self, rows: Rows, order: np.ndarray) -> np.ndarray:
        """Rows by weight vectors."""

    def learning(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> Callable[[], int]:
        """`learn`, to call again and again on arrays whose contents change. It lasts until `layout` rises."""
        return partial(self.learn, rule, batch, order, trace)

    def ranking(self, rows: Rows, order: np.ndarray) -> Callable[[], tuple[int, float]]:
        """Likewise, a call that gives the weight vector that scores highest on one row, and its score."""

        def best() -> tuple[int, float]:
            scores = self.scores(rows, order)[0]
            return int(scores.argmax()), float(scores.max())

        return best

    @abstractmethod
    def restore(self, state: dict[str, Any]) -> None:
        """Take up the `state()` of a model of the same shape."""

    def check_size(self, n_features: int, n_classes: int, intercept: bool) -> None:
        """Refuse a model that would not fit in memory."""

    def widen(self, n_features: int) -> None:
        if n_features > self.n_features:
            self.check_size(n_features, self.n_classes, bool(self.task.bias))
            self._widen(n_features)
            self.n_features = n_features

    def resize(self, n_features: int, n_classes: int, new_codes: np.ndarray) -> None:
        self.check_size(n_features, n_classes, bool(self.task.bias))
        self.widen(n_features)
        if n_classes == self.n_classes:
            return
        if n_classes > 2:
            if self.task.vectors == 1:
                self._split()
                spare = np.setdiff1d(np.arange(n_classes), new_codes)
                new_codes = np.concatenate((new_codes, spare))[:2]
            self._place(n_classes, new_codes)
        elif new_codes.tolist() == [1]:  # the only class so far was learned as the negative one
            self._negate()
        self.n_classes, self.layout = n_classes, self.layout + 1
        self.task = self.task._replace(vectors=vectors_for(n_classes), one_class=n_classes == 1)

    @abstractmethod
    def _widen(self, n_features: int) -> None: ...

    @abstractmethod
    def _negate(self) -> None: ...

    @abstractmethod
    def _split(self) -> None:
        """Turn the one vector w into the pair (−w/2, w/2), which predicts the same."""

    @abstractmethod
    def _place(self, vectors: int, places: np.ndarray) -> None:
        """Move the vectors to `places` among `vectors`; the others start from the prior."""


class Linear(Gaussian):
    """A form with a weight for each feature. Slot 0 is the intercept, and slot j + 1 feature j."""

    limit: ClassVar[int]
    remedy: ClassVar[str]

    def check_size(self, n_features: int, n_classes: int, intercept: bool) -> None:
        size = (n_features + intercept) * vectors_for(n_classes)
        if size > self.limit:
            raise ValueError(
                f"{n_features:,} features and {n_classes:,} classes make {size:,} weights, and the limit "
                f"for the {self.form} form is {self.limit:,}; {self.remedy}"
            )

    @property
    @abstractmethod
    def table(self) -> np.ndarray:
        """A row for each slot, starting with its means."""

    @abstractmethod
    def variances(self, columns: np.ndarray) -> np.ndarray:
        """Like `means`, from the diagonal of the covariance."""

    @abstractmethod
    def covariance(self, columns: np.ndarray, mix: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The covariance of `directions @ means(columns) @ mix`."""

    @property
    def has_variances(self) -> bool:  # type: ignore[override]
        return self.form != "identity"

    def means(self, columns: np.ndarray) -> np.ndarray:
        return self.table[columns + 1, : self.task.vectors]

    def scores(self, rows: Rows, order: np.ndarray) -> np.ndarray:
        return diagonal.score(self.table, self.task, rows, order)


class Diagonal(Linear):
    """One variance a weight. `form` is "diagonal", "diagonal-drop", or "identity" if it never shrinks."""

    limit = MAX_DIAGONAL_WEIGHTS
    remedy = "SNoW stores only the weights it needs"
    _ready = 0  # spare slots before this one hold the prior

    def __init__(self, form: str, n_features: int, n_classes: int, intercept: bool, regression: bool) -> None:
        self.form = form
        super().__init__(n_features, n_classes, intercept, regression)
        self._weights = self._prior(n_features + 1, self.task.vectors)

    @classmethod
    def fixed(cls, means: np.ndarray, task: Task) -> Self:
        """A model that scores with `means`, given by slot and weight vector."""
        model = cls("identity", len(means) - 1, task.vectors, bool(task.bias), task.regression)
        model.table[:, : task.vectors] = means
        return model

    @staticmethod
    def _prior(slots: int, vectors: int) -> np.ndarray:
        weights = aligned(slots * 2 * vectors).reshape(slots, -1)
        diagonal.reset(weights)
        return weights

    @property
    def table(self) -> np.ndarray:
        return self._weights[: self.n_features + 1]

    @property
    def nbytes(self) -> int:
        return self.table.nbytes

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin._weights = self.table.copy()
        return twin

    def round_cost(self, row_length: float) -> float:
        return 20 + row_length * (3 + self.task.vectors / 2)

    def state(self) -> dict[str, Any]:
        means, variances = np.hsplit(self.table, 2)
        return {"form": self.form, "means": means, "variances": variances}

    def restore(self, state: dict[str, Any]) -> None:
        self.table[:] = np.hstack((state["means"], state["variances"]))

    def learn(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> int:
        return self._loop(rule)(*self._arguments(rule), *batch, order, trace)

    def learning(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> Callable[[], int]:
        return bound(self._loop(rule), *self._arguments(rule), *batch, order, trace)

    def ranking(self, rows: Rows, order: np.ndarray) -> Callable[[], tuple[int, float]]:
        return bound(diagonal.best, self._weights, self.task, rows, order)

    def _loop(self, rule: Rule) -> Any:
        return compiled_for(diagonal.learn if self.task.vectors == 1 else contests.learn, rule)

    def _arguments(self, rule: Rule) -> tuple[Any, ...]:
        return rule, self.task, self._weights, self.form == "diagonal-drop"

    def variances(self, columns: np.ndarray) -> np.ndarray:
        return self.table[columns + 1, self.task.vectors :]

    def covariance(self, columns: np.ndarray, mix: np.ndarray, directions: np.ndarray) -> np.ndarray:
        return (directions * (self.variances(columns) @ mix**2)) @ directions.T

    def _widen(self, n_features: int) -> None:
        if n_features >= min(self._ready, len(self._weights)):  # some slots to spare, as streams widen row by row
            self.layout += n_features >= len(self._weights)
            self._weights, self._ready = with_room(self._weights, n_features + 1), n_features + 1025
            self._weights[self.n_features + 1 : self._ready, self.task.vectors :] = 1

    def _negate(self) -> None:
        self._weights[:, 0] *= -1

    def _split(self) -> None:
        self._weights = self.table[:, [0, 0, 1, 1]] * [-0.5, 0.5, 1, 1]

    def _place(self, vectors: int, places: np.ndarray) -> None:
        weights = self._prior(self.n_features + 1, vectors)
        weights[:, np.concatenate((places, vectors + places))] = self.table
        self._weights = weights


class Separate(Diagonal):
    """The diagonal second-order perceptron's form, whose scores discount the row's own large values."""

    c = 0.0
    learning, ranking = Gaussian.learning, Gaussian.ranking

    def state(self) -> dict[str, Any]:
        return super().state() | {"c": self.c}

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.c = float(state["c"])

    def learn(self, rule: Any, batch: Batch, order: np.ndarray, trace: np.ndarray) -> int:
        self.c = 1 / rule.r
        return separate.learn(rule, self.task, self._weights, self.c, *batch[:2], order, trace)

    def scores(self, rows: Rows, order: np.ndarray) -> np.ndarray:
        return separate.score(self.table, self.task, self.c, rows, order)

    def terms(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        return super().terms(columns, values) / (1 + self.c * self.variances(columns) * values[:, None] ** 2)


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

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if "root" in state:  # pickled by version 0.1
            self._blocked = self.__dict__.pop("_block") > 1
            self._set(self._mean, self.__dict__.pop("root"))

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
        twin._mean, twin._strips = self._mean.copy(), aligned(self._strips.size).reshape(self._strips.shape)
        twin._strips[:] = self._strips
        return twin

    def round_cost(self, row_length: float) -> float:
        size = self._mean.size
        return 200 + 20 * size + size**2 * (0.06 if self._blocked and self.task.vectors == 1 else 0.3)

    def learn(self, rule: Rule, batch: Batch, order: np.ndarray, trace: np.ndarray) -> int:
        blocked = self._blocked and self.task.vectors == 1 and len(order) >= FEWEST_IN_BLOCK
        return compiled_for(full.learn, rule)(
            rule, self.task, self._mean, self._strips, blocked, *batch[:3], order, trace
        )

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
