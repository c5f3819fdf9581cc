"""The fixed weight vectors that a run's mistakes can be bounded against.

Minimising the bound over the comparator is pointless: at u = 0 it equals the mistakes. A comparator
is chosen for what it means.
"""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from arowviz.learners.gaussian.forms import Linear
from arowviz.learners.gaussian.kernel_form import Dual
from arowviz.learners.gaussian.kernels.dual import LINEAR
from arowviz.runs.constraints import Constraints
from arowviz.runs.tape import Tape
from arowviz.words import shorten

COMPARATORS = {"final": "Final mean", "true": "True weights", "svm": "Batch SVM", "corollary": "Corollary's optimum"}
WHITENED_WEIGHTS = 2000  # up to here, the corollary's search is preconditioned with a full factor


def available(run: Tape) -> list[str]:
    model = run.final.model_
    if isinstance(model, Dual) and model.shape.kind != LINEAR:
        return ["final"]
    return [name for name in COMPARATORS if name != "true" or run.data.true_weights is not None]


def comparator_weights(run: Tape, u: Any, r: float) -> np.ndarray:
    """The comparator by slot (the intercept first) and weight vector."""
    model = run.final.model_
    if available(run) == ["final"]:
        raise ValueError("in a non-linear kernel's feature space, the only comparator is the final mean")
    if not isinstance(u, str):
        return _from_coefficients(run, u)
    if u not in available(run):
        known = "only a synthetic stream has true weights; " * (u == "true")
        raise ValueError(f"{known}the comparator must be weights or one of {', '.join(available(run))}, not {u!r}")
    if u == "final":
        assert isinstance(model, Linear)
        return model.means(np.arange(-1, model.n_features))
    if u == "true":
        return _from_coefficients(run, run.data.true_weights)
    return _svm(run) if u == "svm" else corollary(run, r)[0].reshape(-1, model.task.vectors)


def by_name(run: Tape, weights: Mapping[Any, float]) -> np.ndarray:
    """A weight for each feature; zero for those that are not named."""
    if run.final.model_.task.vectors > 1:
        raise ValueError("weights by name are for two classes; give a row of numbers for each class")
    columns, unseen = run.data.vocabulary.find(list(map(str, weights)))
    if unseen:
        raise ValueError(f"there is no feature called {shorten(unseen[0])!r}")
    return np.bincount(columns, list(weights.values()), run.data.n_features)


def _from_coefficients(run: Tape, u: Any) -> np.ndarray:
    task, width = run.final.model_.task, run.data.n_features
    weights = np.atleast_2d(np.asarray(by_name(run, u) if isinstance(u, Mapping) else u, np.float64))
    if not weights.size and width:
        raise ValueError("give your weights: a number for each feature, or some features by name")
    if weights.shape not in {(task.vectors, width), (task.vectors, width + int(task.bias))}:
        extra = ", with one more column for the intercept if you wish" * int(task.bias)
        raise ValueError(f"the comparator must have shape {(task.vectors, width)}{extra}, not {weights.shape}")
    if not np.isfinite(weights).all():
        raise ValueError("the comparator's weights must be finite")
    intercept = weights[:, width:] if weights.shape[1] > width else np.zeros((task.vectors, 1))
    return np.ascontiguousarray(np.hstack((intercept, weights[:, :width])).T)


def _svm(run: Tape) -> np.ndarray:
    """The hinge-loss SVM at C = 1 on the labels as the learner saw them."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    task, codes = run.final.model_.task, run.data.codes
    if len(np.unique(codes)) < max(2, task.vectors):
        raise ValueError("an SVM needs rows of every class, and at least two classes")
    style = "ovr" if task.vectors == 1 else "crammer_singer"
    svm = LinearSVC(loss="hinge", multi_class=style, fit_intercept=bool(task.bias), tol=1e-2, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # any vector gives a true bound
        svm.fit(run.data.X, codes)
    return _from_coefficients(run, np.column_stack((svm.coef_, svm.intercept_)) if task.bias else svm.coef_)


def corollary(run: Tape, r: float) -> tuple[np.ndarray, float]:
    """The minimiser and minimum of the bound that takes its terms over all rounds, updates or not.

    That bound is G + √(aL) if a ≤ 4L, and G + a/4 + L otherwise. It is convex in u.
    """
    from scipy import linalg, optimize, special

    X = Constraints(run, slice(None)).matrix()
    size = X.shape[1]
    if size <= WHITENED_WEIGHTS:
        factor = linalg.cholesky(np.eye(size) + (X.T @ X).toarray() / r)
        log_det = 2 * np.log(np.diag(factor)).sum()
        whiten = linalg.solve_triangular(factor, np.eye(size)) / np.sqrt(r)
    else:  # the diagonal's determinant is larger, so the bound still holds
        squares = r + np.bincount(X.indices, X.data**2, size)
        log_det, whiten = np.log(squares / r).sum(), sparse.diags(squares**-0.5)

    def bound(z: np.ndarray, softness: float) -> tuple[float, np.ndarray]:
        u = whiten @ z
        margins = X @ u
        norm, shortfall = r * u @ u + margins @ margins + 1e-300, (1 - margins) / softness
        root = np.sqrt(norm * log_det)
        rest, slope = (root, root / norm / 2) if norm <= 4 * log_det else (norm / 4 + log_det, 0.25)
        gradient = X.T @ (2 * slope * margins - special.expit(shortfall)) + 2 * slope * r * u
        return softness * np.logaddexp(0, shortfall).sum() + rest, whiten.T @ gradient

    z = whiten.T @ (X.T @ np.ones(X.shape[0]))  # least squares: the bound has a kink at zero
    for softness in (0.1, 0.01, 0.001):  # the hinge, smoothed less and less
        z = optimize.minimize(bound, z, (softness,), "L-BFGS-B", jac=True, options={"maxiter": 100}).x
    z = min(np.zeros(size), z, key=lambda point: bound(point, 1e-12)[0])  # the search only ever nears the kink
    return whiten @ z, bound(z, 1e-12)[0]
