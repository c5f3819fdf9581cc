"""Every view draws, or says why not, for every kind of learner and data."""

import json

import numpy as np
import pytest
from river import naive_bayes
from scipy import sparse
from sklearn.linear_model import SGDClassifier

import arowviz as av
from arowviz.data.readers.snow import parse_snow
from arowviz.frames.card import card_words
from arowviz.frames.charts import CHARTS
from arowviz.frames.scene import Scene, settled
from arowviz.frames.selection import Comparator, Selection
from arowviz.frames.sentence import describe, describe_row, timeline
from tests.learners.test_your_own import MyPerceptron
from tests.runs.test_live import arriving

DATA = {
    "plane": lambda: av.synthetic("blobs", 150, 0.1),
    "three classes": lambda: av.synthetic("three", 1500, 0.1),
    "dense": lambda: av.synthetic("paper", 120),
    "sparse": lambda: av.synthetic("sparse", 150, classes=12, irrelevant=30),
    "many classes": lambda: av.synthetic("sparse", 100, classes=40, irrelevant=3),
    "text": lambda: av.sample("is-are").take(range(60)),
    "pictures": lambda: av.sample("digits").take(range(60)),
    "one row": lambda: av.Dataset([[1.0, 2.0]], ["<b>"]),
    "one feature": lambda: av.Dataset([[1], [-1], [0], [2]], [1, 0, 1, 1]),
    "empty rows": lambda: av.Dataset(sparse.csr_matrix((4, 3)), [0, 1, 0, 1]),
    "no features": lambda: av.Dataset([{}, {}, {}], ["a", "b", "a"]),
}
LEARNERS = [
    av.AROW(),
    av.AROW(covariance="diagonal-drop", fit_intercept=False, passes=2),
    av.KernelAROW(),
    av.PassiveAggressive(),
    av.CW(covariance="diagonal"),
    av.SNoW(),
    av.SNoW(rule="bayes"),
    av.SNoW(rule="winnow+perceptron", separator=1, discard="absolute", discard_below=0.9, fixed_feature=False),
]


def draw_all(*runs, strict=True):
    """Unless `strict`, a chart may turn a ValueError into a note."""
    scene = Scene(runs)
    for t in {0, 1, scene.total // 2, scene.total}:
        for zoom in (None, (scene.total // 2, scene.total)):
            moment = scene.at(t, zoom=zoom)
            assert describe_row(moment.focus, t) and describe(moment.focus, t)[1]
            for kind, chart in CHARTS.items():
                frame = settled(lambda chart=chart, moment=moment: (chart.draw if strict else chart.frame)(moment))
                assert frame.note or frame.table or frame.layers or frame.steps or frame.passage or frame.pictures, kind
                assert json.dumps(card_words(frame), allow_nan=False) and (chart.plotted or not frame.x), kind
                assert frame.note or frame.hint, kind
                for axis in filter(None, (frame.x, frame.y)):
                    assert np.isfinite([axis.low, axis.high]).all() and axis.low < axis.high, kind
    assert all(0 <= share <= 1 for shares in timeline(scene.tracks[0], scene.total).values() for share in shares)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", LEARNERS, ids=repr)
@pytest.mark.parametrize("data", DATA)
def test_classifier(learner, data):
    draw_all(av.record(learner, DATA[data]()))


def test_pictures_with_features_that_have_no_pixel():
    draw_all(av.record(av.SNoW(conjunctions=True, labels_as_features=True), DATA["pictures"]()))


@pytest.mark.parametrize("data", ["line", "blobs", "paper"])
def test_regression(data):
    draw_all(av.record(av.AROWRegressor(), av.synthetic(data, 50)))


def test_outside_learners():
    data, test = av.hold_out(av.synthetic("three", 100, 0.1), 0.3)
    for learner in (MyPerceptron(), SGDClassifier(), naive_bayes.GaussianNB()):
        draw_all(av.record(learner, data, test=test), av.record(av.AROW(), data))


@pytest.mark.parametrize("learner", [av.AROW(), av.SNoW(), av.KernelAROW()], ids=repr)
@pytest.mark.parametrize("memory", [10_000, 10**9])
def test_live_streams_and_forks(learner, memory):
    run = av.record(learner, memory=memory)
    for x, y in zip(*arriving(), strict=True):
        run.extend([x], [y])
    draw_all(run, run.fork(80, drop=True), strict=memory > 10_000 and not isinstance(learner, av.KernelAROW))


def test_runs_of_different_lengths_and_data():
    short, long = av.synthetic("blobs", 20), av.synthetic("sparse", 400)
    draw_all(av.record(av.AROW(), short), av.record(av.SNoW(), long), av.record(av.AROWRegressor(), short))


@pytest.mark.parametrize("settings", [{}, {"conjunctions": True, "labels_as_features": True}, {"targets": [1]}])
def test_snow_examples_with_no_label_or_several(settings):
    data = parse_snow(b"0,5,6: 5,7: 1,2,6(0),7,7; 1,2: 2,5;2: " * 5, "0-2", "examples")
    draw_all(av.record(av.SNoW(**settings), data))


@pytest.mark.filterwarnings("error")
def test_activations_that_overflow_are_left_out_of_the_scale():
    with pytest.warns(RuntimeWarning, match="overflowed"):
        run = av.record(av.SNoW(rule="winnow", promotion=1e308), av.synthetic("blobs", 1000, 0.05))
    moment = Scene([run]).at(1)
    table = settled(lambda: CHARTS["activations"].frame(moment)).table
    assert np.isfinite([table.low, table.high]).all()


def drawn(kind, run, t, **chosen):
    moment = Scene([run]).at(t, chosen=Selection(**chosen))
    return settled(lambda: CHARTS[kind].draw(moment))


@pytest.mark.parametrize(
    ("covariance", "scale", "words"),
    [
        ("full", 1, "Theorem 2 keeps"),
        ("full", 100, "Above the number of rounds"),
        ("diagonal", 1, "Theorem 2 does not apply"),
        ("diagonal", 100, "Not Theorem 2, and above the number of rounds"),
    ],
)
def test_the_bound_says_what_it_is_worth(covariance, scale, words):
    run = av.record(av.AROW(covariance=covariance), av.synthetic("blobs", 300))
    frame = drawn("bound", run, 300, comparator=Comparator("final", scale))
    assert words in frame.hint and ("certificate" in frame.subject) == (covariance == "diagonal")


def test_a_line_is_drawn_as_its_slope_and_intercept():
    run = av.record(av.AROWRegressor(), av.synthetic("line", 50))
    layers, learner = drawn("weight-space", run, 5).layers, run.at(5)
    assert np.allclose(
        [layers["mean"].data["x"][0], layers["mean"].data["y"][0]], [learner.coef_[0], learner.intercept_]
    )
    x, label = run.data.X[run.trace.row[5], 0], run.trace.label[5]
    assert np.allclose(layers["constraint"].data["x"] * x + layers["constraint"].data["y"], label, atol=1e-5)
    doubt = drawn("data-space", run, 5).layers["doubt"].data
    assert np.allclose((doubt["y1"] + doubt["y2"]) / 2, learner.predict(doubt["x"][:, None]), atol=1e-5)
