"""Rounds in kernel form, over the stored update rounds.

With K their Gram matrix, the state is the Cholesky factor C of K + diag(1/c) and a vector of
coefficients in its basis. Updating the inverse directly loses about half the digits.
"""

from typing import NamedTuple

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.diagonal import ONE
from arowviz.learners.gaussian.kernels.full import dot
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

LINEAR, POLYNOMIAL, RBF = range(3)
STORED = np.dtype([("square", "f8"), ("own", "i4"), ("rival", "i4")])
FAR_OUT = 1e5  # gamma times two squared lengths; beyond it, their difference has lost too many digits


class Kernel(NamedTuple):
    kind: int
    gamma: float
    degree: int


class Store(NamedTuple):
    """Append-only arrays with an item for each stored round."""

    rows: Rows
    rounds: np.ndarray  # of STORED: the row's squared length and its constraint's two weight vectors
    factor: np.ndarray  # C, lower triangle, row after row
    whitened: np.ndarray  # the mean, in the basis of C


@helper
def _squared_distance(one: Rows, row: int, other: Rows, other_row: int) -> float:
    """Column by column."""
    i, j, total = one.starts[row], other.starts[other_row], 0.0
    i_stop, j_stop = one.starts[row + 1], other.starts[other_row + 1]
    while i < i_stop or j < j_stop:
        in_one = j == j_stop or (i < i_stop and one.columns[i] <= other.columns[j])
        in_other = i == i_stop or (j < j_stop and other.columns[j] <= one.columns[i])
        total += ((one.values[i] if in_one else 0.0) - (other.values[j] if in_other else 0.0)) ** 2
        i, j = i + np.uint64(in_one), j + np.uint64(in_other)
    return total


@helper
def _similarity(shape: Kernel, product: float, distance: float) -> float:
    """`distance` is squared."""
    if shape.kind == RBF:
        return np.exp(-shape.gamma * distance)
    return product if shape.kind == LINEAR else (shape.gamma * product + 1) ** shape.degree


@helper
def _compare(
    shape: Kernel, task: Task, store: Store, rows: Rows, row: int, dense: np.ndarray, out: np.ndarray
) -> float:
    """Fill `out` with the kernel between `row` and each stored round. Returns the row's squared length."""
    square, stored = 0.0, store.rows
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        square += rows.values[entry] ** 2
        if rows.columns[entry] < len(dense):
            dense[rows.columns[entry]] = rows.values[entry]
    for p in range(len(out)):
        product = 0.0
        for entry in range(stored.starts[p], stored.starts[p + 1]):
            product += dense[stored.columns[entry]] * stored.values[entry]
        squares = square + store.rounds[p].square
        near = shape.kind != RBF or shape.gamma * squares < FAR_OUT
        distance = max(0.0, squares - 2 * product) if near else _squared_distance(rows, row, stored, p)
        out[p] = _similarity(shape, product, distance) + task.bias
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        if rows.columns[entry] < len(dense):
            dense[rows.columns[entry]] = 0.0
    return square


@helper
def _class_scores(store: Store, mixture: np.ndarray, similar: np.ndarray, scores: np.ndarray) -> None:
    for vector in range(len(scores)):
        scores[vector] = 0.0
    for p in range(len(similar)):
        scores[store.rounds[p].own] += mixture[p] * similar[p]
        if len(scores) > 1:
            scores[store.rounds[p].rival] -= mixture[p] * similar[p]


@helper
def _factor_row(p: int) -> slice:
    return slice(p * (p + 1) // 2, (p + 1) * (p + 2) // 2)


@kernel
def solve_mixture(store: Store, size: int) -> np.ndarray:
    """The mean as a mixture of the stored rounds: the solution of C'ν = whitened."""
    mixture = store.whitened[:size].copy()
    for p in range(size - 1, -1, -1):
        line = store.factor[_factor_row(p)]
        mixture[p] /= line[p]
        share = mixture[p]
        for earlier in range(p):
            mixture[earlier] -= share * line[earlier]
    return mixture


@kernel
def learn(
    rule: Rule,
    task: Task,
    shape: Kernel,
    store: Store,
    size: int,
    limit: int,
    most_loss: float,
    width: int,
    rows: Rows,
    labels: np.ndarray,
    order: np.ndarray,
    trace: np.ndarray,
) -> tuple[int, int, bool]:
    """Returns the rounds played, the rounds now stored, and whether it stopped for rounding.

    It stops before storing more than `limit`, and before a round that magnifies rounding errors over `most_loss` times.
    """
    dense, scores, buffer = np.zeros(width), np.empty(task.vectors), np.empty(len(store.rounds))
    mixture, rival, margin, prediction, sign = np.empty(0), 0, 0.0, 0, 1.0
    for t in range(len(order)):
        row, z = order[t], buffer[:size]
        square = _compare(shape, task, store, rows, row, dense, z)
        prior, own = _similarity(shape, square, 0.0) + task.bias, 0
        if task.vectors > 1:
            mixture = mixture if len(mixture) == size else solve_mixture(store, size)
            _class_scores(store, mixture, z, scores)
            prior, own = 2 * prior, int(labels[row])
            rival, margin, prediction = contest(scores, own)
            for p in range(size):
                a, b = store.rounds[p].own, store.rounds[p].rival
                z[p] *= int(a == own) + int(b == rival) - int(a == rival) - int(b == own)
        for p in range(size):
            line = store.factor[_factor_row(p)]
            z[p] = (z[p] - dot(line[:p], z[:p])) / line[p]
        if task.vectors == 1:
            sign, margin, prediction = orient(task, dot(z, store.whitened[:size]), labels[row])
        # Rounding may take the difference to zero or below, which must not pass for an empty row.
        variance = max(prior - dot(z, z), 1e-16 * prior)
        c = decide(rule, trace[t], margin, variance, prediction, rival, 1.0)
        blurred = c * prior > most_loss * (1 + c * variance)
        if np.isnan(c) or blurred or (trace[t].update and size == limit):
            return t, size, blurred
        if trace[t].update:
            line = store.factor[_factor_row(size)]
            for p in range(size):
                line[p] = z[p]
            line[size] = np.sqrt(variance + 1 / c)
            store.whitened[size] = sign * trace[t].alpha * line[size]
            store.rounds[size].square, store.rounds[size].own, store.rounds[size].rival = square, own, rival
            end = store.rows.starts[size]
            for entry in range(rows.starts[row], rows.starts[row + ONE]):
                store.rows.columns[end], store.rows.values[end] = rows.columns[entry], rows.values[entry]
                end += ONE
            size += 1
            store.rows.starts[size] = end
    return len(order), size, False


@kernel
def score(
    task: Task, shape: Kernel, store: Store, mixture: np.ndarray, width: int, rows: Rows, order: np.ndarray
) -> np.ndarray:
    dense, similar, scores = np.zeros(width), np.empty(len(mixture)), np.empty((len(order), task.vectors))
    for t in range(len(order)):
        _compare(shape, task, store, rows, order[t], dense, similar)
        _class_scores(store, mixture, similar, scores[t])
    return scores


@kernel
def similarities(
    task: Task, shape: Kernel, store: Store, size: int, width: int, rows: Rows, order: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The kernel between each row and each stored round, and between each row and itself."""
    dense, between, own = np.zeros(width), np.empty((len(order), size)), np.empty(len(order))
    for t in range(len(order)):
        square = _compare(shape, task, store, rows, order[t], dense, between[t])
        own[t] = _similarity(shape, square, 0.0) + task.bias
    return between, own
