"""One way to call the three kinds of outside learner. Classes are known by their codes."""

import copy
from typing import Any

import numpy as np

from arowviz.data.rows import Rows
from arowviz.data.vocabulary import Vocabulary


class Own:
    """A user's class with `start`, `scores` and `update`, and perhaps `weights` and `grow`."""

    has_intercept = False

    def __init__(self, learner: Any, n_features: int, n_classes: int) -> None:
        self.n_features, self.n_classes = n_features, n_classes
        self.learner = self._fresh(learner)

    def _fresh(self, learner: Any) -> Any:
        learner = copy.deepcopy(learner)
        learner.start(self.n_features, self.n_classes)
        return learner

    @property
    def has_weights(self) -> bool:
        return np.shape(getattr(self.learner, "weights", ())) == (self.n_features, self.n_classes)

    def means(self, columns: np.ndarray) -> np.ndarray:
        """By column and class. Column -1 is the intercept."""
        return self.learner.weights[columns] * (columns >= 0)[:, None]

    def grow(self, n_features: int, n_classes: int, new_codes: np.ndarray) -> None:
        if not hasattr(self.learner, "grow"):
            raise ValueError(
                f"{type(self.learner).__name__} cannot take features or classes that first appear mid-stream"
            )
        self.learner.grow(n_features, n_classes, new_codes)
        self.n_features, self.n_classes = n_features, n_classes

    def row(self, columns: np.ndarray, values: np.ndarray, vocabulary: Vocabulary) -> Any:
        """The row as the learner takes it: copies, without features that it has no room for."""
        known = columns < self.n_features
        return columns[known].astype(np.int64), values[known]

    def scores(self, x: Any) -> np.ndarray:
        scores = np.asarray(self.learner.scores(*x), np.float64)
        if scores.shape != (self.n_classes,):
            name = type(self.learner).__name__
            raise ValueError(
                f"{name}.scores must give a score for each of the {self.n_classes} classes, not shape {scores.shape}"
            )
        return scores

    def all_scores(self, rows: Rows, order: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
        return np.array([self.scores(self.row(*rows.entries(row), vocabulary)) for row in order])

    def update(self, x: Any, label: int) -> Any:
        return self.learner.update(*x, label)


class River(Own):
    """Scores are its probabilities or, if it has none, 1 for the class it predicts."""

    has_weights = False

    def _fresh(self, learner: Any) -> Any:
        self._names: list[Any] = []  # what river knows each class as
        self.learner = learner.clone()
        self.grow(self.n_features, self.n_classes, np.empty(0, int))
        return self.learner

    def grow(self, n_features: int, n_classes: int, new_codes: np.ndarray) -> None:
        if n_classes > 2 and not self.learner._multiclass:
            raise ValueError(f"{type(self.learner).__name__} takes two classes; wrap it in river's OneVsRestClassifier")
        old = dict(zip(new_codes.tolist(), self._names, strict=True))
        unused = iter(range(len(old), n_classes) if self.learner._multiclass else (False, True)[len(old) :])
        self._names = [old[code] if code in old else next(unused) for code in range(n_classes)]
        self.n_features, self.n_classes = n_features, n_classes

    def row(self, columns: np.ndarray, values: np.ndarray, vocabulary: Vocabulary) -> Any:
        columns, values = super().row(columns, values, vocabulary)
        return dict(zip(map(vocabulary.__getitem__, columns.tolist()), values.tolist(), strict=True))

    def scores(self, x: Any) -> np.ndarray:
        try:
            chances = self.learner.predict_proba_one(x)
        except NotImplementedError:
            chances = {self.learner.predict_one(x): 1.0}
        return np.array([chances.get(name, 0.0) for name in self._names], np.float64)

    def update(self, x: Any, label: int) -> None:
        self.learner.learn_one(x, self._names[label])


class ScikitLearn(Own):
    """Scores are its decision function or, if it has none, its probabilities."""

    def _fresh(self, learner: Any) -> Any:
        from sklearn.base import clone

        learner = clone(learner)
        if learner.get_params().get("random_state", 0) is None:  # or a replay would differ from the run
            learner.set_params(random_state=0)
        self._sparse = learner.__sklearn_tags__().input_tags.sparse
        self.has_intercept = self._linear = hasattr(learner, "densify")
        return learner

    @property
    def has_weights(self) -> bool:
        return self._linear

    def means(self, columns: np.ndarray) -> np.ndarray:
        if not hasattr(self.learner, "coef_"):
            return np.zeros((len(columns), self.n_classes))
        weights = np.where(columns >= 0, self.learner.coef_[:, columns], self.learner.intercept_[:, None]).T
        return weights * [-0.5, 0.5] if self.n_classes == 2 else weights

    def row(self, columns: np.ndarray, values: np.ndarray, vocabulary: Vocabulary) -> Any:
        return self._matrix(Rows.of([0, len(columns)], columns, values))

    def _matrix(self, rows: Rows) -> Any:
        X = rows.matrix(max(self.n_features, int(rows.columns.max(initial=0)) + 1))
        X = X[:, : self.n_features] if X.shape[1] > self.n_features else X
        return X if self._sparse else X.toarray()

    def scores(self, x: Any) -> np.ndarray:
        return self._decide(x)[0]

    def all_scores(self, rows: Rows, order: np.ndarray, vocabulary: Vocabulary) -> np.ndarray:
        return self._decide(self._matrix(rows.take(order)))

    def _decide(self, X: Any) -> np.ndarray:
        if not hasattr(self.learner, "classes_"):
            return np.zeros((X.shape[0], self.n_classes))
        if not hasattr(self.learner, "decision_function"):
            with np.errstate(all="ignore"):  # naive Bayes has no answer until it has seen every class
                return np.nan_to_num(self.learner.predict_proba(X))
        scores = self.learner.decision_function(X)
        return scores[:, None] * [-0.5, 0.5] if scores.ndim == 1 else scores

    def update(self, x: Any, label: int) -> None:
        with np.errstate(divide="ignore"):
            self.learner.partial_fit(x, [label], classes=np.arange(self.n_classes))
