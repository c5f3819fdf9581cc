"""Rounds with one variance a weight. First-order rules never shrink it, so they run here too.

`weights[j + 1]` holds feature j's means, then its variances, so that they share cache lines.
Slot 0 is the intercept.
"""

from typing import Any

import numpy as np

from arowviz.compiled import brief, helper, kernel
from arowviz.compiled.lanes import at_least, load_pair, pair, parted, store_pair
from arowviz.compiled.memory import LINE, prefetch, prefetch_lines
from arowviz.compiled.tables import add_rows
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.rounds import Task, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

ZERO, ONE, TWO = map(np.uint64, range(3))
CACHED = 1 << 19  # numbers; a larger table is seldom in the nearer caches
ROWS_AHEAD = 4
Row = tuple[np.uint64, np.uint64]  # its first entry, and the one after its last
Shrinkage = tuple[float, float, bool]  # c, the round's variance, and whether the form is diagonal-drop


@helper
def class_scores(
    weights: np.ndarray, width: int, bias: float, rows: Rows, row: int, following: int, scores: np.ndarray
) -> None:
    """Score `row` with the first `len(scores)` of each slot's `width` numbers. Features beyond them score zero."""
    first, stop = rows.starts[row], rows.starts[row + ONE]
    for vector in range(len(scores)):
        scores[vector] = weights[vector] * bias
    if len(scores) > 1:
        add_rows(scores, weights[width:], width, rows.columns, rows.values, (first, stop, rows.starts[following]))
    else:
        score = scores[0]
        for entry in range(first, stop):
            at = (rows.columns[entry] + ONE) * np.uint64(width)
            if at < np.uint64(len(weights)):
                score += weights[at] * rows.values[entry]
        scores[0] = score


@helper
def fetch_coming(rows: Rows, labels: np.ndarray, order: np.ndarray, t: int, with_values: bool) -> None:
    """Start fetching the rows of later rounds, which may be anywhere."""
    far, near = np.int64(order[min(t + 2 * ROWS_AHEAD, len(order) - 1)]), order[min(t + ROWS_AHEAD, len(order) - 1)]
    prefetch(rows.starts, far)
    prefetch(labels, far)
    first = np.int64(rows.starts[near])
    for entry in range(first, min(np.int64(rows.starts[near + ONE]), first + 128), 2 * LINE):
        prefetch(rows.columns, entry)
        prefetch_lines(rows.values, entry, 2 * with_values)


@helper
def _fetch_weights(weights: np.ndarray, rows: Rows, row: int) -> None:
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        prefetch(weights, 2 * np.int64(rows.columns[entry]) + 2)


@helper
def _moments(weights: np.ndarray, bias: float, rows: Rows, row: Row) -> tuple[float, float]:
    """The mean and variance of a lone weight vector's score."""
    sums = load_pair(weights, 0) * bias
    for entry in range(row[0], row[1]):
        value = rows.values[entry]
        sums = sums + load_pair(weights, (rows.columns[entry] + ONE) * TWO) * value * pair(1.0, value)
    return parted(sums)


@helper
def shrink(sigma: Any, square: Any, shrinkage: Shrinkage) -> Any:
    """`sigma` is a pair of variances."""
    c, variance, drop = shrinkage
    if not c:
        return sigma
    if drop:
        # sigma − beta·sigma²·x², rearranged so that large x cannot cancel it to zero.
        return sigma * (1.0 + c * at_least(variance - sigma * square, 0.0)) * (1 / (1 + c * variance))
    return sigma / (1.0 + c * sigma * square)


@helper
def _move(
    weights: np.ndarray, at: tuple[np.uint64, np.uint64], values: Any, alpha: float, shrinkage: Shrinkage
) -> None:
    """Two weights at once, for the price of one division. They may be the same one."""
    sigmas = pair(weights[at[0] + ONE], weights[at[1] + ONE])
    means = parted(pair(weights[at[0]], weights[at[1]]) + alpha * sigmas * values)
    variances = parted(shrink(sigmas, values * values, shrinkage))
    store_pair(weights, at[0], pair(means[0], variances[0]))
    store_pair(weights, at[1], pair(means[1], variances[1]))


@helper
def _update(weights: np.ndarray, bias: float, rows: Rows, row: Row, alpha: float, shrinkage: Shrinkage) -> None:
    (first, stop), columns, values = row, rows.columns, rows.values
    if bias:
        _move(weights, (ZERO, ZERO), pair(1.0, 1.0), alpha, shrinkage)
    for i in range((stop - first) // TWO):
        entry = first + TWO * i
        at = (columns[entry] + ONE) * TWO, (columns[entry + ONE] + ONE) * TWO
        _move(weights, at, load_pair(values, entry), alpha, shrinkage)
    if (stop - first) % TWO:
        last, value = (columns[stop - ONE] + ONE) * TWO, values[stop - ONE]
        _move(weights, (last, last), pair(value, value), alpha, shrinkage)


@kernel
def learn(
    rule: Rule,
    task: Task,
    weights: np.ndarray,
    drop: bool,
    rows: Rows,
    labels: np.ndarray,
    importance: np.ndarray,
    ones: bool,
    order: np.ndarray,
    trace: np.ndarray,
) -> int:
    """For a lone weight vector. It takes what `contests.learn` does, though `ones` would gain it little."""
    flat = weights.reshape(-1)
    for t in range(len(order)):
        number, entry = order[t], trace[t]
        row = rows.starts[number], rows.starts[number + ONE]
        fetch_coming(rows, labels, order, t, np.bool_(True))
        if len(flat) > CACHED:
            _fetch_weights(flat, rows, order[min(t + 1, len(order) - 1)])
        score, variance = _moments(flat, task.bias, rows, row)
        sign, margin, prediction = orient(task, score, labels[number])
        c = decide(rule, entry, margin, variance, prediction, 0, importance[number] if len(importance) else 1.0)
        if np.isnan(c):
            return t
        if entry.update:
            _update(flat, task.bias, rows, row, sign * entry.alpha, (c, variance, drop))
    return len(order)


@kernel
def reset(weights: np.ndarray) -> None:
    """To the prior: means of 0 and variances of 1."""
    flat, width = weights.reshape(-1), weights.shape[1]
    period = min(LINE * LINE * width, len(flat))
    for i in range(period):
        flat[i] = 2 * (i % width) >= width
    for start in range(period, len(flat), period):
        part = flat[start : start + period]
        for i in range(len(part)):
            part[i] = flat[i]


@kernel
def score(weights: np.ndarray, task: Task, rows: Rows, order: np.ndarray) -> np.ndarray:
    flat, width, scores = weights.reshape(-1), weights.shape[1], np.empty((len(order), task.vectors))
    for t in range(len(order)):
        class_scores(flat, width, task.bias, rows, order[t], order[min(t + 1, len(order) - 1)], scores[t])
    return scores


@brief
def best(weights: np.ndarray, task: Task, rows: Rows, order: np.ndarray) -> tuple[int, float]:
    """Two numbers return to Python sooner than an array does."""
    scores = np.empty(task.vectors)
    class_scores(weights.reshape(-1), weights.shape[1], task.bias, rows, order[0], order[0], scores)
    winner = scores.argmax()
    return winner, scores[winner]
