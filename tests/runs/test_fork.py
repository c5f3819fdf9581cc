import numpy as np
import pytest

import arowviz as av
from tests.streams import CLASSIFIERS, assert_same_learner, stream

# SNoW's initial weight is settled from the whole data before round 1, so it is given here.
LEARNERS = [*CLASSIFIERS[:-1], av.SNoW(initial_weight=0.5, passes=1)]


def assert_same_run(one, other, X):
    assert len(one) == len(other) and one.trace.label.tolist() == other.trace.label.tolist()
    assert one.trace.prediction.tolist() == other.trace.prediction.tolist()
    np.testing.assert_allclose(one.trace.margin, other.trace.margin, atol=1e-9)
    for t in (0, 5, 19, 20, 21, len(one) - 1, len(one)):
        assert_same_learner(one.at(t), other.at(t), X)


@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_a_fork_equals_a_fresh_run_on_the_edited_stream(learner, classes):
    X, y = stream(1, classes=classes)
    run, edited = av.record(learner, av.Dataset(X, y)), y.copy()
    before = run.trace.copy()
    edited[19] = (y[19] + 1) % classes
    assert_same_run(run.fork(20, label=edited[19]), av.record(learner, av.Dataset(X, edited)), X)
    for t in (20, 60):
        kept = np.arange(60) != t - 1
        assert_same_run(run.fork(t, drop=True), av.record(learner, av.Dataset(X[kept], y[kept])), X)
    assert_same_run(run.fork(20), run, X)
    assert run.trace.equals(before) and run.data.y.tolist() == y.tolist()


@pytest.mark.parametrize("t", [20, 60])
def test_a_row_dropped_in_the_first_pass_stays_out(t):
    X, y = stream(2, noise=0.3)
    snow, kept = av.SNoW(initial_weight=0.5, passes=3, eligible_share=0.6), np.arange(60) != t - 1
    assert_same_run(
        av.record(snow, av.Dataset(X, y)).fork(t, drop=True), av.record(snow, av.Dataset(X[kept], y[kept])), X
    )


def test_a_label_changed_in_a_later_pass_leaves_the_earlier_one():
    X, y = stream(3)
    labels = np.tile(y, 3)
    labels[[70, 130]] = 1 - y[10]
    fork = av.record(av.AROW(passes=3), av.Dataset(X, y)).fork(71, label=1 - y[10])
    assert_same_run(fork, av.record(av.AROW(), av.Dataset(np.tile(X, (3, 1)), labels)), X)


def test_settings_change_from_the_round_on():
    X, y = stream(4)
    fork = av.record(av.AROW(), av.Dataset(X, y)).fork(21, r=30).fork(41, r=0.1)
    by_hand = av.AROW().fit(X[:20], y[:20]).set_params(r=30).partial_fit(X[20:40], y[20:40])
    assert_same_learner(fork.at(40), by_hand, X)
    assert_same_learner(fork.learner, by_hand.set_params(r=0.1).partial_fit(X[40:], y[40:]), X)
    assert [fork.at(t).r for t in (20, 21, 60)] == [1, 30, 0.1]
    bound = fork.bound()
    assert bound.attrs["kind"] == "certificate" and (bound.mistakes <= bound.bound + 1e-9).all()


def test_snow_takes_a_new_threshold():
    fork = av.record(av.SNoW(), av.synthetic("sparse", 50)).fork(30, threshold=9)
    assert [fork.activations(t).threshold.iloc[0] for t in (29, 30, 90)] == [4, 9, 9]


def test_regression_takes_any_number():
    data = av.synthetic("line", 30)
    y = np.where(np.arange(30) == 19, 7.5, data.y)
    fresh = av.record(av.AROWRegressor(), av.Dataset(data.X, y))
    assert_same_learner(av.record(av.AROWRegressor(), data).fork(20, label=7.5).learner, fresh.learner, data.X)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"label": 9}, "no class 9"),
        ({"covariance": "diagonal"}, "settled before"),
        ({"q": 1}, "no setting q"),
        ({"r": -1}, "r"),
    ],
)
def test_a_bad_fork_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        av.record(av.AROW(), av.Dataset(*stream(0))).fork(5, **change)
