"""Diagonal rounds with a weight vector for each class. The weights are laid out as in `diagonal.py`."""

from typing import Any

import numpy as np

from arowviz.compiled import helper, kernel, routine
from arowviz.compiled.lanes import LANES, load, pair, parted, store
from arowviz.compiled.memory import LINE
from arowviz.compiled.tables import Entries, Span, bits_of, fetch_lines, for_each_width, later
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.diagonal import ONE, Row, Shrinkage, class_scores, fetch_coming, shrink
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide
from arowviz.learners.gaussian.kernels.rules import Rule


@helper
def _sum_moments(
    span: Span, weights: np.ndarray, bias: float, rows: Rows, entries: Entries, ones: bool, out: np.ndarray
) -> None:
    vectors, lines = span
    # The variances' lines end with the slot. Going past it would wait for memory, even in lanes that are left out.
    skipped = max(0, 2 * vectors - LINE * lines)
    head, tail = bits_of(span), bits_of((2 * vectors - skipped, lines))
    scores, variances = load(weights, 0, head) * bias, load(weights, skipped, tail) * bias
    for entry in range(entries[0], entries[1]):
        coming = (np.int64(rows.columns[later(entry, entries, len(rows.columns))]) + 1) * 2 * vectors
        fetch_lines(weights, coming, 2 * vectors, 2 * lines - 1)
        start, value = (np.int64(rows.columns[entry]) + 1) * 2 * vectors, 1.0 if ones else rows.values[entry]
        scores = scores + load(weights, start, head) * value
        variances = variances + load(weights, start + skipped, tail) * value * value
    store(out, skipped, tail, variances)
    store(out, 0, head, scores)


@for_each_width
def _all_moments(
    span: Span, weights: np.ndarray, bias: float, rows: Rows, entries: Entries, ones: bool, out: np.ndarray
) -> None:
    """A few vectors' scores and then their variances, all in one reading of the row."""
    if ones:
        _sum_moments(span, weights, bias, rows, entries, np.bool_(True), out)
    else:
        _sum_moments(span, weights, bias, rows, entries, np.bool_(False), out)


@helper
def _two_variances(weights: np.ndarray, task: Task, rows: Rows, row: Row, own: int, rival: int) -> tuple[float, float]:
    width, ours, theirs = np.uint64(2 * task.vectors), np.uint64(task.vectors + own), np.uint64(task.vectors + rival)
    sums = pair(weights[ours], weights[theirs]) * task.bias
    for entry in range(row[0], row[1]):
        at, value = (rows.columns[entry] + ONE) * width, rows.values[entry]
        sums = sums + pair(weights[at + ours], weights[at + theirs]) * value * value
    return parted(sums)


@helper
def _move_apart(sides: tuple[np.ndarray, ...], at: np.uint64, value: float, alpha: float, shrinkage: Shrinkage) -> None:
    ours, theirs, our_sigmas, their_sigmas = sides
    sigmas = pair(our_sigmas[at], their_sigmas[at])
    ours[at], theirs[at] = parted(pair(ours[at], theirs[at]) + pair(alpha, -alpha) * sigmas * value)
    our_sigmas[at], their_sigmas[at] = parted(shrink(sigmas, value * value, shrinkage))


@routine
def _update(weights: np.ndarray, task: Task, rows: Rows, row: Row, ones: bool, move: Any, shrinkage: Shrinkage) -> None:
    (first, stop), (own, rival, alpha), width = row, move, np.uint64(2 * task.vectors)
    sides = weights[own:], weights[rival:], weights[task.vectors + own :], weights[task.vectors + rival :]
    if task.bias:
        _move_apart(sides, np.uint64(0), 1.0, alpha, shrinkage)
    if ones:
        for entry in range(first, stop):
            _move_apart(sides, (rows.columns[entry] + ONE) * width, 1.0, alpha, shrinkage)
    else:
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
    ones: bool,
    order: np.ndarray,
    trace: np.ndarray,
) -> int:
    """If the values are all `ones`, they are neither read nor multiplied by."""
    flat, moments = weights.reshape(-1), np.empty(2 * task.vectors)
    scores, variances = moments[: task.vectors], moments[task.vectors :]
    for t in range(len(order)):
        number, following, entry = order[t], order[min(t + 1, len(order) - 1)], trace[t]
        row, own = (rows.starts[number], rows.starts[number + ONE]), int(labels[number])
        fetch_coming(rows, labels, order, t, not ones)
        if task.vectors <= LANES:
            _all_moments(task.vectors, flat, task.bias, rows, (*row, rows.starts[following]), ones, moments)
        else:
            class_scores(flat, 2 * task.vectors, task.bias, rows, number, following, scores)
        rival, margin, prediction = contest(scores, own)
        if task.vectors > LANES:
            variances[own], variances[rival] = _two_variances(flat, task, rows, row, own, rival)
        variance = variances[own] + variances[rival]
        c = decide(rule, entry, margin, variance, prediction, rival, importance[number] if len(importance) else 1.0)
        if np.isnan(c):
            return t
        if entry.update:
            _update(flat, task, rows, row, ones, (own, rival, entry.alpha), (c, variance, drop))
    return len(order)
