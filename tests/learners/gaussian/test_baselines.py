import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import linear_model

import arowviz as av
from arowviz.learners.catalogue import make_learner
from tests.plain import gaussian as plain
from tests.streams import FORMS, seeds, stream

RULES = ["perceptron", "pa-hard", "pa-I", "pa-II", "sop", "cw-variance", "cw-stdev", "scw-I", "scw-II"]
# Mistakes on 5,000 rows of the paper's stream, over 100 seeds: settings, mean and deviation at no noise and at 10%.
REFERENCE = [
    ("perceptron:", "", 553, 17, "", 1363, 38),
    ("pa:variant=hard", "", 414, 18, "", 1431, 43),
    ("pa:variant=I", "C=0.01", 395, 18, "C=0.001", 985, 33),
    ("pa:variant=II", "C=0.001", 361, 14, "C=0.001", 973, 32),
    ("arow:covariance=full", "", 122, 16, "", 684, 29),
    ("arow:covariance=diagonal-drop", "", 200, 17, "", 735, 34),
    ("arow:covariance=diagonal", "", 304, 43, "", 830, 52),
    ("sop:covariance=full", "r=1e-4", 154, 12, "r=1", 1302, 41),
    ("sop:covariance=diagonal", "r=1e4", 557, 19, "r=1e-4", 1376, 35),
    ("cw:covariance=full", "phi=1", 90, 10, "phi=0.1", 1379, 44),
    ("cw:covariance=diagonal", "phi=0.5", 151, 11, "phi=2", 1246, 39),
    ("cw:variant=stdev,covariance=full", "phi=1.5", 72, 7, "phi=0.25", 1411, 41),
    ("cw:variant=stdev,covariance=diagonal", "phi=0.5", 192, 9, "phi=0.25", 1466, 104),
    ("scw:covariance=full", "", 90, 6, "C=0.1", 695, 36),
    ("scw:covariance=diagonal", "phi=0.5", 191, 9, "C=0.1,phi=0.5", 709, 25),
    ("scw:variant=II,covariance=full", "", 86, 6, "C=0.1", 704, 29),
    ("scw:variant=II,covariance=diagonal", "C=0.1", 173, 50, "C=0.01", 746, 36),
]


def learner_for(rule, **settings):
    name, _, variant = rule.partition("-")
    learner = make_learner(name + f":variant={variant}" * bool(variant))
    return learner.set_params(fit_intercept=False, **{k: v for k, v in settings.items() if k in learner.param})


@pytest.mark.parametrize("rule", RULES)
@given(seeds, st.sampled_from(FORMS), st.integers(2, 3))
def test_equals_the_plain_version(rule, seed, form, classes):
    assume((rule, form) != ("sop", "diagonal"))
    X, y = stream(seed, n=20, classes=classes, density=1)
    settings = {"C": 0.3, "phi": 0.7, "r": 2.0}
    run = av.record(learner_for(rule, covariance=form, **settings), av.Dataset(X, y), shuffle=False)
    assert_allclose(run.learner.coef_, plain.train(X, y, rule, form, **settings)[2], atol=1e-7)


@given(seeds)
def test_diagonal_sop_whitens_each_feature_alone(seed):
    X, y = stream(seed)
    run = av.record(learner_for("sop", covariance="diagonal", r=2.0), av.Dataset(X, y), shuffle=False)
    total, squares = np.zeros(5), np.full(5, 2.0)
    for z, margin in zip(X * (2 * y - 1)[:, None], run.trace.margin, strict=True):
        assert margin == pytest.approx(total @ (z / (squares + z**2)), abs=1e-12)
        if margin <= 0:
            total, squares = total + z, squares + z**2


@pytest.mark.parametrize("rule", ["cw-variance", "cw-stdev", "scw-I", "scw-II"])
@given(seeds)
def test_each_update_meets_its_optimality_condition(rule, seed):
    X, y = stream(seed, n=15)
    run, phi, C = av.record(learner_for(rule, phi=0.8, C=0.5), av.Dataset(X, y), shuffle=False), 0.8, 0.5
    for t, alpha in run.trace.alpha[run.trace["update"]].items():
        after, x = run.at(t), X[t - 1]
        m, v = (2 * y[t - 1] - 1) * after.coef_[0] @ x, x @ after.covariance_ @ x
        shortfall = phi * (v if rule == "cw-variance" else np.sqrt(v)) - m
        if rule == "scw-I" and alpha == C:
            assert shortfall >= -1e-9
        else:
            assert shortfall == pytest.approx(alpha / (2 * C) if rule == "scw-II" else 0, abs=1e-9)


@pytest.mark.parametrize(
    ("rule", "loss", "rate"),
    [("pa-I", "hinge", "pa1"), ("pa-II", "hinge", "pa2"), ("perceptron", "perceptron", "constant")],
)
def test_equals_scikit_learn(rule, loss, rate):
    X, y = stream(1, n=500, width=12)
    theirs = linear_model.SGDClassifier(
        loss, penalty=None, learning_rate=rate, eta0=1.0, max_iter=3, tol=None, shuffle=False, fit_intercept=False
    )
    assert_allclose(learner_for(rule, passes=3).fit(X, y).coef_, theirs.fit(X, y).coef_, atol=1e-10)


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: row[0])
def test_reference_mistake_counts(row):
    for noise, (settings, mean, deviation) in ((0, row[1:4]), (0.1, row[4:])):
        learner = make_learner(f"{row[0]},{settings},fit_intercept=off")
        runs = (av.record(learner, av.synthetic("paper", 5000, noise, seed)) for seed in range(12))
        assert np.mean([run.trace.mistake.sum() for run in runs]) == pytest.approx(mean, abs=deviation)
