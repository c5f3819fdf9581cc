"""Promotions and demotions. A round's are planned first and made together, so that each link is read once."""

from typing import Any

from arowviz.compiled import helper
from arowviz.learners.snow.kernels.layout import MOVERS, WINNOW, Work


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
def moved(weight: float, move: Any, strength: float) -> float:
    strength = strength if move.scaled else 1.0
    if not move.multiply:
        return weight + move.amount * strength
    return weight * (move.amount if strength == 1 else move.amount**strength)
