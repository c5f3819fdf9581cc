"""Sparse rows in the form that kernels read."""

from collections.abc import Sequence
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

    @classmethod
    def joined(cls, parts: Sequence["Rows"]) -> "Rows":
        firsts = np.cumsum([0, *(len(part.columns) for part in parts)], dtype=np.uint64)
        starts = [firsts[:1], *(part.starts[1:] + first for part, first in zip(parts, firsts, strict=False))]
        return cls(*map(np.concatenate, (starts, [p.columns for p in parts], [p.values for p in parts])))

    def places(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The starts that `rows` would have by themselves, and where their entries are."""
        firsts = self.starts[rows].astype(np.int64)
        lengths = self.starts[rows + 1].astype(np.int64) - firsts
        starts = np.concatenate(([0], np.cumsum(lengths)))
        return starts, np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])

    def take(self, rows: np.ndarray) -> "Rows":
        starts, places = self.places(rows)
        return Rows.of(starts, self.columns[places], self.values[places])

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def entries(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        span = slice(self.starts[row], self.starts[row + 1])
        return self.columns[span], self.values[span]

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

    @classmethod
    def joined(cls, parts: Sequence["Examples"]) -> "Examples":
        entries, labels, candidates = map(
            Rows.joined, zip(*((p.entries, p.labels, p.candidates) for p in parts), strict=True)
        )
        return cls(entries, labels, np.concatenate([part.label_places for part in parts]), candidates)

    def take(self, rows: np.ndarray) -> "Examples":
        places = self.label_places[self.labels.places(rows)[1]]
        return Examples(self.entries.take(rows), self.labels.take(rows), places, self.candidates.take(rows))

    def renumbered(self, columns: np.ndarray, codes: np.ndarray) -> "Examples":
        labels, candidates = self.labels.renumbered(codes), self.candidates.renumbered(codes)
        return Examples(self.entries.renumbered(columns), labels, self.label_places, candidates)
