"""The order in which a learner meets the rows."""

from collections.abc import Iterator
from numbers import Integral
from typing import Literal

import numpy as np

from arowviz.data.dataset import Dataset

Shuffle = bool | Literal["auto"]


def check_seed(seed: int) -> int:
    if not isinstance(seed, Integral) or seed < 0:
        raise ValueError(f"seed must be a whole number, zero or more, not {seed!r}")
    return int(seed)


def choose_order(data: Dataset, shuffle: Shuffle, seed: int) -> tuple[np.ndarray, list[str]]:
    """The rows of one pass, and a note if "auto" decided to shuffle them."""
    if shuffle not in ("auto", True, False):
        raise ValueError(f'shuffle must be "auto", True or False, not {shuffle!r}')
    check_seed(seed)
    if not (data.grouped if shuffle == "auto" else shuffle):
        return np.arange(len(data), dtype=np.uint32), []
    notes = [f"The rows are grouped by label, so they are shuffled (seed {seed})."] * (shuffle == "auto")
    return np.random.default_rng(seed).permutation(len(data)).astype(np.uint32), notes


def stretches(order: np.ndarray, start: int, stop: int, longest: int) -> Iterator[np.ndarray]:
    """The rows of rounds start+1 to stop, in slices of `order` of at most `longest` rows."""
    while start < stop:
        place = start % len(order)
        rows = order[place : place + min(longest, stop - start)]
        yield rows
        start += len(rows)
