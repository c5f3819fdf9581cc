"""Rounds with one variance a weight. First-order rules never shrink it, so they run here too.

`weights[j + 1]` holds feature j's means, then its variances, so that they share cache lines.
Slot 0 is the intercept.
"""

import numpy as np

from arowviz.compiled import brief, helper, kernel, routine
from arowviz.compiled.lanes import LINE, add_rows, prefetch
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

ONE, TWO = np.uint64(1), np.uint64(2)
SPARE = np.uint64(LINE - 1)
CACHED = 1 << 19  # numbers; a larger table is seldom in the nearer caches
ROWS_AHEAD = 4
Row = tuple[np.uint64, np.uint64]  # its first entry, and the one after its last


@helper
def class_scores(weights: np.ndarray, bias: float, rows: Rows, row: int, following: int, scores: np.ndarray) -> None:
    """Score `row` with the first `len(scores)` columns of `weights`. Features beyond them score zero."""
    width, first, stop = weights.shape[1], rows.starts[row], rows.starts[row + ONE]
    for vector in range(len(scores)):
        scores[vector] = weights[0, vector] * bias
    if len(scores) > 1:
        add_rows(
            scores, weights, (width, width, width), rows.columns, rows.values, (first, stop, rows.starts[following])
        )
    else:
        score = scores[0]
        for entry in range(first, stop):
            if rows.columns[entry] + 1 < len(weights):
                score += weights[rows.columns[entry] + ONE, 0] * rows.values[entry]
        scores[0] = score


@helper
def _fetch_row(rows: Rows, row: int) -> None:
    first = np.int64(rows.starts[row])
    for entry in range(first, min(np.int64(rows.starts[row + ONE]), first + 128), 16):
        prefetch(rows.columns, entry)
        prefetch(rows.values, entry)
        prefetch(rows.values, entry + 8)


@helper
def _fetch_weights(weights: np.ndarray, rows: Rows, row: int) -> None:
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        prefetch(weights, 2 * np.int64(rows.columns[entry]) + 2)


@helper
def _moments(weights: np.ndarray, bias: float, rows: Rows, row: Row, sigmas: np.ndarray) -> tuple[float, float]:
    """The mean and variance of a lone weight vector's score. Gathers the row's variances into `sigmas`."""
    first, stop = row
    score, variance = weights[0] * bias, weights[1] * bias
    for i in range(stop - first):
        at, value = (rows.columns[first + i] + ONE) * TWO, rows.values[first + i]
        sigmas[0, i] = sigma = weights[at + ONE]
        score += weights[at] * value
        variance += sigma * value * value
    return score, variance


@routine
def _contest_variance(
    weights: np.ndarray, task: Task, rows: Rows, row: Row, own: int, rival: int, sigmas: np.ndarray
) -> float:
    """The variance of the difference of two vectors' scores. Gathers theirs into a row of `sigmas` each."""
    first, stop = row
    width, ours, theirs = np.uint64(2 * task.vectors), np.uint64(task.vectors + own), np.uint64(task.vectors + rival)
    our_sum, their_sum = weights[ours] * task.bias, weights[theirs] * task.bias
    for i in range(stop - first):
        at, value = (rows.columns[first + i] + ONE) * width, rows.values[first + i]
        sigmas[0, i], sigmas[1, i] = our, their = weights[at + ours], weights[at + theirs]
        our_sum += our * value * value
        their_sum += their * value * value
    return our_sum + their_sum


@helper
def _shrink(sigma: float, square: float, c: float, variance: float, drop: bool) -> float:
    if drop:
        # sigma − beta·sigma²·x², rearranged so that large x cannot cancel it to zero.
        return sigma * (1 + c * max(0.0, variance - sigma * square)) * (1 / (1 + c * variance))
    return sigma / (1 + c * sigma * square)


@helper
def _update(
    weights: np.ndarray,
    vectors: int,
    bias: float,
    rows: Rows,
    row: Row,
    moves: tuple[tuple[int, float], ...],
    sigmas: np.ndarray,
    shrinkage: tuple[float, float, bool],
) -> None:
    """Each move is a weight vector and its alpha."""
    (first, stop), (c, variance, drop), spread = row, shrinkage, np.uint64(vectors)
    # The divisions have a loop of their own, which runs on to the end of a vector register.
    padded = min((stop - first + SPARE) & ~SPARE, np.uint64(len(rows.values)) - first)
    for side, (vector, alpha) in enumerate(moves):
        if bias:
            weights[vector] += alpha * weights[vectors + vector]
            weights[vectors + vector] = _shrink(weights[vectors + vector], 1.0, c, variance, drop)
        if c:
            for i in range(padded):
                sigmas[side, i] = _shrink(sigmas[side, i], rows.values[first + i] ** 2, c, variance, drop)
    for i in range(stop - first):
        start, value = (rows.columns[first + i] + ONE) * TWO * spread, rows.values[first + i]
        for side, (vector, alpha) in enumerate(moves):
            at = start + np.uint64(vector)
            weights[at] += alpha * weights[at + spread] * value
            weights[at + spread] = sigmas[side, i]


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
    for number in order:
        longest = max(longest, np.int64(rows.starts[number + ONE] - rows.starts[number]))
    flat, scores, sigmas = weights.reshape(-1), np.empty(task.vectors), np.ones((2, longest + LINE))
    scattered = task.vectors == 1 and len(flat) > CACHED
    for t in range(len(order)):
        number, following, entry = order[t], order[min(t + 1, len(order) - 1)], trace[t]
        later = np.int64(order[min(t + 2 * ROWS_AHEAD, len(order) - 1)])
        prefetch(rows.starts, later)
        prefetch(labels, later)
        _fetch_row(rows, order[min(t + ROWS_AHEAD, len(order) - 1)])
        row = rows.starts[number], rows.starts[number + ONE]
        if scattered:
            _fetch_weights(flat, rows, following)
        if task.vectors == 1:
            score, variance = _moments(flat, task.bias, rows, row, sigmas)
            sign, margin, prediction = orient(task, score, labels[number])
            own = rival = np.int64(0)
        else:
            sign, own = 1.0, int(labels[number])
            class_scores(weights, task.bias, rows, number, following, scores)
            rival, margin, prediction = contest(scores, own)
            variance = _contest_variance(flat, task, rows, row, own, rival, sigmas)
        c = decide(rule, entry, margin, variance, prediction, rival, importance[number] if len(importance) else 1.0)
        if np.isnan(c):
            return t
        if entry.update and task.vectors == 1:
            _update(flat, 1, task.bias, rows, row, ((0, sign * entry.alpha),), sigmas, (c, variance, drop))
        elif entry.update:
            moves = (own, entry.alpha), (rival, -entry.alpha)
            _update(flat, task.vectors, task.bias, rows, row, moves, sigmas, (c, variance, drop))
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
    scores = np.empty((len(order), task.vectors))
    for t in range(len(order)):
        class_scores(weights, task.bias, rows, order[t], order[min(t + 1, len(order) - 1)], scores[t])
    return scores


@brief
def best(weights: np.ndarray, task: Task, rows: Rows, order: np.ndarray) -> tuple[int, float]:
    """Two numbers return to Python sooner than an array does."""
    scores = np.empty(task.vectors)
    class_scores(weights, task.bias, rows, order[0], order[0], scores)
    winner = scores.argmax()
    return winner, scores[winner]
