"""A scalar rule applied through a covariance form, as a learner."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import numpy as np
import param

from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL
from arowviz.learners.classifier import Activations, Classifier, sigmoid
from arowviz.learners.gaussian.forms import Batch, Diagonal, Full, Gaussian, Linear, vectors_for
from arowviz.learners.gaussian.kernels.rules import Rule
from arowviz.learners.model import TRACE_FIELDS
from arowviz.learners.one_row import OneRow, RowByRow

AUTO_FULL_WEIGHTS = 256
TRACE = np.dtype([*TRACE_FIELDS, ("rival", "i4"), ("variance", "f8"), ("alpha", "f8"), ("beta", "f8")])


class _Calls(NamedTuple):
    layout: int
    batch: Batch
    learn: Callable[[], int]
    best: Callable[[], tuple[int, float]]


class RuleLearner(RowByRow):
    """A learner whose every round is `rule().step(margin, variance)`. By itself it is first-order."""

    fit_intercept = param.Boolean(default=True, label="Intercept", doc="Add a constant feature of 1 to every row.")

    trace_dtype = TRACE
    weighs_rows = True
    settled: ClassVar[tuple[str, ...]] = ("passes", "fit_intercept")
    model_: Gaussian

    def rule(self) -> Rule:
        raise NotImplementedError

    @property
    def formula(self) -> str:
        """The step alpha, with {m}, {v} and settings in braces, if it is short enough to show."""
        return ""

    @property
    def has_constant(self) -> bool:
        return self.fit_intercept

    def _bind(self, one: OneRow) -> _Calls:
        model, batch = self.model_, Batch(one.rows, np.zeros(1), np.empty(0))
        learn = model.learning(self.rule(), batch, one.order, one.trace)
        one.prepared = calls = _Calls(model.layout, batch, learn, model.ranking(one.rows, one.order))
        return calls

    def _learn_row(self, one: OneRow, target: float) -> None:
        if (calls := one.prepared) is None or calls.layout != self.model_.layout:
            calls = self._bind(one)
        calls.batch.labels[0] = target
        if not calls.learn():
            self.learn(calls.batch, one.order, one.trace)  # which says what went wrong

    def _predict_row(self, one: OneRow) -> Any:
        if (calls := one.prepared) is None or calls.layout != self.model_.layout:
            calls = self._bind(one)
        vector, score = calls.best()
        return score if self.regression else self.classes_.item(vector if len(self.classes_) > 2 else int(score > 0))

    def _restored(self, state: dict[str, Any], n_features: int, n_classes: int) -> Gaussian:
        model = self._model(state["form"], n_features, n_classes)
        model.restore(state)
        return model

    def _model(self, form: str, n_features: int, n_classes: int) -> Gaussian:
        return Diagonal("identity", n_features, n_classes, self.fit_intercept, self.regression)

    def scores(self, batch: Batch, rows: np.ndarray | None = None) -> np.ndarray:
        """Rows by weight vectors."""
        order = np.arange(batch.rows.n_rows, dtype=np.uint32) if rows is None else rows
        return self.model_.scores(batch.rows, order)

    def _new_model(self, data: Dataset, classes: np.ndarray, whole: bool, notes: list[str]) -> Gaussian:
        return self._model("identity", data.n_features, len(classes))

    def _batch(self, data: Dataset, columns: np.ndarray | None) -> Batch:
        importance = data.importance if self.weighs_rows and data.importance is not None else np.empty(0)
        rows = data.rows if columns is None else data.rows.resorted(columns)
        # Finding out may take a reading of every value, and only one loop gains by it.
        boolean = isinstance(self.model_, Diagonal) and self.model_.task.vectors > 1 and data.is_boolean()
        return Batch(rows, self._targets(data), np.ascontiguousarray(importance), boolean)

    def _targets(self, data: Dataset) -> np.ndarray:
        return self.codes_of(data).astype(np.float64)

    def _learn(self, batch: Batch, rows: np.ndarray, trace: np.ndarray) -> int:
        return self.model_.learn(self.rule(), batch, rows, trace)


class RuleClassifier(RuleLearner, Classifier):
    trace_columns = ("margin", "mistake", "update", "variance", "alpha", "beta")

    def activations(self, batch: Batch, rows: np.ndarray | None = None) -> Activations:
        """With one weight vector, the second class's activation is its score and the first's the opposite."""
        activation = decision = self.scores(batch, rows)
        if self.model_.task.vectors == 1:
            activation = (activation * [-1, 1] + 0.0)[:, : len(self.classes_)]
            decision = activation / 2
        winner = activation.argmax(axis=1) if len(self.classes_) else np.full(len(activation), NO_LABEL)
        return Activations(activation, np.zeros(len(self.classes_)), sigmoid(activation), winner, decision)

    def winners(self, batch: Batch) -> np.ndarray:
        if len(self.classes_) < 2:
            return super().winners(batch)
        scores = self.scores(batch)
        return (scores[:, 0] > 0).astype(np.int64) if len(self.classes_) == 2 else scores.argmax(axis=1)


class SecondOrder(RuleLearner):
    """A learner that shrinks a covariance."""

    covariance = param.Selector(
        default="auto",
        objects=["auto", "full", "diagonal", "diagonal-drop"],
        doc=f"Auto is full for a matrix with at most {AUTO_FULL_WEIGHTS} weights, and otherwise diagonal.",
    )

    settled = (*RuleLearner.settled, "covariance")
    blocked: ClassVar[bool] = True  # whether the full form may play rounds in blocks
    projected: ClassVar[type[Diagonal]] = Diagonal  # the model for covariance="diagonal"
    model_: Linear

    @property
    def variance_(self) -> np.ndarray:
        """Each weight's variance, shaped like `coef_`."""
        return self.model_.variances(np.arange(self.n_features_in_)).T

    @property
    def covariance_(self) -> np.ndarray:
        """The covariance of `coef_.ravel()`, for the full form."""
        if not isinstance(self.model_, Full):
            raise AttributeError("only the full form has covariance_; the diagonal forms have variance_")
        rows = self.model_.root_rows(np.arange(self.n_features_in_))
        root = rows.swapaxes(0, 1).reshape(-1, rows.shape[2])
        return root @ root.T

    def _new_model(self, data: Dataset, classes: np.ndarray, whole: bool, notes: list[str]) -> Gaussian:
        form = self.covariance
        if form == "auto":
            size = (data.n_features + self.fit_intercept) * vectors_for(len(classes))
            weights = f"there are {size:,} weights" if whole else f"the first rows make {size:,} weights"
            if data.source == "dicts" or not data.n_features:
                form, reason = "diagonal", "the rows may bring new features without limit"
            elif size <= AUTO_FULL_WEIGHTS:
                form, reason = "full", f"{weights}, no more than {AUTO_FULL_WEIGHTS}"
            else:
                form, reason = "diagonal", f"{weights}, more than {AUTO_FULL_WEIGHTS}"
            notes.append(f"Covariance is {form}: {reason}.")
        return self._model(form, data.n_features, len(classes))

    def _model(self, form: str, n_features: int, n_classes: int) -> Gaussian:
        shape = (n_features, n_classes, self.fit_intercept, self.regression)
        if form == "full":
            return Full(self.blocked, *shape)
        return (self.projected if form == "diagonal" else Diagonal)(form, *shape)
