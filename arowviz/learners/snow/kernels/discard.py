"""Dropping eligible links."""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.learners.snow.kernels.layout import DISCARDED
from arowviz.learners.snow.kernels.stores import Store, eligible_node, extent, set_state


@helper
def _drop(store: Store, start: np.uint64, link: np.uint64) -> None:
    store.weight[link] = 0.0
    set_state(store, start, link, np.int64(DISCARDED))


@kernel
def lighter_than(store: Store, floors: np.ndarray) -> None:
    """`floors` is by node."""
    for slot in range(len(store.directory)):
        start, stop = extent(store, slot)
        for link in range(start, stop):
            node = eligible_node(store, start, link)
            if node >= 0 and store.weight[link] < floors[node]:
                _drop(store, start, link)


@kernel
def weakest(store: Store) -> None:
    """Where one of a feature's eligible links is the lightest, subtract its weight from all and drop it."""
    for slot in range(len(store.directory)):
        start, stop = extent(store, slot)
        least, lightest, ties = np.inf, start, 0
        for link in range(start, stop):
            if eligible_node(store, start, link) >= 0 and store.weight[link] <= least:
                ties = ties + 1 if store.weight[link] == least else 1
                least, lightest = store.weight[link], link
        if ties == 1:
            for link in range(start, stop):
                if eligible_node(store, start, link) >= 0:
                    store.weight[link] -= least
            _drop(store, start, lightest)
