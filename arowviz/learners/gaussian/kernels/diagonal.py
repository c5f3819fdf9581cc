"""Rounds with one variance a weight. First-order rules never shrink it, so they run here too.

`weights[j + 1]` holds feature j's means, then its variances, so that they share cache lines.
Slot 0 is the intercept.
"""

from typing import Any

import numpy as np

from arowviz.compiled import brief, helper, kernel, routine
from arowviz.compiled.lanes import LANES, at_least, load, pair, parted, store
from arowviz.compiled.memory import LINE, prefetch
from arowviz.compiled.tables import Entries, Span, add_rows, bits_of, fetch_lines, for_each_width, later
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

ONE, TWO = np.uint64(1), np.uint64(2)
SPARE = np.uint64(LINE - 1)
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
        sigmas[i] = sigma = weights[at + ONE]
        score += weights[at] * value
        variance += sigma * value * value
    return score, variance


@for_each_width
def _all_moments(span: Span, weights: np.ndarray, bias: float, rows: Rows, entries: Entries, out: np.ndarray) -> None:
    """A few vectors' scores and then their variances, all in one reading of the row."""
    vectors, lines = span
    # The variances' lines end with the slot. Going past it would wait for memory, even in lanes that are left out.
    skipped = max(0, 2 * vectors - LINE * lines)
    head, tail = bits_of(span), bits_of((2 * vectors - skipped, lines))
    scores, variances = load(weights, 0, head) * bias, load(weights, skipped, tail) * bias
    for entry in range(entries[0], entries[1]):
        coming = np.int64(rows.columns[later(entry, entries, len(rows.columns))])
        fetch_lines(weights, (coming + 1) * 2 * vectors, 2 * vectors, 2 * lines - 1)
        start, value = (np.int64(rows.columns[entry]) + 1) * 2 * vectors, rows.values[entry]
        scores = scores + load(weights, start, head) * value
        variances = variances + load(weights, start + skipped, tail) * value * value
    store(out, skipped, tail, variances)
    store(out, 0, head, scores)


@helper
def _two_variances(weights: np.ndarray, task: Task, rows: Rows, row: Row, own: int, rival: int) -> tuple[float, float]:
    width, ours, theirs = np.uint64(2 * task.vectors), np.uint64(task.vectors + own), np.uint64(task.vectors + rival)
    sums = pair(weights[ours], weights[theirs]) * task.bias
    for entry in range(row[0], row[1]):
        at, value = (rows.columns[entry] + ONE) * width, rows.values[entry]
        sums = sums + pair(weights[at + ours], weights[at + theirs]) * value * value
    return parted(sums)


@helper
def _shrink(sigma: Any, square: float, shrinkage: Shrinkage) -> Any:
    """`sigma` is a variance, or a pair."""
    c, variance, drop = shrinkage
    if drop:
        # sigma − beta·sigma²·x², rearranged so that large x cannot cancel it to zero.
        return sigma * (1.0 + c * at_least(variance - sigma * square, 0.0)) * (1 / (1 + c * variance))
    return sigma / (1.0 + c * sigma * square)


@helper
def _update(
    weights: np.ndarray, bias: float, rows: Rows, row: Row, alpha: float, sigmas: np.ndarray, shrinkage: Shrinkage
) -> None:
    first, stop = row
    if bias:
        weights[0] += alpha * weights[1]
        weights[1] = _shrink(weights[1], 1.0, shrinkage)
    if shrinkage[0]:
        # The divisions have a loop of their own, which runs on to the end of a vector register.
        for i in range(min((stop - first + SPARE) & ~SPARE, np.uint64(len(rows.values)) - first)):
            sigmas[i] = _shrink(sigmas[i], rows.values[first + i] ** 2, shrinkage)
    for i in range(stop - first):
        at = (rows.columns[first + i] + ONE) * TWO
        weights[at] += alpha * weights[at + ONE] * rows.values[first + i]
        weights[at + ONE] = sigmas[i]


@helper
def _move_apart(sides: tuple[np.ndarray, ...], at: np.uint64, value: float, alpha: float, shrinkage: Shrinkage) -> None:
    ours, theirs, our_sigmas, their_sigmas = sides
    sigmas = pair(our_sigmas[at], their_sigmas[at])
    ours[at], theirs[at] = parted(pair(ours[at], theirs[at]) + pair(alpha, -alpha) * sigmas * value)
    if shrinkage[0]:
        our_sigmas[at], their_sigmas[at] = parted(_shrink(sigmas, value * value, shrinkage))


@routine
def _update_two(
    weights: np.ndarray, task: Task, rows: Rows, row: Row, own: int, rival: int, alpha: float, shrinkage: Shrinkage
) -> None:
    (first, stop), width = row, np.uint64(2 * task.vectors)
    sides = weights[own:], weights[rival:], weights[task.vectors + own :], weights[task.vectors + rival :]
    if task.bias:
        _move_apart(sides, np.uint64(0), 1.0, alpha, shrinkage)
    for entry in range(first, stop):
        _move_apart(sides, (rows.columns[entry] + ONE) * width, rows.values[entry], alpha, shrinkage)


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
    flat, moments, sigmas = weights.reshape(-1), np.empty(2 * task.vectors), np.ones(longest + LINE)
    scores, variances = moments[: task.vectors], moments[task.vectors :]
    scattered = task.vectors == 1 and len(flat) > CACHED
    for t in range(len(order)):
        number, following, entry = order[t], order[min(t + 1, len(order) - 1)], trace[t]
        coming = np.int64(order[min(t + 2 * ROWS_AHEAD, len(order) - 1)])
        prefetch(rows.starts, coming)
        prefetch(labels, coming)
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
            if task.vectors <= LANES:
                _all_moments(task.vectors, flat, task.bias, rows, (*row, rows.starts[following]), moments)
            else:
                class_scores(flat, 2 * task.vectors, task.bias, rows, number, following, scores)
            rival, margin, prediction = contest(scores, own)
            if task.vectors > LANES:
                variances[own], variances[rival] = _two_variances(flat, task, rows, row, own, rival)
            variance = variances[own] + variances[rival]
        c = decide(rule, entry, margin, variance, prediction, rival, importance[number] if len(importance) else 1.0)
        if np.isnan(c):
            return t
        if entry.update and task.vectors == 1:
            _update(flat, task.bias, rows, row, sign * entry.alpha, sigmas, (c, variance, drop))
        elif entry.update:
            _update_two(flat, task, rows, row, own, rival, entry.alpha, (c, variance, drop))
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
