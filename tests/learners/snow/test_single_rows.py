"""`learn_one` and `predict_one` enter the kernels directly, and give what lists of one row do."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_equal

import arowviz as av
from tests.learners.snow.networks import any_settings, links, only_lists
from tests.streams import seeds


def growing_stream(seed, n=60):
    """Features and classes keep coming, and a few rows are long."""
    rng = np.random.default_rng(seed)
    for t in range(n):
        names = rng.integers(10 + 20 * t, size=rng.choice([0, 3, 8, 8, 150]))
        yield {f"w{j}": float(rng.choice([1, 0.5])) for j in names}, int(rng.integers(2 + t // 15))


@settings(max_examples=30)
@given(seeds, any_settings(labels_as_features=[False]), st.booleans(), st.integers(0, 20))
def test_single_rows_equal_lists_of_one(seed, chosen, in_lists, start):
    rows = list(growing_stream(seed))
    with only_lists() if in_lists else contextlib.nullcontext():
        run = av.record(av.SNoW(**chosen), av.Dataset(*map(list, zip(*rows[:10], strict=True))), shuffle=False)
        single, general = (run.at(min(start, len(run))) for _ in range(2))  # perhaps with passes still to end
        for t, (x, label) in enumerate(rows):
            assert single.predict_one(x) == general.predict([x])[0]
            single.learn_one(x, label)
            general.partial_fit([x], [label])
            if t == 40:
                single.separator = general.separator = 2.0
    assert_equal(links(single), links(general))
    assert single.model_.nodes.tolist() == general.model_.nodes.tolist()
    assert single.model_.rounds == general.model_.rounds


def test_a_single_row_that_overflows_changes_nothing():
    snow = av.SNoW(rule="perceptron", eligibility=1, initial_weight=5.0)
    for label in "aba":
        snow.learn_one({"x": 1}, label)
    before = links(snow)
    with pytest.raises(av.DataError, match="overflowed"):
        snow.learn_one({"x": 1e308}, "a")
    assert_equal(links(snow), before)
    assert snow.model_.rounds == 3
