"""`learn_one` and `predict_one` at the least cost in Python. Any row that is unusual takes the general path."""

import functools
import math
import struct
from array import array
from collections.abc import Mapping
from itertools import count
from threading import get_ident
from typing import Any

import numpy as np

from arowviz.compiled import body
from arowviz.data.rows import Rows
from arowviz.data.vocabulary import Vocabulary
from arowviz.learners.base import Learner
from arowviz.learners.kernels.names import EMPTY, SLOT, UNUSABLE, index, unpack

_PLAIN = (str, int, float, np.number, np.bool_)


@functools.lru_cache(1024)
def _packer(length: int) -> Any:
    return struct.Struct(f"{length}d").pack


class OneRow:
    """One thread's buffers, filled again for each row. A row that was just predicted is not looked up twice."""

    prepared: Any = None  # what the learner has made of `rows` and of its settings
    codes: dict[Any, int]  # of the learner's classes
    _names: list[Any]
    _values: list[Any] | None

    def __init__(self, vocabulary: Vocabulary, trace_dtype: np.dtype, thread: int) -> None:
        self.vocabulary, self.thread = vocabulary, thread
        self.order, self.trace = np.zeros(1, np.uint32), np.empty(1, trace_dtype)
        self._slots, self._known = np.full(16, EMPTY, SLOT), bytearray()
        self.indexed = self._n_unknown = 0
        self._make_room(64)
        self._enter = body(index, self._slots, self._known, 0, 0, 0)
        self._unpack = body(unpack, b"", b"", self._slots, self._known, 0, self.rows, self._unknown)
        self.catch_up()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()  # a copied learner makes its own

    def _make_room(self, size: int) -> None:
        self.rows, self.prepared = Rows.of([0, 0], np.zeros(size), np.zeros(size)), None
        self._unknown = array("i", [0]) * size

    def catch_up(self) -> None:
        """Index the names that the vocabulary has gained."""
        # A name with a zero in it gets a stand-in that is not UTF-8, and rows that have it take the general path.
        names = [
            b"\xff%d\0" % column if "\0" in name else name.encode(errors="surrogatepass") + b"\0"
            for column, name in enumerate(self.vocabulary.names(self.indexed), self.indexed)
        ]
        self._index(b"".join(names))

    def _index(self, names: bytes) -> None:
        size, first, start = self.vocabulary.size, self.indexed, len(self._known)
        self._known += names
        if 2 * size > len(self._slots):
            self._slots, first, start = np.full(2 << size.bit_length(), EMPTY, SLOT), 0, 0
        self._enter(self._slots, self._known, start, first, size)
        self.indexed, self._names, self._values = size, [], None

    def load(self, x: Mapping[Any, float]) -> int:
        """Returns the number of unknown features, which take the next columns, or UNUSABLE."""
        try:
            names, values = [*x], [*x.values()]
            if names == self._names and values == self._values:
                return self._n_unknown
            try:
                text = "\0".join(names)
            except TypeError:
                names = [*map(str, names)]
                if len(set(names)) < len(names):
                    return UNUSABLE
                text = "\0".join(names)
            packed_names, packed_values = (text + "\0").encode(), _packer(len(values))(*values)
        except (struct.error, TypeError, ValueError, AttributeError, OverflowError):
            return UNUSABLE
        if len(names) > len(self._unknown):
            self._make_room(2 * len(names))
        self._names, self._values = names, values
        self._n_unknown = self._unpack(
            packed_names, packed_values, self._slots, self._known, self.indexed, self.rows, self._unknown
        )
        return self._n_unknown

    def unseen(self) -> list[str] | None:
        """The unknown features of the row just loaded. None if one is text that `str` spells otherwise."""
        names = []
        for place in self._unknown[: self._n_unknown]:
            names.append(name := str(self._names[place]))
            if name != self._names[place]:
                return None
        return names

    def admit(self, unseen: list[str]) -> None:
        self.vocabulary.extend(unseen)
        self._index(("\0".join(unseen) + "\0").encode())


class RowByRow(Learner):
    """A learner that can read a row from `OneRow.rows`. Its model has `widen`."""

    _transient = (*Learner._transient, "_one_row")
    _one_row: OneRow | None = None

    def learn_one(self, x: Mapping[Any, float], y: Any) -> None:
        if (one := self._buffers()) is None or not isinstance(y, _PLAIN):
            return super().learn_one(x, y)
        target = (y if isinstance(y, float) and math.isfinite(y) else None) if self.regression else one.codes.get(y)
        if target is None or (unknown := one.load(x)) == UNUSABLE:
            return super().learn_one(x, y)
        if unknown:
            if (unseen := one.unseen()) is None:
                return super().learn_one(x, y)
            self.model_.widen(one.indexed + unknown)
            one.admit(unseen)
        return self._learn_row(one, target)

    def predict_one(self, x: Mapping[Any, float]) -> Any:
        one = self._buffers()
        if one is None or not (len(self.classes_) > 1 or self.regression) or one.load(x) == UNUSABLE:
            return super().predict_one(x)
        return self._predict_row(one)

    def __setattr__(self, name: str, value: Any) -> None:
        """Whatever is set, be it a setting, the classes or new buffers, the buffers take it up."""
        super().__setattr__(name, value)
        if one := self._one_row:
            one.prepared, one.codes = None, dict(zip(self.classes_.tolist(), count()))

    def _learn_row(self, one: OneRow, target: float) -> None:
        """`target` is a class code, or the number to predict."""
        raise NotImplementedError

    def _predict_row(self, one: OneRow) -> Any:
        raise NotImplementedError

    def _buffers(self) -> OneRow | None:
        one = self._one_row
        if one is None or one.vocabulary is not self.vocabulary_ or one.thread != get_ident():
            if not hasattr(self, "vocabulary_"):
                return None
            one = self._one_row = OneRow(self.vocabulary_, self.trace_dtype, get_ident())
        if one.indexed < one.vocabulary.size:
            one.catch_up()
        return one
