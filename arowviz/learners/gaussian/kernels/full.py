"""Rounds with a full covariance, kept as Potter's square root: Σ = SS'.

Subtracting from Σ itself loses all precision on badly scaled rows; here the variance is a sum of
squares, and errors grow only with the square root of the scale.

Rounds are played in blocks so that S is read by matrix products. With z = S'x, an update is
S ← S(I − γzz'), which can be applied to the z of the block's later rows without touching S.
"""

import numba
import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.diagonal import ONE, class_scores
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

PANEL = 128  # rows of S changed by one product, so that the product stays in cache


@numba.njit(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, _nrt=False)
def dot(left: np.ndarray, right: np.ndarray) -> float:
    """Summed in any order, which lets it use vector instructions."""
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@helper
def add_multiple(total: np.ndarray, factor: float, term: np.ndarray) -> None:
    for i in range(len(total)):
        total[i] += factor * term[i]


@helper
def _spread(dense: np.ndarray, task: Task, rows: Rows, row: int, vector: int, sign: float) -> None:
    dense[vector] = sign * task.bias
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        dense[(np.int64(rows.columns[entry]) + 1) * task.vectors + vector] = sign * rows.values[entry]


@kernel
def learn(
    rule: Rule,
    task: Task,
    mean: np.ndarray,
    root: np.ndarray,
    block: int,
    rows: Rows,
    labels: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    trace: np.ndarray,
) -> int:
    """`mean` is features by vectors. With several vectors `block` must be 1: a rival depends on the mean."""
    size, flat_mean = len(root), mean.reshape(-1)
    X, Z, P = np.empty((block, size)), np.empty((block, size)), np.empty((block, size))
    scores, change = np.empty(max(block, task.vectors)), np.empty((min(PANEL, size), size))
    gammas, steps = np.empty(block), np.empty(block)
    rival, margin, prediction, sign = 0, 0.0, 0, 1.0
    for first in range(0, len(order), block):
        n = min(block, len(order) - first)
        X.fill(0.0)
        for i in range(n):
            row = order[first + i]
            own = int(labels[row]) if task.vectors > 1 else 0
            class_scores(mean, task.bias, rows, row, scores[i : i + task.vectors])
            _spread(X[i], task, rows, row, own, 1.0)
            if task.vectors > 1:
                rival, margin, prediction = contest(scores, own)
                _spread(X[i], task, rows, row, rival, -1.0)
        np.dot(X[:n], root, Z[:n])

        updates, played = 0, n
        for i in range(n):
            entry, z = trace[first + i], Z[i]
            variance = dot(z, z)
            if task.vectors == 1:
                sign, margin, prediction = orient(task, scores[i], labels[order[first + i]])
            weight = importance[order[first + i]] if len(importance) else 1.0
            c = decide(rule, entry, margin, variance, prediction, rival, weight)
            if np.isnan(c):
                played = i
                break
            if entry.update:
                gammas[updates] = entry.beta / (1 + 1 / np.sqrt(1 + c * variance))
                steps[updates] = sign * entry.alpha
                for later in range(i + 1, n):
                    overlap = dot(Z[later], z)
                    scores[later] += steps[updates] * overlap
                    add_multiple(Z[later], -gammas[updates] * overlap, z)
                for j in range(size):
                    Z[updates, j] = z[j]
                updates += 1

        if updates:
            # Row k of P becomes Σx for update k: the S of that moment times its z.
            np.dot(Z[:updates], root.T, P[:updates])
            for k in range(updates):
                for earlier in range(k):
                    add_multiple(P[k], -gammas[earlier] * dot(Z[k], Z[earlier]), P[earlier])
                add_multiple(flat_mean, steps[k], P[k])
            for top in range(0, size, PANEL):
                height = min(PANEL, size - top)
                scaled = X.reshape(-1)[: updates * height].reshape(updates, height)
                for k in range(updates):
                    for j in range(height):
                        scaled[k, j] = gammas[k] * P[k, top + j]
                np.dot(scaled.T, Z[:updates], change[:height])
                for j in range(height):
                    add_multiple(root[top + j], -1.0, change[j])
        if played < n:
            return first + played
    return len(order)
