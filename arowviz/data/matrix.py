"""Arrays, sparse matrices, DataFrames and dicts, as one checked CSR matrix."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, Literal

import numpy as np
from scipy import sparse

from arowviz.data.kernels import entries
from arowviz.data.rows import Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError
from arowviz.words import shorten

Source = Literal["array", "sparse", "named", "dicts"]
"""What the rows came as. Columns of the first two are known by position, of the others by name."""


def as_matrix(X: Any, copy: bool) -> tuple[sparse.csr_matrix, Vocabulary, Source, bool]:
    """`X` in float64, with sorted columns and no repeats, stored zeros or non-finite values.

    The last item is true if checking it has shown that every value is 1.
    """
    if isinstance(X, Iterator):
        X = list(X)
    names: Sequence[Any] | None = None
    source: Source
    if sparse.issparse(X):
        matrix, source = _from_sparse(X, copy), "sparse"
        clean, ones = entries.are_clean(*map(_read_only, (matrix.indptr, matrix.indices, matrix.data)), matrix.shape[1])
        if clean:
            return matrix, Vocabulary(range(matrix.shape[1])), source, ones
        matrix = _tidied(matrix if copy else matrix.copy())
    elif isinstance(X, Sequence) and len(X) and isinstance(X[0], Mapping):
        (matrix, names), source = _from_dicts(X), "dicts"
    elif hasattr(X, "columns"):
        names = distinct_names(X.columns)
        matrix, source = _from_array(X, names), "named"
    else:
        matrix, source = _from_array(X, None), "array"
    vocabulary = Vocabulary(range(matrix.shape[1]) if names is None else names)
    if not np.isfinite(matrix.data).all():
        entry = np.argmin(np.isfinite(matrix.data))
        row = np.searchsorted(matrix.indptr, entry, side="right") - 1
        raise _bad_value(matrix.data[entry].item(), row, vocabulary[matrix.indices[entry]])
    return matrix, vocabulary, source, False


def checked_row(x: Mapping[Any, Any]) -> dict[Any, Any]:
    """A copy of one row, which `as_matrix` will accept."""
    if not isinstance(x, Mapping):
        raise DataError(f"a row is a dict from feature to value, not {shorten(repr(x))}")
    try:
        plainly_fine = math.isfinite(sum(x.values()))
    except (TypeError, ValueError, OverflowError):
        plainly_fine = False
    if not plainly_fine:
        as_matrix([x], copy=False)
    return dict(x)


def distinct_names(keys: Any) -> list[str]:
    names = [str(key) for key in keys]
    if len(set(names)) < len(names):
        raise DataError(f"two columns are both named {shorten(Counter(names).most_common(1)[0][0])!r}")
    return names


def _bad_value(value: object, row: Any, feature: object) -> DataError:
    shown = "NaN" if isinstance(value, float) and np.isnan(value) else shorten(repr(value))
    return DataError(f"row {row} has {shown} for feature {shorten(feature)!r}; values must be finite numbers")


def _check_shape(X: Any) -> None:
    if X.dtype.kind == "c":
        raise DataError("Complex data not supported: values must be real numbers")
    if X.ndim != 2:
        raise DataError(
            f"X must have rows and columns, but its shape is {X.shape}. Reshape your data: one row is [[1.0, 2.0]]"
        )


def _from_sparse(X: Any, copy: bool) -> sparse.csr_matrix:
    _check_shape(X)
    return sparse.csr_matrix(X, dtype=np.float64, copy=copy)


def _tidied(matrix: sparse.csr_matrix) -> sparse.csr_matrix:
    matrix.check_format(full_check=True)  # kernels trust every index
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def _read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles a kernel again for each kind of array, and any array can be seen as this kind."""
    view = (array if array.flags.forc else array.copy()).view()
    view.flags.writeable = False
    return view


def _from_array(X: Any, names: Sequence[str] | None) -> sparse.csr_matrix:
    try:
        cells = np.asarray(X)
    except ValueError:
        raise DataError("the rows of X differ in length; give sparse rows as dicts") from None
    if cells.shape == (0,):
        cells = cells.reshape(0, 0)
    _check_shape(cells)
    try:
        dense = cells.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        row, column = divmod(_first_non_number(cells.flat), cells.shape[1])
        raise _bad_value(cells.item(row, column), row, names[column] if names else column) from None
    return compressed(dense)


def compressed(dense: np.ndarray) -> sparse.csr_matrix:
    """The cells that are not zero, of a float64 array."""
    dense, starts = _read_only(dense), np.zeros(len(dense) + 1, np.int64)
    entries.count_nonzero(dense, starts)
    columns, values = np.empty(starts[-1] + 1, np.int32), np.empty(starts[-1] + 1)
    entries.copy_nonzero(dense, columns, values)
    return sparse.csr_matrix((values[:-1], columns[:-1], starts), shape=dense.shape)


def side_by_side(parts: Sequence[sparse.csr_matrix]) -> sparse.csr_matrix:
    """Like SciPy's `hstack`, which copies every entry twice."""
    if len(parts) == 1:
        return parts[0]
    starts, width = sum((part.indptr for part in parts), np.zeros(parts[0].shape[0] + 1, np.int64)), 0
    ends, columns, values = starts[:-1].copy(), np.empty(starts[-1], np.int32), np.empty(starts[-1])
    for part in parts:
        entries.append_to_rows(Rows.of(part.indptr, part.indices, part.data), width, ends, columns, values)
        width += part.shape[1]
    return sparse.csr_matrix((values, columns, starts), shape=(len(ends), width))


def _from_dicts(rows: Sequence[Any]) -> tuple[sparse.csr_matrix, list[str]]:
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise DataError(f"row {number} is a {type(row).__name__}, but the rows before it are dicts")
    keys = list(chain.from_iterable(rows))
    distinct = dict.fromkeys(keys)
    if not set(map(type, distinct)) <= {str}:
        keys = list(map(str, keys))
        distinct = dict.fromkeys(keys)
    names = list(distinct)
    columns = np.fromiter(map(dict(zip(names, count())).__getitem__, keys), np.uint32, len(keys))
    starts = np.cumsum([0, *map(len, rows)])
    cells = list(chain.from_iterable(row.values() for row in rows))
    try:
        values = np.fromiter(cells, np.float64, len(cells))
    except (TypeError, ValueError, OverflowError):
        entry = _first_non_number(cells)
        row = np.searchsorted(starts, entry, side="right") - 1
        raise _bad_value(cells[entry], row, names[columns[entry]]) from None
    matrix = sparse.csr_matrix((values, columns.view(np.int32), starts), shape=(len(rows), len(names)))
    return _tidied(matrix), names


def _first_non_number(cells: Any) -> int:
    for place, cell in enumerate(cells):
        try:
            float(cell)
        except (TypeError, ValueError, OverflowError):
            return place
    return 0
