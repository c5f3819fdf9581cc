"""What a learner has learned, apart from its hyperparameters and from names."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np

TRACE_FIELDS = [("margin", "f8"), ("prediction", "i4"), ("mistake", "?"), ("update", "?")]
"""What every learner records of a round. `prediction` is a class code."""


class Model(ABC):
    """Arrays over feature columns and class codes. A checkpoint is a copy of one."""

    has_weights = True  # whether `means` has an answer
    has_variances = False  # whether it has `variances`, shaped like `means`
    left_in_pass = 1 << 62  # the rounds after which it may finish
    finished = False  # set at the end of a pass, if no other is to follow

    @abstractmethod
    def copy(self) -> Self: ...

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """The memory that a copy takes."""

    @abstractmethod
    def round_cost(self, row_length: float) -> float:
        """Roughly, the multiplications in a round. It sets how far apart checkpoints are."""

    @abstractmethod
    def resize(self, n_features: int, n_classes: int, new_codes: np.ndarray) -> None:
        """Make room for appended features and inserted classes; old class i is now `new_codes[i]`.

        A model that would grow past its limit raises before it changes.
        """

    def state(self) -> dict[str, Any]:
        """Numbers, text and arrays that, with the learner's settings, are all there is to it."""
        raise NotImplementedError

    def means(self, columns: np.ndarray) -> np.ndarray:
        """Weights by column and weight vector; column -1 is the intercept."""
        raise AttributeError("this learner has no weight for each feature")

    def terms(self, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        """What each of a row's values adds to each weight vector's score."""
        return self.means(columns) * values[:, None]


def with_room(array: np.ndarray, length: int, axis: int = 0) -> np.ndarray:
    """`array`, or a longer one padded with zeros. Growth is geometric, so appending is linear overall."""
    if length <= array.shape[axis]:
        return array
    shape = list(array.shape)
    shape[axis] = max(length, shape[axis] * 3 // 2)
    grown = np.zeros(shape, array.dtype)
    grown[tuple(map(slice, array.shape))] = array
    return grown
