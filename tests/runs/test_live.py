import threading

import numpy as np
import pytest

import arowviz as av
from arowviz.data.readers.snow import parse_snow
from tests.streams import CLASSIFIERS, assert_same_learner, stream


def arriving(n=90):
    """Dicts in which features and classes first appear along the way."""
    X, y = stream(6, n, width=8, classes=4)
    rows = [{f"x{j}": value for j, value in enumerate(row[: 2 + i // 10])} for i, row in enumerate(X.tolist())]
    return rows, ["dbca"[min(code, i // 15)] for i, code in enumerate(y.tolist())]


@pytest.mark.parametrize("learner", CLASSIFIERS, ids=repr)
def test_a_live_run_equals_learning_one_at_a_time(learner):
    (rows, labels), run, alone, states, predictions = arriving(), av.record(learner), learner.untrained(), {}, []
    for t, (x, y) in enumerate(zip(rows, labels, strict=True), 1):
        predictions.append(alone.predict_one(x))
        if t % 40 == 0:
            assert run.predict_one(x) == predictions[-1] and len(run.trace) == t - 1
        run.learn_one(x, y), alone.learn_one(x, y)
        states[t] = alone.with_model(alone.model_.copy())
    for t in (3, 15, 16, 31, 47, 77, 90):
        assert run.at(t).classes_.tolist() == states[t].classes_.tolist()
        np.testing.assert_allclose(
            run.at(t).decision_function(rows[:t]), states[t].decision_function(rows[:t]), atol=1e-9
        )
        assert run.explain(t).label == labels[t - 1]
    assert run.trace.label.tolist() == labels and run.trace.prediction.tolist()[70:] == predictions[70:]
    assert run.fork(20).trace.prediction.tolist() == run.trace.prediction.tolist()


@pytest.mark.parametrize("learner", CLASSIFIERS, ids=repr)
def test_extending_a_recorded_run(learner):
    X, y = stream(7)
    run = av.record(learner, av.Dataset(X[:30], y[:30]))
    expected, played = run.at(len(run)).partial_fit(X[30:], y[30:]), len(run)
    run.extend(X[30:45], y[30:45]), run.extend(X[45:], y[45:])
    assert len(run) == played + 30 and run.trace.row.tolist()[-30:] == list(range(30, 60))
    assert_same_learner(run.learner, expected, X)
    assert_same_learner(run.at(len(run) - 1).partial_fit(X[-1:], y[-1:]), expected, X)


def test_an_endless_stream_forgets_within_its_budget():
    X, y = stream(8, 5000)
    whole, run = av.record(av.AROW(), av.Dataset(X, y)), av.record(av.AROW(), memory=100_000)
    for first in range(0, 5000, 100):
        run.extend(X[first : first + 100], y[first : first + 100])
        assert run.data.X.data.nbytes + run.tape.rounds.nbytes < 100_000
    first = run.first_round
    assert len(run) == 5000 and first > 4000 and run.trace.index[[0, -1]].tolist() == [first, 5000]
    assert f"{whole.trace.mistake.sum():,} mistakes" in repr(run) and f"Row {first - 1:,}," in repr(run.explain(first))
    assert run.errors().cumulative[5000] == whole.errors().cumulative[5000]
    assert_same_learner(run.at(first + 7), whole.at(first + 7), X)
    with pytest.raises(IndexError, match="is gone"):
        run.at(first - 2)
    with pytest.raises(ValueError, match="are gone"):
        run.bound()


def test_a_bad_row_is_refused_at_once_and_loses_nothing():
    run = av.record(av.AROW())
    for label in "abab":
        run.learn_one({label: 1}, label)
    for x, y in (({"a": np.nan}, "a"), ({"a": "x"}, "a"), ({"a": 1}, None), ([1], "a")):
        with pytest.raises(av.DataError):
            run.learn_one(x, y)
    assert run.trace.label.tolist() == list("abab") and run.bound().attrs["comparator"] == "Mean at round 4"


def test_an_overflow_among_waiting_rows_keeps_the_rounds_before_it(tmp_path):
    run = av.record(av.AROW())
    for value, label in [(1, 0), (-1, 1), (1e200, 1), (1, 0)]:
        run.learn_one({"a": value}, label)
    with pytest.warns(RuntimeWarning, match="stopped at round 3"):
        run.save(tmp_path / "a.arowviz")
    assert len(av.open_run(tmp_path / "a.arowviz")) == 2
    with pytest.raises(ValueError, match="stopped at round 3"):
        run.learn_one({"a": 1}, 0)


def test_reading_while_another_thread_learns():
    (X, y), run = stream(9, 3000), av.record(av.AROW())
    rows = [dict(enumerate(row)) for row in X.tolist()]
    feeder = threading.Thread(target=lambda: [run.learn_one(*pair) for pair in zip(rows, y.tolist(), strict=True)])
    feeder.start()
    seen = []
    while feeder.is_alive():
        seen.append(run.trace)
    whole = av.record(av.AROW(), av.Dataset(rows, y)).trace
    assert (
        all(trace.margin.tolist() == whole.margin.tolist()[: len(trace)] for trace in [*seen, run.trace])
        and len(run) == 3000
    )


@pytest.mark.parametrize("learner", [av.AROW(), av.SNoW()], ids=repr)
def test_each_prediction_is_that_of_the_next_round(learner):
    rng, live, guesses = np.random.default_rng(0), av.record(learner), []
    for t in range(700):
        label = int(rng.integers(2 + (t > 300)))
        row = {f"w{label + j}": 1.0 for j in rng.integers(3 + t // 50, size=4)}
        guesses.append(live.predict_one(row))
        live.extend([row], [label]) if t % 250 == 249 else live.learn_one(row, label)
    settled = live.trace.label.ne(2).cumprod().sum()  # a new class takes part in the round that brings it
    wrong = [t for t in range(20, 700) if guesses[t] != live.trace.prediction.iloc[t] and t != settled]
    assert not wrong


def test_predictions_leave_out_rows_that_an_interruption_lost(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    live = av.record(av.Perceptron(fit_intercept=False))
    for name, label in [("a", 0), ("b", 1), ("b", 1)]:
        live.learn_one({name: 1}, label)
    assert live.predict_one({"c": 1}) == 0
    live.learn_one({"c": 1}, 1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(av.Perceptron, "learn", interrupt)
        live.at(4)
    assert len(live) == 3 and live.predict_one({"c": 1}) == 0


def test_a_class_that_arrives_later_has_no_weights_yet():
    run = av.record(av.SNoW(eligibility=1))
    run.extend([{"a": 1}] * 3, [1, 2, 3])
    early = run.features(2, target=1)
    run.extend([{"a": 1}], [0])
    assert run.features(2, target=1).weight.equals(early.weight) and early.weight.all()
    assert not run.features(2, target=0).weight.any()


@pytest.mark.parametrize("setting", ["conjunctions", "labels_as_features"])
def test_dicts_may_follow_a_snow_file(setting):
    run = av.record(av.SNoW(**{setting: True}), parse_snow(b"0,100,101: 1,100,102:", "0-1", "examples"))
    rows = [dict.fromkeys([*map(str, range(100, 130)), "word"], 1)]
    run.extend(rows * 3, [0, 1, 1])
    assert_same_learner(run.at(len(run) - 1).partial_fit(rows, [1]), run.learner, rows)
