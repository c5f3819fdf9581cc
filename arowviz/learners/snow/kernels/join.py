"""Two grids' rows, side by side in a third."""

import numpy as np

from arowviz.compiled import frugal
from arowviz.compiled.lanes import copy_counts, load, store, zeros
from arowviz.compiled.memory import AHEAD, LINE, prefetch_lines
from arowviz.compiled.tables import Span, bits_of, for_each_width
from arowviz.learners.snow.kernels.grid import ELIGIBLE_BITS, SETTLED_BITS, UPDATES, Grid, word


@for_each_width
def _join_rows(span: Span, grid: Grid, first: Grid, second: Grid, slots: tuple[int, int], start: int) -> None:
    cut, to, last = np.uint64(len(first.seen)), np.uint64(start), np.uint64(len(grid.directory) - 1)
    low, high = (1 << len(first.seen)) - 1 & bits_of(span), bits_of(span)
    for slot in range(np.uint64(slots[0]), np.uint64(slots[1])):
        prefetch_lines(first.weight, first.directory[min(slot + AHEAD, last)], span[1])
        prefetch_lines(second.weight, second.directory[min(slot + AHEAD, last)], span[1])
        one, other = np.uint64(first.directory[slot]), np.uint64(second.directory[slot])
        if one | other:
            grid.directory[slot] = to
            prefetch_lines(grid.weight, to + 16 * grid.width, 2 * span[1])
            store(grid.weight, to + grid.width - LINE, (1 << LINE) - 1, zeros())
            store(grid.weight, to, low, load(first.weight, one, low))
            store(grid.weight, to + cut, high, load(second.weight, other, high))
            for bits in (ELIGIBLE_BITS, SETTLED_BITS):
                grid.words[word(to, bits)] = first.words[word(one, bits)] | second.words[word(other, bits)] << cut
            copy_counts(grid.words, word(to, UPDATES), low, first.words, word(one, UPDATES))
            copy_counts(grid.words, word(to, UPDATES) + cut, high, second.words, word(other, UPDATES))
            to += np.uint64(grid.width)


@frugal
def join(grid: Grid, first: Grid, second: Grid, slots: tuple[int, int], start: int) -> None:
    """Give a range of slots their rows, from `start` on. `second` has no fewer nodes than `first`."""
    _join_rows(len(second.seen), grid, first, second, slots, start)
