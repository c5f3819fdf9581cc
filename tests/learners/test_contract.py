"""What every learner promises."""

import copy
import pickle
import subprocess
import sys
import weakref

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from river import evaluate, metrics, naive_bayes
from scipy import sparse
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import arowviz as av
from tests.streams import CLASSIFIERS, assert_same_learner, seeds, stream

every_classifier = pytest.mark.parametrize("learner", CLASSIFIERS, ids=repr)
every_learner = pytest.mark.parametrize("learner", [*CLASSIFIERS, av.AROWRegressor(covariance="full")], ids=repr)


def as_dicts(X):
    return [dict(enumerate(row)) for row in X.tolist()]


def test_import_is_light():
    code = "import sys; from arowviz import AROW, SNoW, load, record, sample, synthetic; "
    code += "sys.exit(len({'panel', 'bokeh', 'sklearn', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@every_learner
@settings(max_examples=8)
@given(seeds, st.integers(2, 3), st.integers(1, 39))
def test_chunked_equals_whole_equals_one_at_a_time(learner, seed, classes, cut):
    X, y = stream(seed, n=40, classes=classes)
    whole = learner.untrained().partial_fit(X, y)
    chunked, single = (learner.untrained().partial_fit(X[:cut], y[:cut], range(classes)) for _ in range(2))
    chunked.partial_fit(X[cut:], y[cut:])
    for x, label in zip(as_dicts(X[cut:]), y[cut:], strict=True):
        single.learn_one(x, label)
    assert_same_learner(whole, chunked, X)
    assert_same_learner(whole, single, X)
    if not isinstance(learner, av.SNoW):  # whose `fit` has a schedule of its own
        assert_same_learner(whole, learner.untrained().fit(X, y, shuffle=False), X)
    if not learner.regression:
        assert [single.predict_one(x) for x in as_dicts(X)] == single.predict(X).tolist()


@pytest.mark.parametrize(
    "learner", [*CLASSIFIERS, av.AROWRegressor(covariance="full"), av.SNoW(rule="bayes")], ids=repr
)
def test_survives_pickle_joblib_and_deepcopy(learner, tmp_path):
    X, y = stream(0, classes=3)
    original = learner.untrained().fit(X, y)
    joblib.dump(original, tmp_path / "learner")
    twins = [pickle.loads(pickle.dumps(original)), copy.deepcopy(original), joblib.load(tmp_path / "learner")]
    for each in (original, *twins):
        each.partial_fit(X, y).partial_fit(X, y, classes=[3]).partial_fit(X, y)
    for twin in twins:
        assert_same_learner(original, twin, X)


@every_classifier
def test_works_in_scikit_learn(learner):
    X, y = stream(0, n=300, noise=0)
    pipeline = make_pipeline(StandardScaler(), learner.untrained())
    assert cross_val_score(pipeline, X, y).mean() > 0.8
    assert GridSearchCV(learner, {"passes": [1, 2]}, cv=2).fit(X, y).best_score_ > 0.8


@every_learner
def test_works_in_river(learner):
    X, y = stream(0, n=400, noise=0)
    metric = metrics.MAE() if learner.regression else metrics.Accuracy()
    rows = zip(as_dicts(X), y.tolist(), strict=True)
    score = evaluate.progressive_val_score(rows, learner.untrained(), metric).get()
    assert score < 0.4 if learner.regression else score > 0.7


@every_classifier
def test_classes_and_features_may_come_late(learner):
    learner = learner.untrained()
    assert learner.predict_one({"a": 1}) is None
    for labels in ("m", "mc", "mcx", "mcxa"):
        for label in labels * 30:
            learner.learn_one({label: 1.0}, label)
        assert [learner.predict_one({label: 1.0, "unseen": 1.0}) for label in labels] == list(labels)
    assert learner.classes_.tolist() == list("acmx")


@pytest.mark.parametrize("labels", [["b", "a"], [True, False], [2.5, -1.0], [(1, 2), (0, 1)], [1, "1"], [2**70, 3]])
def test_any_label_type(labels):
    for learner in (av.AROW(), av.SNoW()):
        assert learner.fit([[1, 0], [0, 1]] * 20, labels * 20).predict([[1, 0], [0, 1]]).tolist() == labels


@every_classifier
def test_no_rows_and_one_class_are_valid(learner):
    learner = learner.untrained().fit(np.empty((0, 2)), [])
    assert len(learner.predict(np.empty((0, 2)))) == 0
    assert learner.partial_fit([[1, 2], [0, 0]], ["x", "x"]).predict([[-5, -5]]).tolist() == ["x"]


@every_learner
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_bad_values_are_refused_before_anything_changes(learner, bad):
    X, y = stream(0)
    learner = learner.untrained().fit(X, y)
    before, spoiled = copy.deepcopy(learner), X.copy()
    spoiled[7, 2] = bad
    for call in (learner.fit, learner.partial_fit):
        with pytest.raises(av.DataError, match="row 7"):
            call(spoiled, y)
    with pytest.raises(av.DataError, match="row 0"):
        learner.learn_one({0: 1.0, "new": bad}, 7)
    assert_same_learner(learner, before, X)
    assert learner.feature_names_ == before.feature_names_ and len(learner.classes_) == len(before.classes_)


@every_learner
def test_every_kind_of_matrix_gives_the_same(learner):
    X, y = stream(3)
    expected = learner.untrained().fit(X, y)
    for other in (sparse.coo_array(X), np.asfortranarray(X), X.tolist(), pd.DataFrame(X), as_dicts(X)):
        assert_same_learner(expected, learner.untrained().fit(other, y), X)


@every_learner
def test_fitting_again_forgets_everything_and_keeps_no_old_model(learner):
    X, y = stream(0)
    used = learner.untrained()
    for x, label in zip(as_dicts(X[:9, :3]), y[:9].tolist(), strict=True):
        used.learn_one(x, label)
    first_fit = weakref.ref(used.fit(X[::-1], y).model_)
    assert_same_learner(used.fit(X, y), learner.untrained().fit(X, y), X)
    assert first_fit() is None
    assert all(parameter.owner is used for parameter in used.param.objects().values())


def test_named_columns_line_up_by_name():
    table = pd.DataFrame(stream(0)[0], columns=list("abcde"))
    arow = av.AROW().fit(table, stream(0)[1])
    assert (arow.decision_function(table[list("edcba")]) == arow.decision_function(table)).all()


def test_rows_grouped_by_label_are_shuffled_and_it_says_so():
    X, y = stream(0, n=200)
    assert "shuffled" in av.AROW().fit(X[np.argsort(y)], np.sort(y)).notes_[-1]
    assert "shuffled" not in av.AROW().fit(X, y).notes_[-1]


@pytest.mark.parametrize("kind", ["blobs", "separable", "three", "drift", "paper", "sparse"])
@pytest.mark.parametrize("learner", [av.AROW(), av.SNoW(passes=1)], ids=repr)
def test_both_learn_every_built_in_stream(kind, learner):
    data = av.synthetic(kind, 1000, noise=0.05)
    chance = 1 - np.bincount(data.codes).max() / len(data)
    assert av.record(learner, data).trace.mistake[300:].mean() < 0.65 * chance


names = st.sampled_from(
    ["a", "", "é", "seven_7", "eight__8", "eight__9", "a long name", "a long name too", "x\0y", 3, "3"]
)
dict_rows = st.dictionaries(names, st.sampled_from([0, 1, 0.5, 2.0]))


@every_classifier
@settings(max_examples=15)
@given(st.lists(st.tuples(dict_rows, st.sampled_from("abc"), st.booleans()), min_size=1, max_size=25))
def test_single_dicts_equal_lists_of_one(learner, rounds):
    single, general = learner.untrained(), learner.untrained()
    for t, (x, label, ask) in enumerate(rounds):
        if t and ask:
            assert single.predict_one(x) == general.predict([x])[0]
        single.learn_one(x, label)
        general.partial_fit([x], [label])
    assert single.feature_names_ == general.feature_names_
    rows = [{"a": 1, "é": 2, "eight__8": 3, 3: 1}] + [x for x, _, _ in rounds]
    assert single.decision_function(rows).tolist() == general.decision_function(rows).tolist()


def test_a_long_dict_in_any_order_and_a_changed_setting():
    rng, single, general = np.random.default_rng(0), av.AROW(), av.AROW()
    for t in range(12):
        x = {f"feature {j}": rng.random() for j in rng.permutation(900)[: 60 * t]}
        single.r = general.r = 1 + t // 4
        single.predict_one(x)
        x["feature 1"] = 5.0  # the row that was predicted has changed
        single.learn_one(x, t % 2)
        general.partial_fit([x], [t % 2])
    assert single.coef_.tolist() == general.coef_.tolist()


def test_a_full_covariance_pickled_as_one_square_root_still_learns():
    X, y = stream(0)
    arow, stored = av.AROW().fit(X, y), av.AROW().fit(X, y)
    state = {"root": -stored.model_.root[:, ::-1], "_block": 64} | vars(stored.model_)
    del state["_strips"], state["_blocked"]
    stored.model_ = object.__new__(type(stored.model_))
    stored.model_.__setstate__(state)
    assert_same_learner(arow.partial_fit(X, y), stored.partial_fit(X, y), X)


@pytest.mark.parametrize("learner", [av.AROW(), naive_bayes.GaussianNB()], ids=str)
def test_rows_without_labels_are_not_learned(learner, tmp_path):
    (tmp_path / "train.csv").write_text("a,b,label\n" + "1,2,x\n2,5,y\n7,1,z\n" * 5)
    (tmp_path / "new.csv").write_text("a,b\n1,2\n3,1\n")
    new = av.load(tmp_path / "new.csv", like=av.load(tmp_path / "train.csv"), labelled=False)
    with pytest.raises(av.DataError, match="row 0 has no label"):
        av.record(learner, new)


@pytest.mark.parametrize("learner", [av.AROW(covariance="diagonal"), av.SNoW()], ids=repr)
def test_values_edited_in_place_are_not_taken_for_ones(learner):
    X, y = stream(0, classes=3)
    ones = sparse.csr_matrix(X != 0, dtype=float)
    data = av.Dataset(ones, y, copy=False)
    assert_same_learner(learner.untrained().fit(data), learner.untrained().fit(ones, y), X)
    data.X.data[-1] = 0.5
    by_row = learner.untrained().partial_fit(data.X[:-1], y[:-1]).partial_fit(data.X[-1].toarray(), y[-1:])
    assert_same_learner(learner.untrained().partial_fit(data), by_row, X)
    assert not data.is_boolean()
