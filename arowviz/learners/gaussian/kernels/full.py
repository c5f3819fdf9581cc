"""Rounds with a full covariance, kept as an upper triangular square root: Σ = SS'.

Subtracting from Σ itself loses all precision on badly scaled rows; here the variance is a sum of
squares. The update is Bierman's, which writes Σ = SDS' with D diagonal and sweeps once along S's columns.

Rounds are played in blocks, so that S is read twice a block and not twice a round. With f = S'x, the f of
the block's later rows change exactly as rows of S do, so they can follow each update while S waits.
S is stored in strips of LANES rows: `strips[s, j, i]` is S[LANES·s + i, j].
"""

import numba
import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.compiled.lanes import EVERY, LANES, fused, load, store, zeros
from arowviz.compiled.memory import aligned, prefetch
from arowviz.data.rows import Rows
from arowviz.learners.gaussian.kernels.diagonal import ONE, class_scores
from arowviz.learners.gaussian.kernels.rounds import Task, contest, decide, orient
from arowviz.learners.gaussian.kernels.rules import Rule

TOGETHER = 4  # columns of S in one step of `_project`; their number is padded to a multiple
PULL, PUSH = range(2)


@numba.njit(fastmath={"reassoc", "contract"}, no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
def dot(left: np.ndarray, right: np.ndarray) -> float:
    """Summed in any order, which lets it use vector instructions."""
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@helper
def _spread(dense: np.ndarray, task: Task, rows: Rows, row: int, vector: int, sign: float) -> None:
    dense[vector] = sign * task.bias
    for entry in range(rows.starts[row], rows.starts[row + ONE]):
        dense[(np.int64(rows.columns[entry]) + 1) * task.vectors + vector] = sign * rows.values[entry]


@helper
def _project(strips: np.ndarray, X: np.ndarray, F: np.ndarray) -> None:
    """F = S'X, with a lane for each row of the block."""
    for j in range(0, len(F), TOGETHER):
        a = b = c = d = zeros()
        for top in range(0, j + 1, LANES):
            tile = strips[top // LANES, j : j + TOGETHER]
            for i in range(min(LANES, j + TOGETHER - top)):
                prefetch(tile, (TOGETHER * LANES) + TOGETHER * i)
                x = load(X, (top + i) * LANES, EVERY)
                a, b = fused(a, x, tile[0, i]), fused(b, x, tile[1, i])
                c, d = fused(c, x, tile[2, i]), fused(d, x, tile[3, i])
        for offset, sums in enumerate((a, b, c, d)):
            store(F, (j + offset) * LANES, EVERY, sums)


@helper
def _project_one(strips: np.ndarray, x: np.ndarray, f: np.ndarray) -> None:
    for j in range(len(f)):
        f[j] = 0.0
    for strip in range(len(strips)):
        part = x[strip * LANES : (strip + 1) * LANES]
        for j in range(strip * LANES, len(f)):
            f[j] += dot(strips[strip, j], part)


@helper
def _plan(f: np.ndarray, c: float, D: np.ndarray, totals: np.ndarray, sweep: np.ndarray) -> None:
    """Shrink D for one update, and write the two factors by column that `_sweep` needs."""
    totals[0] = total = 1.0
    for j in range(len(f)):
        total += c * (D[j] * f[j] * f[j])
        totals[j + 1] = total
    for j in range(len(f)):
        sweep[PULL, j], sweep[PUSH, j] = D[j] * f[j], -c * f[j] / totals[j]
        D[j] *= totals[j] / totals[j + 1]


@helper
def _sweep(strip: np.ndarray, first: int, sweeps: np.ndarray, D: np.ndarray, gains: np.ndarray) -> None:
    """Apply updates to a strip that is zero before column `first`, then fold D into it.

    `gains[k]` becomes the strip's part of Σx for update k.
    """
    for k in range(len(sweeps)):
        store(gains, k * LANES, EVERY, zeros())
    for j in range(first, len(strip), 2):  # two at a time, which halves the traffic to `gains`
        left, right = load(strip, j * LANES, EVERY), load(strip, (j + 1) * LANES, EVERY)
        for k in range(len(sweeps)):
            gain = load(gains, k * LANES, EVERY)
            gain, left = fused(gain, left, sweeps[k, PULL, j]), fused(left, gain, sweeps[k, PUSH, j])
            gain, right = fused(gain, right, sweeps[k, PULL, j + 1]), fused(right, gain, sweeps[k, PUSH, j + 1])
            store(gains, k * LANES, EVERY, gain)
        store(strip, j * LANES, EVERY, fused(zeros(), left, D[j]))
        store(strip, (j + 1) * LANES, EVERY, fused(zeros(), right, D[j + 1]))


@kernel
def learn(
    rule: Rule,
    task: Task,
    mean: np.ndarray,
    strips: np.ndarray,
    blocked: bool,
    rows: Rows,
    labels: np.ndarray,
    importance: np.ndarray,
    order: np.ndarray,
    trace: np.ndarray,
) -> int:
    """`mean` is features by vectors. With several vectors there are no blocks: a rival depends on the mean."""
    width, flat_mean, block = strips.shape[1], mean.reshape(-1), LANES if blocked else 1
    X = aligned(len(strips) * LANES * block).reshape(-1, block)
    F, gains = aligned(width * block).reshape(-1, block), aligned(block * LANES)
    f, D, ones, totals = np.empty(width), np.empty(width), np.ones(width), np.empty(width + 1)
    scores, steps, sweeps = np.empty(max(block, task.vectors)), np.empty(block), np.empty((block, 2, width))
    rival, margin, prediction, sign = np.int64(0), 0.0, np.int64(0), 1.0
    for first in range(0, len(order), block):
        n = min(block, len(order) - first)
        X.fill(0.0)
        for i in range(n):
            row = order[first + i]
            own = int(labels[row]) if task.vectors > 1 else 0
            class_scores(mean.reshape(-1), task.vectors, task.bias, rows, row, row, scores[i : i + task.vectors])
            _spread(X[:, i], task, rows, row, own, 1.0)
            if task.vectors > 1:
                rival, margin, prediction = contest(scores, own)
                _spread(X[:, i], task, rows, row, rival, -1.0)
        if blocked:
            _project(strips, X, F)
        else:
            _project_one(strips, X.reshape(-1), F.reshape(-1))

        updates, played = 0, n
        D.fill(1.0)
        for i in range(n):
            entry, variance = trace[first + i], 0.0
            for j in range(width):
                f[j] = F[j, i]
                variance += D[j] * f[j] * f[j]
            if task.vectors == 1:
                sign, margin, prediction = orient(task, scores[i], labels[order[first + i]])
            weight = importance[order[first + i]] if len(importance) else 1.0
            c = decide(rule, entry, margin, variance, prediction, rival, weight)
            if np.isnan(c):
                played = i
                break
            if entry.update:
                steps[updates] = sign * entry.alpha
                _plan(f, c, D, totals, sweeps[updates])
                if i + 1 < n:
                    _sweep(F, np.int64(0), sweeps[updates : updates + 1], ones, gains)
                    for later in range(i + 1, n):
                        scores[later] += steps[updates] * gains[later]
                updates += 1

        for j in range(width):
            D[j] = np.sqrt(D[j])
        for top in range(0, len(flat_mean) if updates else 0, LANES):
            _sweep(strips[top // LANES], top, sweeps[:updates], D, gains)
            for k in range(updates):
                for i in range(min(LANES, len(flat_mean) - top)):
                    flat_mean[top + i] += steps[k] * gains[k * LANES + i]
        if played < n:
            return first + played
    return len(order)
