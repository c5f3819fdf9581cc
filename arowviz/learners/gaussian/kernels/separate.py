"""Rounds in which each weight is whitened by its own history alone, the current row included.

This is the diagonal second-order perceptron of the literature. It is not a projection of the full
one: a feature's term of the score is mean·x / (1 + c·variance·x²), so the score is not linear in x.
"""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule


@helper
def _entry(task: Task, rows: Rows, row: int, i: int) -> tuple[int, float]:
    """The slot and value of a row's i-th entry, with the intercept as entry 0."""
    entry = np.int64(rows.starts[row]) + i - 1
    return (np.int64(rows.columns[entry]) + 1, rows.values[entry]) if i else (0, task.bias)


@helper
def _length(rows: Rows, row: int) -> int:
    return np.int64(rows.starts[row + 1] - rows.starts[row]) + 1


@helper
def _moments(weights: np.ndarray, task: Task, c: float, rows: Rows, row: int, out: np.ndarray) -> None:
    """Each vector's score in `out[0]`, and its variance in `out[1]`."""
    for vector in range(task.vectors):
        out[0, vector] = out[1, vector] = 0.0
    for i in range(_length(rows, row)):
        slot, x = _entry(task, rows, row, i)
        for vector in range(task.vectors if slot < len(weights) else 0):
            spread = weights[slot, task.vectors + vector] * x * x
            out[0, vector] += weights[slot, vector] * x / (1 + c * spread)
            out[1, vector] += spread


@helper
def _update(weights: np.ndarray, task: Task, c: float, rows: Rows, row: int, vector: int, alpha: float) -> None:
    for i in range(_length(rows, row)):
        slot, x = _entry(task, rows, row, i)
        sigma = weights[slot, task.vectors + vector]
        weights[slot, vector] = (weights[slot, vector] + alpha * sigma * x) / (1 + c * sigma * x * x)
        weights[slot, task.vectors + vector] = sigma / (1 + c * sigma * x * x)


@kernel
def learn(
    rule: Rule,
    task: Task,
    weights: np.ndarray,
    c: float,
    rows: Rows,
    labels: np.ndarray,
    order: np.ndarray,
    trace: np.ndarray,
) -> int:
    moments = np.empty((2, task.vectors))
    for t in range(len(order)):
        row, own, rival, sign = order[t], 0, 0, 1.0
        _moments(weights, task, c, rows, row, moments)
        if task.vectors == 1:
            sign, margin, prediction = orient(task, moments[0, 0], labels[row])
        else:
            own = int(labels[row])
            rival, margin, prediction = contest(moments[0], own)
        variance = moments[1, own] + moments[1, rival] * (task.vectors > 1)
        if np.isnan(decide(rule, trace[t], margin, variance, prediction, rival, 1.0)):
            return t
        if trace[t].update:
            trace[t].alpha = c
            _update(weights, task, c, rows, row, own, sign * c)
            if task.vectors > 1:
                _update(weights, task, c, rows, row, rival, -c)
    return len(order)


@kernel
def score(weights: np.ndarray, task: Task, c: float, rows: Rows, order: np.ndarray) -> np.ndarray:
    scores, moments = np.empty((len(order), task.vectors)), np.empty((2, task.vectors))
    for t in range(len(order)):
        _moments(weights, task, c, rows, order[t], moments)
        scores[t] = moments[0]
    return scores
