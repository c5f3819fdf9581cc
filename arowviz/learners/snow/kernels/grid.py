"""The links of a few nodes, in a grid. It needs no search, and a feature's links are summed and moved together.

A feature that has had an eligible link owns a row: a weight for each node, a bit for each link that is eligible,
another for each that is settled (eligible or discarded), and each link's count of updates. All other features share
row 0, which stays blank.
"""

from typing import Any, NamedTuple

import numpy as np

from arowviz.compiled import helper, kernel, routine
from arowviz.compiled.lanes import increment, load, replace, store, zeros
from arowviz.compiled.memory import AHEAD, prefetch, prefetch_lines
from arowviz.compiled.tables import Span, bits_of, for_each_width
from arowviz.learners.snow.kernels.layout import BAYES, DISCARDED, ELIGIBLE, MOVERS, PENDING, LinkTable, Work
from arowviz.learners.snow.kernels.moves import moved, step_of

FEW_MOVERS = 2  # more than this are quicker to move in vector registers, and have rows of whole lines
ELIGIBLE_BITS, SETTLED_BITS, UPDATES = map(np.uint64, range(3))  # the order of a row's words


class Grid(NamedTuple):
    directory: np.ndarray  # uint32, by slot: where its row starts. The last stays 0, for features not yet met
    used: np.ndarray  # int64, one item: where the next row will start
    weight: np.ndarray  # float64: the rows
    words: np.ndarray  # the same memory as uint32, from the end of row 0's weights
    seen: np.ndarray  # uint32, by node and slot
    width: int  # of a row


@helper
def word(start: np.uint64, which: np.uint64) -> np.uint64:
    return np.uint64(2) * start + which


@helper
def _blank_rows(weight: np.ndarray, start: int, length: int) -> None:
    """As far as there is room."""
    for place in range(np.uint64(start), np.uint64(min(start + length, len(weight)))):
        weight[place] = 0.0


@helper
def _own_row(directory: np.ndarray, slot: int, used: int, width: int) -> tuple[np.uint64, int]:
    """Where a feature's row starts, and the new `used`. If need be it takes the next row, which must be blank."""
    start = np.int64(directory[slot])
    lacking = start == 0
    directory[slot] = start = start + lacking * used  # no branch, as the processor could not foresee it
    return np.uint64(start), used + lacking * width


@helper
def extent(grid: Grid, slot: int) -> tuple[np.uint64, np.uint64]:
    start = np.uint64(grid.directory[slot])
    return start, start + np.uint64(len(grid.seen) if start else 0)


@helper
def eligible_node(grid: Grid, start: np.uint64, link: np.uint64) -> int:
    node = np.int64(link - start)
    return node if grid.words[word(start, ELIGIBLE_BITS)] >> node & 1 else -1


@helper
def eligible_link(grid: Grid, slot: int, node: int) -> int:
    start = np.uint64(grid.directory[slot])
    return np.int64(start) + node if grid.words[word(start, ELIGIBLE_BITS)] >> node & 1 else -1


@helper
def set_state(grid: Grid, start: np.uint64, link: np.uint64, state: int) -> None:
    node = np.int64(link - start)
    for bits, marked in ((word(start, ELIGIBLE_BITS), state == ELIGIBLE), (word(start, SETTLED_BITS), state > PENDING)):
        grid.words[bits] = grid.words[bits] & ~(1 << node) | marked << node


@helper
def _times(lanes: Any, strengths: np.ndarray | None, entry: np.uint64) -> Any:
    return lanes if strengths is None else lanes * strengths[entry]


@for_each_width
def _sum_rows(
    span: Span, table: np.ndarray, example: Any, strengths: Any, counts: np.ndarray, sums: np.ndarray
) -> None:
    directory, slots, starts, n = example
    bits, total, last = bits_of(span), zeros(), np.uint64(len(directory) - 1)
    for entry in range(np.uint64(n)):
        prefetch_lines(table, directory[min(slots[entry + AHEAD], last)], span[1])
        prefetch(counts, slots[entry])
        starts[entry] = start = directory[min(slots[entry], last)]
        total = total + _times(load(table, start, bits), strengths, entry)
    store(sums, 0, bits, total)


@helper
def sum_links(grid: Grid, work: Work, n: int, with_strengths: bool, counter: int) -> None:
    example = grid.directory, work.slots, work.firsts, n
    counts = grid.seen[counter] if counter >= 0 else grid.directory  # to fetch; the directory is fetched anyway
    if work.boolean:
        _sum_rows(len(work.sums), grid.weight, example, None, counts, work.sums)
    else:
        _sum_rows(len(work.sums), grid.weight, example, work.strengths, counts, work.sums)
    if with_strengths:
        linked = zeros()
        for entry in range(np.uint64(n)):
            eligible = grid.words[word(work.firsts[entry], ELIGIBLE_BITS)]
            linked = linked + load(work.ones, 0, eligible) * work.strengths[entry]
        store(work.linked, 0, (1 << len(work.sums)) - 1, linked)


@helper
def lacks_room(grid: Grid, work: Work) -> int:
    needed = min(grid.used[0] + len(work.slots) * grid.width, len(grid.directory) * grid.width)
    return needed if needed > len(grid.weight) else 0


@routine
def _count(seen: np.ndarray, words: np.ndarray | None, example: Any, bit: int, least: int) -> int:
    """Picks the entries whose links are pending and have been seen enough, and returns how many."""
    (slots, starts, picked, n, own), ripe = example, np.uint64(0)
    for entry in range(np.uint64(n)):
        if own < 0 or slots[entry] != own:
            slot, picked[ripe] = slots[entry], entry
            seen[slot] = count = np.uint32(seen[slot] + 1)
            if words is None:
                ripe += np.uint64(count == least)
            else:
                ripe += np.uint64((count >= least) & (words[word(starts[entry], SETTLED_BITS)] & bit == 0))
    return np.int64(ripe)


@routine
def _ripen(grid: Grid, lane: np.uint64, initial_weight: float, slots: np.ndarray, picked: np.ndarray, n: int) -> int:
    """Make the picked entries' links eligible, and return how many were not yet: an example may repeat a feature."""
    new_links, used, bit = 0, grid.used[0], np.uint64(1) << lane
    _blank_rows(grid.weight, used, n * grid.width)
    for i in range(np.uint64(n)):
        start, used = _own_row(grid.directory, slots[picked[i]], used, grid.width)
        new_links += grid.words[word(start, SETTLED_BITS)] & bit == 0
        grid.words[word(start, ELIGIBLE_BITS)] |= bit
        grid.words[word(start, SETTLED_BITS)] |= bit
        grid.weight[start + lane] = initial_weight
    grid.used[0] = used
    return new_links


@helper
def count_in(grid: Grid, node: Any, index: int, own: int, least: int, work: Work, n: int, fresh: bool) -> int:
    lane, bit, example = np.uint64(index), 1 << index, (work.slots, work.firsts, work.picked, n, own)
    seen = grid.seen[index]
    ripe = _count(seen, None, example, bit, least) if fresh else _count(seen, grid.words, example, bit, least)
    new_links = _ripen(grid, lane, node.initial_weight, work.slots, work.picked, ripe)
    for entry in range(np.uint64(n if node.rule == BAYES else 0)):
        slot = work.slots[entry]
        if slot != own:
            grid.weight[grid.directory[slot] + lane] = np.log(np.float64(grid.seen[lane, slot]))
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
    step, eligible = step_of(work.moves[index]), np.uint64(0)
    for entry in range(np.uint64(n)):
        work.picked[eligible] = entry
        eligible += np.uint64(grid.words[word(work.firsts[entry], ELIGIBLE_BITS)]) >> index & np.uint64(1)
    for entry in work.picked[:eligible]:
        start = np.uint64(work.firsts[entry])
        grid.weight[start + index] = moved(grid.weight[start + index], step, work.strengths[entry])
        grid.words[word(start, UPDATES) + index] += 1


@for_each_width
def _move_together(span: Span, table: np.ndarray, words: np.ndarray, example: Any, n: int, plan: Any) -> None:
    (starts, strengths), (amounts, moving, multiply, scaled), bits = example, plan, bits_of(span)
    steps = load(amounts, 0, bits)
    for entry in range(np.uint64(n)):
        start = np.uint64(starts[entry])
        chosen, weights = words[word(start, ELIGIBLE_BITS)] & moving & bits, load(table, start, bits)
        # First, as a load would wait for a masked store to its line.
        increment(words, word(start, UPDATES), chosen, span[0], span[1])
        if multiply:
            replace(table, start, chosen, span[1], weights * steps)
        else:
            replace(table, start, chosen, span[1], weights + steps * (strengths[entry] if scaled else 1.0))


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
        if slot >= min(grid.seen.shape[1], len(grid.directory)):
            continue
        start = np.uint64(grid.directory[slot])
        eligible, settled = grid.words[word(start, ELIGIBLE_BITS)], grid.words[word(start, SETTLED_BITS)]
        for node in range(len(grid.seen)):
            state = ELIGIBLE if eligible >> node & 1 else DISCARDED if settled >> node & 1 else PENDING
            updates = grid.words[word(start, UPDATES) + np.uint64(node)]
            if state != PENDING or grid.seen[node, slot] or updates:
                if n < len(out.owner):
                    out.owner[n], out.node[n], out.seen[n], out.state[n] = owner, node, grid.seen[node, slot], state
                    out.weight[n], out.updates[n] = grid.weight[start + np.uint64(node)], updates
                n += 1
    return n


@kernel
def write(grid: Grid, table: LinkTable) -> None:
    for i in range(len(table.owner)):
        slot, node = table.owner[i], np.uint64(table.node[i])
        grid.seen[node, slot] = table.seen[i]
        if table.state[i] != PENDING or table.updates[i] or grid.directory[slot]:
            _blank_rows(grid.weight, grid.used[0], 0 if grid.directory[slot] else grid.width)
            start, grid.used[0] = _own_row(grid.directory, slot, grid.used[0], grid.width)
            set_state(grid, start, start + node, table.state[i])
            grid.weight[start + node], grid.words[word(start, UPDATES) + node] = table.weight[i], table.updates[i]
