"""Learners and readers against their peers."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import Perceptron, SGDClassifier

import arowviz
from arowviz.words import count
from tests.benchmarks.timing import Result, race, seconds
from tests.outside import newsgroups


def text_like(n, width=50_000, draws=85, seed=0):
    """Rows with word-like frequencies and unit length; 5% of the labels are flipped."""
    rng = np.random.default_rng(seed)
    columns = (width ** rng.random(n * draws)).astype(np.int32)
    X = sparse.csr_matrix((rng.random(n * draws) + 0.1, columns, draws * np.arange(n + 1)), (n, width))
    X.sum_duplicates()
    X.data /= np.repeat(np.sqrt(np.add.reduceat(X.data**2, X.indptr[:-1])), np.diff(X.indptr))
    score = X @ rng.standard_normal(width)
    return X, np.where((score > np.median(score)) != (rng.random(n) < 0.05), 1, -1)


def record():
    X, y = text_like(500_000)
    data = arowviz.Dataset(X, y)
    pa = SGDClassifier(loss="hinge", penalty=None, learning_rate="pa1", eta0=1.0, max_iter=1, tol=None, shuffle=False)
    job = f"`record` of diagonal AROW, 500,000 rows of {X.nnz / len(y):.0f} features"
    yield race(job, lambda: arowviz.record(arowviz.AROW(), data), "scikit-learn PA-I", lambda: pa.fit(X, y), 2)


def file():
    import vowpalwabbit

    X, y = text_like(215_000, seed=1)
    X.data = X.data.round(6)
    with tempfile.TemporaryDirectory() as folder:
        svm, vw = Path(folder, "rows.svm"), Path(folder, "rows.vw")
        with svm.open("w") as ours, vw.open("w") as theirs:
            for label, start, stop in zip(y, X.indptr, X.indptr[1:], strict=False):
                pairs = " ".join(map("{}:{}".format, X.indices[start:stop].tolist(), X.data[start:stop].tolist()))
                ours.write(f"{label} {pairs}\n")
                theirs.write(f"{label} | {pairs}\n")

        def peer():
            workspace = vowpalwabbit.Workspace(arg_list=["-d", str(vw), "--quiet", "--loss_function", "hinge"])
            assert workspace.get_weighted_examples() == len(y)
            workspace.finish()

        job = f"LIBSVM file ({svm.stat().st_size / 1e6:.0f} MB) to trained diagonal AROW"
        yield race(job, lambda: arowviz.AROW().fit(arowviz.load(svm)), "Vowpal Wabbit", peer, 5, repeats=3)


def full():
    rng = np.random.default_rng(2)
    X = rng.random((3000, 784)) * (rng.random((3000, 784)) < 0.2)
    y = np.where((X - X.mean()) @ rng.standard_normal(784) > 0, 1, -1)

    def plain():
        mean, covariance = np.zeros(784), np.eye(784)
        for x, label in zip(X, y, strict=True):
            if (margin := label * (mean @ x)) < 1:
                scaled = covariance @ x
                beta = 1 / (x @ scaled + 1)
                mean += (1 - margin) * beta * label * scaled
                covariance -= np.outer(beta * scaled, scaled)

    arow = arowviz.AROW(covariance="full", fit_intercept=False)
    yield race("Full covariance, 3,000 rows of 784 features", lambda: arow.fit(X, y), "NumPy loop", plain, 10)


def classes():
    X, y = newsgroups()
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    for learner in (arowviz.AROW(), arowviz.SNoW(passes=1), arowviz.SNoW()):
        peer = Perceptron(max_iter=learner.passes, tol=None, shuffle=False)
        yield race(
            f"{learner.title} on 20 Newsgroups, {count(learner.passes, 'pass', 'passes')}",
            partial(learner.fit, X, y),
            "scikit-learn Perceptron",
            partial(peer.fit, X, y),
            3,
            repeats=15,  # a job this short is easily disturbed
        )


def one_at_a_time():
    from river.linear_model import LogisticRegression

    X, y = text_like(20_000, seed=4)
    names = [f"w{j}" for j in range(X.shape[1])]
    rows = [dict(zip([names[j] for j in row.indices], row.data.tolist(), strict=True)) for row in X]

    def play(learner):
        for x, label in zip(rows, (y > 0).tolist(), strict=True):
            learner.predict_one(x)
            learner.learn_one(x, label)

    job = f"`predict_one` + `learn_one`, 20,000 dicts of {X.nnz / len(y):.0f} features"
    yield race(
        job, lambda: play(arowviz.AROW()), "river LogisticRegression", lambda: play(LogisticRegression()), 2, repeats=9
    )


def shapes():
    """Inputs unlike text."""
    rng = np.random.default_rng(5)
    pa = SGDClassifier(loss="hinge", penalty=None, learning_rate="pa1", eta0=1.0, max_iter=1, tol=None, shuffle=False)
    dense, many = rng.standard_normal((50_000, 500)), arowviz.synthetic("sparse", 30_000, classes=1000)
    for name, (X, y) in {
        "1,000 rows": text_like(1000),
        "three million features": text_like(300_000, width=3_000_000),
        "rows of 3 features": text_like(2_000_000, draws=3),
        "dense rows of 500": (dense, np.sign(dense @ rng.standard_normal(500))),
        "1,000 classes": (many.X, many.y),
    }.items():
        data = arowviz.Dataset(X, y)
        ours, peer = partial(arowviz.record, arowviz.AROW(), data), partial(pa.fit, X, y)
        yield race(f"`record`, {name}", ours, "scikit-learn PA-I", peer, 2, repeats=3)


def seek():
    data = arowviz.Dataset(*text_like(1_000_000, draws=20, seed=3))
    run = arowviz.record(arowviz.AROW(), data)
    rounds = np.random.default_rng(0).integers(len(run), size=20).tolist()
    ours = np.mean([seconds(lambda t=t: run.at(t)) for t in rounds])
    peer = np.mean([seconds(lambda t=t: run.tape.replay(run.at(0), 0, t)) for t in rounds])
    job = "`run.at(t)`, random t, one million rounds"
    yield Result(job, f"{ours:.4f} s", f"training up to t, {peer:.3f} s", peer / ours, 20)
