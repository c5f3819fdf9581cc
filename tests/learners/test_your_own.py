import math

import numpy as np
import pytest
from river import linear_model, naive_bayes, tree
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

import arowviz as av
from tests.streams import FORMS, assert_same_learner, stream


class MyAROW(av.Rule):
    r = 1.0

    def step(self, margin, variance):
        if margin >= 1:
            return 0.0, 0.0
        return (1 - margin) / (variance + self.r), 1 / self.r


class MyPerceptron:
    def start(self, n_features, n_classes):
        self.weights = np.zeros((n_features, n_classes))

    def scores(self, columns, values):
        return values @ self.weights[columns]

    def update(self, columns, values, label):
        guess = self.scores(columns, values).argmax()
        self.weights[columns, label] += values
        self.weights[columns, guess] -= values
        return {"update": guess != label, "norm": np.linalg.norm(self.weights)}


@pytest.mark.parametrize("form", FORMS)
def test_a_rule_gets_every_form(form, tmp_path):
    X, y = stream(0, classes=3)
    mine, arow = (av.record(kind(r=2, covariance=form), av.Dataset(X, y)).fork(9, r=5) for kind in (MyAROW, av.AROW))
    assert_same_learner(mine.at(33), arow.at(33), X)
    assert mine.bound().attrs["kind"] == "certificate"
    mine.save(tmp_path / "a.arowviz")
    assert av.open_run(tmp_path / "a.arowviz", MyAROW).trace.equals(mine.trace)
    with pytest.raises(av.DataError, match="rule=MyAROW"):
        av.open_run(tmp_path / "a.arowviz")


def test_a_learner_with_its_own_state():
    (X, y), mine = stream(1, 200, classes=3), MyPerceptron()
    run = av.record(mine, av.Dataset(X, y))
    assert not hasattr(mine, "weights") and run.trace.norm[150] == np.linalg.norm(run.at(150).coef_)
    assert run.explain(150).features.share.sum() == pytest.approx(run.trace.margin[150])
    assert run.trace["update"].tolist() == (run.trace.label != run.trace.prediction).tolist()


@pytest.mark.parametrize(
    "peer", [linear_model.LogisticRegression(), tree.HoeffdingTreeClassifier(), naive_bayes.GaussianNB()], ids=str
)
def test_river(peer):
    X, y = stream(2, 150, density=1)
    run, alone = av.record(peer, av.Dataset(X, y)), peer.clone()
    rows = [{str(j): value for j, value in enumerate(row)} for row in X.tolist()]
    for x, label in zip(rows[:100], y[:100], strict=True):
        alone.learn_one(x, bool(label))
    assert run.at(100).predict(X).tolist() == [alone.predict_one(x) for x in rows]
    assert run.trace.prediction[101] == alone.predict_one(rows[100])


@pytest.mark.parametrize("peer", [SGDClassifier(), GaussianNB()], ids=str)
@pytest.mark.parametrize("classes", [2, 3])
def test_scikit_learn(peer, classes):
    X, y = stream(3, 100, classes=classes)
    run = av.record(peer, av.Dataset(X, y))
    assert run.at(80).estimator_.predict(X).tolist() == run.at(80).predict(X).tolist()
    assert run.trace.prediction[81] == run.at(80).predict(X[80:81])[0] and not hasattr(peer, "classes_")


def test_a_run_stops_at_the_first_value_that_is_not_finite():
    class Blows(MyPerceptron):
        rounds = 0

        def update(self, *row):
            self.rounds += 1
            self.weights += math.nan if self.rounds == 12 else 0
            return super().update(*row)

    with pytest.warns(RuntimeWarning, match="stopped at round 12"):
        run = av.record(Blows(), av.Dataset(*stream(4)))
    assert len(run) == 11 and np.isfinite(run.learner.coef_).all()
    live = av.record(av.AROW())
    with pytest.raises(ValueError, match="stopped at round 3"):
        live.extend([[1.0], [-1.0], [1e200], [1.0]], [0, 1, 0, 1])
    assert len(live) == len(live.trace) == 2


def test_check_learner_names_the_fault():
    class Backwards(av.Rule):
        def step(self, margin, variance):
            return -1.0, 0.0

    class Chatty(av.Rule):
        def step(self, margin, variance):
            return float(len(repr(object()))), 0.0

    class Random(MyPerceptron):
        def start(self, *shape):
            self.weights = np.random.default_rng().random(shape)

    class Scalar(MyPerceptron):
        def scores(self, columns, values):
            return 0.0

    class Divides(MyPerceptron):
        def update(self, columns, values, label):
            return super().update(columns, values, label) | {"mean": values.sum() / len(values)}

    for sound in (
        MyAROW(),
        MyPerceptron(),
        av.AROW(),
        av.SNoW(),
        av.AROWRegressor(),
        linear_model.LogisticRegression(),
    ):
        assert av.check_learner(sound) == []
    for faulty, words in [
        (Backwards(), "moves away from the label"),
        (Chatty(), "cannot be compiled: "),
        (Random(), "Seed its randomness"),
        (Scalar(), "a score for each of the 2 classes"),
        (Divides(), "NaN or infinity on empty"),
        (SVC(), "partial_fit"),
        (MyAROW, "write MyAROW()"),
    ]:
        assert words in " ".join(av.check_learner(faulty))


def test_a_rule_may_name_its_settings_as_the_kernel_form_does():
    class Fixed(av.Rule):
        gamma = 0.5

        def step(self, margin, variance):
            return self.gamma, 0.0

    assert Fixed().adjustable() == ["gamma"] and Fixed(gamma=2).rule().step(0.0, 1.0) == (2.0, 0.0)


def test_a_rule_that_cannot_be_compiled_says_so_on_every_row():
    class Wordy(av.Rule):
        def step(self, margin, variance):
            return open("nowhere")

    learner = Wordy()
    for _ in range(2):
        with pytest.raises(ValueError, match="cannot be compiled"):
            learner.learn_one({"a": 1}, "yes")
