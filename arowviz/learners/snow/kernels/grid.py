"""The links of a few nodes, in a grid. It needs no search, and a feature's links are summed and moved together.

A feature that has had an eligible link owns a row: a weight for each node, a bit for each link that is eligible,
another for each that is settled (eligible or discarded), and each link's count of updates. All other features share
row 0, which stays blank.
"""

from typing import Any, NamedTuple

import numpy as np

from arowviz.compiled import helper, kernel, routine
from arowviz.compiled.lanes import increment, load, store, zeros
from arowviz.compiled.memory import AHEAD, prefetch, prefetch_lines
from arowviz.compiled.tables import Span, bits_of, for_each_width
from arowviz.learners.snow.kernels.layout import BAYES, DISCARDED, ELIGIBLE, MOVERS, PENDING, LinkTable, Work
from arowviz.learners.snow.kernels.moves import moved

FEW_MOVERS = 2  # more than this are quicker to move in vector registers
ELIGIBLE_BITS, SETTLED_BITS, UPDATES = map(np.uint64, range(3))  # the order of a row's words


class Grid(NamedTuple):
    directory: np.ndarray  # uint32, by slot: where its row starts. The last stays 0, for features not yet met
    used: np.ndarray  # int64, one item: where the next row will start
    weight: np.ndarray  # float64: the rows
    words: np.ndarray  # the same memory as uint32, from the end of row 0's weights
    seen: np.ndarray  # uint32, by slot and node
    width: int  # of a row


@helper
def _word(start: np.uint64, which: np.uint64) -> np.uint64:
    return np.uint64(2) * start + which


@helper
def _own_row(grid: Grid, slot: int) -> np.uint64:
    """Where a feature's row starts. It is given one if need be, for which there must be room."""
    if not grid.directory[slot]:
        grid.directory[slot] = start = grid.used[0]
        prefetch_lines(grid.weight, start + 8 * grid.width, 4)
        for place in range(np.uint64(start), np.uint64(start + grid.width)):
            grid.weight[place] = 0.0
        grid.used[0] += grid.width
    return np.uint64(grid.directory[slot])


@helper
def extent(grid: Grid, slot: int) -> tuple[np.uint64, np.uint64]:
    start = np.uint64(grid.directory[slot])
    return start, start + np.uint64(grid.seen.shape[1] if start else 0)


@helper
def eligible_node(grid: Grid, start: np.uint64, link: np.uint64) -> int:
    node = np.int64(link - start)
    return node if grid.words[_word(start, ELIGIBLE_BITS)] >> node & 1 else -1


@helper
def eligible_link(grid: Grid, slot: int, node: int) -> int:
    start = np.uint64(grid.directory[slot])
    return np.int64(start) + node if grid.words[_word(start, ELIGIBLE_BITS)] >> node & 1 else -1


@helper
def set_state(grid: Grid, start: np.uint64, link: np.uint64, state: int) -> None:
    node = np.int64(link - start)
    for bits, marked in (
        (_word(start, ELIGIBLE_BITS), state == ELIGIBLE),
        (_word(start, SETTLED_BITS), state > PENDING),
    ):
        grid.words[bits] = grid.words[bits] & ~(1 << node) | marked << node


@for_each_width
def _sum_rows(span: Span, table: np.ndarray, directory: np.ndarray, example: Any, soon: Any, sums: np.ndarray) -> None:
    (slots, strengths, starts, n), (counts, stride), last = example, soon, np.uint64(len(directory) - 1)
    bits, total = bits_of(span), zeros()
    for entry in range(np.uint64(n)):
        prefetch_lines(table, directory[min(slots[entry + AHEAD], last)], span[1])
        prefetch(counts, slots[entry] * stride)
        starts[entry] = start = directory[min(slots[entry], last)]
        total = total + load(table, start, bits) * strengths[entry]
    store(sums, 0, bits, total)


@helper
def sum_links(grid: Grid, work: Work, n: int, with_strengths: bool, counter: int) -> None:
    soon = grid.seen[0, max(counter, 0) :], len(work.sums) * (counter >= 0)
    _sum_rows(
        len(work.sums), grid.weight, grid.directory, (work.slots, work.strengths, work.firsts, n), soon, work.sums
    )
    if with_strengths:
        linked = zeros()
        for entry in range(np.uint64(n)):
            eligible = grid.words[_word(work.firsts[entry], ELIGIBLE_BITS)]
            linked = linked + load(work.ones, 0, eligible) * work.strengths[entry]
        store(work.linked, 0, (1 << len(work.sums)) - 1, linked)


@helper
def lacks_room(grid: Grid, work: Work) -> int:
    return 0


@routine
def _count(seen: np.ndarray, stride: int, words: np.ndarray, example: Any, bit: int, least: int) -> int:
    """Picks the entries whose links are pending and have been seen enough, and returns how many."""
    (slots, starts, picked, n, own), ripe = example, np.uint64(0)
    for entry in range(np.uint64(n)):
        if own < 0 or slots[entry] != own:
            cell, picked[ripe] = np.uint64(slots[entry] * stride), entry
            seen[cell] = count = np.uint32(seen[cell] + 1)
            ripe += np.uint64((count >= least) & (words[_word(starts[entry], SETTLED_BITS)] & bit == 0))
    return np.int64(ripe)


@helper
def count_in(grid: Grid, node: Any, index: int, own: int, least: int, work: Work, n: int) -> int:
    new_links, lane, bit, example = 0, np.uint64(index), 1 << index, (work.slots, work.firsts, work.picked, n, own)
    for entry in work.picked[: _count(grid.seen[0, index:], len(work.sums), grid.words, example, bit, least)]:
        start = _own_row(grid, work.slots[entry])
        new_links += grid.words[_word(start, SETTLED_BITS)] & bit == 0  # an example may repeat a feature
        grid.words[_word(start, ELIGIBLE_BITS)] |= bit
        grid.words[_word(start, SETTLED_BITS)] |= bit
        grid.weight[start + lane] = node.initial_weight
    for entry in range(np.uint64(n if node.rule == BAYES else 0)):
        slot = work.slots[entry]
        if slot != own:
            grid.weight[grid.directory[slot] + lane] = np.log(np.float64(grid.seen[slot, lane]))
    return new_links


@helper
def node_sum(grid: Grid, index: int, work: Work, n: int) -> float:
    """It also looks up the rows that counting has added."""
    total, weights = 0.0, grid.weight[index:]
    for entry in range(np.uint64(n)):
        work.firsts[entry] = start = grid.directory[work.slots[entry]]
        total += weights[start] * work.strengths[entry]
    return total


@helper
def _move_node(grid: Grid, index: np.uint64, work: Work, n: int) -> None:
    move, eligible = work.moves[index], np.uint64(0)
    for entry in range(np.uint64(n)):
        work.picked[eligible] = entry
        eligible += np.uint64(grid.words[_word(work.firsts[entry], ELIGIBLE_BITS)]) >> index & np.uint64(1)
    for entry in work.picked[:eligible]:
        start = np.uint64(work.firsts[entry])
        grid.weight[start + index] = moved(grid.weight[start + index], move, work.strengths[entry])
        grid.words[_word(start, UPDATES) + index] += 1


@for_each_width
def _move_together(span: Span, table: np.ndarray, words: np.ndarray, example: Any, n: int, plan: Any) -> None:
    (starts, strengths), (amounts, moving, multiply, scaled), bits = example, plan, bits_of(span)
    steps = load(amounts, 0, bits)
    for entry in range(np.uint64(n)):
        start = np.uint64(starts[entry])
        chosen, weights = words[_word(start, ELIGIBLE_BITS)] & moving & bits, load(table, start, bits)
        increment(words, _word(start, UPDATES), chosen)  # first, as a load would wait for a masked store to its line
        if multiply:
            store(table, start, chosen, weights * steps)
        else:
            store(table, start, chosen, weights + steps * (strengths[entry] if scaled else 1.0))


@helper
def make_moves(grid: Grid, work: Work, n: int) -> None:
    movers = work.movers[: work.sizes[MOVERS]]
    first, moving, alike = work.moves[movers[0]], 0, len(movers) > FEW_MOVERS
    for index in movers:
        move = work.moves[index]
        work.amounts[index], moving = move.amount, moving | 1 << index
        alike &= (move.multiply == first.multiply) & (move.scaled == first.scaled)
    if alike and first.multiply and first.scaled:  # other strengths need a power
        for entry in range(np.uint64(n)):
            alike &= work.strengths[entry] == 1
    if alike:
        plan = work.amounts, moving, first.multiply, first.scaled
        _move_together(len(work.sums), grid.weight, grid.words, (work.firsts, work.strengths), n, plan)
    else:
        for index in movers:
            _move_node(grid, np.uint64(index), work, n)


@kernel
def read(grid: Grid, slots: np.ndarray, out: LinkTable) -> int:
    """Returns how many links there are, and writes as many as `out` holds."""
    n = 0
    for owner, slot in enumerate(slots):
        if slot >= min(len(grid.seen), len(grid.directory)):
            continue
        start = np.uint64(grid.directory[slot])
        eligible, settled = grid.words[_word(start, ELIGIBLE_BITS)], grid.words[_word(start, SETTLED_BITS)]
        for node in range(grid.seen.shape[1]):
            state = ELIGIBLE if eligible >> node & 1 else DISCARDED if settled >> node & 1 else PENDING
            updates = grid.words[_word(start, UPDATES) + np.uint64(node)]
            if state != PENDING or grid.seen[slot, node] or updates:
                if n < len(out.owner):
                    out.owner[n], out.node[n], out.seen[n], out.state[n] = owner, node, grid.seen[slot, node], state
                    out.weight[n], out.updates[n] = grid.weight[start + np.uint64(node)], updates
                n += 1
    return n


@kernel
def write(grid: Grid, table: LinkTable) -> None:
    for i in range(len(table.owner)):
        slot, node = table.owner[i], np.uint64(table.node[i])
        grid.seen[slot, node] = table.seen[i]
        if table.state[i] != PENDING or table.updates[i] or grid.directory[slot]:
            start = _own_row(grid, slot)
            set_state(grid, start, start + node, table.state[i])
            grid.weight[start + node], grid.words[_word(start, UPDATES) + node] = table.weight[i], table.updates[i]
