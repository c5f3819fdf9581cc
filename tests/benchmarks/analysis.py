"""Suspects and sweeps against their peers."""

import numpy as np
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import average_precision_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict

import arowviz
from tests.benchmarks.timing import Result, race
from tests.outside import outside


def suspects():
    from cleanlab.rank import get_label_quality_scores

    for path in ("sentence_polarity", "libsvm/dna.scale", "20newsgroups/20newsgroups-train.tsv.gz"):
        data = arowviz.load(outside(f"real/{path}")).with_noise(0.1, seed=1)
        flipped = data.codes != data.clean_codes

        def cleanlab(C, data=data):
            folds = StratifiedKFold(5, shuffle=True, random_state=0)
            chances = cross_val_predict(
                LogisticRegression(C=C, max_iter=300), data.X, data.codes, cv=folds, method="predict_proba"
            )
            return -get_label_quality_scores(data.codes, chances)

        theirs, C = max((average_precision_score(flipped, cleanlab(C)), C) for C in (0.1, 1, 10))
        found = arowviz.suspects(data)
        ours, repeats = average_precision_score(flipped[found.row], found.score), 1 if len(data.classes) > 3 else 3
        yield race(
            f"Suspects, {data.name}",
            lambda data=data: arowviz.suspects(data),
            f"cleanlab at C = {C}",
            lambda C=C: cleanlab(C),
            10,
            repeats,
        )
        yield Result("Its average precision", f"{ours:.3f}", f"cleanlab, {theirs:.3f}", ours / (theirs - 0.01), 1)


def sweep():
    data, values = arowviz.load(outside("real/sentence_polarity")), np.logspace(-3, 1.5, 10)
    pa = SGDClassifier(loss="hinge", penalty=None, learning_rate="pa1", max_iter=1, tol=None)
    search = GridSearchCV(pa, {"eta0": values}, cv=KFold(5, shuffle=True, random_state=0), n_jobs=-1, refit=False)
    job = "Sweep of 10 values × 5 folds, sentence polarity"
    yield race(
        job,
        lambda: arowviz.sweep((arowviz.AROW(), {"r": 1 / values}), data, folds=5),
        "GridSearchCV of one-pass PA-I",
        lambda: search.fit(data.X, data.codes),
        3,
    )
