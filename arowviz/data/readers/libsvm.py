"""LIBSVM (SVMlight) files, parsed a block at a time on several threads."""

import math
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import sparse

from arowviz.data.dataset import Dataset
from arowviz.data.labels import whole_if_possible
from arowviz.data.readers.kernels import libsvm as kernels
from arowviz.data.readers.source import THREADS, ahead, line_blocks
from arowviz.data.vocabulary import Vocabulary
from arowviz.errors import DataError, Progress
from arowviz.words import PLAIN_NUMBER, shorten

_WORD = re.compile(rb"[^ \t\r\n#]*")
_NUMBER = re.compile(PLAIN_NUMBER, re.ASCII)


@dataclass
class _Block:
    labels: np.ndarray
    row_ends: np.ndarray
    ids: np.ndarray
    values: np.ndarray
    lines: int
    largest_id: int
    zero_free: bool


def read_libsvm(path: Path, progress: Progress | None = None, most_blocks: float = math.inf) -> Iterator[Dataset]:
    """The file in parts of `most_blocks`. Features are named by their ids, and only ids that occur get a column."""
    with ThreadPoolExecutor(THREADS) as pool:
        blocks, lines = list[_Block](), 0
        for parsed in ahead(pool, _parse, line_blocks(path, progress)):
            try:
                blocks.append(parsed.result())
            except DataError as error:
                raise DataError(error.cause, path.name, lines + (error.line or 1)) from None
            lines += blocks[-1].lines
            if not len(blocks[-1].labels):
                blocks.pop()
            if len(blocks) >= most_blocks:
                yield _dataset(pool, blocks, path.name)
                blocks = []
        if blocks:
            yield _dataset(pool, blocks, path.name)


def _dataset(pool: ThreadPoolExecutor, blocks: list[_Block], name: str) -> Dataset:
    X, ids = _assemble(pool, blocks)
    y = whole_if_possible(np.concatenate([block.labels for block in blocks]))
    return Dataset.unchecked(X, Vocabulary(ids), "named", y, name)


def _parse(text: bytes) -> _Block:
    raw = np.frombuffer(text, np.uint8)
    most_rows, most_pairs, lines = kernels.capacity(raw)
    labels, offsets, ends = np.empty(most_rows), np.empty(most_rows, np.int64), np.empty(most_rows, np.int64)
    ids, values, doubts = np.empty(most_pairs, np.uint64), np.empty(most_pairs), np.empty(most_pairs, np.int64)
    rows, n_doubts, ascending, fault = kernels.scan(raw, labels, offsets, ends, ids, values, doubts)
    pairs = ends[rows - 1] if rows else 0
    ids, values = ids[:pairs], values[:pairs]
    # A faulty row is unfinished, but its label comes first and may be the real cause.
    for row in np.flatnonzero(np.isnan(labels[: rows + (fault >= 0)])):
        labels[row] = _settle(text, offsets[row], _label)
    doubted = [_settle(text, offset, _value) for offset in doubts[:n_doubts].tolist()]
    if fault >= 0:
        _settle(text, fault, _refuse_pair)
    if doubted:
        values[np.isnan(values)] = doubted
    if not ascending:
        owner = np.repeat(np.arange(rows), np.diff(ends[:rows], prepend=0))
        order = np.lexsort((ids, owner))
        ids, values = ids[order], values[order]
        repeats = np.flatnonzero((ids[1:] == ids[:-1]) & (owner[1:] == owner[:-1]))
        if len(repeats):
            cause = f"index {ids[repeats[0]]} occurs twice in one row"
            raise DataError(cause, line=_line_at(text, offsets[owner[repeats[0]]]))
    largest = int(ids.max(initial=0))
    narrow = ids.astype(np.uint32) if largest < 2**32 else ids
    return _Block(labels[:rows].copy(), ends[:rows].copy(), narrow, values, lines, largest, bool(values.all()))


def _line_at(text: bytes, offset: int) -> int:
    return len(text[: offset + 1].splitlines())


def _settle(text: bytes, offset: int, read: Callable[[str], float]) -> float:
    """Read in Python the word that the scanner gave up on."""
    word = _WORD.match(text, offset)
    assert word
    try:
        return read(word[0].decode(errors="replace"))
    except ValueError as error:
        raise DataError(str(error), line=_line_at(text, offset)) from None


def _finite(word: str) -> bool:
    return bool(_NUMBER.fullmatch(word)) and math.isfinite(float(word))


def _label(word: str) -> float:
    if _finite(word):
        return float(word)
    if re.fullmatch(r"(\d+|qid):.*", word):
        raise ValueError(f"the row has no label: it starts with {shorten(word)!r}")
    if re.fullmatch(r"[+-]?\d+(,[+-]?\d+)+", word):
        raise ValueError(
            f"{shorten(word)!r} is several labels, and multi-label files are not supported; "
            "a LIBSVM row looks like '1 3:0.5 7:1'"
        )
    raise ValueError(f"the label {shorten(word)!r} is not a number; a LIBSVM row looks like '1 3:0.5 7:1'")


def _value(pair: str) -> float:
    index, _, word = pair.partition(":")
    if not _finite(word):
        hint = "; write decimals with a point" if _finite(word.replace(",", ".")) else ""
        raise ValueError(f"the value {shorten(word)!r} of index {index} is not a finite number{hint}")
    return float(word)


def _refuse_pair(word: str) -> float:
    if ":" not in word:
        raise ValueError(f"expected index:value, found {shorten(word)!r}")
    raise ValueError(f"the index in {shorten(word)!r} is not a whole number from 0 to 2^64 − 1")


def _assemble(pool: ThreadPoolExecutor, blocks: list[_Block]) -> tuple[sparse.csr_matrix, np.ndarray]:
    """Join the blocks, numbering the ids that occur from 0."""
    firsts = np.cumsum([0, *(len(block.ids) for block in blocks)])
    largest = max(block.largest_id for block in blocks)
    table = None
    if largest <= firsts[-1] + 100_000:  # a table by id is quicker than searching, where it is small
        seen = np.zeros(largest + 1, bool)
        list(pool.map(lambda block: kernels.mark(block.ids, seen), blocks))
        ids, table = np.flatnonzero(seen), np.cumsum(seen, dtype=np.int32) - 1
    else:
        ids = np.unique(np.concatenate(list(pool.map(lambda block: np.unique(block.ids), blocks))))
    columns, values = np.empty(firsts[-1], np.int32), np.empty(firsts[-1])

    def place(block: _Block, first: int) -> None:
        span = slice(first, first + len(block.ids))
        if table is None:
            columns[span] = np.searchsorted(ids, block.ids)
        else:
            kernels.look_up(block.ids, table, columns[span])
        values[span] = block.values
        block.ids = block.values = np.empty(0)  # so that memory does not hold the data twice

    list(pool.map(place, blocks, firsts))
    starts = np.concatenate([[0], *(b.row_ends + first for b, first in zip(blocks, firsts, strict=False))])
    X = sparse.csr_matrix((values, columns, starts), shape=(len(starts) - 1, len(ids)))
    if not all(block.zero_free for block in blocks):
        X.eliminate_zeros()
    return X, ids
