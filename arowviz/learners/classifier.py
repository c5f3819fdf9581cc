"""Learners that predict a class."""

from collections.abc import Iterable
from typing import Any, ClassVar, NamedTuple

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL, decode
from arowviz.errors import DataError
from arowviz.learners.base import Learner, as_dataset


class Activations(NamedTuple):
    """Arrays of rows by classes. A class that is not in the running has an activation of -inf."""

    activation: np.ndarray
    threshold: np.ndarray  # by class only
    sigmoid: np.ndarray
    winner: np.ndarray  # by row: the predicted class code
    decision: np.ndarray  # what the classes are ranked by

    @property
    def softmax(self) -> np.ndarray:
        return softmax(self.activation)


class Classifier(Learner):
    """With two classes the second is positive. Ties go to the first class."""

    needs_labels: ClassVar[bool] = True  # whether every row that it learns must have one

    def activations(self, batch: Any, rows: np.ndarray | None = None) -> Activations:
        """What each class makes of `rows` of an encoded batch, or of all its rows."""
        raise NotImplementedError

    def winners(self, batch: Any) -> np.ndarray:
        """The class code predicted for each row of a batch."""
        return self.activations(batch).winner

    def predict(self, X: Any) -> np.ndarray:
        """A label for each row, or None where the learner withholds one."""
        return decode(self.winners(self.encode(X)), self.classes_)

    def decision_function(self, X: Any) -> np.ndarray:
        """A score for each class or, with two classes, one that is positive for the second."""
        decision = self.activations(self.encode(X)).decision
        return decision[:, 1] - decision[:, 0] if len(self.classes_) == 2 else decision

    def score(self, X: Any, y: Any = None) -> float:
        """Accuracy over the rows that get a prediction; NaN if none does."""
        right, answered = self.marks(X, y)
        return float(right[answered].mean()) if answered.any() else np.nan

    def marks(self, X: Any, y: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """For each row, whether it is predicted rightly, and whether it is predicted at all."""
        data = as_dataset(X, y)
        winner = self.winners(self.encode(data))
        return (winner == self.codes_of(data)) & (winner != NO_LABEL), np.ones(len(data), bool)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def _classes(self, data: Dataset, others: Iterable[Any]) -> np.ndarray:
        classes = super()._classes(data, others)
        if self.needs_labels and (unlabelled := data.codes == NO_LABEL).any():
            raise DataError(
                f"row {unlabelled.argmax()} has no label, and {self.title} needs one on every row", data.name
            )
        return classes


def softmax(activation: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # a row may have no class in the running
        powers = np.exp(activation - activation.max(axis=1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis=1, keepdims=True)


def sigmoid(value: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-value))
