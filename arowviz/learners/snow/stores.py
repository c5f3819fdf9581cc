"""The two ways to hold a network's links: a grid for a few nodes, and lists for any number."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np

from arowviz.compiled.cores import on_two_cores
from arowviz.compiled.lanes import LANES
from arowviz.compiled.memory import LINE, aligned
from arowviz.data.plain import require
from arowviz.learners.model import with_room
from arowviz.learners.snow.kernels import grid, join, links
from arowviz.learners.snow.kernels.layout import ELIGIBLE, LinkTable

MAX_POOL = 2**31 - 1
FIRST_POOL = 2**20
GRID_CELLS = 2**24  # nodes times features. A grid takes 4 bytes a cell, however few links there are
VERY_FEW = 2  # nodes for which lists would save nothing


class Store(ABC):
    """Feature j is slot j + 1, and the fixed feature is slot 0."""

    arrays: Any  # what kernels are given
    n_slots: int
    n_nodes: int

    @abstractmethod
    def copy(self) -> Self: ...

    @property
    @abstractmethod
    def nbytes(self) -> int: ...

    @abstractmethod
    def holds(self, n_nodes: int) -> bool:
        """Whether it can `grow` to that many nodes."""

    @abstractmethod
    def grow(self, n_slots: int, n_nodes: int) -> None: ...

    @abstractmethod
    def expect(self, n_entries: int) -> None:
        """Make ready to count that many entries."""

    @abstractmethod
    def reserve(self, size: int) -> None:
        """Make `arrays.weight` at least that long."""

    @abstractmethod
    def read(self, slots: np.ndarray) -> LinkTable:
        """The links of `slots`, whose owners are indices into `slots`."""

    @abstractmethod
    def write(self, table: LinkTable) -> None:
        """Add or replace links, whose owners are slots."""

    @abstractmethod
    def eligible_by_node(self) -> np.ndarray: ...

    def whole(self) -> LinkTable:
        return self.read(np.arange(self.n_slots))

    def parted(self, cut: int) -> Sequence["Store"]:
        """For an empty store: one for its nodes before `cut`, and one for the rest."""
        return [blank(self.n_slots, n_nodes) for n_nodes in (cut, self.n_nodes - cut)]

    def join(self, parts: Sequence["Store"]) -> None:
        """Take the links of the stores that `parted` gave."""
        for part, first_node in zip(parts, (0, parts[0].n_nodes), strict=True):
            table = part.whole()
            self.write(table._replace(node=table.node + first_node))


Kind = TypeVar("Kind", bound=Store)


class Lists(Store):
    def __init__(self, n_slots: int, n_nodes: int) -> None:
        self.n_slots, self.n_nodes = n_slots, n_nodes
        fields = (np.zeros(0, kind) for kind in (np.int32, np.float64, np.uint32, np.uint32, np.int8))
        self.arrays = links.Links(np.zeros((n_slots, 3), np.int32), np.zeros(1, np.int64), *fields)

    @classmethod
    def restored(cls, state: dict[str, np.ndarray], n_slots: int, n_nodes: int) -> Self:
        store = cls(n_slots, n_nodes)
        store.arrays = pool = links.Links(*(state[name].astype(own.dtype) for name, own in store.state().items()))
        starts, sizes, rooms = pool.directory.astype(np.int64).T
        require(len(starts) == n_slots and all(field.shape == (pool.used.item(),) for field in pool[2:]))
        require(((starts >= 0) & (sizes >= links.BY_NODE) & (sizes <= rooms) & (starts + rooms <= pool.used)).all())
        require(rooms.sum() <= pool.used.item())
        require(((pool.node >= 0) & (pool.node < n_nodes)).all())
        return store

    def state(self) -> dict[str, np.ndarray]:
        return self._in_use()._asdict()

    def _in_use(self) -> links.Links:
        directory, used, *fields = self.arrays
        return links.Links(directory[: self.n_slots], used, *(field[: used[0]] for field in fields))

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.arrays = links.Links(*(array.copy() for array in self._in_use()))
        return twin

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._in_use())

    def holds(self, n_nodes: int) -> bool:
        return True

    def grow(self, n_slots: int, n_nodes: int) -> None:
        if n_slots > len(self.arrays.directory):
            self.arrays = self.arrays._replace(directory=with_room(self.arrays.directory, n_slots))
        self.n_slots, self.n_nodes = n_slots, n_nodes

    def expect(self, n_entries: int) -> None:
        if not self.arrays.used[0]:  # room in advance spares copying, and memory that is never written costs nothing
            self.reserve(min(n_entries, self.n_slots * self.n_nodes, FIRST_POOL))

    def reserve(self, size: int) -> None:
        if size > MAX_POOL:
            raise ValueError(f"the network needs room for more than the limit of {MAX_POOL:,} links")
        if size > len(self.arrays.weight):
            _, used, *fields = self._in_use()
            size = -(-max(size, len(self.arrays.weight) * 3 // 2) // 64) * 64
            # One allocation is quicker to get, and to use again, than five.
            widths = [field.itemsize * size for field in fields]
            parts = np.split(np.zeros(sum(widths), np.uint8), np.cumsum(widths[:-1]))
            grown = [part.view(field.dtype) for part, field in zip(parts, fields, strict=True)]
            for part, field in zip(grown, fields, strict=True):
                part[: len(field)] = field
            self.arrays = links.Links(self.arrays.directory, used, *grown)

    def read(self, slots: np.ndarray) -> LinkTable:
        owners, places = links.list_links(self.arrays, slots)
        return LinkTable(owners, *(field[places] for field in self.arrays[2:]))

    def write(self, table: LinkTable) -> None:
        written = 0
        while left := len(table.owner) - written:
            self.reserve(self.arrays.used[0] + left + 8 * self.n_nodes)
            written += links.write(self.arrays, table.take(slice(written, None)), self.n_nodes)

    def eligible_by_node(self) -> np.ndarray:
        pool = self._in_use()
        return np.bincount(pool.node[pool.state == ELIGIBLE], minlength=self.n_nodes)


class Grid(Store):
    def __init__(self, n_slots: int, n_nodes: int, seen: np.ndarray | None = None) -> None:
        self.n_slots, self.n_nodes = n_slots, n_nodes
        numbers = n_nodes + (n_nodes + 3) // 2
        step = LINE if numbers > LINE // 2 else LINE // 2  # so that a row touches as few cache lines as it can
        width = -(-numbers // step) * step
        seen, blank_row = np.zeros((n_nodes, n_slots), np.uint32) if seen is None else seen, np.zeros(width)
        directory = np.zeros(n_slots + 1, np.uint32)
        self.arrays = grid.Grid(directory, np.array([width]), blank_row, blank_row, seen, width)
        self._move_rows(width)

    def __getstate__(self) -> dict[str, Any]:
        """Without the spare room, whose memory was never cleared."""
        in_use = self.arrays.weight[: self.arrays.used[0]]
        return vars(self) | {"arrays": self.arrays._replace(weight=in_use, words=in_use[:0])}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._move_rows(self.arrays.used[0])

    @staticmethod
    def suits(n_slots: int, n_nodes: int) -> bool:
        return n_nodes <= LANES and n_slots <= (GRID_CELLS // n_nodes if n_nodes > VERY_FEW else MAX_POOL // LINE)

    def copy(self) -> Self:
        twin, (directory, used, _, _, seen, _) = copy.copy(self), self.arrays  # `__setstate__` copies the rows
        directory, seen = directory[: self.n_slots + 1].copy(), seen[:, : self.n_slots].copy()
        twin.arrays = twin.arrays._replace(directory=directory, used=used.copy(), seen=seen)
        return twin

    def _move_rows(self, size: int) -> None:
        rows, used = aligned(size), self.arrays.used[0]
        rows[:used] = self.arrays.weight[:used]
        self.arrays = self.arrays._replace(weight=rows, words=rows[self.n_nodes :].view(np.uint32))

    @property
    def nbytes(self) -> int:
        return int(8 * self.arrays.used[0]) + self.n_slots * 4 * (1 + self.n_nodes)

    def holds(self, n_nodes: int) -> bool:
        return n_nodes == self.n_nodes

    def grow(self, n_slots: int, n_nodes: int) -> None:
        directory, seen = with_room(self.arrays.directory, n_slots + 1), with_room(self.arrays.seen, n_slots, axis=1)
        if directory is not self.arrays.directory or seen is not self.arrays.seen:
            self.arrays = self.arrays._replace(directory=directory, seen=seen)
        self.n_slots = n_slots

    def expect(self, n_entries: int) -> None:
        used, width = int(self.arrays.used[0]), self.arrays.width
        self.reserve(min(used + n_entries * width, (self.n_slots + 1) * width))

    def reserve(self, size: int) -> None:
        if size > len(self.arrays.weight):
            self._move_rows(max(size, len(self.arrays.weight) * 3 // 2))

    def read(self, slots: np.ndarray) -> LinkTable:
        table = LinkTable.blank(grid.read(self.arrays, slots, LinkTable.blank(0)))
        grid.read(self.arrays, slots, table)
        return table

    def write(self, table: LinkTable) -> None:
        self.expect(len(table.owner))
        grid.write(self.arrays, table)

    def parted(self, cut: int) -> Sequence[Store]:
        return [Grid(self.n_slots, len(seen), seen) for seen in np.split(self.arrays.seen, [cut])]

    def join(self, parts: Sequence[Store]) -> None:
        first, second = (part.arrays for part in parts)
        owners, middle, width = first.directory | second.directory, self.n_slots // 2, self.arrays.width
        later, used = (width * (1 + np.count_nonzero(owners[:stop])) for stop in (middle, self.n_slots))
        self.reserve(used)
        self.arrays.used[0], fill = used, partial(join.join, self.arrays, first, second)
        on_two_cores(partial(fill, (0, middle), width), partial(fill, (middle, self.n_slots), later))

    def eligible_by_node(self) -> np.ndarray:
        used, width = self.arrays.used[0], self.arrays.width
        bits = self.arrays.words[grid.ELIGIBLE_BITS : 2 * used : 2 * width].copy()
        return np.array([np.count_nonzero(bits & np.uint32(1 << node)) for node in range(self.n_nodes)], np.int64)


def blank(n_slots: int, n_nodes: int) -> Store:
    return (Grid if Grid.suits(n_slots, n_nodes) else Lists)(n_slots, n_nodes)


def resized(store: Store, n_slots: int, n_nodes: int) -> Store:
    """`store` grown, or its links in a new one."""
    if isinstance(store, Grid) == Grid.suits(n_slots, n_nodes) and store.holds(n_nodes):
        store.grow(n_slots, n_nodes)
        return store
    return refilled(blank(n_slots, n_nodes), store)


def refilled(empty: Kind, store: Store) -> Kind:
    if store.n_nodes:  # a new network has none, and perhaps very many features
        empty.write(store.whole())
    return empty


def listed(store: Store) -> dict[str, np.ndarray]:
    """The links as a saved run has them, which is always as lists."""
    return (store if isinstance(store, Lists) else refilled(Lists(store.n_slots, store.n_nodes), store)).state()
