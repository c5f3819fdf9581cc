"""One row from packed bytes. Names are looked up here, since a Python dict would cost more than the learning.

Each name ends in a zero. Those of the known features lie in one array, and a hash table points into it.
"""

import math

import numpy as np

from arowviz.compiled import brief, helper
from arowviz.compiled.memory import prefetch
from arowviz.data.rows import Rows

EMPTY, UNUSABLE = -1, -1
SLOT = np.dtype([("code", "u8"), ("column", "i4"), ("start", "u4")])
ENTRY = np.dtype([("code", "u8"), ("start", "u8"), ("value", "f8")])
MOST_RANKED = 256
_ONE, _LONG = np.uint64(1), np.uint64(1 << 63)


@helper
def _code(names: np.ndarray, start: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A name's code and where the next name starts. Only a code that is marked long can stand for two names."""
    end, code = start, np.uint64(0)
    while names[end]:
        code = code * np.uint64(257) + np.uint64(names[end])
        end += _ONE
    return code | _LONG if end - start > 7 else code, end + _ONE


@helper
def _home(slots: np.ndarray, code: np.uint64) -> np.uint64:
    return (code * np.uint64(0x9E3779B97F4A7C15) >> np.uint64(32)) & np.uint64(len(slots) - 1)


@helper
def _probe(slots: np.ndarray, known: np.ndarray, code: np.uint64, names: np.ndarray, start: np.uint64) -> np.uint64:
    """The slot that has the name at `start`, or the empty one where it belongs."""
    place = _home(slots, code)
    while slots[place].column != EMPTY:
        if slots[place].code == code:
            theirs, ours = np.uint64(slots[place].start), start
            while code & _LONG and names[ours] and known[theirs] == names[ours]:
                theirs, ours = theirs + _ONE, ours + _ONE
            if not code & _LONG or known[theirs] == names[ours]:
                break
        place = (place + _ONE) & np.uint64(len(slots) - 1)
    return place


@brief
def index(slots: np.ndarray, known: np.ndarray, start: int, first: int, stop: int) -> None:
    """Enter the names of columns `first` to `stop`, which lie in `known` from `start` on."""
    at = np.uint64(start)
    for column in range(first, stop):
        code, following = _code(known, at)
        slot = slots[_probe(slots, known, code, known, at)]
        slot.code, slot.column, slot.start, at = code, column, at, following


@brief
def unpack(
    packed_names: bytes,
    packed_values: bytes,
    slots: np.ndarray,
    known: np.ndarray,
    width: int,
    rows: Rows,
    unknown: np.ndarray,
) -> int:
    """Write the non-zero entries in column order. The names must differ from each other.

    Unknown names take the columns from `width` on, and their places among the names go in `unknown`.
    Returns how many there are, or UNUSABLE if a value is not finite or a name holds a zero.
    """
    names, given = np.frombuffer(packed_names, np.uint8), np.frombuffer(packed_values, np.float64)
    entries, work, at = np.empty(len(given), ENTRY), np.zeros((2, len(given) + 16), np.int32), np.uint64(0)
    found, ranks = work[0], work[1]
    for i in range(len(given)):
        entries[i].start = at
        entries[i].code, at = _code(names, at)
        prefetch(slots, np.int64(_home(slots, entries[i].code)))
    if at != len(names):
        return UNUSABLE
    n = new = 0
    for i in range(len(given)):
        if not math.isfinite(given[i]):
            return UNUSABLE
        column = slots[_probe(slots, known, entries[i].code, names, entries[i].start)].column
        found[n], entries[n].value, unknown[new] = width + new if column == EMPTY else column, given[i], i
        n, new = n + (given[i] != 0), new + (column == EMPTY)
    if n > MOST_RANKED:
        for rank, i in enumerate(np.argsort(found[:n])):
            ranks[i] = rank
    else:  # counting smaller columns beats sorting, since it has no branch to mispredict
        for other in range(0, n, 2):
            first, second = found[other], found[other + 1] if other + 1 < n else np.int32(2**31 - 1)
            for i in range((n + 15) & ~15):
                ranks[i] += np.int32(first < found[i]) + np.int32(second < found[i])
    for i in range(n):
        rows.columns[np.uint32(ranks[i])], rows.values[np.uint32(ranks[i])] = found[i], entries[i].value
    rows.starts[1] = n
    return new
