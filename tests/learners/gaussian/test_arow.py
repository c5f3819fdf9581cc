import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import Ridge

import arowviz as av
from tests.outside import outside
from tests.plain import gaussian as plain
from tests.streams import FORMS, seeds, stream

HAND = av.Dataset([[1, 0], [1, 1], [0, 2]], [1, -1, -1])
rs = st.sampled_from([0.01, 1.0, 100.0])


def recorded(X, y, kind=av.AROW, **settings):
    return av.record(kind(fit_intercept=False, **settings), av.Dataset(X, y), shuffle=False)


def test_hand_example():
    run = av.record(av.AROW(fit_intercept=False), HAND)
    assert_allclose(run.trace[["margin", "variance"]].T, [[0, -0.5, 1.2], [1, 1.5, 2.4]])
    assert run.trace[["mistake", "update"]].T.to_numpy().tolist() == [[True, True, False]] * 2
    assert_allclose(run.learner.coef_, [[0.2, -0.6]])
    assert_allclose(run.learner.covariance_, [[0.4, -0.2], [-0.2, 0.6]])


@pytest.mark.parametrize(("form", "variances"), [("diagonal-drop", [0.4, 0.6]), ("diagonal", [1 / 3, 1 / 2])])
def test_hand_example_on_a_diagonal(form, variances):
    assert_allclose(av.AROW(covariance=form, fit_intercept=False).fit(HAND).variance_, [variances])


@pytest.mark.parametrize(
    ("form", "counts"), [("full", (660, 3454)), ("diagonal-drop", (738, 3788)), ("diagonal", (791, 4063))]
)
def test_counts_on_the_papers_stream(form, counts):
    data = av.synthetic("paper", n=5000, noise=0.1, seed=0)
    trace = av.record(av.AROW(covariance=form, fit_intercept=False), data).trace
    assert (trace.mistake.sum(), (trace["update"] & ~trace.mistake).sum()) == counts


@pytest.mark.parametrize(("form", "counts"), [("diagonal", [281, 1018]), ("diagonal-drop", [294, 880])])
def test_counts_on_a1a(form, counts):
    run = av.record(av.AROW(covariance=form, fit_intercept=False), av.load(outside("real/libsvm/a1a")))
    assert run.trace[["mistake", "update"]].sum().tolist() == counts


@given(seeds, rs, st.sampled_from(FORMS), st.integers(2, 6), st.booleans())
def test_equals_the_plain_version(seed, r, form, classes, intercept):
    X, y = stream(seed, classes=classes)
    run = av.record(av.AROW(r=r, covariance=form, fit_intercept=intercept), av.Dataset(X, y), shuffle=False)
    margins, variances, mean, _ = plain.train(np.c_[X, np.full(len(X), intercept)], y, form=form, r=r)
    assert_allclose(run.trace[["margin", "variance"]].T, [margins, variances], atol=1e-8)
    assert_allclose(np.c_[run.learner.coef_, run.learner.intercept_], mean, atol=1e-8)


@pytest.mark.parametrize(
    ("form", "width", "classes"),
    [("full", 31, 2), ("full", 32, 2), ("full", 101, 2), ("full", 14, 5), ("diagonal", 9, 33), ("diagonal", 150, 70)],
)
def test_equals_the_plain_version_beyond_one_set_of_lanes(form, width, classes):
    X, y = stream(1, n=450, width=width, classes=classes)
    y = np.unique(y, return_inverse=True)[1]
    run = av.record(av.AROW(covariance=form), av.Dataset(X, y), shuffle=False)
    margins, variances, mean, _ = plain.train(np.c_[X, np.ones(len(X))], y, form=form, r=1.0)
    assert_allclose(run.trace[["margin", "variance"]].T, [margins, variances], atol=1e-8)
    assert_allclose(np.c_[run.learner.coef_, run.learner.intercept_], mean, atol=1e-8)


@pytest.mark.parametrize("classes", [3, 4, 8, 9, 16, 17, 20, 25, 32, 33])
@pytest.mark.parametrize("boolean", [False, True])
def test_diagonal_equals_the_plain_version_at_each_width_of_lanes(classes, boolean):
    X, y = stream(2, n=120, width=20, classes=classes, density=0.4)
    X = (X != 0) * 1.0 if boolean else X
    run = av.record(av.AROW(covariance="diagonal"), av.Dataset(X, y), shuffle=False)
    margins, variances, mean, _ = plain.train(np.c_[X, np.ones(len(X))], y, form="diagonal", r=1.0)
    assert_allclose(run.trace[["margin", "variance"]].T, [margins, variances], atol=1e-8)
    assert_allclose(run.learner.decision_function(X), np.c_[X, np.ones(len(X))] @ mean.T, atol=1e-8)


def test_the_full_form_takes_up_any_square_root():
    X, y = stream(0, n=200, width=40)
    arow = av.AROW().fit(X[:100], y[:100])
    state, turn = arow.model_.state(), np.linalg.qr(np.random.default_rng(0).standard_normal((41, 41))).Q
    turned = av.AROW().resume(state | {"root": state["root"] @ turn}, arow.vocabulary_, arow.classes_, True, [])
    assert_allclose(*(one.partial_fit(X[100:], y[100:]).covariance_ for one in (turned, arow)), atol=1e-12)


@given(seeds, rs)
def test_lemmas_3_and_4_at_every_prefix(seed, r):
    X, y = stream(seed, n=25)
    run, u, total = recorded(X, y, r=r), np.random.default_rng(seed).standard_normal(5), 0.0

    def terms(t):
        mean, precision = run.at(t).coef_[0], np.linalg.inv(run.at(t).covariance_)
        return np.array([u @ precision @ mean, mean @ precision @ mean]), np.linalg.slogdet(precision)[1]

    for t, (m, v, update) in enumerate(run.trace[["margin", "variance", "update"]].to_numpy().tolist(), 1):
        steps = [(2 * y[t - 1] - 1) * (u @ X[t - 1]) / r, (v + r - (1 - m) ** 2 * r) / (r * (v + r))]
        assert_allclose(terms(t)[0] - terms(t - 1)[0], np.multiply(steps, update), atol=1e-6)
        total += update * v / (v + r)
        assert total <= terms(t)[1] + 1e-9


@given(seeds, rs, st.integers(2, 4))
def test_linear_kernel_equals_full(seed, r, classes):
    X, y = stream(seed, classes=classes, density=1)
    kernel, full = recorded(X, y, av.KernelAROW, r=r, kernel="linear"), recorded(X, y, r=r)
    assert_allclose(kernel.trace[["margin", "variance"]], full.trace[["margin", "variance"]], atol=1e-8)


def test_polynomial_kernel_equals_full_on_its_features():
    X, y = stream(0, width=2)
    lifted = np.einsum("ni,nj->nij", *[np.c_[X, np.ones(len(X))]] * 2).reshape(len(X), -1)
    kernel = recorded(X, y, av.KernelAROW, kernel="polynomial", gamma=1.0)
    assert_allclose(kernel.trace.margin, recorded(lifted, y).trace.margin, atol=1e-9)


def test_rbf_kernel_is_kernel_ridge_on_its_updates():
    data = av.synthetic("rings", 200)
    run = av.record(av.KernelAROW(gamma=0.7, r=0.5, fit_intercept=False), data)
    X, used = data.X.toarray(), run.trace["update"].to_numpy()
    gram = np.exp(-0.7 * ((X[:, None] - X[used]) ** 2).sum(axis=2))
    mixture = np.linalg.solve(gram[used] + 0.5 * np.eye(used.sum()), data.y[used])
    assert_allclose(run.learner.decision_function(X), gram @ mixture, atol=1e-9)
    assert run.learner.score(data) > 0.97


@pytest.mark.parametrize("far", [[1e9, 1e9, 1e9], [1e7, 0, 0]])
def test_rbf_kernel_does_not_depend_on_the_origin(far):
    X, y = stream(0, width=3)
    X = np.round(X * 64) / 64  # so that the shift is exact
    near, shifted = (
        av.record(av.KernelAROW(), av.Dataset(X + shift, y), shuffle=False) for shift in (0, np.array(far))
    )
    assert_allclose(shifted.trace.margin, near.trace.margin, atol=1e-9)


def test_kernel_form_stops_when_it_has_lost_its_digits(tmp_path, monkeypatch):
    X, y = stream(0, density=1)
    learner, data = av.KernelAROW(kernel="linear"), av.Dataset(X * 1e7, y)
    assert_allclose(
        recorded(X * 1e4, y, av.KernelAROW, kernel="linear").trace.margin, recorded(X * 1e4, y).trace.margin, atol=1e-5
    )
    with pytest.raises(av.DataError, match=r"scaling down.* on row \d+"):
        learner.fit(data)
    with pytest.warns(RuntimeWarning, match="lost their digits"):
        assert len(av.record(learner, data)) < len(data)
    with monkeypatch.context() as earlier:
        earlier.setattr("arowviz.learners.gaussian.kernel_form.MOST_LOSS", np.inf)
        (saved := av.record(learner, data)).save(tmp_path / "run")
    assert av.open_run(tmp_path / "run").at(50).model_.size == saved.at(50).model_.size


def test_kernel_form_states_its_limit():
    with pytest.raises(ValueError, match="limit of 10 stored rounds"):
        av.KernelAROW(max_stored=10).fit(av.synthetic("rings", 200))


@given(seeds, rs)
def test_regression_equals_ridge(seed, r):
    X, _ = stream(seed)
    y = np.random.default_rng(seed).standard_normal(len(X))
    ours = av.AROWRegressor(r=r, fit_intercept=False).fit(X, y)
    assert_allclose(ours.coef_, Ridge(r, fit_intercept=False).fit(X, y).coef_, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_features_times_a_million_agree_with_high_precision(seed):
    data = av.synthetic("paper", 300, 0.1, seed, elongation=10)
    X, margins = data.X.toarray()[:, :10] * 1e6, []
    with mpmath.workdps(60):
        mean, covariance = np.zeros(10, object), np.eye(10, dtype=object)
        for z in np.vectorize(mpmath.mpf)(X * data.y[:, None]):
            margins.append(mean @ z)
            if margins[-1] < 1:
                scaled = covariance @ z
                beta = 1 / (z @ scaled + 1)
                mean, covariance = (
                    mean + scaled * beta * (1 - margins[-1]),
                    covariance - np.outer(scaled, scaled * beta),
                )
    assert_allclose(recorded(X, data.y).trace.margin, np.array(margins, float), rtol=0, atol=1e-6)


def test_drop_keeps_a_variance_on_huge_values():
    arow = av.AROW(covariance="diagonal-drop", fit_intercept=False).fit([[1e8], [0]], [1, 0])
    assert_allclose(arow.variance_, 1e-16)


def test_a_full_covariance_too_large_is_refused_at_once():
    with pytest.raises(ValueError, match='covariance="diagonal"'):
        av.AROW(covariance="full").fit(sparse.eye(2, 1_000_000), [0, 1])


def test_auto_says_what_it_chose():
    for X, form in ((np.eye(2, 255), "full"), (np.eye(2, 256), "diagonal"), ([{"a": 1}, {"b": 1}], "diagonal")):
        assert av.AROW().fit(X, [0, 1]).notes_[0].startswith(f"Covariance is {form}:")
