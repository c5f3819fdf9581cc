"""A matrix's entries in one reading, where NumPy and SciPy take several."""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.data.rows import Rows

ROWS = 128  # checked together
BLOCK = 4096  # values compared in vector registers before a look at the answer


@helper
def _faults_and_others(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int) -> tuple[int, int]:
    """Of a few rows, whose ends are still in the cache once all their entries have been read."""
    first, last, faults = starts[0], starts[-1], 0
    for row in range(len(starts) - 1):
        faults += starts[row] > starts[row + 1]
    if faults or not 0 <= first <= last <= len(columns):
        return 1, 0
    if first == last:
        return 0, 0
    faults, others = np.int64(not 0 < abs(values[first]) < np.inf), np.int64(values[first] != 1)
    for entry in range(np.uint64(first + 1), np.uint64(last)):
        size = abs(values[entry])
        faults += (columns[entry] <= columns[entry - np.uint64(1)]) + np.int64(not ((size > 0) & (size < np.inf)))
        others += values[entry] != 1
    for row in range(len(starts) - 1):
        start, stop = starts[row], starts[row + 1]
        if start < stop:
            faults += (columns[start] < 0) | (columns[stop - 1] >= width)
            faults -= (start > first) & (columns[start] <= columns[start - 1])  # a row may begin lower
    return faults, others


@kernel
def are_clean(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, width: int) -> tuple[bool, bool]:
    """Whether each row's columns rise and are in range, and every value is finite and not zero.

    Then whether every value is 1.
    """
    ones = True
    for row in range(0, len(starts) - 1, ROWS):
        faults, others = _faults_and_others(starts[row : row + ROWS + 1], columns, values, width)
        if faults:
            return False, False
        ones &= others == 0
    return True, ones


@kernel
def are_ones(values: np.ndarray) -> bool:
    for start in range(0, len(values), BLOCK):
        block, others = values[start : start + BLOCK], 0
        for entry in range(np.uint64(len(block))):
            others += block[entry] != 1
        if others:
            return False
    return True


@kernel
def count_nonzero(dense: np.ndarray, starts: np.ndarray) -> None:
    for row in range(len(dense)):
        found = 0
        for column in range(dense.shape[1]):
            found += dense[row, column] != 0
        starts[row + 1] = starts[row] + found


@kernel
def copy_nonzero(dense: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    """`columns` and `values` need one spare place."""
    entry = np.uint64(0)
    for row in range(len(dense)):
        for column in range(dense.shape[1]):
            columns[entry], values[entry] = column, dense[row, column]
            entry += np.uint64(dense[row, column] != 0)


@kernel
def append_to_rows(part: Rows, first_column: int, ends: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    """Write each row of `part` at its place in `ends`, which moves on."""
    for row in range(len(ends)):
        to = np.uint64(ends[row])
        for entry in range(part.starts[row], part.starts[row + 1]):
            columns[to], values[to] = first_column + part.columns[entry], part.values[entry]
            to += np.uint64(1)
        ends[row] = to
