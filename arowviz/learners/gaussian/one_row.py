"""A dict as a batch of one row, at the least cost in Python."""

import struct
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np

from arowviz.data.rows import Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.learners.gaussian.forms import Batch
from arowviz.learners.gaussian.kernels.one_row import UNKNOWN, unpack

_UNKNOWN = struct.pack("I", UNKNOWN)


class _Packed(dict[Any, bytes]):
    """Each key's column as bytes, which join far faster than numbers fill an array."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.unseen: list[str] = []

    def __missing__(self, key: Any) -> bytes:
        if (column := self.vocabulary.get(str(key))) is None:
            self.unseen.append(str(key))
            return _UNKNOWN
        packed = struct.pack("I", column)
        if type(key) in (str, int):  # 1.0 and True would be taken for 1
            self[key] = packed
        return packed


class OneRow:
    """Buffers that are filled again for each row. The row last loaded is not converted twice."""

    def __init__(self, vocabulary: Vocabulary, trace_dtype: np.dtype) -> None:
        self.packed, self.order, self.trace = _Packed(vocabulary), np.zeros(1, np.uint32), np.empty(1, trace_dtype)
        self._last: Mapping[Any, float] | None = None
        self.thread = threading.get_ident()
        self._make_room(64)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copied learner makes its own

    def _make_room(self, size: int) -> None:
        self.batch = Batch(Rows.of([0, 0], np.zeros(size), np.zeros(size)), np.zeros(1), np.empty(0))
        self._room = size

    def load(self, x: Mapping[Any, float]) -> bool:
        """Leaves out the features in `packed.unseen`. False means that the row needs the full checks."""
        try:
            if x == self._last:
                return True
            if len(x) > self._room:
                self._make_room(2 * len(x))
            self._last, self.packed.unseen = None, []
            columns = b"".join(map(self.packed.__getitem__, x))
            if not unpack(columns, struct.pack(f"{len(x)}d", *x.values()), *self.batch.rows):
                return False
        except (struct.error, TypeError, ValueError, AttributeError, OverflowError):
            return False
        if not self.packed.unseen:
            self._last = dict(x)
        return True
