"""A dict as a batch of one row, at the least cost in Python."""

import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from arowviz.data.rows import Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.learners.gaussian.forms import Batch
from arowviz.learners.gaussian.kernels.one_row import EMPTY, SLOT, UNUSABLE, index, unpack
from arowviz.learners.model import with_room


class OneRow:
    """One thread's buffers, filled again for each row. A row that was just predicted is not looked up twice."""

    def __init__(self, vocabulary: Vocabulary, trace_dtype: np.dtype, thread: int) -> None:
        self.vocabulary, self.thread = vocabulary, thread
        self.order, self.trace = np.zeros(1, np.uint32), np.empty(1, trace_dtype)
        self._slots, self._known = np.full(16, EMPTY, SLOT), np.zeros(1, np.uint8)
        self.indexed = self._used = self._unknown = 0
        self._last: dict[Any, float] | None = None
        self._make_room(64)
        self.catch_up()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copied learner makes its own

    def _make_room(self, size: int) -> None:
        self.batch = Batch(Rows.of([0, 0], np.zeros(size), np.zeros(size)), np.zeros(1), np.empty(0))
        self._found = np.empty(size, np.int32)

    def catch_up(self) -> None:
        """Index the names that the vocabulary has gained."""
        size, first, start = self.vocabulary.size, self.indexed, self._used
        # A name with a zero in it gets a stand-in that is not UTF-8, and rows that have it take the general path.
        text = b"".join(
            [
                b"\xff%d\0" % (first + i) if "\0" in name else name.encode(errors="surrogatepass") + b"\0"
                for i, name in enumerate(self.vocabulary.names(first))
            ]
        )
        self._used += len(text)
        self._known = with_room(self._known, self._used)
        self._known.data[start : self._used] = text
        if 2 * size > len(self._slots):
            self._slots, first, start = np.full(4 << size.bit_length(), EMPTY, SLOT), 0, 0
        index(self._slots, self._known, start, first, size)
        self.indexed, self._last = size, None

    def load(self, x: Mapping[Any, float]) -> int:
        """Leaves out unknown features and returns their number, or UNUSABLE if the row needs the full checks."""
        try:
            if x == self._last:
                return self._unknown
            values = struct.pack(f"{len(x)}d", *x.values())
            try:
                names, textual = ("\0".join(x) + "\0").encode(), True
            except TypeError:
                names, textual = ("\0".join(map(str, x)) + "\0").encode(), False
        except (struct.error, TypeError, ValueError, AttributeError, OverflowError):
            return UNUSABLE
        if len(x) > len(self._found):
            self._make_room(2 * len(x))
        self._unknown = unpack(names, values, self._slots, self._known, *self.batch.rows, self._found)
        self._last = dict(x) if self._unknown != UNUSABLE and textual else None  # 1 and 1.0 are equal keys
        return self._unknown

    def unseen(self, x: Mapping[Any, float]) -> list[str]:
        """The unknown features of the row just loaded."""
        keys = list(self._last or x)  # an equal dict may be in another order
        return list(
            dict.fromkeys([str(keys[entry]) for entry in (self._found[: len(keys)] == EMPTY).nonzero()[0].tolist()])
        )
