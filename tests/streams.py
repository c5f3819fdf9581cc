"""Small random streams, and one learner of every kind."""

import numpy as np
from hypothesis import strategies as st

import arowviz as av

FORMS = ["full", "diagonal", "diagonal-drop"]
CLASSIFIERS = [
    *(av.AROW(covariance=form) for form in FORMS),
    av.KernelAROW(gamma=0.3),
    av.Perceptron(),
    av.PassiveAggressive(),
    av.SecondOrderPerceptron(covariance="full"),
    av.SecondOrderPerceptron(covariance="diagonal"),
    av.CW(covariance="diagonal"),
    av.SCW(covariance="full"),
    av.SNoW(),
]
seeds = st.integers(0, 10_000)


def stream(seed, n=60, width=5, classes=2, noise=0.1, density=0.8):
    """Dense rows and class codes, with every class present."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, width)) * (rng.random((n, width)) < density)
    codes = (X @ rng.standard_normal((width, classes))).argmax(axis=1)
    codes = np.where(rng.random(n) < noise, rng.integers(classes, size=n), codes)
    codes[:classes] = np.arange(classes)
    return X, codes


def assert_same_learner(one, other, X):
    """To 1e-9 for a full covariance, and otherwise exactly."""
    read = (lambda learner: learner.predict(X)) if one.regression else (lambda learner: learner.decision_function(X))
    rounded = getattr(one.model_, "form", "") == "full"
    np.testing.assert_allclose(read(one), read(other), rtol=0, atol=1e-9 * rounded)
    if hasattr(one, "variance_"):
        np.testing.assert_allclose(one.variance_, other.variance_, rtol=0, atol=1e-9 * rounded)
