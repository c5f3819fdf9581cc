"""Explanations, breakpoints, features and races."""

import numpy as np
import pytest

import arowviz as av
from tests.streams import CLASSIFIERS, stream


def test_the_hand_example_is_explained():
    run = av.record(av.AROW(fit_intercept=False), av.Dataset([[1, 0], [1, 1], [0, 2]], [1, -1, -1], ["a", "b"]))
    found = run.explain(2)
    assert found.steps["reveal"] == ["The label is −1: a mistake.", "m = y·(μ·x) = −1 × 0.5 = −0.5"]
    assert found.steps["update"][0] == "α = (1 − m) / (v + r) = (1 − (−0.5)) / (1.5 + 1) = 0.6"
    expected = {"value": [1, 1], "share": [-0.5, 0], "before": [0.5, 0], "after": [0.2, -0.6], "variance": [0.5, 1]}
    np.testing.assert_allclose(found.features[list(expected)].T, list(expected.values()), atol=1e-12)
    assert "Round 2 of AROW" in repr(found)


@pytest.mark.parametrize("learner", CLASSIFIERS, ids=repr)
@pytest.mark.parametrize("classes", [2, 3])
def test_shares_add_up(learner, classes):
    run = av.record(learner, av.Dataset(*stream(5, classes=classes)))
    for t in (1, 17, 60):
        found, entry = run.explain(t), run.trace.loc[t]
        assert (found.label, found.prediction) == (entry.label, entry.prediction) and found._repr_html_()
        if "share" in found.features:
            assert found.features.share.sum() == pytest.approx(entry.margin, abs=1e-9)
        if "variance" in found.features:
            assert found.features.variance.sum() == pytest.approx(entry.variance, abs=1e-9)


def test_snows_decisions_are_the_traces():
    run = av.record(av.SNoW(), av.synthetic("sparse", 60))
    for t in range(1, len(run) + 1, 7):
        decisions, entry = run.explain(t).nodes.decision, run.trace.loc[t]
        assert ((decisions == "promote").sum(), (decisions == "demote").sum()) == (entry.promotions, entry.demotions)


def test_text_is_shaded_and_stays_text(write):
    data = av.load(write("a.tsv", "label\ttext\n" + "<b>\tgood <script> film\nneg\tbad film\n" * 3))
    found = av.record(av.AROW(), data).explain(5)
    assert "".join(piece for piece, _ in found.passage) == "good <script> film"
    assert dict(found.passage)["good"] == found.features.share["good"] > 0
    assert "<script>" not in found._repr_html_() and "is &lt;b&gt;" in found._repr_html_()


def test_around_a_blank_only_the_features_are_shaded(write):
    data = av.load(write("story", "the cat is the pet of the house. dogs are out. " * 3), confusion="is/are")
    assert [piece for piece, share in av.record(av.AROW(), data).explain(5).passage if share] == [
        "the",
        "cat",
        "the",
        "pet",
    ]


def test_breakpoints():
    run = av.record(av.AROW(passes=2), av.synthetic("sparse", 200, noise=0.2))
    trace, column = run.trace, run.data.feature_names.index("cue 1.1")
    usual = trace.margin[trace.margin > 0].median()
    for condition, expected in [
        (("mistake",), trace.mistake),
        (("update",), trace["update"]),
        (("flipped label",), trace.flipped),
        (("confident mistake",), trace.margin < -usual),
        (("label", "3"), trace.label == 3),
        (("feature", "cue 1.1"), run.data.X[trace.row, column].toarray()[:, 0] > 0),
        (("above", "alpha", 0.05), trace.alpha > 0.05),
        (("below", "margin", -0.2), trace.margin < -0.2),
    ]:
        first, second, *_ = rounds = trace.index[expected].tolist()
        assert run.find(*condition).tolist() == rounds
        assert (run.next(first, *condition), run.next(second, *condition, backwards=True)) == (second, first)
        assert run.next(rounds[-1], *condition) is run.next(first, *condition, backwards=True) is None
    with pytest.raises(ValueError, match="no trace column"):
        run.find("above", "__import__('os')", 1)


def test_features_and_what_taught_them():
    run = av.record(av.AROW(), av.synthetic("sparse", 300))
    column, found = run.data.feature_names.index("cue 2.0"), run.features(100, "CUE 2", target=2)
    assert len(found) == 8 and found.weight.abs().is_monotonic_decreasing
    assert found.loc["cue 2.0", ["weight", "variance"]].tolist() == [
        run.at(100).coef_[2, column],
        run.at(100).variance_[2, column],
    ]
    past, taught = run.weight_history("cue 2.0", 2), run.taught("cue 2.0", 2)
    assert past.weight.tolist() == [run.at(t).coef_[2, column] for t in past.index]
    assert (taught.after - taught.before).sum() == pytest.approx(run.learner.coef_[2, column])


def test_race():
    data, test = av.hold_out(av.synthetic("paper", 500), 0.2)
    arow, pa = (av.record(learner, data, noise=0.2, test=test) for learner in (av.AROW(), av.PassiveAggressive()))
    assert arow.disagreements(pa).tolist() == arow.trace.index[arow.trace.prediction != pa.trace.prediction].tolist()
    errors, wrong = arow.errors(50), arow.trace.prediction != data.y
    np.testing.assert_allclose(errors.windowed, arow.trace.mistake.rolling(50, min_periods=1).mean())
    assert errors.clean_cumulative.iloc[-1] == pytest.approx(wrong.mean(), abs=1 / 399)  # the first round is a tie
    curve = arow.test_curve().error
    assert curve[400] == pytest.approx(1 - arow.test_score) and curve[10] == pytest.approx(1 - arow.at(10).score(test))
