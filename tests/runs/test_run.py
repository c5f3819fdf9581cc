import numpy as np
import pytest
from numpy.testing import assert_allclose

import arowviz as av
from arowviz.runs.checkpoints import Checkpoints
from arowviz.runs.replay import Replay
from tests.streams import CLASSIFIERS, assert_same_learner, stream

SNOW_MODES = [
    {"rule": "winnow+perceptron", "passes": 3},
    {"rule": "bayes"},
    {"discard": "absolute", "discard_below": 0.9},
    {"discard": "relative", "network": "full"},
    {"eligible_share": 0.4, "update_first_pass": False, "passes": 3},
    {"constraint": "ordered", "smoothing": 0.1},
    {"constraint": "conservative", "rule": "perceptron", "conjunctions": True},
    {"gradient_descent": True, "rule": "perceptron", "labels_as_features": True},
    {"threshold_relative": True, "separator": 1.0, "prediction_threshold": 0.1},
]


@pytest.fixture
def close_checkpoints(monkeypatch):
    monkeypatch.setattr(Checkpoints, "spacing", lambda self, model: 37)


def assert_seeking_equals_stepping(run, rounds):
    stepped, X, done = run.at(0), run.data.X[:30], 0
    for t in rounds:
        for row in run.trace.row.to_numpy()[done:t]:
            stepped.partial_fit(run.data.take([row]))
        assert_same_learner(run.at(t), stepped, X)
        done = t


@pytest.mark.parametrize("learner", [*CLASSIFIERS, av.AROWRegressor()], ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_seeking_equals_stepping(learner, classes, close_checkpoints):
    data = av.Dataset(*stream(0, n=70, classes=classes))
    run = av.record(learner.untrained().set_params(passes=2), data, shuffle=True)
    assert_seeking_equals_stepping(run, range(len(run) + 1))


@pytest.mark.parametrize("settings", SNOW_MODES, ids=str)
def test_seeking_is_exact_in_every_snow_mode(settings, close_checkpoints):
    run = av.record(av.SNoW(**settings), av.synthetic("sparse", 1050, 0.1, classes=3, irrelevant=20))
    assert_seeking_equals_stepping(run, [t for t in (1, 999, 1000, 1001, 1049, 1050, 1051, 2100) if t <= len(run)])


def test_replay_follows_any_path(close_checkpoints):
    run = av.record(av.SNoW(), av.synthetic("sparse", 200))
    replay = Replay(run.tape)
    for t in (5, 6, 400, 399, 0, 200, 201, 38, 36):
        assert_same_learner(replay.at(t), run.at(t), run.data.X)


def test_a_run_is_independent_of_its_learners():
    learner, data = av.AROW(), av.synthetic("blobs", 50)
    run = av.record(learner, data)
    before = run.at(50).coef_
    run.learner.partial_fit(data)
    run.at(0).partial_fit(data)
    assert not hasattr(learner, "model_") and not run.at(0).coef_.any()
    assert (run.at(50).coef_ == before).all()


def test_trace_agrees_with_the_learner_before_each_round():
    run = av.record(av.AROW(), av.synthetic("three", 40), shuffle=True, noise=0.2)
    for t, entry in run.trace.iterrows():
        activation = run.activations(t).activation
        assert entry.prediction == run.at(t - 1).predict(run.data.X[entry.row])[0]
        assert_allclose(entry.margin, activation[entry.label] - activation.drop(entry.label).max(), atol=1e-12)
        assert entry.mistake == (entry.margin <= 0)
    assert 0 < run.trace.flipped.sum() < 20


@pytest.mark.parametrize("t", [-1, 51, 1.5])
def test_rounds_out_of_range(t):
    with pytest.raises(IndexError, match="from 0 to 50"):
        av.record(av.AROW(), av.synthetic("blobs", 50)).at(t)


def test_checkpoints_keep_to_their_budget():
    model = av.AROW(covariance="diagonal").fit(np.eye(2, 1000), [0, 1]).model_
    checkpoints = Checkpoints(model, 1, 10**9, budget=5 * model.nbytes)
    for t in range(0, 10**9, 10**6):
        checkpoints.offer(t, model)
        assert checkpoints.nbytes <= 5 * model.nbytes
    assert len(checkpoints.rounds) >= 3 and np.diff(checkpoints.rounds).max() < 5e8
