"""Random settings and examples for SNoW, and its links in a form to compare."""

from unittest import mock

import numpy as np
from hypothesis import strategies as st

from arowviz.data.readers.snow import parse_snow
from arowviz.learners.snow import stores

SETTINGS = {
    "rule": ["winnow", "perceptron", "winnow+perceptron", "bayes"],
    "network": ["sparse", "full"],
    "eligibility": [1, 2, 3],
    "eligible_share": [None, 0.5],
    "discard": ["none", "absolute", "relative"],
    "discard_below": [0.9],
    "threshold_relative": [False, True],
    "constraint": ["none", "ordered", "conservative"],
    "labels_as_features": [False, True],
    "fixed_feature": [True, False],
    "smoothing": [0.0, 0.1],
    "separator": [0.0, 1.0],
}


def only_lists():
    return mock.patch.object(stores.Grid, "suits", return_value=False)


def examples(seed, classes, boolean, n=120):
    """With repeated ids, none to two labels, and some candidate lists."""
    rng, lines = np.random.default_rng(seed), []
    for _ in range(n):
        ids = 100 + (40 * rng.random(rng.integers(1, 12)) ** 2).astype(int)
        items = [str(i) if boolean else f"{i}({rng.choice([1, 0.5, 2])})" for i in ids]
        items += map(str, rng.integers(classes, size=rng.choice([0, 1, 1, 1, 2])))
        candidates = f";{rng.integers(classes)},{rng.integers(classes)}" * (rng.random() < 0.1)
        lines.append(",".join(rng.permutation(items)) + candidates + ":")
    return parse_snow(" ".join(lines).encode(), f"0-{classes - 1}", "examples")


def links(snow):
    table = snow.model_.store.whole()
    return table.take(np.lexsort((table.node, table.owner)))._asdict()


def any_settings(**choices):
    drawn = st.fixed_dictionaries({name: st.sampled_from(values) for name, values in (SETTINGS | choices).items()})
    return drawn.filter(lambda one: one["rule"] != "bayes" or one["discard"] == one["constraint"] == "none")
