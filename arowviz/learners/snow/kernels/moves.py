"""Promotions and demotions. A round's are planned first and made together, so that each list is read once."""

from typing import Any

import numpy as np

from arowviz.compiled import helper
from arowviz.compiled.lanes import prefetch
from arowviz.learners.snow.kernels.layout import LISTED, MOVERS, SPREAD, WINNOW, Work
from arowviz.learners.snow.kernels.links import ELIGIBLE, Links, extent


@helper
def plan(work: Work, index: int, multiply: bool, amount: float, scaled: bool) -> None:
    """Plan to multiply a node's links by `amount`, or to add it; `scaled` by each entry's strength."""
    move, work.movers[work.sizes[MOVERS]] = work.moves[index], index
    move.due, move.multiply, move.amount, move.scaled = True, multiply, amount, scaled
    work.sizes[MOVERS] += 1


@helper
def plan_update(work: Work, node: Any, index: int, relative: bool, size: int, promote: bool) -> None:
    """`size` is the number of entries, with the labels."""
    total, winnow = work.sums[index], node.rule == WINNOW
    amount = node.promotion if promote else node.demotion if winnow else -node.promotion
    relative = relative and total != 0
    if relative:
        amount = amount * node.threshold / total if winnow else (amount + node.threshold - total) / size
    plan(work, index, winnow, amount, not relative)


@helper
def _change(links: Links, link: np.uint64, move: Any, strength: float) -> None:
    strength = strength if move.scaled else 1.0
    if not move.multiply:
        links.weight[link] += move.amount * strength
    elif strength == 1:
        links.weight[link] *= move.amount
    else:
        links.weight[link] *= move.amount**strength
    links.updates[link] += 1


@helper
def carry_out(links: Links, work: Work) -> None:
    """Make the planned moves, on the example's eligible links."""
    movers = work.movers[: work.sizes[MOVERS]]
    for index in movers:
        eligible = np.uint64(0)
        for i in range(work.sizes[SPREAD]):
            work.picked[eligible] = i
            prefetch(links.updates, work.firsts[i] + index)
            eligible += np.uint64(links.state[work.firsts[i] + index] == ELIGIBLE)
        for chosen in work.picked[:eligible]:
            _change(links, np.uint64(work.firsts[chosen] + index), work.moves[index], work.factors[chosen])
    for entry in work.listed[: work.sizes[LISTED] * (len(movers) > 0)]:
        start, stop = extent(links, work.slots[entry])
        for link in range(start, stop):
            move = work.moves[np.uint32(links.node[link])]
            if move.due & (links.state[link] == ELIGIBLE):
                _change(links, link, move, work.strengths[entry])
    for index in movers:
        work.moves[index].due = False
    work.sizes[MOVERS] = 0
