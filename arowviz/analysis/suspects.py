"""Rows whose labels are probably wrong."""

import functools
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from arowviz.data.dataset import Dataset
from arowviz.data.labels import NO_LABEL
from arowviz.data.order import check_seed, stretches
from arowviz.data.rows import Rows
from arowviz.errors import DataError, Progress
from arowviz.learners.gaussian.arow import AROW
from arowviz.runs.report import table

if TYPE_CHECKING:
    import pandas as pd

FOLDS = 5
ENOUGH_ROUNDS = 20_000_000  # with this many, more orders change little
MOST_EVIDENCE = 5


@dataclass(frozen=True, eq=False)
class Verdicts:
    """By row, from learners that never saw it. A score above zero means that they prefer another class."""

    data: Dataset
    score: np.ndarray
    suggested: np.ndarray  # the best class code other than the label's
    against: np.ndarray  # the share of orders in which the label lost
    judge: AROW  # trained on every row, to show which features bear on a verdict

    @property
    def ranked(self) -> np.ndarray:
        return np.argsort(-self.score, kind="stable")

    def evidence(self, rows: np.ndarray) -> Rows:
        """For each of `rows`, how far each of its features speaks for the suggested class over the label."""
        taken = self.data.rows.take(rows)
        owners, means = np.repeat(rows, np.diff(taken.starts).astype(np.int64)), self.judge.model_.table
        slots, labels = taken.columns.astype(np.int64) + 1, self.data.codes[owners]
        binary = len(self.data.classes) == 2
        pull = (
            means[slots, 0] * (1 - 2 * labels)
            if binary
            else means[slots, self.suggested[owners]] - means[slots, labels]
        )
        return taken._replace(values=taken.values * pull)

    def table(self, explained: int = 1000) -> "pd.DataFrame":
        data, ranked = self.data, self.ranked
        starts, columns, shares = self.evidence(ranked[: min(explained, int((self.score > 0).sum()))])
        evidence, name = np.full(len(data), "", object), functools.cache(data.vocabulary.__getitem__)
        for place, (first, end) in enumerate(itertools.pairwise(starts.tolist())):
            strongest = first + shares[first:end].argsort()[: -MOST_EVIDENCE - 1 : -1]
            evidence[place] = ", ".join(map(name, columns[strongest[shares[strongest] > 0]].tolist()))
        found = {"row": ranked, "label": data.y[ranked], "suggested": data.classes[self.suggested[ranked]]}
        found |= {"score": self.score[ranked], "against": self.against[ranked], "evidence": evidence}
        return table(found | ({} if data.texts is None else {"text": data.texts[ranked]}))


def judge(
    data: Dataset, orders: int | None = None, r: float = 1.0, seed: int = 0, progress: Progress | None = None
) -> Verdicts:
    if not isinstance(data, Dataset):
        raise TypeError("suspects takes a Dataset: use arowviz.Dataset(X, y) or arowviz.load(path)")
    if data.continuous or len(data.classes) < 2 or len(data) < FOLDS or (data.codes == NO_LABEL).any():
        raise DataError(
            f"finding suspects takes at least {FOLDS} rows, two classes and a class on every row", data.name
        )
    n = len(data)
    orders = int(np.clip(ENOUGH_ROUNDS // (FOLDS * n), 2, 5)) if orders is None else orders
    if orders < 1:
        raise ValueError(f"orders must be at least 1, not {orders!r}")
    learner = AROW(r=r)
    batch, rng = learner.begin(data), np.random.default_rng([check_seed(seed), 3])
    batch = batch._replace(rows=_evened(batch.rows), boolean=False)
    rule, longest, untrained = learner.rule(), learner.stretch_length(data), learner.model_

    def trained(order: np.ndarray) -> Any:
        model, trace = untrained.copy(), np.empty(min(longest, n), learner.trace_dtype)
        for rows in stretches(order, 0, len(order), longest):
            if model.learn(rule, batch, rows, trace) < len(rows):
                raise DataError("the numbers overflowed; scale the features towards 1", data.name)
        return model

    def held_out_scores(order: np.ndarray, fold: int) -> np.ndarray:
        return trained(order[np.arange(n) % FOLDS != fold]).scores(batch.rows, order[fold::FOLDS].copy())

    total, lost = np.zeros((n, untrained.task.vectors)), np.zeros(n)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, FOLDS)) as pool:
        for done in range(orders):
            order, scores = rng.permutation(n).astype(np.uint32), np.empty_like(total)
            for fold, part in enumerate(pool.map(held_out_scores, [order] * FOLDS, range(FOLDS))):
                scores[order[fold::FOLDS]] = part
            total += scores
            lost += _shortfall(scores, data.codes)[0] >= 0
            if progress:
                progress((done + 1) / orders)
    learner.model_ = trained(order)
    return Verdicts(data, *_shortfall(total / orders, data.codes), lost / orders, learner)


def _evened(rows: Rows) -> Rows:
    """Rows of length 1 on average, on which having many features neither sways the judges nor scores high."""
    sizes, values = np.diff(rows.starts).astype(np.int64), rows.values
    typical = np.sqrt(np.einsum("i,i", values, values) / max(len(values), 1)) or 1
    return rows._replace(values=values / np.repeat(typical * np.sqrt(sizes), sizes))


def _shortfall(scores: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far the label is behind the best other class, and that class. `scores` is used up."""
    if scores.shape[1] == 1:
        return scores[:, 0] * (1 - 2 * labels), 1 - labels
    rows = np.arange(len(labels))
    own, scores[rows, labels] = scores[rows, labels], -np.inf
    return scores.max(axis=1) - own, scores.argmax(axis=1)


def suspects(data: Dataset, orders: int | None = None, r: float = 1.0, seed: int = 0) -> "pd.DataFrame":
    """Every row, worst first, judged by AROW out of fold in several orders.

    `score` is how far the label is behind `suggested`, the best other class; below zero the label is
    fine. `against` is the share of orders in which it lost. For the worst thousand, `evidence` names
    the features that speak against it. The judges see rows scaled to a length of about 1.
    """
    return judge(data, orders, r, seed).table()
