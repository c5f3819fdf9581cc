"""A grid and lists hold the same links, to the last bit."""

import copy
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_equal

import arowviz as av
from arowviz.learners.snow import stores
from tests.learners.snow.networks import any_settings, examples, links, only_lists
from tests.streams import seeds


@given(seeds, st.sampled_from([2, 3, 8, 9, 16, 21, 32]), st.booleans(), any_settings())
def test_both_stores_learn_alike(seed, classes, boolean, settings):
    assume(classes <= 16 or settings["rule"] != "winnow+perceptron")
    data = examples(seed, classes, boolean)
    in_grid = av.record(av.SNoW(**settings), data)
    with only_lists():
        in_lists = av.record(av.SNoW(**settings), data)
    grid, lists = in_grid.learner, in_lists.learner
    assert (type(grid.model_.store), type(lists.model_.store)) == (stores.Grid, stores.Lists)
    assert in_grid.trace.equals(in_lists.trace)
    assert_equal(links(grid), links(lists))
    assert_equal(grid.model_.eligible_links(), lists.model_.eligible_links())
    assert_equal(grid.decision_function(data), lists.decision_function(data))


@pytest.mark.parametrize(("classes", "cells"), [(40, stores.GRID_CELLS), (6, 600)])
def test_a_stream_that_outgrows_the_grid_keeps_its_links(classes, cells):
    rng = np.random.default_rng(0)
    rows = [({f"w{j}": 1 for j in rng.integers(5 + t, size=8)}, t % min(classes, 1 + t // 5)) for t in range(300)]

    def streamed():
        snow, kinds = av.SNoW(), set()
        for x, label in rows:
            snow.learn_one(x, label)
            kinds.add(type(snow.model_.store))
        return links(snow), kinds

    with mock.patch.object(stores, "GRID_CELLS", cells):
        outgrown, kinds = streamed()
    assert kinds == {stores.Grid, stores.Lists}
    with only_lists():
        assert_equal(outgrown, streamed()[0])


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda snow: pickle.loads(pickle.dumps(snow))])
def test_a_copy_of_a_grid_goes_on_learning_by_itself(copied):
    first, second = examples(0, 5, True), examples(1, 5, True)
    snow = av.SNoW().partial_fit(first)
    before, twin = links(snow), copied(snow).partial_fit(second)
    assert_equal(links(snow), before)
    assert_equal(links(twin), links(snow.partial_fit(second)))


def test_a_pickle_leaves_out_memory_that_was_never_written():
    snow = av.SNoW().fit(examples(0, 5, True))
    snow.model_.store.reserve(10_000)
    grid = snow.model_.store.arrays
    grid.weight[grid.used[0] :] = np.frombuffer(b"a secret")[0]
    assert b"a secret" not in pickle.dumps(snow)


def test_a_network_pickled_with_bare_lists_goes_on():
    first, second = examples(0, 5, True), examples(1, 5, True)
    with only_lists():
        old = av.SNoW().partial_fit(first)
    old.model_.links = vars(old.model_).pop("store").arrays
    opened = pickle.loads(pickle.dumps(old))
    assert_equal(links(opened.partial_fit(second)), links(av.SNoW().partial_fit(first).partial_fit(second)))
