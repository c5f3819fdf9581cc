"""A run's rounds as the linear constraints that its mistake bound is about."""

import numpy as np
from scipy import sparse

from arowviz.learners.gaussian.forms import Gaussian
from arowviz.learners.gaussian.learner import RuleClassifier
from arowviz.runs.tape import Tape

CELLS_AT_ONCE = 1 << 22


def has_bound(run: Tape) -> bool:
    return isinstance(run.final, RuleClassifier)


class Constraints:
    """Round t asks that the sum over j of `signs[t, j]` times vector `vectors[t, j]`'s score be at least 1."""

    def __init__(self, run: Tape, chosen: np.ndarray | slice) -> None:
        self.run, self.model, self.order = run, run.final.model_, run.rows[chosen]
        labels = run.labels[chosen]
        if self.model.task.vectors == 1:
            self.vectors, self.signs = np.zeros((len(labels), 1), np.int32), 2.0 * labels[:, None] - 1
        else:
            self.vectors = np.column_stack((labels, run.rounds["rival"][chosen]))
            self.signs = np.tile([1.0, -1.0], (len(labels), 1))

    def margins(self, comparator: Gaussian) -> np.ndarray:
        """The margin that the comparator's mean has on each constraint."""
        margins, step = np.empty(len(self.order)), max(1, CELLS_AT_ONCE // self.model.task.vectors)
        for first in range(0, len(margins), step):
            part = slice(first, first + step)
            scores = comparator.scores(self.run.batch.rows, self.order[part])
            margins[part] = (np.take_along_axis(scores, self.vectors[part], 1) * self.signs[part]).sum(axis=1)
        return margins

    def matrix(self) -> sparse.csr_matrix:
        """A row for each constraint, over the weights by slot and then by vector."""
        n, vectors = len(self.order), self.model.task.vectors
        X = sparse.hstack((np.full((n, 1), self.model.task.bias), self.run.data.X[self.order]), format="csr")
        owner, shape = np.repeat(np.arange(n), np.diff(X.indptr)), (n, X.shape[1] * vectors)
        return sum(
            sparse.csr_matrix((X.data * signs[owner], X.indices * vectors + places[owner], X.indptr), shape)
            for places, signs in zip(self.vectors.T, self.signs.T, strict=True)
        )
