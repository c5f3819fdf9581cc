import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import arowviz as av


@pytest.mark.parametrize("classes", [2, 5])
def test_flipped_labels_come_first_with_their_true_class(classes):
    data = av.synthetic("sparse", 2000, noise=0.1, classes=classes)
    found = av.suspects(data)
    flipped = (data.codes != data.clean_codes)[found.row]
    assert sorted(found.row) == list(range(2000)) and found.score.is_monotonic_decreasing
    assert average_precision_score(flipped, found.score) > 0.95 and found.equals(av.suspects(data))
    assert (found.suggested[:100] == data.clean_codes[found.row[:100]]).all()
    assert found.evidence[0].startswith(f"cue {found.suggested[0]}.") and found.against[0] == 1


def test_a_row_is_judged_by_learners_that_never_saw_it():
    rows = [{f"only in row {i}": 1} for i in range(50)]
    assert (av.suspects(av.Dataset(rows, [0, 1] * 25)).score.abs() < 0.3).all()  # nothing but the intercept is left


def test_corrections_with_undo():
    data = av.Dataset(np.eye(4), list("abab"))
    corrections = av.Corrections(data)
    corrections.relabel(0, "b"), corrections.drop(1), corrections.keep(2), corrections.drop(0)
    assert corrections.applied().y.tolist() == list("ab")
    corrections.undo()
    assert corrections.applied().y.tolist() == list("bab") and data.y.tolist() == list("abab")
    assert corrections.table().action.tolist() == ["relabel", "drop", "keep"]
