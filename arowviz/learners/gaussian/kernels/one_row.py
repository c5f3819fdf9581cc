"""One row from packed bytes. Names are looked up here, since a Python dict would cost more than the learning."""

import math

import numpy as np

from arowviz.compiled import helper, kernel

EMPTY, UNUSABLE = -1, -1
SLOT = np.dtype([("column", "i4"), ("start", "u4")])  # of a name, and where its bytes are
_ONE = np.uint64(1)


@helper
def _probe(slots: np.ndarray, known: np.ndarray, names: np.ndarray, start: np.uint64) -> tuple[np.uint64, np.uint64]:
    """The slot that has the name at `start`, or the empty one where it belongs, and the name's end."""
    end, code, mask = start, np.uint64(0), np.uint64(len(slots) - 1)
    while names[end]:
        code = (code + np.uint64(names[end])) * np.uint64(0x9E3779B97F4A7C15)
        end += _ONE
    place = (code >> np.uint64(32)) & mask
    while slots[place].column != EMPTY:
        theirs, ours = np.uint64(slots[place].start), start
        while ours < end and known[theirs] == names[ours]:
            theirs, ours = theirs + _ONE, ours + _ONE
        if ours == end and known[theirs] == 0:
            break
        place = (place + _ONE) & mask
    return place, end


@kernel
def index(slots: np.ndarray, known: np.ndarray, start: int, first: int, stop: int) -> None:
    """Enter the names of columns `first` to `stop`, which lie in `known` from `start` on, each ending in a zero."""
    at = np.uint64(start)
    for column in range(first, stop):
        place, end = _probe(slots, known, known, at)
        slots[place].column, slots[place].start, at = column, at, end + _ONE


@kernel
def unpack(
    packed_names: bytes,
    packed_values: bytes,
    slots: np.ndarray,
    known: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    found: np.ndarray,
) -> int:
    """Write the known, non-zero entries in column order, and each entry's column or EMPTY in `found`.

    Returns how many are unknown, or UNUSABLE if a value is not finite, a name repeats or one holds a zero.
    """
    names, given = np.frombuffer(packed_names, np.uint8), np.frombuffer(packed_values, np.float64)
    at, n, unknown = np.uint64(0), 0, 0
    for entry in range(len(given)):
        place, end = _probe(slots, known, names, at)
        found[entry], at = slots[place].column, end + _ONE
        unknown += found[entry] == EMPTY
        if not math.isfinite(given[entry]):
            return UNUSABLE
    if at != len(names):
        return UNUSABLE
    for entry in np.argsort(found[: len(given)]) if len(given) > 256 else _ranked(found[: len(given)]):
        if n and found[entry] == columns[n - 1]:
            return UNUSABLE
        if given[entry] != 0 and found[entry] != EMPTY:
            columns[n], values[n] = found[entry], given[entry]
            n += 1
    starts[1] = n
    return unknown


@kernel
def _ranked(keys: np.ndarray) -> np.ndarray:
    """`argsort` by counting smaller keys, which on short rows beats sorting: it has no branch to mispredict."""
    order, repeats = np.empty(len(keys), np.int64), np.zeros(len(keys), np.int32)
    for entry in range(len(keys)):
        key, smaller = keys[entry], np.int32(0)
        for other in range(len(keys)):
            smaller = np.int32(smaller + np.int32(keys[other] < key))
        order[smaller + repeats[smaller]] = entry
        repeats[smaller] += 1
    return order
