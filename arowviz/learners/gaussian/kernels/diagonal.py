"""Rounds with one variance a weight. First-order rules never shrink it, so they run here too.

`weights[j + 1]` holds feature j's means, then its variances, so that they share cache lines.
Slot 0 is the intercept.
"""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.compiled.vectors import add_run, prefetch
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

ONE = np.uint64(1)
ROWS_AHEAD = 4
AHEAD = np.uint64(16)  # entries between asking for a feature's weights and using them


@helper
def class_scores(weights: np.ndarray, bias: float, rows: Rows, row: int, scores: np.ndarray) -> None:
    """Score `row` with the first `len(scores)` columns of `weights`. Features beyond them score zero."""
    width, last = weights.shape[1], np.uint64(len(rows.columns) - 1)
    for vector in range(len(scores)):
        scores[vector] = weights[0, vector] * bias
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        coming = (np.int64(rows.columns[min(entry + AHEAD, last)]) + 1) * width
        for line in range(5):
            prefetch(weights, coming + min(8 * line, width - 1))
        slot = np.int64(rows.columns[entry]) + 1
        if slot < len(weights):
            add_run(scores, rows.values[entry], weights, slot * width, len(scores))


@helper
def _fetch_row(rows: Rows, row: int) -> None:
    first = np.int64(rows.starts[row])
    for entry in range(first, min(np.int64(rows.starts[row + ONE]), first + 128), 16):
        prefetch(rows.columns, entry)
        prefetch(rows.values, entry)
        prefetch(rows.values, entry + 8)


@helper
def _moments(
    weights: np.ndarray, task: Task, rows: Rows, row: int, vector: int, sigmas: np.ndarray
) -> tuple[float, float]:
    """The mean and variance of one weight vector's score. Gathers the row's variances into `sigmas`."""
    mean, spread, first = np.uint64(vector), np.uint64(task.vectors + vector), rows.starts[row]
    score, variance = weights[0, mean] * task.bias, weights[0, spread] * task.bias
    for entry in range(first, rows.starts[row + ONE]):
        slot, value = rows.columns[entry] + ONE, rows.values[entry]
        sigmas[entry - first] = sigma = weights[slot, spread]
        score += weights[slot, mean] * value
        variance += sigma * value * value
    return score, variance


@helper
def _shrink(sigma: float, square: float, c: float, variance: float, drop: bool) -> float:
    if drop:
        # sigma − beta·sigma²·x², rearranged so that large x cannot cancel it to zero.
        return sigma * (1 + c * max(0.0, variance - sigma * square)) * (1 / (1 + c * variance))
    return sigma / (1 + c * sigma * square)


@helper
def _update(
    weights: np.ndarray,
    task: Task,
    rows: Rows,
    row: int,
    vector: int,
    sigmas: np.ndarray,
    step: tuple[float, float, float, bool],
) -> None:
    alpha, c, variance, drop = step
    mean, spread, first = np.uint64(vector), np.uint64(task.vectors + vector), rows.starts[row]
    length = rows.starts[row + ONE] - first
    if task.bias:
        weights[0, mean] += alpha * weights[0, spread]
        weights[0, spread] = _shrink(weights[0, spread], 1.0, c, variance, drop)
    if c:  # in a loop of its own, so that the divisions go several at a time
        for i in range(length):
            sigmas[i] = _shrink(sigmas[i], rows.values[first + i] ** 2, c, variance, drop)
    for i in range(length):
        slot = rows.columns[first + i] + ONE
        weights[slot, mean] += alpha * weights[slot, spread] * rows.values[first + i]
        weights[slot, spread] = sigmas[i]


@kernel
def learn(
    rule: Rule,
    task: Task,
    weights: np.ndarray,
    drop: bool,
    rows: Rows,
    labels: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    trace: np.ndarray,
) -> int:
    longest = 0
    for row in order:
        longest = max(longest, np.int64(rows.starts[row + ONE] - rows.starts[row]))
    scores, own_sigmas, rival_sigmas = np.empty(task.vectors), np.empty(longest), np.empty(longest)
    for t in range(len(order)):
        row = order[t]
        later = np.int64(order[min(t + 2 * ROWS_AHEAD, len(order) - 1)])
        prefetch(rows.starts, later)
        prefetch(labels, later)
        _fetch_row(rows, order[min(t + ROWS_AHEAD, len(order) - 1)])
        if task.vectors == 1:
            score, variance = _moments(weights, task, rows, row, 0, own_sigmas)
            sign, margin, prediction = orient(task, score, labels[row])
            own = rival = 0
        else:
            sign, own = 1.0, int(labels[row])
            class_scores(weights, task.bias, rows, row, scores)
            rival, margin, prediction = contest(scores, own)
            variance = _moments(weights, task, rows, row, own, own_sigmas)[1]
            variance += _moments(weights, task, rows, row, rival, rival_sigmas)[1]
        c = decide(rule, trace[t], margin, variance, prediction, rival, importance[row] if len(importance) else 1.0)
        if np.isnan(c):
            return t
        if trace[t].update:
            _update(weights, task, rows, row, own, own_sigmas, (sign * trace[t].alpha, c, variance, drop))
            if task.vectors > 1:
                _update(weights, task, rows, row, rival, rival_sigmas, (-trace[t].alpha, c, variance, drop))
    return len(order)


@kernel
def score(weights: np.ndarray, task: Task, rows: Rows, order: np.ndarray) -> np.ndarray:
    scores = np.empty((len(order), task.vectors))
    for t in range(len(order)):
        class_scores(weights, task.bias, rows, order[t], scores[t])
    return scores
