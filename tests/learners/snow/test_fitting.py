"""`fit` skips predictions and may part the nodes between two cores. It learns what `record` does, to the last bit."""

import contextlib
import pickle
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_equal

import arowviz as av
from arowviz.data.readers.snow import parse_snow
from arowviz.learners.snow import fitting, stores
from tests.learners.snow.networks import any_settings, examples, links, only_lists
from tests.streams import seeds


@contextlib.contextmanager
def however_few_the_rows():
    spy = mock.Mock(wraps=fitting.on_two_cores)
    with mock.patch.multiple(fitting, FEWEST_ENTRIES=0, has_second_core=lambda: True, on_two_cores=spy):
        yield spy


def state(snow):
    network = snow.model_
    return links(snow), network.nodes.tolist(), network.rounds, network.finished, network.mistakes_before_pass


def assert_fit_equals_record(snow, data):
    recorded = av.record(snow, data, shuffle=False).learner
    fitted = snow.untrained().fit(data, shuffle=False)
    assert_equal(state(fitted), state(recorded))
    assert_equal(fitted.decision_function(data), recorded.decision_function(data))
    assert_equal(state(fitted.partial_fit(data)), state(recorded.partial_fit(data)))


@given(seeds, st.sampled_from([2, 5, 20, 40]), st.booleans(), any_settings(update_first_pass=[True, False]))
def test_a_fit_equals_a_record(seed, classes, boolean, chosen):
    with however_few_the_rows():
        assert_fit_equals_record(av.SNoW(**chosen), examples(seed, classes, boolean))


@pytest.mark.parametrize("classes", [4, 5, 9, 16, 17, 21, 31, 32, 33, 64, 65, 70])
@settings(max_examples=8)
@given(seeds, st.booleans(), any_settings(discard=["none"], eligible_share=[None], constraint=["none"], passes=[1, 3]))
def test_halves_of_any_size_join_up(classes, seed, boolean, chosen):
    with however_few_the_rows() as two_cores:
        assert_fit_equals_record(av.SNoW(**chosen), examples(seed, classes, boolean))
    assert two_cores.called


def test_halves_in_lists_and_in_a_grid_that_the_whole_would_not_fit():
    for limit in (only_lists(), mock.patch.object(stores, "GRID_CELLS", 200)):
        with limit, however_few_the_rows() as two_cores:
            assert_fit_equals_record(av.SNoW(), examples(0, 7, True))
        assert two_cores.called


def test_a_half_without_mistakes_goes_on_while_the_other_has_some():
    # Target 0 errs only from the second pass on, when its link to feature 9 is there for the first row.
    data = parse_snow(b"2,9: 0,9: 1,8: 3,7: 3,7:", "0-3", "examples")
    snow = av.SNoW(passes=5, eligibility=1, fixed_feature=False, initial_weight=5.0)
    with however_few_the_rows() as two_cores:
        assert_fit_equals_record(snow, data)
    assert two_cores.call_count == 5
    assert snow.fit(data, shuffle=False).model_.nodes["mistakes"][0] > 0


def test_a_cloud_is_never_parted():
    cloud = [av.Algorithm("winnow", threshold=threshold, targets=[0]) for threshold in (1, 2, 3, 4)]
    with however_few_the_rows() as two_cores:
        assert_fit_equals_record(av.SNoW(algorithms=cloud), examples(0, 3, True))
    assert not two_cores.called


@pytest.mark.parametrize("label", [0, 3])
def test_an_overflow_in_either_half_names_its_row_and_changes_nothing(label):
    X, y = np.eye(4)[[0, 1, 2, 3, label, label, 1]], np.array([0, 1, 2, 3, label, label, 1])
    snow = av.SNoW(rule="perceptron", eligibility=1, initial_weight=5.0).fit(X, y, shuffle=False)
    before = state(snow)
    X[5] *= 1e308
    with however_few_the_rows() as two_cores, pytest.raises(av.DataError, match=r"overflowed.* on row 5"):
        snow.fit(X, y, shuffle=False)
    assert two_cores.called
    assert_equal(state(snow), before)


@pytest.mark.parametrize("classes", range(4, 33))
def test_joined_rows_hold_no_memory_that_was_never_written(classes):
    def soiled(size):
        return np.full(size, np.frombuffer(b"a secret")[0])

    with however_few_the_rows(), mock.patch.object(stores, "aligned", soiled):
        snow = av.SNoW().fit(examples(0, classes, True))
    assert b"cret" not in pickle.dumps(snow)
