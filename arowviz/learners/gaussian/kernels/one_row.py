"""One row from packed bytes."""

import math

import numpy as np

from arowviz.compiled import kernel

UNKNOWN = 2**32 - 1


@kernel
def unpack(
    packed_columns: bytes, packed_values: bytes, starts: np.ndarray, columns: np.ndarray, values: np.ndarray
) -> bool:
    """Write the known, non-zero entries in column order. False if a column repeats or a value is not finite."""
    given_columns, given_values = np.frombuffer(packed_columns, np.uint32), np.frombuffer(packed_values, np.float64)
    n = 0
    for entry in np.argsort(given_columns, kind="mergesort"):
        column, value = given_columns[entry], given_values[entry]
        if not math.isfinite(value) or (n > 0 and column == columns[n - 1]):
            return False
        if value != 0 and column != UNKNOWN:
            columns[n], values[n] = column, value
            n += 1
    starts[1] = n
    return True
