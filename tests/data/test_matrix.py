import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import arowviz as av
from arowviz.data.kernels.entries import ROWS, are_clean

entries = st.tuples(st.integers(-1, 6), st.sampled_from([1.0, -2.5, 1e-320, 3.0, 0.0, np.inf, np.nan]))


@given(st.lists(st.lists(entries, max_size=3), min_size=1, max_size=4), st.booleans())
def test_a_sparse_matrix_is_tidied_or_refused_and_never_changed(rows, copy):
    flat = [entry for row in rows for entry in row]
    columns, values = np.array([c for c, _ in flat], np.int32), np.array([v for _, v in flat])
    X = sparse.csr_matrix((values.copy(), columns.copy(), np.cumsum([0, *map(len, rows)])), shape=(len(rows), 6))
    if all(0 <= column < 6 and np.isfinite(value) for column, value in flat):
        ours = av.Dataset(X, range(len(rows)), copy=copy).X
        assert ours.indices.tolist() == np.nonzero(X.toarray())[1].tolist()
        assert (ours.toarray() == X.toarray()).all()
    else:
        with pytest.raises(ValueError, match=r"indices must be|index values must be|must be finite"):
            av.Dataset(X, range(len(rows)), copy=copy)
    assert (X.indices.tobytes(), X.data.tobytes()) == (columns.tobytes(), values.tobytes())


@pytest.mark.parametrize("row", [0, 1, ROWS - 1, ROWS, ROWS + 1, 2 * ROWS])
@pytest.mark.parametrize(
    ("array", "place", "value", "expected"),
    [
        ("data", 0, 1, (True, True)),
        *(("data", place, 2, (True, False)) for place in (0, 1)),
        *(("data", place, value, (False, False)) for place in (0, 1) for value in (0, np.nan)),
        *(("indices", place, value, (False, False)) for place, value in [(0, -1), (0, 1), (1, 0), (1, 2)]),
    ],
)
def test_an_odd_entry_is_noticed_in_any_row(row, array, place, value, expected):
    X = sparse.csr_matrix(np.ones((2 * ROWS + 1, 2)))
    getattr(X, array)[2 * row + place] = value
    assert are_clean(X.indptr, X.indices, X.data, 2) == expected


@pytest.mark.parametrize("row", [1, ROWS, ROWS + 1])
@pytest.mark.parametrize("start", [-1, 10**9])
def test_a_row_that_starts_outside_the_entries_is_refused(row, start):
    X = sparse.csr_matrix(np.ones((2 * ROWS, 2)))
    X.indptr[row] = start
    with pytest.raises(ValueError, match="non-decreasing"):
        av.Dataset(X, range(2 * ROWS))


@pytest.mark.parametrize("layout", [np.asarray, np.asfortranarray, lambda X: np.repeat(X, 2, 1)[:, ::2], np.float32])
def test_a_dense_array_keeps_its_nonzero_cells(layout):
    X = np.random.default_rng(0).integers(-1, 2, (30, 7)).astype(float)
    ours = av.Dataset(layout(X), range(30)).X
    assert ours.nnz == np.count_nonzero(X)
    assert (ours.toarray() == X).all()


@pytest.mark.parametrize("kind", [np.int8, np.int64, np.uint8])
@pytest.mark.parametrize("classes", [[0, 1], [2, 5, 127], [0, 126]])
def test_whole_numbers_are_coded_by_their_order(kind, classes):
    codes = np.arange(300) % len(classes)
    data = av.Dataset(np.ones((300, 1)), np.array(classes, kind)[codes])
    assert (data.classes.tolist(), data.classes.dtype, data.codes.tolist()) == (classes, kind, codes.tolist())
