import numba
import numpy as np
import pytest

from arowviz.compiled import lanes
from arowviz.compiled.lanes import EVERY, LANES, increment, load, replace
from arowviz.compiled.memory import LINE

START = 11  # not on a line, and with room on both sides


@pytest.mark.parametrize("masked", [False, True])
def test_only_the_named_lanes_change_on_any_processor(masked, monkeypatch):
    monkeypatch.setattr(lanes, "_stores_masked_quickly", lambda context: masked)

    @numba.njit
    def amend(weights, counts, bits, size, lines, new):
        replace(weights, START, bits, lines, load(new, 0, EVERY))
        increment(counts, START, bits, size, lines)

    random, new = np.random.default_rng(0), np.arange(LANES) + 0.5
    for size in list(range(1, LANES + 1)) * 4:
        named = np.flatnonzero(random.random(size) < random.random())
        # A grid's words share lines with its weights, and may look like any float.
        raw = random.integers(0, 2**64, LANES + 2 * START, np.uint64) | np.uint64(random.choice([0, 0x7FF << 52]))
        weights, counts = raw.view(np.float64), random.integers(0, 2**31, LANES + 2 * START, np.uint32)
        expected_weights, expected_counts = weights.copy(), counts.copy()
        expected_weights[START + named] = new[named]
        expected_counts[START + named] += 1
        amend(weights, counts, int((1 << named).sum()), size, -(-size // LINE), new)
        assert weights.tobytes() == expected_weights.tobytes()
        assert counts.tolist() == expected_counts.tolist()
