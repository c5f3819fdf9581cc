"""Learners written by others: a user's own class, or a classifier of river or scikit-learn."""

import copy
import math
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import param

from arowviz.data.dataset import Dataset
from arowviz.data.rows import Rows
from arowviz.learners.adapters import Own, River, ScikitLearn
from arowviz.learners.base import Learner
from arowviz.learners.classifier import Activations, Classifier, sigmoid
from arowviz.learners.gaussian.kernels.rounds import contest
from arowviz.learners.model import TRACE_FIELDS, Model

MOST_REPORTED = 6
_FIELDS = [f"reported {i}" for i in range(MOST_REPORTED)]


class Batch(NamedTuple):
    rows: Rows
    labels: np.ndarray


class Held(Model):
    """An adapter with its learner. A checkpoint is a deep copy."""

    def __init__(self, adapter: Own, n_features: int, n_classes: int) -> None:
        self.adapter, self.n_features, self.n_classes = adapter, n_features, n_classes
        self.reported: list[str] = []

    @property
    def has_weights(self) -> bool:  # type: ignore[override]
        return self.adapter.has_weights

    def copy(self) -> Self:
        return copy.deepcopy(self)

    @property
    def nbytes(self) -> int:
        return 100 * (self.n_features + 10) * max(self.n_classes - 1, 1)  # a guess, as for a dict of weights

    def round_cost(self, row_length: float) -> float:
        return 2e5

    def resize(self, n_features: int, n_classes: int, new_codes: np.ndarray) -> None:
        if (n_features, n_classes) != (self.n_features, self.n_classes):
            self.adapter.grow(n_features, n_classes, new_codes)
            self.n_features, self.n_classes = n_features, n_classes

    def means(self, columns: np.ndarray) -> np.ndarray:
        return self.adapter.means(columns) if self.has_weights else super().means(columns)


class Outside(Classifier):
    """Plays the rounds of any classifier, one Python call at a time."""

    estimator = param.Parameter(instantiate=False, doc="The learner as it was given. It is never trained itself.")

    trace_dtype = np.dtype([*TRACE_FIELDS, *((name, "f8") for name in _FIELDS)])
    trace_columns = ("margin", "mistake", "update")
    model_: Held

    @property
    def title(self) -> str:
        return type(self.estimator).__name__

    @property
    def estimator_(self) -> Any:
        """The trained copy."""
        return self.model_.adapter.learner

    @property
    def has_constant(self) -> bool:
        return self.model_.adapter.has_intercept

    def traced(self) -> dict[str, str]:
        return super().traced() | dict(zip(self.model_.reported, _FIELDS, strict=False))

    def adjustable(self) -> list[str]:
        return []

    def activations(self, batch: Batch, rows: np.ndarray | None = None) -> Activations:
        order = np.arange(batch.rows.n_rows) if rows is None else rows
        scores = self.model_.adapter.all_scores(batch.rows, order, self.vocabulary_)
        scores = scores.reshape(len(order), len(self.classes_))
        return Activations(scores, np.zeros(len(self.classes_)), sigmoid(scores), scores.argmax(axis=1), scores)

    def _new_model(self, data: Dataset, classes: np.ndarray, whole: bool, notes: list[str]) -> Held:
        shape = data.n_features, len(classes)
        return Held(_adapter_for(self.estimator)(self.estimator, *shape), *shape)

    def _batch(self, data: Dataset, columns: np.ndarray | None) -> Batch:
        return Batch(data.rows if columns is None else data.rows.resorted(columns), self.codes_of(data))

    def _learn(self, batch: Batch, rows: np.ndarray, trace: np.ndarray) -> int:
        adapter, names = self.model_.adapter, self.model_.reported
        for t, row in enumerate(rows.tolist()):
            x, label = adapter.row(*batch.rows.entries(row), self.vocabulary_), int(batch.labels[row])
            scores = adapter.scores(x)
            _, margin, prediction = _contest(scores, label) if len(scores) > 1 else (0, 0.0, 0)
            reported = adapter.update(x, label)
            if not isinstance(reported, Mapping | None):
                raise ValueError(f"{self.title}.update must return None or a dict of numbers, not {reported!r}")
            reported = dict(reported or {})
            updated = bool(reported.pop("update", True))
            names += [name for name in reported if name not in names]
            if len(names) > MOST_REPORTED or {"margin", "mistake", "row", "label", "prediction"} & set(names):
                raise ValueError(f"{self.title} may report up to {MOST_REPORTED} numbers, under names new to the trace")
            if not (np.isfinite(scores).all() and all(map(math.isfinite, reported.values()))):
                return t
            values = [reported.get(name, np.nan) for name in names] + [np.nan] * (MOST_REPORTED - len(names))
            trace[t] = (margin, prediction, margin <= 0, updated, *values)
        return len(rows)


_contest = getattr(contest, "py_func", contest)


def _adapter_for(learner: Any) -> type[Own]:
    if all(hasattr(learner, name) for name in ("start", "scores", "update")):
        return Own
    if hasattr(learner, "learn_one") and hasattr(learner, "_multiclass"):
        return River
    if hasattr(learner, "partial_fit") and getattr(learner.__sklearn_tags__(), "estimator_type", "") == "classifier":
        return ScikitLearn
    raise TypeError(
        "record takes a learner such as arowviz.AROW(), a river classifier, a scikit-learn classifier with "
        f"partial_fit, or an object with start, scores and update methods, not {learner!r}"
    )


def as_learner(learner: Any) -> Learner:
    if isinstance(learner, type):
        raise TypeError(f"record takes a learner, not its class: write {learner.__name__}()")
    if isinstance(learner, Learner):
        return learner
    _adapter_for(learner)
    return Outside(estimator=copy.deepcopy(learner))
