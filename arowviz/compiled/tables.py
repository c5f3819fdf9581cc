"""Sums over chosen rows of a flat table, with the totals held in registers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from arowviz.compiled import helper, routine
from arowviz.compiled.lanes import LANES, LINES, load, store
from arowviz.compiled.memory import AHEAD, LINE, prefetch, prefetch_lines

Span = tuple[int, int]  # a number of lanes, and the lines that they reach into
Entries = tuple[np.uint64, np.uint64, np.uint64]  # the first, the one after the last, and the first of the next call


def for_each_width(loop: Callable[..., None]) -> Callable[..., None]:
    """A routine with a copy of `loop` for each number of lines. It takes a count of lanes where `loop` takes a Span."""
    inlined = helper(loop)

    def chosen(count: int, *arguments: Any) -> None:
        if count <= LINE:
            inlined((count, np.int64(1)), *arguments)
        elif count <= 2 * LINE:
            inlined((count, np.int64(2)), *arguments)
        elif count <= 3 * LINE:
            inlined((count, np.int64(3)), *arguments)
        else:
            inlined((count, np.int64(LINES)), *arguments)

    chosen.__qualname__ = f"{loop.__qualname__}_by_width"  # it names the machine code, which is cached
    return routine(chosen)


@helper
def bits_of(span: Span) -> int:
    """Spelled so that LLVM, which knows the lines, sees that only the last can be partly filled."""
    count, lines = span
    return ((1 << min(count, LANES)) - 1 | (1 << LINE * (lines - 1)) - 1) & (1 << LINE * lines) - 1


@helper
def later(entry: np.uint64, entries: Entries, n_entries: int) -> np.uint64:
    """The entry to fetch for while working on this one."""
    _, stop, following = entries
    ahead = entry + min(AHEAD, np.uint64(n_entries) - following)
    return ahead if ahead < stop else ahead + (following - stop)


@helper
def fetch_lines(array: np.ndarray, start: int, length: int, lines: int) -> None:
    """Start fetching `length` numbers, which span `lines` cache lines or one more."""
    prefetch_lines(array, start, lines)
    prefetch(array, start + length - 1)


@for_each_width
def _add_part(
    span: Span,
    total: np.ndarray,
    table: np.ndarray,
    stride: int,
    picks: np.ndarray,
    factors: np.ndarray,
    entries: Entries,
) -> None:
    bits = bits_of(span)
    sums = load(total, 0, bits)
    for entry in range(entries[0], entries[1]):
        fetch_lines(table, np.int64(picks[later(entry, entries, len(picks))]) * stride, min(span[0], LANES), span[1])
        start = np.int64(picks[entry]) * stride
        if start < len(table):
            sums = sums + load(table, start, bits) * factors[entry]
    store(total, 0, bits, sums)


@helper
def add_rows(
    total: np.ndarray, table: np.ndarray, stride: int, picks: np.ndarray, factors: np.ndarray, entries: Entries
) -> None:
    """For each entry, add to `total` its factor times the row that it picks. Rows beyond the table add nothing."""
    for done in range(0, len(total), LANES):
        _add_part(len(total) - done, total[done:], table[done:], stride, picks, factors, entries)
