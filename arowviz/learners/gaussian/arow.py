"""Adaptive Regularization of Weight Vectors (Crammer, Kulesza and Dredze, NIPS 2009)."""

from typing import Any

import numpy as np
import param

from arowviz.data.dataset import Dataset
from arowviz.errors import DataError
from arowviz.learners.base import as_dataset, positive
from arowviz.learners.gaussian.forms import Gaussian
from arowviz.learners.gaussian.kernel_form import Dual
from arowviz.learners.gaussian.kernels import dual
from arowviz.learners.gaussian.kernels.rules import AROWRule, LeastSquaresRule, Rule
from arowviz.learners.gaussian.learner import RuleClassifier, SecondOrder
from arowviz.words import listing, number

AROW_STEP = "(1 − {m}) / ({v} + {r})"
KERNELS = {"rbf": dual.RBF, "polynomial": dual.POLYNOMIAL, "linear": dual.LINEAR}


def regularisation() -> Any:
    return positive(
        1.0,
        "A larger r takes smaller steps and shrinks the covariance more slowly.",
        label="r",
        softbounds=(0.01, 1000),
    )


class AROW(SecondOrder, RuleClassifier):
    """Keeps a Gaussian over the weights, and moves it on every round whose margin is below 1.

    >>> arow = AROW(fit_intercept=False).fit([[1, 0], [1, 1], [0, 2]], [1, -1, -1])
    >>> arow.coef_.round(3).tolist(), arow.covariance_.round(3).tolist()
    ([[0.2, -0.6]], [[0.4, -0.2], [-0.2, 0.6]])
    """

    r = regularisation()

    formula = AROW_STEP

    def rule(self) -> Rule:
        return AROWRule(float(self.r))


class KernelAROW(RuleClassifier):
    """AROW with a full covariance in a kernel's feature space. Each update stores its row."""

    r = regularisation()
    kernel = param.Selector(
        objects=list(KERNELS), doc="exp(−gamma·|x − z|²), (gamma·x·z + 1)^degree, or the plain product x·z."
    )
    gamma = positive(None, "The kernel's scale. By default, one over the features' total variance.")
    degree = param.Integer(default=2, bounds=(1, 10), doc="The polynomial kernel's degree.")
    max_stored = param.Integer(
        default=5000, bounds=(1, 20_000), doc="The most updates. A round's time grows with their square."
    )

    title = "Kernel AROW"
    formula = AROW_STEP
    weighs_rows = False
    settled = (*RuleClassifier.settled, "kernel", "gamma", "degree", "max_stored")

    def rule(self) -> Rule:
        return AROWRule(float(self.r))

    def _new_model(self, data: Dataset, classes: np.ndarray, whole: bool, notes: list[str]) -> Gaussian:
        gamma = self.gamma or 1.0
        if self.gamma is None and self.kernel != "linear":
            if whole and len(data):
                X = data.X
                centre, present = np.bincount(X.indices, X.data) / len(data), np.bincount(X.indices)
                offsets = X.data - centre[X.indices]  # a difference of squares would fail far from the origin
                with np.errstate(over="ignore"):
                    spread = (offsets @ offsets + centre**2 @ (len(data) - present)) / len(data)
                    gamma = 1 / spread if 1e-24 * (centre @ centre) < spread < np.inf else 1.0
                notes.append(f"Gamma is {number(gamma)}: one over the features' total variance.")
            else:
                notes.append("Gamma is 1: a stream cannot be scanned for its scale.")
        return self._model("kernel", data.n_features, len(classes), gamma)

    def _model(self, form: str, n_features: int, n_classes: int, gamma: float = 1.0) -> Gaussian:
        shape = dual.Kernel(KERNELS[self.kernel], float(gamma), int(self.degree))
        return Dual(shape, int(self.max_stored), n_features, n_classes, self.fit_intercept)


class AROWRegressor(SecondOrder):
    """AROW's update on every round, towards a number. The full form equals ridge regression."""

    r = regularisation()

    title = "AROW regressor"
    formula = "−{m} / ({v} + {r})"
    regression = True
    trace_columns = ("update", "variance", "alpha", "beta")

    def rule(self) -> Rule:
        return LeastSquaresRule(float(self.r))

    def predict(self, X: Any) -> np.ndarray:
        return self.scores(self.encode(X))[:, 0]

    def score(self, X: Any, y: Any = None) -> float:
        """The coefficient of determination, R²."""
        from sklearn.metrics import r2_score

        data = as_dataset(X, y)
        return float(r2_score(self._numbers(data), self.predict(data)))

    @property
    def coef_(self) -> np.ndarray:
        return super().coef_[0]

    @property
    def intercept_(self) -> Any:
        return float(super().intercept_[0])

    @property
    def variance_(self) -> np.ndarray:
        return super().variance_[0]

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags

    def _classes(self, data: Dataset, others: Any) -> np.ndarray:
        self._numbers(data)
        return np.empty(0)

    def _numbers(self, data: Dataset) -> np.ndarray:
        try:
            numbers = data.y.astype(np.float64)
            if np.isfinite(numbers).all():
                return numbers
        except (TypeError, ValueError):
            pass
        raise DataError(f"regression needs a number on every row, but the labels are {listing(data.classes)}")

    def _targets(self, data: Dataset) -> np.ndarray:
        return data.y.astype(np.float64) if data.y.dtype != object or len(data.classes) else np.zeros(len(data))
