"""SNoW's order of entries, which decides conjunctions and the rounding of sums."""

import numpy as np

from arowviz.compiled import kernel
from arowviz.data.rows import Rows


@kernel
def list_order(
    entries: Rows, labels: Rows, label_places: np.ndarray, fixed: bool, keep_labels: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each row starts with the fixed feature, and its j-th label trades places with its j-th item.

    Returns the items in that order, as indices into the entries followed by the labels, and the place
    of each row's fixed feature among them.
    """
    n_rows, n_entries = len(entries.starts) - 1, len(entries.columns)
    order = np.empty(n_entries + len(labels.columns) + 1, np.int64)
    fixed_places, size = np.zeros(n_rows, np.int32), 0
    for row in range(n_rows):
        first_entry, stop = np.int64(entries.starts[row]), np.int64(entries.starts[row + 1])
        first_label, n_labels = (np.int64(labels.starts[row]), np.int64(labels.starts[row + 1] - labels.starts[row]))
        start, entry, j = size, first_entry, 0
        order[size] = -1
        size += fixed
        while entry < stop or j < n_labels:
            if j < n_labels and label_places[first_label + j] == entry - first_entry:
                order[size] = order[start + j]
                order[start + j] = n_entries + first_label + j
                j += 1
            else:
                order[size] = entry
                entry += 1
            size += 1
        kept = start
        for place in range(start if keep_labels else start + n_labels, size):
            if order[place] < 0:
                fixed_places[row] = kept - start
            else:
                order[kept] = order[place]
                kept += 1
        size = kept
    return order[:size], fixed_places


@kernel
def conjoin(rows: Rows, skipped: np.ndarray, width: int, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Append to each row its pairs (a, b), a before b, as the key (a + 1) · width + b.

    The first `skipped[row]` entries are labels, and form no pairs.
    """
    keys, values = np.empty(starts[-1], np.int64), np.ones(starts[-1])
    for row in range(len(skipped)):
        first, stop, to = np.int64(rows.starts[row]), np.int64(rows.starts[row + 1]), starts[row]
        for entry in range(first, stop):
            keys[to], values[to] = rows.columns[entry], rows.values[entry]
            to += 1
        for a in range(first + skipped[row], stop):
            for b in range(a + 1, stop):
                keys[to] = (np.int64(rows.columns[a]) + 1) * width + rows.columns[b]
                to += 1
    return keys, values
