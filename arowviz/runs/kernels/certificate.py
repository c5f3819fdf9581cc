"""Running terms of the mistake certificate, with the data's second moments taken as diagonal."""

import numpy as np

from arowviz.compiled import kernel
from arowviz.data.rows import Rows


@kernel
def certificate_steps(
    rows: Rows, bias: float, order: np.ndarray, vectors: np.ndarray, signs: np.ndarray, u: np.ndarray, r: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """What each update round adds to the norm, to the potential and to the log-determinant.

    Round t's constraint is `signs[t, j]` times its row in weight vector `vectors[t, j]`. `u` is slots by
    vectors. Also returns, by weight, the sum of the constraints and r plus the sum of their squares.
    """
    moments = np.zeros((*u.shape, 2))
    moments[:, :, 1] = r
    norm, potential, log_det = np.zeros(len(order)), np.zeros(len(order)), np.zeros(len(order))
    for t in range(len(order)):
        start, stop = np.int64(rows.starts[order[t]]), np.int64(rows.starts[order[t] + 1])
        growth = 1.0
        for j in range(vectors.shape[1]):
            vector = vectors[t, j]
            for entry in range(start - 1, stop):
                slot, value = (0, bias) if entry < start else (np.int64(rows.columns[entry]) + 1, rows.values[entry])
                total, square = moments[slot, vector, 0], moments[slot, vector, 1]
                new_total, new_square = total + signs[t, j] * value, square + value * value
                moments[slot, vector, 0], moments[slot, vector, 1] = new_total, new_square
                norm[t] += (u[slot, vector] * value) ** 2
                potential[t] += new_total**2 / new_square - total**2 / square
                growth *= new_square / square
                if growth > 1e100:  # one logarithm a round is enough, short of overflow
                    log_det[t], growth = log_det[t] + np.log(growth), 1.0
        log_det[t] += np.log(growth)
    return norm, potential, log_det, moments
