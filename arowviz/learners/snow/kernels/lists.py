"""A round's work on links that are kept in lists: sums, counts and moves."""

from typing import Any

import numpy as np

from arowviz.compiled import helper
from arowviz.compiled.lanes import LINES
from arowviz.compiled.memory import AHEAD, LINE, prefetch, prefetch_lines
from arowviz.compiled.tables import add_rows
from arowviz.learners.snow.kernels.layout import BAYES, ELIGIBLE, LISTED, MOVERS, PENDING, SPREAD, Work
from arowviz.learners.snow.kernels.links import BY_NODE, ROOM, SIZE, START, Links, extent, find_or_add, most_growth
from arowviz.learners.snow.kernels.moves import moved, step_of


@helper
def _sort_entries(links: Links, work: Work, n: int) -> None:
    """Part the entries into spread and listed ones, without a branch that the processor could not foresee."""
    spread = listed = np.uint64(0)
    directory, n_nodes = links.directory, len(work.sums)
    for entry in range(np.uint64(n)):
        prefetch(directory, 3 * np.int64(work.slots[entry]))
    for entry in range(np.uint64(n)):
        slot, whole = work.slots[entry], False
        if slot < len(directory):
            work.firsts[spread] = directory[slot, START]
            whole = (directory[slot, SIZE] == BY_NODE) & (directory[slot, ROOM] >= n_nodes)
        work.spread[spread], work.factors[spread], work.listed[listed] = entry, work.strengths[entry], entry
        spread, listed = spread + np.uint64(whole), listed + np.uint64(not whole)
    work.sizes[SPREAD], work.sizes[LISTED] = spread, listed
    for i in range(listed):
        if work.slots[work.listed[i]] < len(directory):
            first = directory[work.slots[work.listed[i]], START]
            prefetch(links.weight, first)
            prefetch(links.node, first)
    for i in range(min(spread, AHEAD)):
        prefetch_lines(links.weight, work.firsts[i], min(-(-n_nodes // LINE), LINES))


@helper
def sum_links(links: Links, work: Work, n: int, with_strengths: bool, counter: int) -> None:
    sums, linked, done = work.sums, work.linked, np.uint64(0)
    for node in range(len(sums)):
        sums[node] = linked[node] = 0.0
    _sort_entries(links, work, n)
    for i in range(work.sizes[LISTED]):
        entry = work.listed[i]
        start, stop = extent(links, work.slots[entry])
        for link in range(start, stop):
            if links.weight[link] != 0:
                before = np.uint64(entry - i)  # that many spread entries come before it
                if done < before:
                    add_rows(sums, links.weight, np.int64(1), work.firsts, work.factors, (done, before, before))
                    done = before
                sums[np.uint32(links.node[link])] += links.weight[link] * work.strengths[entry]
    spread = work.sizes[SPREAD]
    add_rows(sums, links.weight, np.int64(1), work.firsts, work.factors, (done, spread, spread))
    for entry in range(n if with_strengths else 0):
        start, stop = extent(links, work.slots[entry])
        for link in range(start, stop):
            if links.state[link] == ELIGIBLE:
                linked[links.node[link]] += work.strengths[entry]


@helper
def lacks_room(links: Links, work: Work) -> int:
    needed = links.used[0] + np.int64(work.sizes[LISTED]) * most_growth(len(work.sums))
    return needed if needed > len(links.node) else 0


@helper
def _find_links(links: Links, index: int, own: int, work: Work, n: int) -> None:
    """Put each entry's link to one node in `work.found`, or -1 for the node's own label."""
    for i in range(work.sizes[SPREAD]):
        work.found[work.spread[i]] = link = np.int64(work.firsts[i]) + index
        prefetch(links.seen, link)
        prefetch(links.state, link)
    for entry in work.listed[: work.sizes[LISTED]]:
        if work.slots[entry] != own:
            work.found[entry] = find_or_add(links, work.slots[entry], index, len(work.sums))
    for entry in range(n if own >= 0 else 0):
        if work.slots[entry] == own:
            work.found[entry] = -1


@helper
def count_in(links: Links, node: Any, index: int, own: int, least: int, work: Work, n: int, fresh: bool) -> int:
    _find_links(links, index, own, work, n)
    found, waiting = work.found, np.uint64(0)
    for entry in range(np.uint64(n)):
        if found[entry] >= 0:
            work.picked[waiting] = link = np.uint64(found[entry])
            links.seen[link] += 1
            waiting += np.uint64(links.state[link] <= PENDING)
    new_links, bayes = 0, node.rule == BAYES
    for place in work.picked[:waiting]:
        ripe = (links.state[place] <= PENDING) & (links.seen[place] >= least)
        links.node[place], links.state[place] = index, max(links.state[place], PENDING + ripe)
        links.weight[place] = node.initial_weight if ripe else links.weight[place]
        new_links += ripe
    for entry in range(n if bayes else 0):
        if found[entry] >= 0:
            links.weight[found[entry]] = np.log(np.float64(links.seen[found[entry]]))
    return new_links


@helper
def node_sum(links: Links, index: int, work: Work, n: int) -> float:
    total = 0.0
    for entry in range(np.uint64(n)):
        if work.found[entry] >= 0:
            total += links.weight[np.uint64(work.found[entry])] * work.strengths[entry]
    return total


@helper
def _change(links: Links, link: np.uint64, move: Any, strength: float) -> None:
    links.weight[link] = moved(links.weight[link], step_of(move), strength)
    links.updates[link] += 1


@helper
def make_moves(links: Links, work: Work, n: int) -> None:
    for index in work.movers[: work.sizes[MOVERS]]:
        eligible = np.uint64(0)
        for i in range(work.sizes[SPREAD]):
            work.picked[eligible] = i
            prefetch(links.updates, work.firsts[i] + index)
            eligible += np.uint64(links.state[work.firsts[i] + index] == ELIGIBLE)
        for chosen in work.picked[:eligible]:
            _change(links, np.uint64(work.firsts[chosen] + index), work.moves[index], work.factors[chosen])
    for entry in work.listed[: work.sizes[LISTED]]:
        start, stop = extent(links, work.slots[entry])
        for link in range(start, stop):
            move = work.moves[np.uint32(links.node[link])]
            if move.due & (links.state[link] == ELIGIBLE):
                _change(links, link, move, work.strengths[entry])
