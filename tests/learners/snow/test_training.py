"""Hand-worked examples. Weights are listed by feature id, for each target."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import arowviz as av
from arowviz.data.readers.snow import parse_snow
from tests.plain import snow as plain
from tests.streams import seeds, stream

BARE = {"passes": 1, "eligibility": 1, "fixed_feature": False, "initial_weight": 1.0}


def trained(text, ids="0-1", **settings):
    return av.SNoW(**BARE | settings).fit(parse_snow(text.encode(), ids, "examples"), shuffle=False)


def weights(snow):
    return snow.model_.means(np.arange(snow.n_features_in_)).T


def activations(snow, text):
    return snow.activations(snow.encode(parse_snow(text.encode(), snow.classes_.tolist(), "test")))


@given(seeds, st.sampled_from(["winnow", "perceptron"]), st.integers(2, 70), st.integers(1, 3), st.booleans())
def test_equals_the_plain_version(seed, rule, classes, eligibility, full):
    X, y = stream(seed, n=150, width=12, classes=classes, density=0.3)
    X, network = np.abs(X), "full" if full else "sparse"
    snow = av.SNoW(rule=rule, eligibility=eligibility, network=network, separator=0.5).fit(X, y, shuffle=False)
    examples = [(label, {j: s for j, s in enumerate(x) if s}) for label, x in zip(y, X, strict=True)]
    w0 = 3 * 4 / (1 + np.count_nonzero(X) / len(X))
    for target, ours in enumerate(snow.model_.means(np.append(np.arange(12), -1)).T):
        expected = plain.train(examples, target, rule, w0, 2, eligibility, full, 0.5)
        assert_allclose(ours, [expected.get(j, 0) for j in [*range(12), "fixed"]], rtol=1e-12)


@pytest.mark.parametrize(("initial", "expected"), [(5.0, [5, 5]), (-5.0, [13, 1])])
def test_a_new_link_can_decide_the_round_that_makes_it(initial, expected):
    # With -5, two promotions of 6 bring the first link to 7. The second then takes the sum to 2, below the threshold.
    snow = trained("0,5: 0,5: 0,5,6:", "0", rule="perceptron", learning_rate=6, initial_weight=initial)
    assert_allclose(weights(snow)[0], expected)


def test_repeats_count_separately():
    assert_allclose(weights(trained("0,5,5: 1,6:", eligibility=2)), [[1.35**2, 0], [0, 0]])


def test_threshold_relative_winnow_lands_past_the_threshold():
    assert_allclose(weights(trained("0,5,6:", threshold_relative=True))[0], [2.7, 2.7])


def test_threshold_relative_perceptron_counts_the_label_among_its_entries():
    assert_allclose(weights(trained("0,5,6:", rule="perceptron", threshold_relative=True))[0], 1 + (0.1 + 4 - 2) / 3)


def test_gradient_descent_aims_at_the_strength_or_else_the_id():
    snow = trained("0(5),7(2): 3,7(2):", "0,3", rule="perceptron", gradient_descent=True)
    assert_allclose(weights(snow), [[1 + 0.1 * (5 - 2) * 2], [1 + 0.1 * (3 - 2) * 2]])


def test_exponentiated_gradient():
    assert_allclose(
        weights(trained("0(3),7(2):", gradient_descent=True, promotion=0.1))[0], math.exp(0.1 * (3 - 2) * 2)
    )


def test_ordered_constraints_see_each_update_at_once():
    # All tie at 1. Enforcing 1 over 2 leaves 2 at 0.9; then 2 over 0 gives 1 and 0.9.
    snow = trained("1,2,5:", "0-2", rule="perceptron", constraint="ordered", network="full")
    assert_allclose(weights(snow), [[0.9], [1.1], [1.0]])


def test_conservative_constraints_enforce_one_pair_and_skip_unlabelled_rows():
    snow = trained("2,5: 5: 2,5:", "0-2", rule="perceptron", constraint="conservative", network="full")
    assert_allclose(weights(snow), [[0.9], [1.0], [1.1]])


def test_absolute_discarding():
    snow = trained("0,5,6: 1,5:", threshold=1.0, discard="absolute", discard_below=0.9)
    assert_allclose(weights(snow), [[0, 1], [1, 0]])  # 5 was demoted to 0.8 in node 0


def test_relative_discarding_subtracts_the_lightest_unless_it_ties():
    snow = trained("0,5,6,7: 1,5,7: 0,5:", threshold=2.0, demotion=0.5, promotion=3.0, discard="relative")
    # Before discarding, node 0 has (1.5, 1, 0.5) and node 1 has (1, none, 1).
    assert_allclose(weights(snow), [[0.5, 0, 0], [0, 0, 0.5]])
    assert_allclose(weights(trained("0,1,5:", discard="relative")), [[1.35], [1.35]])


def test_percent_eligibility_keeps_one_more_group():
    snow = trained("0,5,6,7,8: 0,5,6: 0,5:", eligible_share=0.25, update_first_pass=False)
    assert_allclose(weights(snow)[0], [1, 1, 0, 0])


def test_a_pass_without_mistakes_is_the_last():
    data = parse_snow(b"0,5: 1,6:", "0-1", "examples")
    assert len(av.record(av.SNoW(**BARE | {"passes": 9, "initial_weight": 3.0}), data)) == 4


def test_naive_bayes_ranks_where_its_probabilities_underflow():
    snow = trained("0,5,6: 0,5: 1,6:", rule="bayes", bayes_smoothing=2.0)
    assert_allclose(activations(snow, "5,6:").activation, [[math.log(2 / 3 * 1 / 2), math.log(1 / 3) - 2]])
    assert activations(snow, "6(2000),9(2000):").winner.tolist() == [1]


def test_a_clouds_votes_are_weighted_by_confidence():
    algorithms = [av.Algorithm("winnow", initial_weight=1.0), av.Algorithm("perceptron", initial_weight=5.0)]
    found = activations(trained("0,5: 0,5:", algorithms=algorithms), "5:")
    confidence, outputs = 101 * 102 / (103 * 104), np.array([1.35**2, 5])
    votes = 1 / (1 + np.exp(4 - outputs))
    assert_allclose(found.sigmoid[0, 0], (confidence * votes[0] + votes[1]) / (confidence + 1))
    assert_allclose(found.activation[0, 0], outputs.sum())


def test_sigmoid_softmax_smoothing_and_the_prediction_threshold():
    snow = trained("0,5: 1,6:", initial_weight=5.0, smoothing=0.5, prediction_threshold=0.1)
    found = activations(snow, "5,9(2): 5,6:")
    assert_allclose(found.activation, [[4, -1.5], [4.5, 4.5]])
    assert_allclose([found.sigmoid[0, 0], found.softmax[0, 0]], [0.5, 1 / (1 + math.exp(-5.5))])
    assert found.winner.tolist() == [0, -1]


def test_candidates_limit_both_learning_and_prediction():
    snow = trained("0,5: 1,5;1,2:", "0-2", initial_weight=5.0)
    assert_allclose(weights(snow), [[5], [5], [0]])
    assert activations(snow, "5;2: 5;2,1:").winner.tolist() == [2, 1]


def test_other_labels_as_features():
    snow = trained("0,1,5:", labels_as_features=True)
    assert snow.feature_names_ == ["5", "0", "1"]
    assert_allclose(weights(snow), [[1.35, 0, 1.35], [1.35, 1.35, 0]])


def test_conjunctions_learn_exclusive_or():
    rows, y = [{f"a{a}": 1, f"b{b}": 1} for a in (0, 1) for b in (0, 1)] * 30, [0, 1, 1, 0] * 30
    assert av.SNoW(conjunctions=True).fit(rows, y).score(rows, y) == 1 > av.SNoW().fit(rows, y).score(rows, y)


def test_a_single_target_answers_yes_or_no():
    snow = av.SNoW(targets=["yes"]).fit([{"a": 1}, {"b": 1}] * 20, ["yes", "no"] * 20)
    assert snow.predict([{"a": 1}, {"b": 1}]).tolist() == ["yes", "no"]


def test_ids_up_to_the_limit_round_trip_through_a_network_file(tmp_path):
    snow = trained("4294967292,4294967291(0.3),5: 7,5:", "7,4294967292", rule="winnow+perceptron")
    av.write_network(snow, tmp_path / "net")
    again = av.read_network(tmp_path / "net", eligibility=1, fixed_feature=False)
    assert (activations(again, "4294967291,5:").sigmoid == activations(snow, "4294967291,5:").sigmoid).all()


def test_names_that_are_not_ids_cannot_be_written(tmp_path):
    with pytest.raises(ValueError, match="'word'"):
        av.write_network(av.SNoW().fit([{"word": 1}], [0]), tmp_path / "net")
