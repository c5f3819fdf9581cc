"""The LIBSVM scanner: `label id:value id:value # comment`, a row a line."""

import numpy as np

from arowviz.compiled import helper, kernel
from arowviz.data.readers.kernels.numbers import ONE, real_number, whole_number

_SPACE, _TAB, _FEED, _RETURN, _HASH, _COLON, _Q, _I, _D = b" \t\n\r#:qid"


@kernel
def capacity(text: np.ndarray) -> tuple[int, int, int]:
    """The most rows and pairs that `text` can hold, and its line feeds."""
    feeds = returns = colons = 0
    for first in range(0, len(text), 1 << 15):  # narrow counts go more at a time
        part = text[first : first + (1 << 15)]
        few_feeds = few_returns = few_colons = np.uint16(0)
        for at in range(len(part)):
            few_feeds = np.uint16(few_feeds + (part[at] == _FEED))
            few_returns = np.uint16(few_returns + (part[at] == _RETURN))
            few_colons = np.uint16(few_colons + (part[at] == _COLON))
        feeds, returns, colons = feeds + few_feeds, returns + few_returns, colons + few_colons
    return feeds + returns, colons, feeds


@helper
def _ends_line(byte: int) -> bool:
    return byte == _FEED or byte == _RETURN or byte == _HASH


@helper
def _ends_word(byte: int) -> bool:
    return byte == _SPACE or byte == _TAB or _ends_line(byte)


@helper
def _next_word(text: np.ndarray, at: np.uint64) -> np.uint64:
    while text[at] == _SPACE or text[at] == _TAB:
        at += ONE
    return at


@helper
def _word_end(text: np.ndarray, at: np.uint64) -> np.uint64:
    while not _ends_word(text[at]):
        at += ONE
    return at


@kernel
def scan(
    text: np.ndarray,
    labels: np.ndarray,
    row_offsets: np.ndarray,
    row_ends: np.ndarray,
    ids: np.ndarray,
    values: np.ndarray,
    doubts: np.ndarray,
) -> tuple[int, int, bool, int]:
    """Fill the arrays. Returns the rows read, the doubts, whether ids ascend, and a fault's offset or -1.

    A value that the scanner cannot vouch for is NaN, with its offset in `doubts`. So is such a label,
    whose offset is its row's.
    """
    at, pairs, rows, n_doubts, ascending = np.uint64(0), np.uint64(0), 0, 0, True
    while at < np.uint64(len(text)):
        at = _next_word(text, at)
        if not _ends_line(text[at]):
            row_offsets[rows] = at
            label, at = real_number(text, at)
            labels[rows] = label if _ends_word(text[at]) else np.nan
            at, first = _next_word(text, _word_end(text, at)), pairs
            while not _ends_line(text[at]):
                feature, end = whole_number(text, at)
                if end == at or text[end] != _COLON:
                    word = np.int64(at)
                    if not (text[word] == _Q and text[word + 1] == _I and text[word + 2] == _D):
                        return rows, n_doubts, ascending, word
                    if text[word + 3] != _COLON:
                        return rows, n_doubts, ascending, word
                    at = _next_word(text, _word_end(text, at))
                    continue
                value, end = real_number(text, end + ONE)
                if np.isnan(value) or not _ends_word(text[end]):
                    value, end = np.nan, _word_end(text, end)
                    doubts[n_doubts] = at
                    n_doubts += 1
                if pairs > first and feature <= ids[pairs - ONE]:
                    ascending = False
                ids[pairs], values[pairs] = feature, value
                pairs += ONE
                at = _next_word(text, end)
            row_ends[rows] = pairs
            rows += 1
        while text[at] != _FEED and text[at] != _RETURN:
            at += ONE
        at += ONE
    return rows, n_doubts, ascending, -1


@kernel
def mark(ids: np.ndarray, seen: np.ndarray) -> None:
    for feature in ids:
        if not seen[feature]:  # threads that only read need not take the cache line from each other
            seen[feature] = True


@kernel
def look_up(ids: np.ndarray, table: np.ndarray, columns: np.ndarray) -> None:
    for entry in range(len(ids)):
        columns[entry] = table[ids[entry]]
