"""Each lesson's claim is true of the runs that it shows."""

import numpy as np
import pytest

from arowviz.dashboard.lessons import LESSONS


def one_update(run):
    entry, before, after = run.trace.loc[2], run.at(1), run.at(2)
    x = run.data.X[1].toarray()[0]
    assert entry.margin < 1 and entry["update"] and x @ after.covariance_ @ x < x @ before.covariance_ @ x
    assert entry.label * after.decision_function([x])[0] > entry.margin


def noise(arow, cw):
    assert cw.errors().clean_cumulative.iloc[-1] > 3 * arow.errors().clean_cumulative.iloc[-1]


def what_r_does(small, large):
    assert small.at(20).variance_.max() < 0.05 and large.at(20).variance_.min() > 10 * small.at(20).variance_.max()


def full_against_diagonal(full, diagonal):
    assert np.corrcoef(full.data.X[:, :2].toarray().T)[0, 1] > 0.75
    assert len(diagonal.find()) > 1.5 * len(full.find())


def rare_features(run):
    features = run.features()
    assert features.variance[features.rows == 1].min() >= 0.5 and features.variance[features.rows > 200].max() < 0.1


def the_bound(run):
    for comparator in ("final", "true", "svm", "corollary"):
        bound = run.bound(comparator)
        assert bound.attrs["kind"] == "Theorem 2" and (bound.mistakes <= bound.bound).all()
    assert run.bound().bound.iloc[-1] > 2 * len(run.find())


def drift(arow, pa):
    assert 2 * pa.trace.mistake[-1000:].sum() < arow.trace.mistake[-1000:].sum()


def winnow(snow, perceptron):
    assert sorted(snow.features().index[:5]) == [f"cue {i}" for i in range(1, 6)]
    assert 2 * len(snow.find()) < len(perceptron.find())


def links(run):
    new = run.trace.new_links
    assert len(run) == 2000 and new[:1000].sum() > 0 == new[1000:].sum() and new[:1].sum() == 0
    assert new.sum() < run.data.n_features * len(run.data.classes) / 2


CLAIMS = [one_update, noise, what_r_does, full_against_diagonal, rare_features, the_bound, drift, winnow, links]


@pytest.mark.parametrize(("name", "claim"), list(zip(LESSONS, CLAIMS, strict=True)))
def test_lesson(name, claim, open_page):
    page = open_page()
    page._handle({"lesson": name})
    assert not page.recorder.error and f"tab={page.shell.tab}&" in LESSONS[name].query
    assert f"round={page.playhead.round}&" in LESSONS[name].query
    claim(*page.recorder.runs.values())
