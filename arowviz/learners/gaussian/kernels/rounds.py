"""The part of a round that is the same for every covariance form."""

import math
from typing import Any, NamedTuple

import numpy as np

from arowviz.compiled import helper
from arowviz.learners.gaussian.kernels.rules import Rule, apply_rule


class Task(NamedTuple):
    """How rows and labels become constraints.

    Two classes share one weight vector. More have one each, and a round's constraint is
    x in the label's vector and -x in that of its rival, the best-scoring wrong class.
    """

    vectors: int
    bias: float  # the constant feature: 1, or 0 without an intercept
    regression: bool
    one_class: bool


@helper
def orient(task: Task, score: float, label: float) -> tuple[float, float, int]:
    """The sign of the constraint, the margin and the predicted class, for a single weight vector."""
    if task.regression:
        return 1.0, score - label, 0
    sign = 2 * label - 1
    return sign, sign * score + 0.0, int(score > 0 and not task.one_class)


@helper
def contest(scores: np.ndarray, label: int) -> tuple[int, float, int]:
    """The rival, the margin over it and the predicted class, for a weight vector per class."""
    own, scores[label] = scores[label], -np.inf  # for the length of the search
    rival = np.int64(label == 0)
    best = scores[rival]
    for other in range(np.uint64(len(scores))):
        rival, best = (
            np.int64(other) if scores[other] > best else rival,
            scores[other] if scores[other] > best else best,
        )
    scores[label], margin = own, own - best
    return rival, margin, label if margin > 0 or (margin == 0 and label < rival) else rival


@helper
def decide(rule: Rule, entry: Any, margin: float, variance: float, prediction: int, rival: int, weight: float) -> float:
    """Apply `rule` and fill in the round's trace entry. Returns c, or NaN if a number overflowed.

    A row of importance `weight` counts as that many copies: for AROW, r becomes r / weight.
    """
    alpha, c = apply_rule(rule, margin, weight * variance) if weight * variance > 0 else (0.0, 0.0)
    alpha, c = weight * alpha, weight * c
    entry.margin, entry.variance, entry.prediction, entry.rival = margin, variance, prediction, rival
    entry.alpha, entry.beta = alpha, c / (1 + c * variance)
    entry.mistake, entry.update = margin <= 0, alpha != 0 or c != 0
    return c if math.isfinite(margin + (alpha + c + 1) * variance) else math.nan
