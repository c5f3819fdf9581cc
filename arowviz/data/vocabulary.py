"""Feature names and the columns they stand for."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np


class Vocabulary:
    """An append-only list of feature names. A key is known by its `str`, so 3 and "3" are one feature.

    Strings are made only when asked for: a million numbered features cost nothing to carry.
    """

    _indexed = 0  # the names in `_index`, which is brought up to date when one is looked up

    def __init__(self, keys: Sequence[Any] | np.ndarray = (), added: Iterable[str] = ()) -> None:
        self._keys = keys  # never changed, so copies share it
        self._added = list(added)
        self.size = len(keys) + len(self._added)

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, column: int) -> str:
        first = len(self._keys)
        return str(self._keys[column]) if column < first else self._added[column - first]

    def names(self, first: int = 0) -> list[str]:
        """Those of the columns from `first` on."""
        if first >= len(self._keys):
            return self._added[first - len(self._keys) :]
        keys = self._keys.tolist() if isinstance(self._keys, np.ndarray) else self._keys
        return [*map(str, keys[first:]), *self._added]

    def copy(self) -> "Vocabulary":
        return Vocabulary(self._keys, self._added)

    def starts_with(self, other: "Vocabulary") -> bool:
        """A quick test that `other`'s columns are ours too. False only means that names must be compared."""
        return self._keys is other._keys and self._added[: len(other._added)] == other._added

    def find(self, names: Iterable[str]) -> tuple[np.ndarray, list[str]]:
        """The column of each name, and the unseen names, whose columns are those `extend` would give."""
        names, unseen = list(names), dict[str, int]()
        columns = np.fromiter(map(self._columns.get, names, repeat(-1)), np.int64, len(names))
        for place in np.flatnonzero(columns < 0).tolist():
            columns[place] = unseen.setdefault(names[place], self.size + len(unseen))
        return columns.astype(np.uint32), list(unseen)

    def get(self, name: str) -> int | None:
        return self._columns.get(name)

    def extend(self, unseen: Iterable[str]) -> None:
        self._added += unseen
        self.size = len(self._keys) + len(self._added)

    def add(self, names: Iterable[str]) -> np.ndarray:
        """The column of each name, with the unseen ones appended."""
        columns, unseen = self.find(names)
        self.extend(unseen)
        return columns

    @cached_property
    def _index(self) -> dict[str, int]:
        return {}

    @property
    def _columns(self) -> dict[str, int]:
        if (first := self._indexed) < (size := self.size):
            self._index.update(zip(self.names(first), range(first, size), strict=False))
            self._indexed = size
        return self._index
