"""Sparse rows in the form that kernels read."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse


class Rows(NamedTuple):
    """Compressed sparse rows. Unsigned indices spare kernels the test for negative ones."""

    starts: np.ndarray  # uint64, one more than there are rows
    columns: np.ndarray  # uint32
    values: np.ndarray  # float64

    @classmethod
    def of(cls, starts: Any, columns: Any, values: Any) -> "Rows":
        if isinstance(columns, np.ndarray) and columns.dtype == np.int32:
            columns = columns.view(np.uint32)
        # Numba would compile every kernel again for a read-only or strided array.
        return cls(
            np.require(starts, np.uint64, ["C", "W"]),
            np.require(columns, np.uint32, ["C", "W"]),
            np.require(values, np.float64, ["C", "W"]),
        )

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def entries(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]

    def only(self, row: int) -> "Rows":
        columns, values = self.entries(row)
        return Rows(np.array([0, len(columns)], np.uint64), columns, values)

    def renumbered(self, new_columns: np.ndarray) -> "Rows":
        """The same entries in the same order, with column j moved to `new_columns[j]`."""
        return self._replace(columns=new_columns.astype(np.uint32)[self.columns])

    def resorted(self, new_columns: np.ndarray) -> "Rows":
        """Renumbered and in column order, so that a row sums the same however it was written."""
        matrix = self.renumbered(new_columns).matrix(int(new_columns.max(initial=0)) + 1).sorted_indices()
        return Rows.of(matrix.indptr, matrix.indices, matrix.data)

    def matrix(self, width: int) -> sparse.csr_matrix:
        """The same arrays as a SciPy matrix."""
        arrays = (self.values, self.columns.view(np.int32), self.starts.astype(np.int64))
        return sparse.csr_matrix(arrays, shape=(self.n_rows, width))


@dataclass(frozen=True)
class Examples:
    """What SNoW's example files carry beyond a matrix and one label a row."""

    entries: Rows  # features as written: in file order, with repeats and zero strengths
    labels: Rows  # class codes in file order, with their strengths (NaN where none is written)
    label_places: np.ndarray  # for each label, how many of its row's features are written before it
    candidates: Rows  # class codes; an empty row allows every class

    def only(self, row: int) -> "Examples":
        places = self.label_places[self.labels.starts[row] : self.labels.starts[row + 1]]
        return Examples(self.entries.only(row), self.labels.only(row), places, self.candidates.only(row))

    def renumbered(self, columns: np.ndarray, codes: np.ndarray) -> "Examples":
        labels, candidates = self.labels.renumbered(codes), self.candidates.renumbered(codes)
        return Examples(self.entries.renumbered(columns), labels, self.label_places, candidates)
