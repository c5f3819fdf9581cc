"""A 2-D slice through the data, and outlines drawn on it."""

from functools import cached_property
from typing import Any

import contourpy
import numpy as np
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.frames.curves import edges
from arowviz.frames.frame import Axis, linear_axis
from arowviz.frames.scene import Track

PRINCIPAL = "principal components"
MOST_COLUMNS = 256
SAMPLE_ROWS = 5000
GRID = (44, 32)


class Plane:
    """The rows `origin + (a, b) @ basis`, over `columns`. Features off the plane stay at their mean.

    `choice` is a pair of columns, or PRINCIPAL. Only the commonest features count towards either.
    """

    def __init__(self, track: Track, choice: tuple[int, int] | str, axes: tuple[Axis, Axis] | None = None) -> None:
        self.data = data = track.run.data
        pair = () if isinstance(choice, str) else choice
        self.columns = np.union1d(track.commonest[:MOST_COLUMNS], pair).astype(np.int64)
        sample = data.X[edges(0, len(data) - 1, SAMPLE_ROWS)][:, self.columns].toarray()
        centre = sample.mean(axis=0)
        if pair:
            self.basis = (self.columns == np.array(pair)[:, None]).astype(np.float64)
            self.names = [track.feature_name(column) for column in pair]
        else:
            self.basis = np.linalg.eigh((sample - centre).T @ (sample - centre))[1][:, :-3:-1].T
            self.names = ["component 1", "component 2"]
        self.origin = centre - (centre @ self.basis.T) @ self.basis
        self.is_projection = data.n_features > 2
        a, b = self.basis @ sample.T
        self.x, self.y = axes or (_padded(self.names[0], a), _padded(self.names[1], b))
        self._a = np.linspace(self.x.low, self.x.high, GRID[0])
        self._b = np.linspace(self.y.low, self.y.high, GRID[1])
        self.points = np.column_stack([np.ravel(side) for side in np.meshgrid(self._a, self._b)])
        self._reader = np.zeros((data.n_features, 2))
        self._reader[self.columns] = self.basis.T

    def place(self, rows: np.ndarray) -> np.ndarray:
        """The two coordinates of each of the data's `rows`."""
        return (self.data.X[rows] @ self._reader).T

    @cached_property
    def grid(self) -> Dataset:
        """The rows at `points`, with the data's columns."""
        compact = sparse.csr_matrix(self.origin + self.points @ self.basis)
        X = sparse.csr_matrix(
            (compact.data, self.columns[compact.indices], compact.indptr), (len(self.points), self.data.n_features)
        )
        return Dataset.unlabelled(X, self.data.vocabulary, self.data.source)

    def outline(self, heights: np.ndarray) -> np.ndarray:
        """The x and y of the curves on which `heights`, given at `points`, are zero."""
        path = self._contours(heights).lines(0.0)[0][0]
        return np.empty((2, 0)) if path is None else path.T

    def region(self, heights: np.ndarray) -> np.ndarray:
        """The x and y of the outlines of the places where `heights` are above zero."""
        (path,), (starts,) = self._contours(heights).filled(0.0, np.inf)
        return np.empty((2, 0)) if path is None else np.insert(path, starts[1:-1].astype(int), np.nan, axis=0).T

    def _contours(self, heights: np.ndarray) -> Any:
        z = np.nan_to_num(heights, nan=-1e30, posinf=1e30, neginf=-1e30).reshape(GRID[::-1])
        return contourpy.contour_generator(
            self._a, self._b, z, line_type="ChunkCombinedNan", fill_type="ChunkCombinedOffset"
        )


def _padded(label: str, values: np.ndarray) -> Axis:
    """With room on both sides, also of a zero."""
    reach = 0.06 * (np.ptp(values) or 1)
    return linear_axis(label, values.min() - reach, values.max() + reach, pad=0.01)


def strongest_pair(track: Track) -> tuple[int, int]:
    """The two common features that move the final scores most."""
    data, model = track.run.data, track.run.final.model_
    columns = np.sort(track.commonest[:MOST_COLUMNS])
    spread = data.X[edges(0, len(data) - 1, SAMPLE_ROWS)][:, columns].toarray().std(axis=0)
    if model.has_weights:
        weights = model.means(columns)
        spread = spread * (np.ptp(weights, axis=1) if weights.shape[1] > 1 else np.abs(weights[:, 0]))
    first, second = np.sort(columns[np.argsort(-spread, kind="stable")[:2]]).tolist()
    return first, second


def is_dense(track: Track) -> bool:
    data = track.run.data
    return data.X.nnz > 0.5 * len(data) * data.n_features


def default_pair(track: Track) -> tuple[int, int]:
    return track.slow("strongest pair", None, lambda: strongest_pair(track))


def leads(decision: np.ndarray) -> np.ndarray:
    """By class and row, how far the class is ahead of the best other."""
    scores = decision.T.clip(min=-1e30)
    if len(scores) < 2:
        return np.ones_like(scores)
    second, best = np.partition(scores, -2, axis=0)[-2:]
    return scores - np.where(scores == best, second, best)
