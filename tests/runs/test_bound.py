import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import arowviz as av
from arowviz.runs.bound import mistake_bound, roots_against_r
from tests.streams import CLASSIFIERS, seeds, stream

GAPS = ["gap_hinge", "gap_cauchy_schwarz", "gap_potential"]


def assert_holds(table):
    assert (table.mistakes <= table.bound + 1e-7).all() and (table[GAPS] >= -1e-7).all(axis=None)
    assert_allclose(table[GAPS].sum(axis=1), table.bound - table.mistakes, atol=1e-6)


@given(seeds, st.sampled_from([0.01, 1.0, 100.0]), st.sampled_from([0, 0.1, 0.5]), st.sampled_from([0.1, 1, 5]))
def test_theorem_2_at_every_prefix_from_its_definition(seed, r, noise, scale):
    X, y = stream(seed, noise=noise, density=1)
    u = np.random.default_rng(seed).standard_normal(5)
    run = av.record(av.AROW(r=r, fit_intercept=False), av.Dataset(X, y), shuffle=False)
    table, Z, u = run.bound(u, scale), X * (2 * y - 1)[:, None], scale * u
    for t in range(1, len(run) + 1):
        margins = run.trace.margin.to_numpy()[:t]
        A, U = Z[:t][margins < 1], ((margins > 0) & (margins < 1)).sum()
        a, L = r * u @ u + ((A @ u) ** 2).sum(), np.linalg.slogdet(np.eye(5) + A.T @ A / r)[1]
        G = np.maximum(0, 1 - A @ u).sum()
        expected = [a, L, G, U, np.sqrt(a * (L + U)) + G - U]
        assert_allclose(table.loc[t, ["norm", "log_det", "hinge", "margin_updates", "bound"]], expected, atol=1e-7)
    assert table.attrs["kind"] == "Theorem 2"
    assert_holds(table)


@pytest.mark.parametrize("learner", CLASSIFIERS[:-1], ids=repr)
@given(seeds, st.integers(2, 4))
def test_every_learner_keeps_under_the_bound_shown(learner, seed, classes):
    table = av.record(learner, av.Dataset(*stream(seed, classes=classes))).bound()
    proven = isinstance(learner, av.KernelAROW) or (isinstance(learner, av.AROW) and learner.covariance == "full")
    assert table.attrs["kind"] == ("Theorem 2" if proven else "certificate")
    assert_holds(table)


@pytest.mark.parametrize(
    ("form", "M", "U", "theorem"),
    [("full", 3, 228, 21.9), ("diagonal-drop", 170, 61, 93.0), ("diagonal", 202, 29, 98.6)],
)
def test_diagonal_forms_break_the_theorem_but_not_the_certificate(form, M, U, theorem):
    X = np.array([(1, 1, -1), *[(1, 1e4, 1e4), (1, -1e4, -1e4)] * 15, *[(1, 0, 200)] * 200])
    data = av.Dataset(X, np.ones(len(X), int))
    data.classes = np.array([-1, 1])
    run = av.record(av.AROW(covariance=form, fit_intercept=False), data, shuffle=False)
    table, A = run.bound([1, 0, 0]), X[run.trace["update"]]
    assert table.iloc[-1][["mistakes", "margin_updates"]].tolist() == [M, U]
    log_det = np.linalg.slogdet(np.eye(3) + A.T @ A)[1]
    assert np.sqrt((1 + len(A)) * (log_det + U)) - U == pytest.approx(theorem, abs=0.05)
    assert_holds(table)


def test_comparators_give_the_reference_values():
    runs = [av.record(av.AROW(fit_intercept=False), av.synthetic("paper", 5000, 0.1, seed)) for seed in range(4)]
    for u, scale, expected in (("final", 1, 1559), ("final", 0.1, 766), ("true", 1, 1929), ("corollary", 1, 1511)):
        assert np.mean([run.bound(u, scale).bound.iloc[-1] for run in runs]) == pytest.approx(expected, rel=0.05)
    assert_holds(runs[0].bound("svm"))


def test_the_roots_move_in_opposite_ways_with_r():
    run = av.record(av.AROW(), av.synthetic("paper", 300))
    bound = mistake_bound(run.tape)
    rising, falling = roots_against_r(run.tape, bound, np.array([0.1, 1, 10]))
    assert (np.diff(rising) > 0).all() and (np.diff(falling) < 0).all()
    assert rising[1] * falling[1] == pytest.approx(bound.product[-1])


def test_bad_comparators_are_named():
    run = av.record(av.AROW(), av.Dataset(*stream(0)))
    for u, cause in (("true", "synthetic"), ([1, 2], "shape"), ([np.nan] * 5, "finite")):
        with pytest.raises(ValueError, match=cause):
            run.bound(u)
    with pytest.raises(ValueError, match="SNoW has no mistake bound"):
        av.record(av.SNoW(), run.data).bound()


def test_weights_by_name_leave_the_others_at_zero():
    run = av.record(av.AROW(), av.Dataset([{"a": 1, "b": 2}, {"b": 1, "c": 1}] * 5, [0, 1] * 5))
    assert run.bound({"c": 2, "a": -1}).equals(run.bound([-1, 0, 2]))
    with pytest.raises(ValueError, match="no feature called 'd'"):
        run.bound({"d": 1})


def test_the_corollary_is_zero_where_nothing_does_better():
    rng = np.random.default_rng(0)
    run = av.record(av.AROW(), av.Dataset(rng.standard_normal((40, 30)), rng.integers(2, size=40)))
    assert (run.bound("corollary").norm == 0).all()
