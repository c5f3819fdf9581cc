"""The links between features and nodes, in one pool.

Each feature owns a stretch of the pool. A short list is searched. Once a feature links to an eighth
of the nodes, or to two of a few, it gets a place for every node instead, which needs no search and sums
with vector instructions. A link that is not eligible has weight zero, so sums never test its state.
"""

from typing import NamedTuple

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.compiled.lanes import LANES
from arowviz.learners.snow.kernels.layout import ABSENT, ELIGIBLE, PENDING, LinkTable

START, SIZE, ROOM = range(3)
BY_NODE = -1  # the SIZE of a feature whose stretch is indexed by node


class Links(NamedTuple):
    directory: np.ndarray  # int32, by slot: START, SIZE, ROOM
    used: np.ndarray  # int64, one item: how much of the pool is taken
    node: np.ndarray  # this and the rest are by place, and as in a LinkTable
    weight: np.ndarray
    seen: np.ndarray
    updates: np.ndarray
    state: np.ndarray


@helper
def extent(links: Links, slot: int) -> tuple[np.uint64, np.uint64]:
    """Where a feature's links lie in the pool. Some of those places may be ABSENT."""
    if slot >= len(links.directory):
        return np.uint64(0), np.uint64(0)
    start, size = links.directory[slot, START], links.directory[slot, SIZE]
    return np.uint64(start), np.uint64(start + (links.directory[slot, ROOM] if size == BY_NODE else size))


@helper
def find(links: Links, slot: int, node: int) -> int:
    """The place for a link, which may be ABSENT, or -1."""
    if links.directory[slot, SIZE] == BY_NODE:
        return links.directory[slot, START] + node if node < links.directory[slot, ROOM] else -1
    start, stop = extent(links, slot)
    for link in range(start, stop):
        if links.node[link] == node:
            return np.int64(link)
    return -1


@helper
def eligible_link(links: Links, slot: int, node: int) -> int:
    link = find(links, slot, node)
    return link if link >= 0 and links.state[link] == ELIGIBLE else -1


@helper
def eligible_node(links: Links, start: np.uint64, link: np.uint64) -> int:
    return links.node[link] if links.state[link] == ELIGIBLE else -1


@helper
def set_state(links: Links, start: np.uint64, link: np.uint64, state: int) -> None:
    links.state[link] = state


@helper
def most_growth(n_nodes: int) -> int:
    """The most pool that one feature can take in one round."""
    return 4 * n_nodes


@helper
def find_or_add(links: Links, slot: int, node: int, n_nodes: int) -> int:
    link = find(links, slot, node)
    if link < 0:
        size = links.directory[slot, SIZE]
        if size == BY_NODE or size == links.directory[slot, ROOM]:
            _move(links, slot, n_nodes)
        link = links.directory[slot, START]
        if links.directory[slot, SIZE] == BY_NODE:
            link += node
        else:
            link += links.directory[slot, SIZE]
            links.directory[slot, SIZE] += 1
    if links.state[link] == ABSENT:
        links.node[link], links.state[link] = node, PENDING
    return link


@helper
def _move(links: Links, slot: int, n_nodes: int) -> None:
    """Give a feature a longer stretch at the end of the pool."""
    start, stop = extent(links, slot)
    live = 0
    for link in range(start, stop):
        live += links.state[link] != ABSENT
    by_node = 8 * max(live, 0.5) >= n_nodes or (live > 0 and n_nodes <= LANES)
    room = max(n_nodes, 2 * links.directory[slot, ROOM]) if by_node else max(1, 2 * live)
    first = to = links.used[0]
    for link in range(start, stop):
        if links.state[link] != ABSENT:
            to = first + links.node[link] if by_node else to
            links.node[to], links.weight[to] = links.node[link], links.weight[link]
            links.seen[to], links.updates[to] = links.seen[link], links.updates[link]
            links.state[to], links.state[link], links.weight[link] = links.state[link], ABSENT, 0.0
            to += 1
    links.directory[slot, START], links.directory[slot, ROOM] = first, room
    links.directory[slot, SIZE] = BY_NODE if by_node else live
    links.used[0] += room


@kernel
def write(links: Links, table: LinkTable, n_nodes: int) -> int:
    """Returns how many links were written before room ran out."""
    for i in range(len(table.owner)):
        if links.used[0] + most_growth(n_nodes) > len(links.node):
            return i
        link = find_or_add(links, table.owner[i], table.node[i], n_nodes)
        links.weight[link], links.seen[link] = table.weight[i], table.seen[i]
        links.updates[link], links.state[link] = table.updates[i], table.state[i]
    return len(table.owner)


@kernel
def list_links(links: Links, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every link of `slots`: its index in `slots`, and its place in the pool."""
    most = 0
    for slot in slots:
        start, stop = extent(links, slot)
        most += np.int64(stop - start)
    owners, places, n = np.empty(most, np.int64), np.empty(most, np.int64), 0
    for owner, slot in enumerate(slots):
        start, stop = extent(links, slot)
        for link in range(start, stop):
            if links.state[link] != ABSENT:
                owners[n], places[n] = owner, link
                n += 1
    return owners[:n], places[:n]
