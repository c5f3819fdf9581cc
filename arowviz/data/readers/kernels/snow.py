"""The SNoW example scanner: `id,id(strength),... ; candidate,... :`."""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.data.readers.kernels.numbers import ONE, real_number, whole_number

LARGEST_ID = 2**32 - 4
FINE, WANT_ID, WANT_SEPARATOR, WANT_STRENGTH, UNFINISHED = range(5)
PLAIN, WEIGHTED, CANDIDATE = range(3)
_COMMA, _COLON, _SEMICOLON, _OPEN, _CLOSE = b",:;()"


@helper
def _skip_space(text: np.ndarray, at: np.uint64) -> np.uint64:
    """The next byte that is not white space, or the final line feed."""
    while at + ONE < np.uint64(len(text)) and (text[at] == 32 or 9 <= text[at] <= 13):
        at += ONE
    return at


@kernel
def scan(
    text: np.ndarray, ids: np.ndarray, strengths: np.ndarray, kinds: np.ndarray, offsets: np.ndarray, ends: np.ndarray
) -> tuple[int, int, int]:
    """Fill the arrays, an item for each id. Returns the examples read, a fault, and the fault's offset.

    `offsets` has the place of each id or, if one is written, of its strength.
    """
    last = np.uint64(len(text) - 1)
    at, items, examples, listing = _skip_space(text, np.uint64(0)), 0, 0, False
    begun = at
    while at < last:
        value, end = whole_number(text, at)
        if end == at or value > np.uint64(LARGEST_ID):
            return examples, WANT_ID, np.int64(at)
        ids[items], strengths[items], offsets[items] = value, 1.0, at
        kinds[items] = CANDIDATE if listing else PLAIN
        at = _skip_space(text, end)
        if text[at] == _OPEN and not listing:
            at = _skip_space(text, at + ONE)
            kinds[items], offsets[items] = WEIGHTED, at
            strengths[items], end = real_number(text, at)
            end = _skip_space(text, end)
            if text[end] != _CLOSE:
                return examples, WANT_STRENGTH, np.int64(at)
            at = _skip_space(text, end + ONE)
        items += 1
        if text[at] == _SEMICOLON and not listing:
            listing, at = True, _skip_space(text, at + ONE)
            if text[at] != _COLON:
                continue
        if text[at] == _COLON:
            ends[examples] = items
            examples += 1
            listing, begun = False, _skip_space(text, at + ONE)
        elif at == last:
            break
        elif text[at] != _COMMA:
            return examples, WANT_SEPARATOR, np.int64(at)
        at = _skip_space(text, at + ONE)
    return examples, FINE if begun == last else UNFINISHED, np.int64(begun)
