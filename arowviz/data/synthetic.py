"""Seeded streams, each made to show one thing."""

from collections.abc import Callable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.order import check_seed

MAX_VALUES = 500_000_000
Generator = np.random.Generator


class Stream(NamedTuple):
    title: str
    draw: Callable[..., Dataset]
    width: int  # stored values a row, at most


def _dense(X: np.ndarray, y: np.ndarray, true_weights: Any = None) -> Dataset:
    data = Dataset(X, y, feature_names=[f"x{column + 1}" for column in range(X.shape[1])])
    if true_weights is not None:
        data.true_weights = np.atleast_2d(true_weights)
    return data


def _signed(X: np.ndarray, side: np.ndarray, true_weights: Any = None) -> Dataset:
    data = _dense(X, np.where(side > 0, 1, -1), true_weights)
    data.classes = np.array([-1, 1])
    return data


def _paper(rng: Generator, n: int, elongation: float = 3.0) -> Dataset:
    """Two informative coordinates, split along their ellipse's long axis, among 18 noisy ones."""
    Z = rng.standard_normal((n, 20))
    X = 2 * Z
    X[:, 0] = (elongation * Z[:, 0] + Z[:, 1]) / np.sqrt(2)
    X[:, 1] = (elongation * Z[:, 0] - Z[:, 1]) / np.sqrt(2)
    return _signed(X, Z[:, 1], np.pad([1, -1], (0, 18)) / np.sqrt(2))


def _blobs(rng: Generator, n: int) -> Dataset:
    """Two stretched clouds. The best boundary is far from the one that their centres suggest."""
    Z = rng.standard_normal((n, 2))
    side = rng.choice([-1, 1], n)
    along, across = np.array([0.87, 0.5]), np.array([-0.5, 0.87])
    X = np.outer(1.2 * Z[:, 0] + 0.7 * side, along) + np.outer(0.36 * Z[:, 1] + 0.8 * side, across)
    normal = along * 0.7 / 1.2**2 + across * 0.8 / 0.36**2
    return _signed(X, side, normal / np.linalg.norm(normal))


def _separable(rng: Generator, n: int) -> Dataset:
    normal = np.array([0.6, -0.8])
    X = rng.uniform(-2, 2, (n, 2))
    side = X @ normal
    return _signed(X + np.outer(np.copysign(0.15, side), normal), side, normal)


def _three(rng: Generator, n: int) -> Dataset:
    angles = np.pi / 2 + 2 * np.pi / 3 * np.arange(3)
    directions = np.column_stack((np.cos(angles), np.sin(angles)))
    codes = rng.integers(3, size=n)
    X = 1.6 * directions[codes] + 0.65 * rng.standard_normal((n, 2))
    return _dense(X, np.array(["a", "b", "c"])[codes], directions)


def _drift(rng: Generator, n: int) -> Dataset:
    """The true boundary turns by a right angle over the stream."""
    X = rng.standard_normal((n, 2))
    angle = np.linspace(0, np.pi / 2, n)
    return _signed(X, X[:, 0] * np.cos(angle) + X[:, 1] * np.sin(angle))


def _rings(rng: Generator, n: int) -> Dataset:
    side = rng.choice([-1, 1], n)
    radius, angle = 1.4 - 0.6 * side + 0.22 * rng.standard_normal(n), rng.uniform(0, 2 * np.pi, n)
    return _signed(np.column_stack((radius * np.cos(angle), radius * np.sin(angle))), side)


def _sparse(rng: Generator, n: int, classes: int = 5, irrelevant: int = 2000) -> Dataset:
    """Boolean rows: 3 draws from the class's 8 cues, and 12 from features that say nothing."""
    cues = 8
    codes = rng.integers(classes, size=n)
    telling = codes[:, None] * cues + rng.integers(cues, size=(n, 3))
    # Log-uniform ranks give the frequencies of words: a few common, most of them rare.
    silent = classes * cues - 1 + ((irrelevant + 1) ** rng.random((n, 12))).astype(np.int64)
    columns = np.hstack((telling, silent)).ravel()
    shape = (n, classes * cues + irrelevant)
    X = sparse.csr_matrix((np.ones(len(columns)), columns, 15 * np.arange(n + 1)), shape=shape)
    X.sum_duplicates()
    X.data[:] = 1
    names = [f"cue {target}.{cue}" for target in range(classes) for cue in range(cues)]
    data = Dataset(X, codes, [*names, *(f"filler {rank}" for rank in range(irrelevant))], copy=False)
    data.classes = np.arange(classes)
    truth = np.pad(np.repeat(np.eye(classes), cues, axis=1), ((0, 0), (0, irrelevant)))
    data.true_weights = truth[1:] - truth[:1] if classes == 2 else truth
    return data


def _disjunction(rng: Generator, n: int, irrelevant: int = 200) -> Dataset:
    """Positive if any of five features is on, which is half of the time. Each other is on half of the time."""
    telling = rng.random((n, 5)) < 1 - 0.5**0.2
    X = np.hstack((telling, rng.integers(2, size=(n, irrelevant), dtype=np.uint8)))
    names = [*(f"cue {i + 1}" for i in range(5)), *(f"filler {i + 1}" for i in range(irrelevant))]
    data = Dataset(sparse.csr_matrix(X), telling.any(axis=1).astype(int), names, copy=False)
    data.classes = np.arange(2)
    return data


def _line(rng: Generator, n: int) -> Dataset:
    X = rng.uniform(-2, 2, (n, 1))
    data = _dense(X, 0.8 * X[:, 0] + 0.5 + 0.4 * rng.standard_normal(n), [0.8])
    data.continuous = True
    return data


STREAMS = {
    "blobs": Stream("Two clouds (2-D)", _blobs, 2),
    "separable": Stream("Separable (2-D)", _separable, 2),
    "three": Stream("Three classes (2-D)", _three, 2),
    "drift": Stream("Drifting boundary (2-D)", _drift, 2),
    "rings": Stream("Rings (2-D, for kernels)", _rings, 2),
    "paper": Stream("AROW paper (20-D)", _paper, 20),
    "sparse": Stream("Sparse, mostly irrelevant", _sparse, 15),
    "disjunction": Stream("Any of five, among 200", _disjunction, 205),
    "line": Stream("Noisy line (regression)", _line, 1),
}


def synthetic(kind: str = "paper", n: int = 5000, noise: float = 0.0, seed: int = 0, **shape: Any) -> Dataset:
    """`n` rows of the stream `kind`, with a share `noise` of the labels flipped.

    "paper" also takes `elongation`; "sparse" takes `classes` and `irrelevant`, and "disjunction" the latter.
    """
    if kind not in STREAMS:
        raise ValueError(f"there is no stream called {kind!r}; choose from {', '.join(STREAMS)}")
    stream = STREAMS[kind]
    most = MAX_VALUES // stream.width
    if not isinstance(n, Integral) or not 0 <= n <= most:
        raise ValueError(f"n must be a whole number of rows from 0 to {most:,}, not {n!r}")
    rng = np.random.default_rng(check_seed(seed))
    data = stream.draw(rng, int(n), **shape)
    data.name = stream.title
    return data.with_noise(noise, rng)
