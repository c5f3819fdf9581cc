"""Public data that is not part of the project, found through AROWVIZ_TEST_DATA."""

import csv
import os
from pathlib import Path

import pandas as pd
import pytest


def outside(relative):
    """The path of an outside file. Skips the test if it is not there."""
    root = os.environ.get("AROWVIZ_TEST_DATA")
    if not root or not Path(root, relative).exists():
        pytest.skip(f"needs {relative} under AROWVIZ_TEST_DATA")
    return Path(root, relative).resolve()


def newsgroups():
    """20 Newsgroups' training rows as Boolean words, in file order."""
    from sklearn.feature_extraction.text import CountVectorizer

    path = outside("real/20newsgroups/20newsgroups-train.tsv.gz")
    table = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE).fillna("")
    X = CountVectorizer(binary=True, dtype=float).fit_transform(table.iloc[:, 1])
    X.sort_indices()
    return X, pd.factorize(table.iloc[:, 0], sort=True)[0]
